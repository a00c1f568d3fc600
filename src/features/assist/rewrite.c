#include "features/assist/rewrite.h"

#include "base/file.h"
#include "base/list.h"
#include "base/text.h"
#include "flow/literal.h"
#include "project/uses.h"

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

/* The file that has the step at that place, and in *node its item there. */
static const WtJsonFile *find_step(const WtJourney *journey, int place, const cJSON **node)
{
    const cJSON *from = ((const WtStep *)journey->flow->steps->pdata[place])->from;
    WT_EACH(const WtJsonFile, file, journey->used) {
        if (wt_json_is(from, "path", file->path)) {
            *node = cJSON_GetArrayItem(wt_json_get(file->json, wt_json_text(from, "section")),
                                       wt_json_int(from, "index"));
            return file;
        }
    }
    const char *section;
    int index;
    *node = wt_journey_find_step(journey, place, &section, &index);
    return journey->file;
}

/* A journey that is used twice has each of its steps at two places. */
static bool is_same_item(const WtStep *one, const WtStep *other)
{
    static const char *const keys[] = { "path", "section", "index" };
    for (size_t i = 0; one != other && i < G_N_ELEMENTS(keys); i++)
        if (!cJSON_Compare(wt_json_get(one->from, keys[i]), wt_json_get(other->from, keys[i]),
                           true))
            return false;
    return true;
}

static bool differs_only_at(const WtFlow *old, const WtFlow *healed, int place, const char *text)
{
    for (guint i = 0; old->steps->len == healed->steps->len && i < old->steps->len; i++) {
        const WtStep *before = old->steps->pdata[i], *after = healed->steps->pdata[i];
        if (!g_str_equal(after->text,
                         is_same_item(before, old->steps->pdata[place]) ? text : before->text))
            return false;
    }
    return old->steps->len == healed->steps->len;
}

WtJourney *wt_journey_replace_step(const WtJourney *journey, int place, const char *text,
                                   GError **error)
{
    g_autoptr(WtStep) step = wt_step_parse(text, error);
    if (!step)
        return NULL;
    const cJSON *node;
    const WtJsonFile *file = find_step(journey, place, &node);
    g_autofree char *quoted =
        wt_json_quote(cJSON_IsObject(node) ? wt_json_text(step->fields, "selector") : text);
    if (cJSON_IsObject(node))
        node = wt_json_get(node, "selector");
    const char *start = cJSON_IsString(node) ? wt_json_file_locate(file, node) : NULL;
    g_autofree char *edited = start ? g_strdup_printf("%.*s%s%s", (int)(start - file->text),
                                                      file->text, quoted, wt_literal_skip(start))
                                    : NULL;
    g_autoptr(WtJourney) healed =
        edited ? wt_journey_edit(journey, file->path, edited, NULL) : NULL;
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

static bool overwrite(const WtJsonFile *original, const WtJsonFile *healed, GPtrArray *paths,
                      GError **error)
{
    if (g_str_equal(original->text, healed->text))
        return true;
    const char *path = original->path;
    g_ptr_array_add(paths, original->path);
    g_autofree char *now = wt_file_read_text(path, error);
    g_autofree char *raw = NULL;
    if (!now || !g_file_get_contents(path, &raw, NULL, error))
        return false;
    if (!g_str_equal(now, original->text))
        return wt_fail(error, WT_ERROR_USAGE, "%s was edited during the run, and is left as it is",
                       path);
    g_autoptr(GString) bytes = restore_line_ends(healed->text, raw);
    return wt_file_write(path, bytes->str, (gssize)bytes->len, error);
}

bool wt_journey_overwrite(const WtJourney *original, const WtJourney *healed, GPtrArray *paths,
                          GError **error)
{
    for (guint i = 0; i < original->used->len; i++)
        if (!overwrite(original->used->pdata[i], healed->used->pdata[i], paths, error))
            return false;
    return overwrite(original->file, healed->file, paths, error);
}
