#include "source/take.h"

#include "base/json_scan.h"

static void read_range(WtTake *take, const char *object)
{
    WtCountedRange range = { 0 };
    for (WtJsonScan member = wt_json_scan_open(object); wt_json_scan_next(&member);) {
        if (wt_json_scan_is(&member, "startOffset"))
            range.start = (int)wt_json_scan_count(member.value, G_MAXINT);
        else if (wt_json_scan_is(&member, "endOffset"))
            range.end = (int)wt_json_scan_count(member.value, G_MAXINT);
        else if (wt_json_scan_is(&member, "count"))
            /* V8 sends an unsigned count as a signed one. */
            range.count =
                *member.value == '-' ? G_MAXINT : (int)wt_json_scan_count(member.value, G_MAXINT);
    }
    g_array_append_val(take->ranges, range);
}

static void read_function(WtTake *take, const char *object)
{
    WtCountedFunction function = { .name = "", .first_range = take->ranges->len };
    for (WtJsonScan member = wt_json_scan_open(object); wt_json_scan_next(&member);) {
        if (wt_json_scan_is(&member, "functionName")) {
            g_autofree char *name = wt_json_scan_string(member.value);
            function.name = name && *name ? g_string_chunk_insert(take->names, name) : "";
        } else if (wt_json_scan_is(&member, "isBlockCoverage")) {
            function.has_blocks = *member.value == 't';
        } else if (wt_json_scan_is(&member, "ranges")) {
            for (WtJsonScan range = wt_json_scan_open(member.value); wt_json_scan_next(&range);)
                read_range(take, range.value);
        }
    }
    function.range_count = take->ranges->len - function.first_range;
    if (function.range_count)
        g_array_append_val(take->functions, function);
}

WtTake *wt_take_parse(const char *functions)
{
    WtTake *take = g_new(WtTake, 1);
    *take = (WtTake){ g_array_new(FALSE, FALSE, sizeof(WtCountedFunction)),
                      g_array_new(FALSE, FALSE, sizeof(WtCountedRange)), g_string_chunk_new(256),
                      false };
    for (WtJsonScan function = wt_json_scan_open(functions); wt_json_scan_next(&function);)
        read_function(take, function.value);
    return take;
}

WtTake *wt_take_from_json(const cJSON *functions)
{
    g_autofree char *text = wt_json_print(functions);
    return wt_take_parse(text);
}

void wt_take_free(WtTake *take)
{
    g_array_unref(take->functions);
    g_array_unref(take->ranges);
    g_string_chunk_free(take->names);
    g_free(take);
}
