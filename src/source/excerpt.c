#include "source/excerpt.h"

#include "base/mask.h"

#define LINES_BESIDE 3
#define LINE_BYTES 200
#define LONGEST_READ 2000

/* In order: a string, with or without its end; a comment; and a long word with a digit in it, such
 * as a line of a key inside a string that began further up. */
#define PRIVATE_PARTS                                                                              \
    "([\"'`])(?:\\\\.|(?!\\1).)*+\\1?|(?<!\\S)(?://|/\\*|#(?![\\w{])|<!--).*|"                     \
    "(?=[\\w+/=-]*\\d)[\\w+/=-]{20,}"

static gboolean hide_part(const GMatchInfo *match, GString *result, void *data G_GNUC_UNUSED)
{
    g_autofree char *part = g_match_info_fetch(match, 0);
    g_autofree char *quote = g_match_info_fetch(match, 1);
    if (quote && *quote && strlen(part) <= 2)
        g_string_append(result, part);
    else
        g_string_append_printf(result, "%s" WT_MASK "%s", quote ? quote : "", quote ? quote : "");
    return FALSE;
}

cJSON *wt_excerpt_new(const WtLines *text, int line, bool is_public)
{
    /* In minified code, the finding's own quote shows the part that matters, and this would not. */
    if (!text || line < 1 || line > text->count || strlen(wt_lines_get(text, line)) > LINE_BYTES)
        return NULL;
    g_autoptr(GRegex) private_parts = g_regex_new(PRIVATE_PARTS, 0, 0, NULL);
    int first = MAX(1, line - LINES_BESIDE);
    cJSON *lines = cJSON_CreateArray();
    for (int at = first; at <= MIN(text->count, line + LINES_BESIDE); at++) {
        g_autofree char *masked = wt_mask_clip(wt_lines_get(text, at), LONGEST_READ);
        g_autofree char *plain =
            is_public || at == line
                ? g_steal_pointer(&masked)
                : g_regex_replace_eval(private_parts, masked, -1, 0, 0, hide_part, NULL, NULL);
        g_autofree char *shown = wt_mask_clip(plain ? plain : WT_MASK, LINE_BYTES);
        wt_json_push(lines, "%s", shown);
    }
    return wt_json_new("{firstLine:%d,lines:%J}", first, lines);
}
