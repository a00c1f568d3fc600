#include "source/rules.h"

#include "base/list.h"
#include "source/values.h"

#define NESTING_LIMIT 64

typedef struct Rule {
    int start, end; /* offsets of its selector and its closing brace */
    int line, column, last;
    char *selector; /* with its parents' */
    int origin;     /* for a served rule, with source */
    const struct Rule *source;
} Rule;

struct WtSheet {
    const WtServed *served;
    GPtrArray *rules;   /* of Rule, outer ones first */
    GPtrArray *sources; /* such an array for each origin */
    bool by_selector;
};

typedef struct {
    const char *text;
    int at, line, line_start;
} Cursor;

static void free_rule(void *data)
{
    g_free(((Rule *)data)->selector);
    g_free(data);
}

static void advance(Cursor *cursor, const char *to)
{
    for (; cursor->text + cursor->at < to && cursor->text[cursor->at]; cursor->at++)
        if (cursor->text[cursor->at] == '\n') {
            cursor->line++;
            cursor->line_start = cursor->at + 1;
        }
}

static const char *past(const char *from, const char *closer)
{
    const char *found = strstr(from, closer);
    return found ? found + strlen(closer) : from + strlen(from);
}

static bool starts_comment(const char *at)
{
    return at[0] == '/' && (at[1] == '*' || at[1] == '/');
}

/* Past a comment, a string, a url(), an escape or an interpolation, or else past one unit. */
static const char *skip_token(const char *at)
{
    if (starts_comment(at))
        return past(at + 2, at[1] == '*' ? "*/" : "\n");
    if (wt_code_starts_with(at, "url(") && at[4] != '"' && at[4] != '\'')
        return past(at, ")");
    if ((*at == '#' || *at == '@') && at[1] == '{')
        return past(at, "}");
    if (*at != '"' && *at != '\'')
        return at + (*at == '\\' && at[1] ? 2 : 1);
    char quote = *at++;
    while (*at && *at != quote && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at == quote);
}

static char *nest(const char *parent, const char *selector)
{
    if (!parent)
        return g_strdup(selector);
    g_auto(GStrv) parents = g_strsplit(parent, ",", 16);
    g_auto(GStrv) children = g_strsplit(selector, ",", 16);
    GString *joined = g_string_new(NULL);
    for (int i = 0; parents[i] && joined->len < 4096; i++)
        for (int j = 0; children[j]; j++) {
            g_autoptr(GString) one = g_string_new(g_strstrip(children[j]));
            if (!strchr(one->str, '&'))
                g_string_prepend(one, "& ");
            g_string_replace(one, "&", g_strstrip(parents[i]), 0);
            g_string_append_printf(joined, "%s%s", joined->len ? ", " : "", one->str);
        }
    return g_string_free(joined, FALSE);
}

/* Up to the closing brace of the block that the cursor is in. rules is NULL in a block, such as
 * @keyframes or @mixin, whose rules match no element. */
static void scan_block(Cursor *cursor, const char *end, GPtrArray *rules, const char *parent,
                       int depth)
{
    for (const char *at = cursor->text + cursor->at; at < end && *at != '}';
         at = cursor->text + cursor->at) {
        if (g_ascii_isspace(*at) || *at == ';' || starts_comment(at)) {
            advance(cursor, skip_token(at));
            continue;
        }
        Cursor start = *cursor;
        const char *stop = at;
        while (stop < end && !strchr("{};", *stop))
            stop = skip_token(stop);
        bool opens = stop < end && *stop == '{' && depth < NESTING_LIMIT;
        advance(cursor, stop + (stop < end && *stop == '{'));
        if (!opens)
            continue;
        g_autofree char *prelude = g_strstrip(g_strndup(at, (gsize)(stop - at)));
        Rule *rule = rules && *prelude != '@' ? g_new0(Rule, 1) : NULL;
        if (rule) {
            *rule = (Rule){ .start = start.at,
                            .line = start.line,
                            .column = start.at - start.line_start,
                            .selector = nest(parent, prelude) };
            g_ptr_array_add(rules, rule);
        }
        bool inert = *prelude == '@' &&
                     (strstr(prelude, "keyframes") || g_str_has_prefix(prelude, "@mixin"));
        scan_block(cursor, end, inert ? NULL : rules, rule ? rule->selector : parent, depth + 1);
        if (rule) {
            rule->end = cursor->at;
            rule->last = cursor->line;
        }
        advance(cursor, MIN(cursor->text + cursor->at + 1, end));
    }
}

/* In markup, only the insides of style elements. */
static GPtrArray *scan(const char *units, bool markup)
{
    GPtrArray *rules = g_ptr_array_new_with_free_func(free_rule);
    Cursor cursor = { units, 0, 1, 0 };
    const char *text_end = units + strlen(units);
    while (units + cursor.at < text_end) {
        const char *end = text_end;
        if (markup) {
            advance(&cursor, past(past(units + cursor.at, "<style"), ">"));
            end = strstr(units + cursor.at, "</style");
            end = end ? end : text_end;
        }
        scan_block(&cursor, end, rules, NULL, 0);
        advance(&cursor, units + cursor.at + 1);
    }
    return rules;
}

/* A selector without what Vue, Svelte and CSS modules add, and without spacing and quotes. */
static char *simplify(const char *selector)
{
    static GRegex *additions;
    if (g_once_init_enter(&additions))
        g_once_init_leave(
            &additions,
            g_regex_new("\\[data-(?:v|astro-cid)-\\w+\\]|:where\\(\\.(?:svelte|s)-[\\w-]+\\)"
                        "|\\.(?:svelte-\\w{5,8}|s-[\\w-]{12})(?![\\w-])"
                        "|\\.\\K_([\\w-]+?)_[a-z0-9]{5}_\\d+"
                        "|:(?:global|deep|local)|[\\s\"'()*]|:(?=:)",
                        G_REGEX_RAW, 0, NULL));
    return g_regex_replace(additions, selector, -1, 0, "\\1", 0, NULL);
}

static void pair_by_selector(WtSheet *sheet)
{
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    WT_EACH(Rule, source, sheet->sources->pdata[0]) {
        g_autofree char *key = simplify(source->selector);
        if (!g_hash_table_contains(waiting, key))
            g_hash_table_insert(waiting, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(waiting, key), source);
    }
    /* From the end, since what a sheet imports comes before its own rules. */
    for (guint i = sheet->rules->len; i-- > 0;) {
        Rule *rule = sheet->rules->pdata[i];
        g_autofree char *key = simplify(rule->selector);
        GQueue *sources = g_hash_table_lookup(waiting, key);
        rule->source = sources ? g_queue_pop_tail(sources) : NULL;
    }
}

static void pair_by_place(WtSheet *sheet)
{
    WT_EACH(Rule, rule, sheet->rules) {
        const WtScriptPlace *point = wt_served_find(sheet->served, rule->start);
        if (!point)
            continue;
        const GPtrArray *sources = sheet->sources->pdata[point->origin];
        guint low = 0;
        for (guint high = sources->len; low < high;) {
            guint middle = (low + high) / 2;
            const Rule *source = sources->pdata[middle];
            if (source->line < point->line ||
                (source->line == point->line && source->column <= point->column))
                low = middle + 1;
            else
                high = middle;
        }
        const Rule *source = low ? sources->pdata[low - 1] : NULL;
        rule->origin = point->origin;
        rule->source = source && source->last >= point->line ? source : NULL;
    }
}

WtSheet *wt_sheet_new(const WtServed *served, bool by_selector)
{
    WtSheet *sheet = g_new(WtSheet, 1);
    *sheet =
        (WtSheet){ served, scan(served->units, false),
                   g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref), by_selector };
    WT_EACH(WtOrigin, origin, served->origins) {
        g_autofree char *units = wt_units_new(origin->file->text);
        g_ptr_array_add(sheet->sources, scan(units, wt_file_kind(origin->path) != WT_FILE_STYLE));
    }
    if (by_selector)
        pair_by_selector(sheet);
    else
        pair_by_place(sheet);
    return sheet;
}

void wt_sheet_free(WtSheet *sheet)
{
    if (!sheet)
        return;
    g_ptr_array_unref(sheet->rules);
    g_ptr_array_unref(sheet->sources);
    g_free(sheet);
}

/* The index of the first rule after this one that is not inside it. */
static guint skip_nested(const GPtrArray *rules, guint index)
{
    int end = ((Rule *)rules->pdata[index++])->end;
    while (index < rules->len && ((Rule *)rules->pdata[index])->start < end)
        index++;
    return index;
}

static char *squeeze(const char *text, gssize length)
{
    char *squeezed = g_ascii_strdown(text, length);
    char *out = squeezed;
    for (const char *in = squeezed; *in; in++)
        if (!strchr(" \t\r\n\"'", *in))
            *out++ = *in;
    *out = '\0';
    return squeezed;
}

static bool has_declaration(const char *served, const char *declaration)
{
    for (const char *at = served; (at = strstr(at, declaration)); at++)
        if (strchr(";}!/", at[strlen(declaration)]))
            return true;
    return false;
}

/* How many of the line's declarations the served rule has, or -1 if it lacks one. */
static int count_served(const char *served, const char *line)
{
    g_autofree char *units = wt_units_new(line);
    g_autofree char *squeezed = squeeze(units, -1);
    char *comment = strstr(squeezed, "/*");
    if (comment)
        *comment = '\0';
    const char *brace = strrchr(squeezed, '{');
    g_auto(GStrv) declarations = g_strsplit_set(brace ? brace + 1 : squeezed, ";}", -1);
    int count = 0;
    for (char **one = declarations; *one; one++) {
        bool rewritten = strpbrk(*one, "$@") || strstr(*one, "url(") || strstr(*one, "v-bind") ||
                         !**one || strchr(",:(", (*one)[strlen(*one) - 1]);
        if (!rewritten && !has_declaration(served, *one))
            return -1;
        count += !rewritten;
    }
    return count;
}

/* A selector alone does not show that the sheet was built after the edit. */
static bool is_served(WtFileCoverage *file, const WtChange *change, const char *served, int line)
{
    if (!served || count_served(served, wt_lines_get(file->text, line)) >= 0)
        return true;
    const WtHunk *hunk = wt_diff_find(change->hunks, line);
    if (hunk && hunk->old_count == hunk->new_count &&
        count_served(served, wt_lines_get(change->old, wt_diff_to_old(change->hunks, line))) > 0)
        file->stale = true;
    return false;
}

/* Marks its lines, less those of the rules inside it. served is the rule's squeezed text, or NULL
 * where a map vouches for it. */
static void mark_rule(WtFileCoverage *file, const WtChange *change, const GPtrArray *sources,
                      guint index, bool used, const char *served)
{
    const Rule *rule = sources->pdata[index];
    wt_file_coverage_add_function(file, rule->selector, rule->line, rule->last, used);
    guint inner = index + 1;
    for (int line = rule->line; line <= rule->last; line++) {
        const Rule *nested = inner < sources->len ? sources->pdata[inner] : NULL;
        int indent = (int)strspn(wt_lines_get(file->text, line), " \t");
        if (line > rule->line && nested && nested->start < rule->end && nested->line <= line) {
            line = MAX(nested->last, line - 1);
            inner = skip_nested(sources, inner);
        } else if (!change || is_served(file, change, served, line) || !used) {
            wt_file_coverage_mark(file, line, line == rule->line ? rule->column : indent, used);
        }
    }
}

/* Rules are paired by their selectors, so one of several with the same may have the wrong partner.
 */
static bool has_own_selector(const GPtrArray *sources, const Rule *rule)
{
    WT_EACH(const Rule, other, sources)
        if (other != rule && g_str_equal(other->selector, rule->selector))
            return false;
    return true;
}

static bool has_old_line(const WtSheet *sheet, const Rule *rule, const WtChange *change, int line)
{
    const WtHunk *hunk = wt_diff_find(change->hunks, line);
    if (!hunk || hunk->old_count != hunk->new_count)
        return false;
    const char *now = wt_lines_get(change->new, line);
    const char *before = wt_lines_get(change->old, hunk->old_start + line - hunk->new_start);
    g_autofree char *served = squeeze(sheet->served->units + rule->start, rule->end - rule->start);
    return count_served(served, now) < 0 && count_served(served, before) > 0 &&
           wt_css_values_differ(before, now) &&
           has_own_selector(sheet->sources->pdata[0], rule->source);
}

bool wt_sheet_is_older(const WtSheet *sheet, WtChanges *changes)
{
    const WtOrigin *origin = wt_served_origin(sheet->served, 0);
    const WtChange *change = wt_changes_load(changes, origin->path);
    /* The two are read at different times, and differ if the file was saved in between. */
    if (!change || !g_str_equal(change->new->text, origin->file->text))
        return false;
    const GPtrArray *sources = sheet->sources->pdata[0];
    WT_EACH(const Rule, rule, sheet->rules) {
        guint index;
        /* The lines of a rule that holds others are not all its own. */
        if (!g_ptr_array_find((GPtrArray *)sources, rule->source, &index) ||
            skip_nested(sources, index) != index + 1)
            continue;
        for (int line = rule->source->line; line <= rule->source->last; line++)
            if (has_old_line(sheet, rule, change, line))
                return true;
    }
    return false;
}

bool wt_sheet_is_convincing(const WtSheet *sheet)
{
    guint paired = 0;
    WT_EACH(Rule, rule, sheet->rules)
        paired += rule->source != NULL;
    /* A rule that holds others may leave none of its own. */
    const GPtrArray *sources = sheet->sources->pdata[0];
    guint leaves = 0;
    for (guint i = 0; i < sources->len; i++)
        leaves += skip_nested(sources, i) == i + 1;
    return paired * 3 > leaves * 2;
}

void wt_sheet_report(const WtSheet *sheet, GHashTable *used, WtCoverage *coverage)
{
    g_autoptr(GHashTable) built = g_hash_table_new(NULL, NULL); /* a source rule to a served one */
    WT_EACH(Rule, rule, sheet->rules)
        if (g_hash_table_contains(used, GINT_TO_POINTER(rule->start + 1)) ||
            !g_hash_table_contains(built, rule->source))
            g_hash_table_insert(built, (void *)rule->source, rule);
    for (guint origin = 0; origin < sheet->sources->len; origin++) {
        const GPtrArray *sources = sheet->sources->pdata[origin];
        WtFileCoverage *file = wt_coverage_add(coverage, sheet->served->origins->pdata[origin]);
        for (guint i = 0; i < sources->len; i++) {
            const Rule *rule = g_hash_table_lookup(built, sources->pdata[i]);
            if (!rule)
                continue;
            g_autofree char *served =
                sheet->by_selector
                    ? squeeze(sheet->served->units + rule->start, rule->end - rule->start)
                    : NULL;
            mark_rule(file, wt_changes_load(coverage->changes, file->path), sources, i,
                      g_hash_table_contains(used, GINT_TO_POINTER(rule->start + 1)), served);
        }
    }
}

const WtOrigin *wt_sheet_locate(const WtSheet *sheet, int offset, const char *property, int *line)
{
    const Rule *found = NULL;
    WT_EACH(Rule, rule, sheet->rules)
        found = rule->start <= offset && offset <= rule->end ? rule : found;
    if (!found || !found->source)
        return NULL;
    const WtOrigin *origin = wt_served_origin(sheet->served, found->origin);
    *line = found->source->line;
    for (int at = found->source->line; at <= found->source->last; at++) {
        const char *text = wt_lines_get(origin->file, at);
        if (g_str_has_prefix(text + strspn(text, " \t"), property)) {
            *line = at;
            break;
        }
    }
    return origin;
}
