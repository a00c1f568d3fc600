#include "source/counts.h"

#include "source/unwind.h"

typedef struct {
    WtSpan span;
    char *name;
    bool ran;
    const WtCountedFunction *taken; /* its entry in the take at hand */
} Function;

typedef struct {
    WtSpan span;
    double count;
} Range;

/* A point in a changed file. */
typedef struct {
    const WtScriptPlace *point;
    int owner;         /* the index of its innermost range in the last take */
    double now, total; /* in the last take, and in all of them */
    bool is_in_doubt;  /* a take counted it, but an exception may have passed over it */
} Place;

struct WtCounts {
    const WtServed *served;
    bool skips_libraries;
    GTree *functions; /* a set of Function, outer ones first */
    GArray *ranges;   /* each Range of the last take, outer ones first */
    GArray *places;   /* of Place, by offset */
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

static GArray *list_places(const WtServed *served)
{
    g_autofree bool *changed = g_new(bool, served->origins->len);
    for (guint i = 0; i < served->origins->len; i++)
        changed[i] = wt_tree_counts_lines(served->tree, wt_served_origin(served, (int)i)->path);
    GArray *places = g_array_new(FALSE, FALSE, sizeof(Place));
    for (guint i = 0; i < served->points->len; i++) {
        Place place = { .point = wt_served_point(served, i) };
        if (place.point->origin >= 0 && !place.point->repeat && changed[place.point->origin])
            g_array_append_val(places, place);
    }
    return places;
}

WtCounts *wt_counts_new(const WtServed *served)
{
    WtCounts *counts = g_new(WtCounts, 1);
    *counts = (WtCounts){
        .served = served,
        .functions = g_tree_new_full(compare_functions, NULL, free_function, NULL),
        .ranges = g_array_new(FALSE, FALSE, sizeof(Range)),
        .places = list_places(served),
    };
    return counts;
}

void wt_counts_free(WtCounts *counts)
{
    g_tree_unref(counts->functions);
    g_array_unref(counts->ranges);
    g_array_unref(counts->places);
    g_free(counts);
}

void wt_counts_skip_libraries(WtCounts *counts)
{
    counts->skips_libraries = true;
}

static Place *get_place(const WtCounts *counts, guint index)
{
    return &g_array_index(counts->places, Place, index);
}

/* The index of the first place at or after offset. */
static guint seek_place(const WtCounts *counts, int offset)
{
    guint low = 0;
    for (guint high = counts->places->len; low < high;) {
        guint middle = (low + high) / 2;
        if (get_place(counts, middle)->point->offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const WtCountedRange *get_range(const WtTake *take, const WtCountedFunction *function,
                                       guint index)
{
    return &g_array_index(take->ranges, WtCountedRange, function->first_range + index);
}

static WtSpan read_span(const WtCounts *counts, const WtCountedRange *range)
{
    int length = counts->served->length;
    return (WtSpan){ MIN(range->start, length), MIN(range->end, length) };
}

static void paint(WtCounts *counts, WtSpan span, double count)
{
    guint end = seek_place(counts, span.end);
    for (guint i = seek_place(counts, span.start); i < end; i++) {
        get_place(counts, i)->now = count;
        get_place(counts, i)->owner = (int)counts->ranges->len;
    }
    Range range = { span, count };
    g_array_append_val(counts->ranges, range);
}

static WtSpan read_block(const WtCounts *counts, const WtCountedRange *range, WtSpan function)
{
    WtSpan span = read_span(counts, range);
    const char *code = counts->served->units;
    if (wt_code_starts_with(code + span.start, "?."))
        span.end = MAX(span.end, wt_find_chain_end(code, span.start, function.end));
    return span;
}

static bool has_own_code(const WtServed *served, WtSpan span)
{
    for (guint i = wt_served_seek(served, span.start);
         i < served->points->len && wt_served_point(served, i)->offset < span.end; i++)
        if (wt_served_point(served, i)->origin >= 0)
            return true;
    return false;
}

/* NULL for one that is left out. */
static Function *ensure_function(WtCounts *counts, const WtTake *take,
                                 const WtCountedFunction *entry)
{
    Function key = { .span = read_span(counts, get_range(take, entry, 0)),
                     .name = (char *)entry->name };
    if (counts->skips_libraries && !has_own_code(counts->served, key.span))
        return NULL;
    Function *function = g_tree_lookup(counts->functions, &key);
    if (!function) {
        function = g_memdup2(&key, sizeof key);
        function->name = g_strdup(key.name);
        g_tree_insert(counts->functions, function, function);
    }
    return function;
}

/* Where the first statement of a counted range ends. No exception can pass over that one. */
static int find_sure_end(const char *code, WtSpan range)
{
    int at = range.start + (int)strcspn(code + range.start, "\n;");
    while (at > range.start && g_ascii_isspace(code[at - 1]))
        at--;
    /* The range's first line may be empty, or only open a block. */
    if (at > range.start && code[at - 1] != '{')
        return at;
    at += (int)strspn(code + at, " \t\r\n;");
    return at + (int)strcspn(code + at, "\n;");
}

static void doubt_later_statements(WtCounts *counts)
{
    int owner = -1;
    int sure_end = 0;
    for (guint i = 0; i < counts->places->len; i++) {
        Place *place = get_place(counts, i);
        if (place->now > 0 && place->owner != owner) {
            owner = place->owner;
            sure_end = find_sure_end(counts->served->units,
                                     g_array_index(counts->ranges, Range, owner).span);
        }
        if (place->now > 0 && place->point->offset >= sure_end) {
            place->is_in_doubt = true;
            place->now = 0;
        }
        /* Nothing is left for the take's exceptions to take back. */
        place->owner = -1;
    }
}

/* Adds the counts of each function that has its entry in take as `taken`. */
static void add_taken(WtCounts *counts, const WtTake *take)
{
    g_array_set_size(counts->ranges, 0);
    EACH_FUNCTION(node, counts)
    {
        Function *function = g_tree_node_key(node);
        /* A later take leaves out functions that have not run since the last one. */
        if (!function->taken)
            paint(counts, function->span, 0);
        for (guint i = 0; function->taken && i < function->taken->range_count; i++) {
            const WtCountedRange *range = get_range(take, function->taken, i);
            paint(counts, read_block(counts, range, function->span), range->count);
        }
        function->taken = NULL;
    }
    if (take->lacks_throws)
        doubt_later_statements(counts);
    for (guint i = 0; i < counts->places->len; i++) {
        Place *place = get_place(counts, i);
        place->total += place->now;
        place->now = 0;
    }
}

static void note_entry(Function *function, const WtTake *take, const WtCountedFunction *entry,
                       bool blocks)
{
    function->ran = function->ran || get_range(take, entry, 0)->count > 0;
    function->taken = !blocks || entry->has_blocks ? entry : NULL;
}

void wt_counts_add_take(WtCounts *counts, const WtTake *take, bool blocks)
{
    for (guint i = 0; i < take->functions->len; i++) {
        const WtCountedFunction *entry = &g_array_index(take->functions, WtCountedFunction, i);
        Function *function = ensure_function(counts, take, entry);
        if (function)
            note_entry(function, take, entry, blocks);
    }
    add_taken(counts, take);
}

static bool holds(WtSpan span, int offset)
{
    return span.start <= offset && offset < span.end;
}

/* The innermost one, or NULL. */
static const Function *find_function(const WtCounts *counts, int offset)
{
    /* It is the last that starts by then and has not ended. */
    Function key = { .span = { offset, -1 }, .name = "" };
    GTreeNode *after = g_tree_upper_bound(counts->functions, &key);
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(counts->functions);
    while (node && !holds(((Function *)g_tree_node_key(node))->span, offset))
        node = g_tree_node_previous(node);
    return node ? g_tree_node_key(node) : NULL;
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
        guint end = seek_place(counts, span.end);
        /* Inner ranges have counters of their own, which are right. */
        for (guint place = seek_place(counts, span.start); place < end; place++)
            get_place(counts, place)->total -= get_place(counts, place)->owner == owner;
    }
    return !caught && !wt_code_starts_with(served->units + thrower->span.start, "async");
}

/* A bundler wraps each module in a function that has no name, or its path as one. */
static bool is_wrapper(const WtServed *served, const Function *function, WtSpan module)
{
    /* Astro's map may have no point outside the function that renders a component. */
    const char *code = served->units + function->span.start;
    if (wt_code_starts_with(code, "($$result") || wt_code_starts_with(code, "async ($$result"))
        return false;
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

void wt_counts_add_outline(WtCounts *counts, const WtTake *outline, bool loaded)
{
    g_autofree WtSpan *modules = find_modules(counts->served);
    for (guint i = 0; i < outline->functions->len; i++) {
        const WtCountedFunction *entry = &g_array_index(outline->functions, WtCountedFunction, i);
        Function *function = ensure_function(counts, outline, entry);
        if (function && loaded && is_top_level(counts->served, function, modules))
            note_entry(function, outline, entry, true);
    }
    add_taken(counts, outline);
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
    for (guint i = 0; i < counts->places->len; i++) {
        const Place *place = get_place(counts, i);
        WtFileCoverage *file = files[place->point->origin];
        wt_file_coverage_mark(file, place->point->line, place->point->column, place->total > 0);
        file->has_doubts = file->has_doubts || (place->is_in_doubt && place->total <= 0);
    }
    EACH_FUNCTION(node, counts)
    report_function(served, g_tree_node_key(node), modules, files);
}
