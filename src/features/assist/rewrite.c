#include "features/assist/rewrite.h"

#include "base/file.h"
#include "base/text.h"
#include "flow/literal.h"

#define BOM "\xef\xbb\xbf"

char *wt_step_retarget(const WtStep *step, const char *field, const char *selector)
{
    const char *old = wt_step_get(step, field);
    bool first = g_str_equal(field, "selector");
    const char *found = !old    ? NULL
                        : first ? strstr(step->argument, old)
                                : g_strrstr(step->argument, old);
    if (!found)
        return NULL;
    /* The new selector matches one element, so a leading "nth=2:" goes with the old one. */
    const char *start = first ? step->argument : found;
    g_autofree char *text = g_strdup_printf("%.*s%s%s", (int)(start - step->text), step->text,
                                            selector, found + strlen(old));
    g_autoptr(WtStep) changed = wt_step_parse(text, NULL);
    if (!changed || !wt_json_is(changed->fields, field, selector))
        return NULL;
    WT_JSON_EACH(member, step->fields)
        if (!g_str_equal(member->string, field) && !g_str_equal(member->string, "nth") &&
            !cJSON_Compare(member, wt_json_get(changed->fields, member->string), true))
            return NULL;
    return g_steal_pointer(&text);
}

/* Counts from the end, since an ActionPlan's opening goto is no step of its flow. */
static const cJSON *find_node(const WtJourney *journey, int place)
{
    static const char *const sections[] = {
        [WT_PHASE_BEFORE] = "before", [WT_PHASE_MAIN] = "steps", [WT_PHASE_AFTER] = "after"
    };
    const GPtrArray *steps = journey->flow->steps;
    WtPhase phase = ((const WtStep *)steps->pdata[place])->phase;
    const cJSON *section = wt_json_get(journey->file->json, sections[phase]);
    int index = cJSON_GetArraySize(section);
    for (guint i = place; i < steps->len; i++)
        index -= ((const WtStep *)steps->pdata[i])->phase == phase;
    return cJSON_GetArrayItem(section, index);
}

static bool differs_only_at(const WtFlow *old, const WtFlow *new, int place, const char *text)
{
    for (guint i = 0; old->steps->len == new->steps->len &&i < old->steps->len; i++) {
        const WtStep *before = old->steps->pdata[i], *after = new->steps->pdata[i];
        if (!g_str_equal(after->text, (int)i == place ? text : before->text))
            return false;
    }
    return old->steps->len == new->steps->len;
}

WtJourney *wt_journey_replace_step(const WtJourney *journey, int place, const char *text,
                                   GError **error)
{
    const WtJsonFile *file = journey->file;
    g_autoptr(WtStep) step = wt_step_parse(text, error);
    if (!step)
        return NULL;
    const cJSON *node = find_node(journey, place);
    g_autofree char *quoted =
        wt_json_quote(cJSON_IsObject(node) ? wt_json_text(step->fields, "selector") : text);
    if (cJSON_IsObject(node))
        node = wt_json_get(node, "selector");
    const char *start = cJSON_IsString(node) ? wt_json_file_locate(file, node) : NULL;
    g_autofree char *edited = start ? g_strdup_printf("%.*s%s%s", (int)(start - file->text),
                                                      file->text, quoted, wt_literal_skip(start))
                                    : NULL;
    g_autoptr(WtJourney) healed = edited ? wt_journey_parse(edited, file->path, NULL) : NULL;
    if (healed && differs_only_at(journey->flow, healed->flow, place, text))
        return g_steal_pointer(&healed);
    wt_fail(error, WT_ERROR_FAILED, "the new step cannot be written into %s", file->path);
    return NULL;
}

/* Gives each line of text the ending that the same line of raw has. */
static GString *restore_line_ends(const char *text, const char *raw)
{
    GString *out = g_string_new(wt_text_after(raw, BOM) ? BOM : "");
    for (; *text; text++) {
        if (*text != '\n') {
            g_string_append_c(out, *text);
            continue;
        }
        raw += strcspn(raw, "\r\n");
        int length = wt_text_after(raw, "\r\n") ? 2 : *raw != '\0';
        g_string_append_len(out, raw, length);
        raw += length;
    }
    return out;
}

bool wt_journey_overwrite(const WtJourney *original, const WtJourney *healed, GError **error)
{
    const char *path = original->file->path;
    g_autofree char *now = wt_file_read_text(path, error);
    g_autofree char *raw = NULL;
    if (!now || !g_file_get_contents(path, &raw, NULL, error))
        return false;
    if (!g_str_equal(now, original->file->text))
        return wt_fail(error, WT_ERROR_USAGE, "%s was edited during the run, and is left as it is",
                       path);
    g_autoptr(GString) bytes = restore_line_ends(healed->file->text, raw);
    return wt_file_write(path, bytes->str, (gssize)bytes->len, error);
}
