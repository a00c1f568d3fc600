#include "source/counts.h"

#include "source/unwind.h"

typedef struct {
    WtSpan span;
    char *name;
    bool ran;
    const cJSON *taken; /* its entry in the take at hand */
} Function;

typedef struct {
    WtSpan span;
    double count;
} Range;

struct WtCounts {
    const WtServed *served;
    GTree *functions; /* a set of Function, outer ones first */
    double *totals;   /* for each point */
    GArray *ranges;   /* each Range of the last take, outer ones first */
    int *owners;      /* for each point, the index of its innermost range */
};

static int compare_functions(const void *left, const void *right, void *data G_GNUC_UNUSED)
{
    const Function *first = left;
    const Function *second = right;
    if (first->span.start != second->span.start)
        return first->span.start - second->span.start;
    /* A script that is one function has that function's span. */
    return first->span.end != second->span.end ? second->span.end - first->span.end
                                               : strcmp(first->name, second->name);
}

static void free_function(void *data)
{
    g_free(((Function *)data)->name);
    g_free(data);
}

#define EACH_FUNCTION(node, counts)                                                                \
    for (GTreeNode *node = g_tree_node_first((counts)->functions); node; /* NOLINT */              \
         node = g_tree_node_next(node))

WtCounts *wt_counts_new(const WtServed *served)
{
    WtCounts *counts = g_new(WtCounts, 1);
    *counts = (WtCounts){ served, g_tree_new_full(compare_functions, NULL, free_function, NULL),
                          g_new0(double, served->points->len + 1),
                          g_array_new(FALSE, FALSE, sizeof(Range)),
                          g_new0(int, served->points->len + 1) };
    return counts;
}

void wt_counts_free(WtCounts *counts)
{
    g_tree_unref(counts->functions);
    g_array_unref(counts->ranges);
    g_free(counts->totals);
    g_free(counts->owners);
    g_free(counts);
}

static WtSpan read_span(const WtCounts *counts, const cJSON *range)
{
    int length = counts->served->length;
    return (WtSpan){ CLAMP(wt_json_int(range, "startOffset"), 0, length),
                     CLAMP(wt_json_int(range, "endOffset"), 0, length) };
}

static void paint(WtCounts *counts, double *now, WtSpan span, double count)
{
    guint end = wt_served_seek(counts->served, span.end);
    for (guint i = wt_served_seek(counts->served, span.start); i < end; i++) {
        now[i] = count;
        counts->owners[i] = (int)counts->ranges->len;
    }
    Range range = { span, count };
    g_array_append_val(counts->ranges, range);
}

static WtSpan read_block(const WtCounts *counts, const cJSON *range, WtSpan function)
{
    WtSpan span = read_span(counts, range);
    const char *code = counts->served->units;
    if (g_str_has_prefix(code + span.start, "?."))
        span.end = MAX(span.end, wt_find_chain_end(code, span.start, function.end));
    return span;
}

void wt_counts_add_take(WtCounts *counts, const cJSON *functions, bool blocks)
{
    WT_JSON_EACH(entry, functions) {
        const cJSON *whole = wt_json_first(wt_json_get(entry, "ranges"));
        Function key = { .span = read_span(counts, whole),
                         .name = (char *)wt_json_text(entry, "functionName") };
        Function *function = g_tree_lookup(counts->functions, &key);
        if (!function) {
            function = g_memdup2(&key, sizeof key);
            function->name = g_strdup(key.name);
            g_tree_insert(counts->functions, function, function);
        }
        function->ran = function->ran || wt_json_number(whole, "count") > 0;
        function->taken = !blocks || wt_json_true(entry, "isBlockCoverage") ? entry : NULL;
    }

    /* A later take leaves out functions that have not run since the last one. */
    g_autofree double *now = g_new0(double, counts->served->points->len + 1);
    g_array_set_size(counts->ranges, 0);
    EACH_FUNCTION(node, counts)
    {
        Function *function = g_tree_node_key(node);
        if (!function->taken)
            paint(counts, now, function->span, 0);
        WT_JSON_EACH(range, wt_json_get(function->taken, "ranges"))
            paint(counts, now, read_block(counts, range, function->span),
                  wt_json_number(range, "count"));
        function->taken = NULL;
    }
    for (guint i = 0; i < counts->served->points->len; i++)
        counts->totals[i] += now[i];
}

static bool holds(WtSpan span, int offset)
{
    return span.start <= offset && offset < span.end;
}

/* The innermost one, or NULL. */
static const Function *find_function(const WtCounts *counts, int offset)
{
    const Function *found = NULL;
    EACH_FUNCTION(node, counts)
    {
        const Function *function = g_tree_node_key(node);
        found = holds(function->span, offset) ? function : found;
    }
    return found;
}

/* The index of the innermost one, or -1. */
static int find_range(const WtCounts *counts, int offset)
{
    int index = (int)counts->ranges->len - 1;
    while (index >= 0 && !holds(g_array_index(counts->ranges, Range, index).span, offset))
        index--;
    return index;
}

WtCatch wt_counts_find_catch(const WtCounts *counts, int offset)
{
    const char *code = counts->served->units;
    const Function *function = find_function(counts, offset);
    g_autoptr(GArray) skipped = g_array_new(FALSE, FALSE, sizeof(WtSpan));
    int handler = function ? wt_unwind(code, offset, function->span.end, skipped) : -1;
    if (handler < 0)
        return WT_CATCH_NONE;
    int range = find_range(counts, handler + (int)strcspn(code + handler, "{"));
    bool ran = range >= 0 && g_array_index(counts->ranges, Range, range).count > 0;
    return ran ? WT_CATCH_RAN : WT_CATCH_IDLE;
}

bool wt_counts_add_throw(WtCounts *counts, int offset)
{
    const WtServed *served = counts->served;
    const Function *thrower = find_function(counts, offset);
    int owner = find_range(counts, offset);
    if (!thrower || owner < 0)
        return false;

    g_autoptr(GArray) skipped = g_array_new(FALSE, FALSE, sizeof(WtSpan));
    bool caught = wt_unwind(served->units, offset, thrower->span.end, skipped) >= 0;
    for (guint i = 0; i < skipped->len; i++) {
        WtSpan span = g_array_index(skipped, WtSpan, i);
        guint end = wt_served_seek(served, span.end);
        /* Inner ranges have counters of their own, which are right. */
        for (guint point = wt_served_seek(served, span.start); point < end; point++)
            counts->totals[point] -= counts->owners[point] == owner;
    }
    return !caught && !g_str_has_prefix(served->units + thrower->span.start, "async");
}

/* A bundler wraps each module in a function that has no name, or its path as one. */
static bool is_wrapper(const WtServed *served, const Function *function, WtSpan module)
{
    bool script = function->span.start == 0 && function->span.end == served->length;
    bool around = function->span.start < module.start && function->span.end > module.end;
    return (script && !*function->name) ||
           (around &&
            (!*function->name || strchr(function->name, '/') || g_ascii_isdigit(*function->name)));
}

/* For each origin, the offsets of its first and last point. The caller frees. */
static WtSpan *find_modules(const WtServed *served)
{
    WtSpan *modules = g_new0(WtSpan, served->origins->len);
    for (guint i = 0; i < served->origins->len; i++)
        modules[i] = (WtSpan){ G_MAXINT, 0 };
    for (guint i = 0; i < served->points->len; i++) {
        const WtScriptPlace *point = wt_served_point(served, i);
        if (point->origin >= 0 && !point->repeat)
            modules[point->origin] =
                (WtSpan){ MIN(modules[point->origin].start, point->offset), point->offset };
    }
    return modules;
}

static bool is_top_level(const WtServed *served, const Function *function, const WtSpan *modules)
{
    guint end = wt_served_seek(served, function->span.end);
    for (guint i = wt_served_seek(served, function->span.start); i < end; i++) {
        const WtScriptPlace *point = wt_served_point(served, i);
        if (point->origin >= 0 && !point->repeat)
            return is_wrapper(served, function, modules[point->origin]);
    }
    return false;
}

void wt_counts_add_outline(WtCounts *counts, const cJSON *functions, bool loaded)
{
    g_autofree WtSpan *modules = find_modules(counts->served);
    g_autoptr(cJSON) take = cJSON_CreateArray();
    WT_JSON_EACH(entry, functions) {
        Function function = { read_span(counts, wt_json_first(wt_json_get(entry, "ranges"))),
                              .name = (char *)wt_json_text(entry, "functionName") };
        if (loaded && is_top_level(counts->served, &function, modules))
            wt_json_push(take, "%j", entry);
        else
            wt_json_push(take, "{functionName:%s,ranges:[{startOffset:%d,endOffset:%d,count:0}]}",
                         function.name, function.span.start, function.span.end);
    }
    wt_counts_add_take(counts, take, true);
}

/* modules has, for each origin, the offsets of its first and last point. */
static void report_function(const WtServed *served, const Function *function, const WtSpan *modules,
                            WtFileCoverage **files)
{
    int origin = -1;
    WtSpan lines = { G_MAXINT, 0 };
    guint end = wt_served_seek(served, function->span.end);
    for (guint i = wt_served_seek(served, function->span.start); i < end; i++) {
        const WtScriptPlace *point = wt_served_point(served, i);
        if (point->origin < 0 || point->repeat || (origin >= 0 && point->origin != origin))
            continue;
        origin = point->origin;
        lines = (WtSpan){ MIN(lines.start, point->line), MAX(lines.end, point->line) };
    }
    if (origin >= 0 && !is_wrapper(served, function, modules[origin]))
        wt_file_coverage_add_function(files[origin], function->name, lines.start, lines.end,
                                      function->ran);
}

void wt_counts_report(const WtCounts *counts, WtCoverage *coverage)
{
    const WtServed *served = counts->served;
    g_autofree WtFileCoverage **files = g_new0(WtFileCoverage *, served->origins->len);
    g_autofree WtSpan *modules = find_modules(served);
    for (guint i = 0; i < served->origins->len; i++)
        files[i] = wt_coverage_add(coverage, served->origins->pdata[i]);
    for (guint i = 0; i < served->points->len; i++) {
        const WtScriptPlace *point = wt_served_point(served, i);
        if (point->origin < 0 || point->repeat)
            continue;
        wt_file_coverage_mark(files[point->origin], point->line, point->column,
                              counts->totals[i] > 0);
    }
    EACH_FUNCTION(node, counts)
    report_function(served, g_tree_node_key(node), modules, files);
}
