#include "features/impact/plan.h"

#include "base/list.h"
#include "base/text.h"
#include "source/kind.h"

#define REASONS_KEPT 10
#define CHECKS_SHOWN 8
#define UNCOVERED_BYTES 300

static void free_lines(void *lines)
{
    if (lines)
        g_hash_table_unref(lines);
}

WtImpact *wt_impact_new(const WtProject *project, WtChanges *changes, const char *base,
                        const char *prefix)
{
    cJSON *files = cJSON_CreateArray();
    WT_EACH(WtChange, change, changes->files)
        if (!wt_change_is_own(change))
            wt_json_push(files, "{path:%s,status:%s}", change->path, wt_change_status(change));
    WtImpact *plan = g_new(WtImpact, 1);
    *plan = (WtImpact){ project,
                        changes,
                        prefix,
                        wt_json_new("{base:%s,mergeBase:%s,changedFiles:%J,checks:[],uncovered:[]}",
                                    base, changes->commit, files),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_lines) };
    return plan;
}

void wt_impact_free(WtImpact *plan)
{
    cJSON_Delete(plan->json);
    g_hash_table_unref(plan->checks);
    g_hash_table_unref(plan->covered);
    g_free(plan);
}

cJSON *wt_impact_pick(WtImpact *plan, const char *kind, const char *name, const char *format, ...)
{
    g_autofree char *key = g_strconcat(kind, " ", name, NULL);
    cJSON *check = g_hash_table_lookup(plan->checks, key);
    if (!check) {
        check = wt_json_push(wt_json_get(plan->json, "checks"), "{kind:%s,name:%s,reasons:[]}",
                             kind, name);
        g_hash_table_insert(plan->checks, g_steal_pointer(&key), check);
    }
    va_list values;
    va_start(values, format);
    g_autofree char *reason = g_strdup_vprintf(format, values);
    va_end(values);
    cJSON *reasons = wt_json_get(check, "reasons");
    WT_JSON_EACH(known, reasons)
        if (g_str_equal(known->valuestring, reason))
            return check;
    if (cJSON_GetArraySize(reasons) < REASONS_KEPT)
        wt_json_push(reasons, "%s", reason);
    return check;
}

void wt_impact_cover(WtImpact *plan, const char *path, int line)
{
    if (!line || !g_hash_table_contains(plan->covered, path))
        g_hash_table_insert(plan->covered, g_strdup(path),
                            line ? g_hash_table_new(NULL, NULL) : NULL);
    GHashTable *lines = g_hash_table_lookup(plan->covered, path);
    if (lines)
        g_hash_table_add(lines, GINT_TO_POINTER(line));
}

const char *wt_impact_find_uncovered_code(const WtImpact *plan)
{
    WT_EACH(const WtChange, change, plan->changes->files)
        if (!wt_change_is_own(change) && !change->is_submodule &&
            !g_hash_table_contains(plan->covered, change->path) && !wt_file_is_inert(change->path))
            return change->path;
    return NULL;
}

GArray *wt_hunk_list_code(const WtHunk *hunk, const bool *old_code, const bool *new_code)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(int));
    for (int line = hunk->new_start; line < hunk->new_start + hunk->new_count; line++)
        if (new_code[line])
            g_array_append_val(lines, line);
    for (int i = 0; i < hunk->old_count && !lines->len; i++)
        if (old_code[hunk->old_start + i])
            g_array_append_val(lines, hunk->new_start);
    return lines;
}

static cJSON *list_uncovered_lines(const WtChange *change, GHashTable *covered)
{
    cJSON *uncovered = cJSON_CreateArray();
    g_autofree bool *old_code = wt_lines_find_code(change->old, true);
    g_autofree bool *new_code = wt_lines_find_code(change->new, true);
    for (guint i = 0; i < change->hunks->len; i++) {
        g_autoptr(GArray) lines =
            wt_hunk_list_code(&g_array_index(change->hunks, WtHunk, i), old_code, new_code);
        for (guint j = 0; j < lines->len; j++)
            if (!g_hash_table_contains(covered, GINT_TO_POINTER(g_array_index(lines, int, j))))
                wt_json_push(uncovered, "%d", g_array_index(lines, int, j));
    }
    return uncovered;
}

void wt_impact_finish(WtImpact *plan)
{
    cJSON *uncovered = wt_json_get(plan->json, "uncovered");
    WT_EACH(WtChange, change, plan->changes->files) {
        GHashTable *covered = NULL;
        bool known =
            g_hash_table_lookup_extended(plan->covered, change->path, NULL, (void **)&covered);
        g_autoptr(cJSON) lines =
            covered ? list_uncovered_lines(wt_changes_load(plan->changes, change->path), covered)
                    : NULL;
        if (!wt_change_is_own(change) && !change->is_submodule && (!known || wt_json_first(lines)))
            wt_json_push(uncovered, "{path:%s,lines?:%j}", change->path, lines);
    }
}

static char *describe_uncovered(const cJSON *file)
{
    g_autoptr(GString) text = g_string_new(wt_json_text(file, "path"));
    char separator = ':';
    for (const cJSON *line = wt_json_first(wt_json_get(file, "lines")); line; line = line->next) {
        int first = line->valueint;
        while (line->next && line->next->valueint == line->valueint + 1)
            line = line->next;
        wt_span_print(g_string_append_c(text, separator), first, line->valueint);
        separator = ',';
    }
    return wt_text_line(text->str, UNCOVERED_BYTES / 2);
}

static void print_uncovered(const cJSON *uncovered, GString *text)
{
    size_t start = text->len;
    int hidden = 0;
    WT_JSON_EACH(file, uncovered) {
        if (text->len - start > UNCOVERED_BYTES) {
            hidden++;
            continue;
        }
        g_autofree char *name = describe_uncovered(file);
        g_string_append_printf(text, "%s%s", text->len == start ? "not covered: " : ", ", name);
    }
    if (hidden)
        g_string_append_printf(text, " and %d more", hidden);
    if (text->len > start)
        g_string_append_c(text, '\n');
}

void wt_impact_print(const WtImpact *plan, GString *text)
{
    int files = cJSON_GetArraySize(wt_json_get(plan->json, "changedFiles"));
    int checks = cJSON_GetArraySize(wt_json_get(plan->json, "checks"));
    g_autofree char *base = wt_text_line(wt_json_text(plan->json, "base"), 100);
    if (files)
        g_string_append_printf(text, "%d file%s changed since %s", files, wt_plural(files), base);
    else
        g_string_append_printf(text, "no changes since %s", base);
    g_string_append(text, checks ? "\n" : "; nothing to run\n");

    int shown = 0;
    WT_JSON_EACH(check, wt_json_get(plan->json, "checks")) {
        if (shown++ == CHECKS_SHOWN)
            break;
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "%s %s", wt_json_text(check, "kind"), wt_json_text(check, "name"));
        const char *separator = ": ";
        WT_JSON_EACH(reason, wt_json_get(check, "reasons")) {
            g_string_append_printf(line, "%s%s", separator, reason->valuestring);
            separator = "; ";
        }
        g_autofree char *brief = wt_text_line(line->str, 240);
        g_string_append_printf(text, "%s\n", brief);
    }
    if (checks > CHECKS_SHOWN)
        g_string_append_printf(text, "and %d more; --json lists them\n", checks - CHECKS_SHOWN);
    print_uncovered(wt_json_get(plan->json, "uncovered"), text);
    WT_JSON_EACH(note, wt_json_get(plan->json, "notes"))
        g_string_append_printf(text, "note: %s\n", note->valuestring);
}
