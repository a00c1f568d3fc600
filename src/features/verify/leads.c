#include "features/verify/leads.h"

#include "base/list.h"
#include "features/verify/markup.h"
#include "source/kind.h"

#define MOST_SPOTS 400
#define MOST_NAMES 120
#define MOST_USES 25 /* of one name; a commoner one counts only near its own file */
#define FADING 0.8   /* what is left of a weight after each reference */
#define FIRST_WEIGHT 100
#define LEAST_WEIGHT 15
#define NEAR_LINES 4
#define LONGEST_LINE 400

#define DEFINITION                                                                                 \
    "^\\s*(?:(?:export|default|async|static|public|private|protected|get|set)\\s+)*(?|"            \
    "(?:function\\*?|def|class|const|let|var)\\s+([\\w$]+)|\\{#snippet\\s+(\\w+)|"                 \
    "(?!(?:if|for|while|switch|catch|with|function)\\b)([\\w$]+)\\s*\\([^()]*\\)\\s*(?::.*)?\\{|"  \
    "(?:[\\w$]+\\.)*([\\w$]+)\\s*[:=]\\s*(?:async\\s*)?(?:function\\b|(?:\\(.*\\)|\\w+)\\s*=>)|"   \
    "(?<!\\s)(\\w+)\\s*=)"
#define SERVER_ROUTE "\\b(?:path|url|route|get|post|put|patch|delete)\\(\\s*r?[\"']"
#define BROWSER_ROUTE "\\bpath\\s*[=:]\\s*\\{?[\"'](/[\\w/-]*)[\"']"
/* Words that are all over any app's source, and so tell no page from another. */
#define FILLER                                                                                     \
    "^(get|set|has|use|the|and|for|from|src|app|lib|api|index|page|view|handle|render|component|"  \
    "init|self|main|util|default|server|static|template|html|svelte|jsx|tsx|route|this|with)$"

/* A line that leads to a goal. */
typedef struct {
    const WtSourceFile *file;
    int line;
    double weight;
    char *near; /* the lines around it, in lower case */
} Spot;

struct WtLeads {
    const GPtrArray *sources;
    GPtrArray *spots;
    GHashTable *places;                /* "PATH:LINE" of each spot */
    GHashTable *files, *names, *words; /* each to its weight */
    GPtrArray *addresses;
    GRegex *definition, *filler, *word;
    int searches;
};

static void free_spot(void *data)
{
    g_free(((Spot *)data)->near);
    g_free(data);
}

static double get_weight(GHashTable *table, const char *key)
{
    return GPOINTER_TO_INT(g_hash_table_lookup(table, key));
}

/* False if key had that weight already. */
static bool raise_weight(GHashTable *table, const char *key, double weight)
{
    if (get_weight(table, key) >= (int)weight)
        return false;
    g_hash_table_insert(table, g_strdup(key), GINT_TO_POINTER((int)weight));
    return true;
}

/* The words of "addTickets" or "/add-tickets" are "add" and "ticket". The caller frees the array.
 */
static GPtrArray *split_words(const WtLeads *leads, const char *text)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(leads->word, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        g_autofree char *word = g_ascii_strdown(found, -1);
        size_t length = strlen(word);
        if (length > 3 && word[length - 1] == 's')
            word[length - 1] = '\0';
        if (!g_regex_match(leads->filler, word, 0, NULL))
            g_ptr_array_add(words, g_steal_pointer(&word));
    }
    return words;
}

static void note_words(WtLeads *leads, const char *text, double weight)
{
    g_autoptr(GPtrArray) words = split_words(leads, text);
    WT_EACH(const char, word, words)
        raise_weight(leads->words, word, weight);
}

static void add_spot(WtLeads *leads, const WtSourceFile *file, int line, double weight)
{
    if (leads->spots->len >= MOST_SPOTS ||
        !g_hash_table_add(leads->places, g_strdup_printf("%s:%d", file->path, line)))
        return;
    g_autoptr(GString) near = g_string_new(NULL);
    for (int at = line - NEAR_LINES; at <= line + NEAR_LINES; at++)
        g_string_append_printf(near, "%.*s\n", LONGEST_LINE, wt_lines_get(file->lines, at));
    Spot spot = { file, line, weight, g_ascii_strdown(near->str, -1) };
    g_ptr_array_add(leads->spots, g_memdup2(&spot, sizeof spot));
    raise_weight(leads->files, file->path, weight);
}

static bool is_name_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

/* The next place where name stands as a whole word, or NULL. */
static const char *find_word(const char *text, const char *from, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = from; length && (at = strstr(at, name)); at++)
        if ((at == text || !is_name_letter(at[-1]) || !is_name_letter(*name)) &&
            (!is_name_letter(at[length]) || !is_name_letter(name[length - 1])))
            return at;
    return NULL;
}

static void list_uses(GArray *uses, const WtSourceFile *file, const char *name)
{
    const char *text = file->lines->text;
    const char *counted = text;
    int line = 1;
    for (const char *at = text; (at = find_word(text, at, name)); at += strcspn(at, "\n")) {
        for (; counted < at; counted++)
            line += *counted == '\n';
        g_array_append_val(uses, ((Spot){ .file = file, .line = line }));
    }
}

static bool is_import(const char *line)
{
    line += strspn(line, " \t");
    return g_str_has_prefix(line, "import ") || g_str_has_prefix(line, "from ");
}

/* Makes a spot of each line that uses name, which home defines. */
static void follow_name(WtLeads *leads, const char *name, const WtSourceFile *home, double weight)
{
    if (strlen(name) < 3 || !raise_weight(leads->names, name, weight))
        return;
    note_words(leads, name, weight);
    if (weight * FADING < LEAST_WEIGHT || leads->searches++ >= MOST_NAMES)
        return;
    g_autoptr(GArray) uses = g_array_new(FALSE, FALSE, sizeof(Spot));
    /* Only the framework calls into a route's file, by names such as GET that all routes share. */
    WT_EACH(const WtSourceFile, file, leads->sources)
        if (!home || !home->route || file == home)
            list_uses(uses, file, name);
    g_autofree char *module = home ? wt_source_name_module(home->path) : NULL;
    int left = MOST_USES;
    for (guint i = 0; i < uses->len && left; i++) {
        const Spot *use = &g_array_index(uses, Spot, i);
        bool is_near = !home || use->file == home || strstr(use->file->lines->text, module);
        if ((!is_near && uses->len > MOST_USES) ||
            is_import(wt_lines_get(use->file->lines, use->line)))
            continue;
        left--;
        add_spot(leads, use->file, use->line, weight * FADING * (is_near ? 1 : FADING));
    }
}

static char *find_group(const GRegex *regex, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;
    return strlen(text) <= LONGEST_LINE && g_regex_match(regex, text, 0, &match)
               ? g_match_info_fetch(match, 1)
               : NULL;
}

/* Indentation tells what holds a line, in every language alike. False if nothing named does. */
static bool follow_definitions(WtLeads *leads, const Spot *spot)
{
    size_t depth = G_MAXSIZE;
    double weight = spot->weight;
    bool found = false;
    for (int line = spot->line; line > 0 && depth > 0; line--) {
        const char *text = wt_lines_get(spot->file->lines, line);
        size_t indent = strspn(text, " \t");
        /* A closing bracket may end the parameters of a definition further up. */
        if (indent >= depth || !text[indent] || strchr(")}]#", text[indent]))
            continue;
        g_autofree char *name = find_group(leads->definition, text);
        /* A line that was just typed may not be indented yet. */
        depth = line == spot->line && !name && !indent && spot->weight == FIRST_WEIGHT ? 1 : indent;
        /* A local variable leads nowhere that its function does not. */
        bool is_local = indent > 2 && line == spot->line && !strstr(text, "=>") &&
                        g_regex_match_simple("^\\s*(const|let|var)\\b", text, G_REGEX_RAW, 0);
        if (!name || is_local)
            continue;
        follow_name(leads, name, spot->file, weight);
        weight *= FADING;
        found = true;
    }
    return found;
}

/* A line that declares a route gives it a path and perhaps a name, by which templates link to it.
 */
static void follow_route(WtLeads *leads, const Spot *spot)
{
    const WtLines *lines = spot->file->lines;
    g_autoptr(GRegex) in_browser = g_regex_new(BROWSER_ROUTE, G_REGEX_RAW, 0, NULL);
    for (int line = spot->line; line >= spot->line - 2; line--) {
        const char *text = wt_lines_get(lines, line);
        char *address = find_group(in_browser, text);
        if (address && wt_file_kind(spot->file->path) & WT_FILE_SCRIPT)
            g_ptr_array_add(leads->addresses, g_strdup(address));
        bool declares = address || (line >= spot->line - 1 &&
                                    g_regex_match_simple(SERVER_ROUTE, text, G_REGEX_RAW, 0));
        g_free(address);
        if (!declares)
            continue;
        g_autoptr(cJSON) texts = wt_markup_list_texts(text, false);
        WT_JSON_EACH(each, texts)
            if (!strchr(each->valuestring, '('))
                follow_name(leads, each->valuestring, NULL, spot->weight);
        return;
    }
}

static void follow_spot(WtLeads *leads, const Spot *spot)
{
    const WtSourceFile *file = spot->file;
    bool is_named = follow_definitions(leads, spot);
    follow_route(leads, spot);
    if (file->route)
        note_words(leads, file->route, spot->weight * FADING);
    if (file->route && file->is_endpoint) {
        g_autofree char *fixed = g_strndup(file->route, strcspn(file->route, "["));
        follow_name(leads, fixed, NULL, spot->weight);
    } else if (!file->route) {
        /* A component or a template is used by its file's name. */
        bool is_whole = wt_file_kind(file->path) & (WT_FILE_COMPONENT | WT_FILE_PAGE);
        g_autofree char *module = wt_source_name_module(file->path);
        follow_name(leads, module, NULL, spot->weight * (is_whole || !is_named ? FADING : 0.4));
    }
}

static void start_from(WtLeads *leads, const WtGoal *goal)
{
    double weight = wt_goal_is_missed(goal) ? FIRST_WEIGHT : 0.6 * FIRST_WEIGHT;
    const WtChange *change = goal->change;
    if (goal->idle_use)
        follow_name(leads, goal->idle_use->name, NULL, FIRST_WEIGHT);
    if (goal->is_style) {
        g_autoptr(cJSON) rule = wt_markup_read_rule(change->new, goal->open_line);
        WT_JSON_EACH(name, wt_json_get(rule, "names"))
            follow_name(leads, name->valuestring, NULL, weight);
    }
    WT_EACH(const WtSourceFile, file, leads->sources) {
        if (g_str_equal(file->path, change->path)) {
            add_spot(leads, file, MAX(goal->open_line, 1), weight);
            return;
        }
    }
    g_autofree char *module = wt_source_name_module(change->path);
    follow_name(leads, module, NULL, weight * FADING);
}

static int by_weight(const void *left, const void *right)
{
    double gap = (*(Spot *const *)right)->weight - (*(Spot *const *)left)->weight;
    return (gap > 0) - (gap < 0);
}

WtLeads *wt_leads_new(const GPtrArray *sources, const WtGoals *goals)
{
    WtLeads *leads = g_new(WtLeads, 1);
    *leads = (WtLeads){ .sources = sources,
                        .spots = g_ptr_array_new_with_free_func(free_spot),
                        .places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        .addresses = g_ptr_array_new_with_free_func(g_free),
                        .definition = g_regex_new(DEFINITION, G_REGEX_RAW, 0, NULL),
                        .filler = g_regex_new(FILLER, G_REGEX_RAW, 0, NULL),
                        .word = g_regex_new("[A-Z]{3,}(?![a-z])|[A-Za-z][a-z]{2,}", G_REGEX_RAW, 0,
                                            NULL) };
    WT_EACH(const WtGoal, goal, wt_goals_list(goals))
        if (goal->state != WT_GOAL_DONE)
            start_from(leads, goal);
    /* The strongest spot goes first, so that the limits cut off only the weakest. */
    for (guint done = 0; done < leads->spots->len; done++) {
        g_ptr_array_sort(leads->spots, by_weight); /* stable */
        follow_spot(leads, leads->spots->pdata[done]);
    }
    return leads;
}

void wt_leads_free(WtLeads *leads)
{
    g_ptr_array_unref(leads->spots);
    g_ptr_array_unref(leads->addresses);
    g_hash_table_unref(leads->places);
    g_hash_table_unref(leads->files);
    g_hash_table_unref(leads->names);
    g_hash_table_unref(leads->words);
    g_regex_unref(leads->definition);
    g_regex_unref(leads->filler);
    g_regex_unref(leads->word);
    g_free(leads);
}

/* The best word counts most, and each further one adds a little. */
static double score_words(const WtLeads *leads, const char *text)
{
    g_autoptr(GPtrArray) words = split_words(leads, text);
    double best = 0;
    double sum = 0;
    WT_EACH(const char, word, words) {
        best = MAX(best, get_weight(leads->words, word));
        sum += get_weight(leads->words, word);
    }
    return best ? 0.4 * best + 0.2 * sum / words->len : 0;
}

double wt_leads_score_address(const WtLeads *leads, const char *path)
{
    double best = score_words(leads, path);
    g_autofree char *bare = g_ascii_strdown(path, (gssize)strcspn(path, "?"));
    g_autofree char *quoted = g_strconcat(bare, "\"", NULL);
    WT_EACH(const Spot, spot, leads->spots) {
        const WtSourceFile *file = spot->file;
        if (file->route && !file->is_endpoint &&
            wt_source_route_matches(file->route, path, !file->is_page))
            best = MAX(best, spot->weight * (file->is_page ? 1.2 : 0.5));
        /* The page above a route with a parameter has the links to its records. */
        else if (file->is_page && bare[1] && g_str_has_prefix(file->route, bare))
            best = MAX(best, spot->weight * 0.7);
        else if (bare[1] && strstr(spot->near, quoted))
            best = MAX(best, spot->weight * 0.4);
    }
    WT_EACH(const char, address, leads->addresses)
        if (g_str_equal(address, bare))
            best = MAX(best, get_weight(leads->names, address));
    return best;
}

double wt_leads_score_label(const WtLeads *leads, const char *label)
{
    g_autofree char *lower = g_ascii_strdown(label, -1);
    double best = 0;
    const WtSourceFile *searched = NULL;
    WT_EACH(const Spot, spot, strlen(lower) >= 3 ? leads->spots : NULL) {
        if (spot->weight * 0.8 <= best)
            break;
        if (find_word(spot->near, spot->near, lower))
            best = spot->weight * 0.8;
        else if (spot->file != searched && spot->weight * 0.35 > best &&
                 find_word(spot->file->lower, spot->file->lower, lower))
            best = spot->weight * 0.35;
        searched = spot->file;
    }
    double words = score_words(leads, label);
    return MAX(best, words) + 0.2 * MIN(best, words);
}

double wt_leads_score_code(const WtLeads *leads, const char *code)
{
    double best = 0;
    GHashTableIter names;
    g_hash_table_iter_init(&names, leads->names);
    for (void *name, *weight; g_hash_table_iter_next(&names, &name, &weight);)
        if (GPOINTER_TO_INT(weight) > best && find_word(code, code, name))
            best = GPOINTER_TO_INT(weight);
    return best;
}

double wt_leads_score_file(const WtLeads *leads, const char *path)
{
    double best = 0;
    GHashTableIter files;
    g_hash_table_iter_init(&files, leads->files);
    for (void *known, *weight; *path && g_hash_table_iter_next(&files, &known, &weight);)
        if (g_str_has_suffix(known, path) || g_str_has_suffix(path, known))
            best = MAX(best, GPOINTER_TO_INT(weight));
    return best;
}

const GPtrArray *wt_leads_get_addresses(const WtLeads *leads)
{
    return leads->addresses;
}
