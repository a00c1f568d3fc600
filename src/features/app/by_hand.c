#include "features/app/by_hand.h"

#include "base/file.h"
#include "base/json.h"
#include "base/list.h"

#include <unistd.h>

#define SHELLS "(ba|da|z|fi)?sh"
/* Programs that only run another. `npm run dev` and `pnpm dev` start the same server. */
#define RUNNERS                                                                                    \
    "^(" SHELLS "|env|exec|nohup|run|node|nodejs|npm|npx|pnpm|yarn|bunx?|deno|python[\\d.]*|uv|"   \
    "poetry|pipenv|ruby[\\d.]*|bundle|java)$"
/* Flags, variables, ports and addresses, which differ from one person's typing to another's. */
#define DETAILS "^(-|\\$|\\w+=|[\\d.:]+$|localhost)"
/* A shell's child looks like the shell until it runs its program. */
#define FORK_MS 1000

typedef struct {
    char *line; /* its words, joined by spaces */
    int parent;
    double age_ms;
} Process;

static char *read_entry(int pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    g_autofree char *text = NULL;
    gsize size = 0;
    g_file_get_contents(path, &text, &size, NULL);
    for (gsize i = 0; i < size; i++)
        text[i] = text[i] ? text[i] : ' ';
    return g_utf8_make_valid(text ? text : "", -1);
}

static Process read_process(int pid)
{
    g_autofree char *status = read_entry(pid, "stat");
    g_autofree char *uptime = NULL;
    /* The fields after the name, which may hold spaces; see proc_pid_stat(5). */
    g_auto(GStrv) fields = g_strsplit(strrchr(status, ')') ? strrchr(status, ')') : "", " ", 0);
    if (g_strv_length(fields) < 21 || !g_file_get_contents("/proc/uptime", &uptime, NULL, NULL))
        return (Process){ g_strdup(""), 0, G_MAXDOUBLE };
    double started = g_ascii_strtod(fields[20], NULL) / (double)sysconf(_SC_CLK_TCK);
    return (Process){ read_entry(pid, "cmdline"), (int)strtol(fields[2], NULL, 10),
                      (g_ascii_strtod(uptime, NULL) - started) * 1000 };
}

/* The words of the first command in line, each without its folder. */
static GPtrArray *split(const char *line)
{
    g_autofree char *first = g_strndup(line, strcspn(line, "&|;<>"));
    g_auto(GStrv) all = g_strsplit_set(first, " \t\n'\"", 0);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (char **word = all; *word; word++)
        if (**word && !g_regex_match_simple(DETAILS, *word, 0, 0))
            g_ptr_array_add(words, g_path_get_basename(*word));
    return words;
}

/* The words that say which server a command starts, such as manage.py and runserver. */
static GPtrArray *list_telling_words(const char *command)
{
    const char *last = g_strrstr(command, "&&");
    GPtrArray *words = split(last ? last + 2 : command);
    for (guint i = words->len; i-- > 0;)
        if (g_regex_match_simple(RUNNERS, words->pdata[i], 0, 0))
            g_ptr_array_remove_index(words, i);
    return words;
}

/* An editor that has server.js open has the words too, so the program itself must fit. */
static bool runs(const char *line, const GPtrArray *telling)
{
    g_autoptr(GPtrArray) words = split(line);
    WT_EACH(const char, word, telling)
        if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL))
            return false;
    return telling->len && (g_str_equal(words->pdata[0], telling->pdata[0]) ||
                            g_regex_match_simple(RUNNERS, words->pdata[0], 0, 0));
}

static bool is_new_fork(const Process *process)
{
    if (process->age_ms > FORK_MS ||
        !g_regex_match_simple("^(\\S*/|-)?" SHELLS " ", process->line, 0, 0))
        return false;
    g_autofree char *parent = read_entry(process->parent, "cmdline");
    return g_str_equal(parent, process->line);
}

static bool is_our_ancestor(int pid)
{
    int ancestor = getpid();
    while (ancestor > 0 && ancestor != pid) {
        Process process = read_process(ancestor);
        g_free(process.line);
        ancestor = process.parent;
    }
    return ancestor > 0;
}

static bool works_in(int pid, const char *folder)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/cwd", pid);
    g_autofree char *target = g_file_read_link(link, NULL);
    return g_strcmp0(target, folder) == 0;
}

/* What `npm run dev` stands for, since people also type that themselves. */
static GPtrArray *list_script_words(const GPtrArray *telling, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "package.json", NULL);
    g_autoptr(cJSON) package = telling->len == 1 ? wt_json_read(path, NULL) : NULL;
    const char *script = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(
        wt_json_get(package, "scripts"), telling->len ? telling->pdata[0] : ""));
    return list_telling_words(script ? script : "");
}

bool wt_app_is_starting_by_hand(const char *command, const char *folder, int age_ms)
{
    g_autofree char *real = realpath(folder, NULL);
    g_autoptr(GPtrArray) telling = list_telling_words(command);
    g_autoptr(GPtrArray) script = list_script_words(telling, folder);
    g_auto(GStrv) names = wt_file_list("/proc", "");
    for (char **name = names; real && *name; name++) {
        int pid = (int)strtol(*name, NULL, 10);
        if (!pid || !works_in(pid, real))
            continue;
        Process process = read_process(pid);
        g_autofree char *line = process.line;
        if (process.age_ms < age_ms &&
            (runs(line, telling) || runs(line, script) || is_new_fork(&process)) &&
            !is_our_ancestor(pid))
            return true;
    }
    return false;
}
