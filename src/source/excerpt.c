#include "source/excerpt.h"

#include "base/mask.h"

#define LINES_BESIDE 3
#define LINE_BYTES 200

cJSON *wt_excerpt_new(const WtLines *text, int line)
{
    /* In minified code, the finding's own quote shows the part that matters, and this would not. */
    if (!text || line < 1 || line > text->count || strlen(wt_lines_get(text, line)) > LINE_BYTES)
        return NULL;
    int first = MAX(1, line - LINES_BESIDE);
    cJSON *lines = cJSON_CreateArray();
    for (int at = first; at <= MIN(text->count, line + LINES_BESIDE); at++) {
        g_autofree char *shown = wt_mask_clip(wt_lines_get(text, at), LINE_BYTES);
        wt_json_push(lines, "%s", shown);
    }
    return wt_json_new("{firstLine:%d,lines:%J}", first, lines);
}
