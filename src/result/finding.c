#include "result/finding.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"

/* A little more than the network log keeps of an address. */
#define REQUEST_BYTES 2100

/* Where causes share a kind, the general one comes first: a stored finding reads as that one. */
static const char *const kinds[] = {
    [WT_CAUSE_OTHER] = "error",
    [WT_CAUSE_TOOL] = "tool",
    [WT_CAUSE_USAGE] = "usage",
    [WT_CAUSE_CRASH] = "crash",
    [WT_CAUSE_UNREACHABLE] = "unreachable",
    [WT_CAUSE_DOWNLOAD] = "unreachable",
    [WT_CAUSE_SETUP] = "setup",
    [WT_CAUSE_CHECK] = "check",
    [WT_CAUSE_STEP] = "step",
    [WT_CAUSE_COVERED] = "step",
    [WT_CAUSE_EXPECTATION] = "expectation",
    [WT_CAUSE_NO_EFFECT] = "no-effect",
    [WT_CAUSE_AMBIGUOUS] = "ambiguous",
};

const char *wt_cause_get_kind(WtCause cause)
{
    return kinds[cause];
}

static WtCause cause_of_kind(const char *kind)
{
    for (size_t cause = 0; cause < G_N_ELEMENTS(kinds); cause++)
        if (g_str_equal(kinds[cause], kind))
            return (WtCause)cause;
    return WT_CAUSE_OTHER;
}

WtCause wt_json_finding_cause(const cJSON *finding)
{
    return cause_of_kind(wt_json_text(finding, "kind"));
}

const char *wt_level_get_key(WtLevel level)
{
    return level == WT_PROBLEM ? "problems" : "warnings";
}

WtFinding *wt_finding_new(WtLevel level, const char *kind, const char *message)
{
    WtFinding *finding = g_new(WtFinding, 1);
    *finding = (WtFinding){ .level = level,
                            .kind = g_intern_string(kind),
                            .cause = cause_of_kind(kind),
                            .message = g_strdup(message),
                            .count = 1,
                            .details = g_ptr_array_new_with_free_func(g_free) };
    return finding;
}

void wt_finding_free(WtFinding *finding)
{
    g_ptr_array_unref(finding->details);
    g_free(finding->message);
    g_free(finding->source.file);
    g_free(finding->subject);
    g_free(finding->cover);
    g_free(finding->request);
    cJSON_Delete(finding->excerpt);
    g_free(finding);
}

GPtrArray *wt_finding_list_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)wt_finding_free);
}

void wt_finding_add_detail(WtFinding *finding, const char *format, ...)
{
    if (!finding || finding->count != 1)
        return;
    va_list values;
    va_start(values, format);
    g_ptr_array_add(finding->details, g_strdup_vprintf(format, values));
    va_end(values);
}

void wt_finding_take_place(WtFinding *finding, const cJSON *json)
{
    const cJSON *source = wt_json_get(json, "source");
    const cJSON *details = wt_json_get(json, "details");
    if (finding && wt_json_string(source, "file")) {
        wt_text_set(&finding->source.file, wt_json_string(source, "file"));
        finding->source.line = wt_json_int(source, "line");
        finding->source.column = wt_json_int(source, "column");
    }
    if (!finding || !cJSON_IsArray(details))
        return;
    g_ptr_array_set_size(finding->details, 0);
    WT_JSON_EACH(detail, details)
        if (cJSON_IsString(detail))
            g_ptr_array_add(finding->details, g_strdup(detail->valuestring));
}

void wt_finding_follow(WtFinding *finding, const cJSON *origin)
{
    if (finding && !finding->origin)
        finding->origin = origin;
}

cJSON *wt_finding_to_json(const WtFinding *finding)
{
    cJSON *json = wt_json_new("{kind:%s,message:%s,count:%d,details:[]}", finding->kind,
                              finding->message, finding->count);
    WT_EACH(const char, detail, finding->details)
        wt_json_push(wt_json_get(json, "details"), "%s", detail);
    if (finding->step)
        wt_json_set(json, "{step:%d}", finding->step);
    const WtSource *source = &finding->source;
    if (source->file)
        wt_json_set(json, "{source:{file:%s,line:%d}}", source->file, source->line);
    if (source->file && source->column)
        wt_json_set(wt_json_get(json, "source"), "{column:%d}", source->column);
    g_autofree char *request =
        finding->request ? wt_mask_clip(finding->request, REQUEST_BYTES) : NULL;
    wt_json_set(json, "{excerpt?:%j,request?:%s}", finding->excerpt, request);
    return json;
}

WtFinding *wt_finding_from_json(WtLevel level, const cJSON *json)
{
    WtFinding *finding =
        wt_finding_new(level, wt_json_text(json, "kind"), wt_json_text(json, "message"));
    finding->count = MAX(wt_json_int(json, "count"), 1);
    finding->step = wt_json_int(json, "step");
    finding->request = g_strdup(wt_json_string(json, "request"));
    finding->excerpt = cJSON_Duplicate(wt_json_get(json, "excerpt"), true);
    wt_finding_take_place(finding, json);
    return finding;
}
