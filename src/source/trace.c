/* One rule serves every language: a line that names an error opens an exception, and the lines
 * after it that hold a path and a line number are its frames. Only Python has the frames first. */
#include "source/trace.h"

#include "base/text.h"
#include "source/page_text.h"

#define LINE_BYTES 2000
#define MESSAGE_BYTES 300
#define MOST_EXCEPTIONS 200
#define MOST_FRAMES 200
/* Lines of other text after which an exception in a log is over. */
#define LONGEST_GAP 20
#define PYTHON_START "Traceback (most recent call last):"

typedef enum {
    PREFIX,
    PLACE,
    FRAME,
    COMPILER_WORDS,
    FUNCTION,
    JAVA_PACKAGE,
    HEADING,
    RUBY_HEADING,
    PYTHON_HEADING,
    EXCERPT,
    TRAILER,
    CLIENT,
    UNCAUGHT,
    FROM_BROWSER,
    FAILED_REQUEST,
    PATTERN_COUNT,
} Pattern;

#define METHOD "(GET|HEAD|POST|PUT|PATCH|DELETE)"

static const char *const sources[PATTERN_COUNT] = {
    /* What concurrently, Compose, Turborepo and Python's exception groups put before each line. */
    [PREFIX] =
        "^(?:\\[(?!browser)[\\w:-]+\\] |[a-z][\\w.-]* +\\| |[\\w@/-]+:dev: | +[|+] (?=.*\\w))",
    /* A folder may hold brackets, as routes do, and in an absolute path spaces too. */
    [PLACE] = "(?<![^\\s\"'(@])((?:/[^\"':]*?|(?:[a-z-]+://)?(?:[^\\s\"'(:]|(?<=[/)])\\()+?)"
              "\\.(?:[cm]?[jt]sx?|svelte|vue|astro|ejs|pug|hbs|njk|py|html|jinja2?|j2|rb|erb|haml|"
              "slim|php|twig|go|java|kt|scala|cs|exs?|rs))(?:\\?[^\\s:]*)?"
              "(?:\", line |, error at line | on line |:line |:|\\()(\\d{1,7})(?::(\\d{1,7}))?",
    [FRAME] = "^\\s*(?:at |⁃ at |from |File \"|#\\d+ |In template |\\S+\\.\\w+:\\d+(?::in "
              "|:\\d+$|$| \\+0x))",
    /* esbuild, and so tsx, has the place and the reason under a heading that tells neither. */
    [COMPILER_WORDS] = "^\\S.*\\.\\w+:\\d+:\\d+: ERROR: (.+)",
    [FUNCTION] = "(?|^[\\s⁃]*at (?:async |new )?(?:[^\\s(]*\\.)?([\\w$]+) ?(?:\\[as \\w+\\] )?\\(|"
                 ", in (\\w+)$|:in [`'](?:[^']*[ #.])?(\\w+[?!]?)')",
    [JAVA_PACKAGE] = "^\\s*at (?:\\S*/)?((?:[a-z_]\\w*\\.)+)[A-Z]\\S*\\(\\w+\\.(?:java|kt|scala):",
    [HEADING] =
        "(?<![\\w.$:\\\\])(?:[\\w.$:\\\\]*(?:Error|Exception)(?: \\[\\w+\\])?(?::| \\(| in | - |$)|"
        "[A-Z]\\w*(?:::\\w+)+(?: \\(| in )|panic(?::| serving )|(?:Fatal|Parse) error:(?! "
        "+Uncaught)|"
        "(?<!Fatal )error: ).*",
    [RUBY_HEADING] = "^\\S+\\.rb:\\d+:in [`'][^']*': (.*) \\(([A-Z][\\w:]*)\\)$",
    [PYTHON_HEADING] = "^(?|Exception Type: (\\S+)|(?:\\w+\\.)*([A-Z]\\w*(?:: .*)?)$)",
    [EXCERPT] = "^\\s*[>❯]*\\s*\\d*\\s*[|┃]",
    /* What follows a message on its line: PHP's and EJS's place, and the start of Node's fields. */
    [TRAILER] =
        "(?: in)? /\\S+\\.\\w+(?::| on line )\\d+(?: Stack trace:.*)?$| in \\S+#\\w+$| \\{$|:$",
    /* Go names the browser's port, which would make each repeat another error. */
    [CLIENT] = "(?<=^panic) serving \\S+(?=: )",
    [UNCAUGHT] =
        "(?i)unhandled ?(?:promise ?)?rejection|uncaught|Exception in thread|never retrieved|"
        "terminated with exception|^panic:|panic serving |^Process \\S+:$|Fatal error|^Node\\.js "
        "v\\d",
    [FROM_BROWSER] = "\\[browser\\]|\\[vite\\] \\(client\\)",
    [FAILED_REQUEST] =
        "(?|\\b" METHOD " (/\\S*)(?: HTTP/[\\d.]+)?\"? 5\\d\\d\\b|\\b5\\d\\d\\]?:? " METHOD
        " (/\\S*))",
};

static const GRegex *get_regex(Pattern pattern)
{
    static GRegex *compiled[PATTERN_COUNT];
    if (g_once_init_enter(&compiled[pattern]))
        g_once_init_leave(&compiled[pattern], g_regex_new(sources[pattern], 0, 0, NULL));
    return compiled[pattern];
}

static bool matches(Pattern pattern, const char *line)
{
    return g_regex_match(get_regex(pattern), line, 0, NULL);
}

/* That group of the first match, or NULL. */
static char *fetch(Pattern pattern, const char *line, int group)
{
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(get_regex(pattern), line, 0, &match) ? g_match_info_fetch(match, group)
                                                              : NULL;
}

static char *erase(Pattern pattern, const char *line)
{
    char *rest = g_regex_replace_literal(get_regex(pattern), line, -1, 0, "", 0, NULL);
    return rest ? rest : g_strdup(line);
}

typedef struct {
    cJSON *all;
    cJSON *open;      /* the exception that lines are added to, or NULL */
    bool single;      /* the text is about one exception */
    bool in_python;   /* its frames have begun, and its message is to come */
    bool lacks_words; /* its heading had only a type, so the next plain line is the message */
    int gap;
    int insert_at;    /* among its frames */
    char *earlier[3]; /* the lines before this one, latest first */
} Reader;

static void add_frame(Reader *reader, const char *line)
{
    cJSON *frames = wt_json_get(reader->open, "frames");
    g_autofree char *file = fetch(PLACE, line, 1);
    if (!file)
        return;
    g_autofree char *number = fetch(PLACE, line, 2);
    g_autofree char *column = fetch(PLACE, line, 3);
    g_autofree char *function = fetch(FUNCTION, line, 1);
    /* Java names only the file, which lies in its package's folder. */
    g_autofree char *package = fetch(JAVA_PACKAGE, line, 1);
    g_autofree char *path = g_strconcat(package ? g_strdelimit(package, ".", '/') : "", file, NULL);
    cJSON *frame = wt_json_new(
        "{file:%s,line:%d,column:%d,function?:%s}", path, (int)strtol(number, NULL, 10),
        column ? (int)strtol(column, NULL, 10) : 0, g_strcmp0(function, "eval") ? function : NULL);
    cJSON_InsertItemInArray(frames, reader->in_python ? 0 : reader->insert_at++, frame);
    cJSON_DeleteItemFromArray(frames, MOST_FRAMES);
    reader->gap = 0;
}

static void set_message(Reader *reader, const char *text)
{
    g_autofree char *whole = erase(CLIENT, text);
    g_autofree char *bare = erase(TRAILER, whole);
    g_autofree char *message = wt_text_line(bare, MESSAGE_BYTES);
    reader->lacks_words = !strchr(message, ' ');
    if (g_str_has_suffix(message, ":"))
        message[strlen(message) - 1] = '\0';
    wt_json_set(reader->open, "{message:%s}", message);
}

static void add_words(Reader *reader, const char *words)
{
    g_autofree char *whole = g_strjoin(": ", wt_json_text(reader->open, "message"), words, NULL);
    set_message(reader, whole);
}

static void begin(Reader *reader, const char *line)
{
    if (cJSON_GetArraySize(reader->all) == MOST_EXCEPTIONS)
        cJSON_DeleteItemFromArray(reader->all, 0);
    /* Python and Ruby say on a line before it that nothing caught it. */
    bool uncaught =
        matches(UNCAUGHT, line) ||
        (matches(UNCAUGHT, reader->earlier[0]) &&
         (!matches(HEADING, reader->earlier[0]) || g_str_has_suffix(reader->earlier[0], ":")));
    /* Next marks with a cross what the app left to it. Nuxt says so on the line before, which is
     * the only sign of an API handler that threw while the server rendered a page. */
    bool is_left = strstr(line, "⨯") || strstr(reader->earlier[0], "[request error] [unhandled]");
    reader->open = wt_json_push(reader->all, "{message:'',how:%s,handled:%b,frames:[]}",
                                uncaught ? "uncaught" : "logged", !uncaught && !is_left);
    reader->gap = reader->insert_at = 0;
    reader->in_python = reader->lacks_words = false;
}

static void read_python_line(Reader *reader, const char *line)
{
    g_autofree char *heading = fetch(PYTHON_HEADING, line, 1);
    if (heading) {
        set_message(reader, heading);
        reader->in_python = false;
        reader->lacks_words = reader->lacks_words && g_str_has_prefix(line, "Exception Type");
    } else if (g_str_has_prefix(line + strspn(line, " "), "File \"")) {
        add_frame(reader, line);
    }
}

static void begin_python(Reader *reader, const char *line)
{
    /* Of exceptions that caused one another, the last is the one that was thrown on. */
    bool chained = reader->open && (strstr(reader->earlier[0], "another exception occurred") ||
                                    strstr(reader->earlier[0], "the following exception"));
    if (chained)
        wt_json_set(reader->open, "{frames:[]}");
    else
        begin(reader, line);
    reader->in_python = true;
}

static bool read_heading(Reader *reader, const char *line)
{
    g_autofree char *ruby_type = fetch(RUBY_HEADING, line, 2);
    g_autofree char *ruby_words = fetch(RUBY_HEADING, line, 1);
    g_autofree char *heading = ruby_type              ? g_strjoin(": ", ruby_type, ruby_words, NULL)
                               : matches(FRAME, line) ? NULL
                                                      : fetch(HEADING, line, 0);
    /* An indented error is a field of the open one, as Node prints a cause. */
    if (!heading || (reader->open && (reader->single || g_str_has_prefix(line, "  "))))
        return false;
    if (reader->open && g_str_has_prefix(line, "Caused by: "))
        reader->insert_at = 0;
    else
        begin(reader, line);
    set_message(reader, heading);
    add_frame(reader, line);
    /* Node puts a syntax error's place above it, before the line itself and a marker. */
    if (g_str_has_prefix(heading, "SyntaxError") && strchr(reader->earlier[0], '^'))
        add_frame(reader, reader->earlier[2]);
    return true;
}

static void read_other_line(Reader *reader, const char *line)
{
    g_autofree char *method = fetch(FAILED_REQUEST, line, 1);
    g_autofree char *path = fetch(FAILED_REQUEST, line, 2);
    const char *words = wt_text_after(line, "Exception Value: ");
    bool is_bare = !wt_json_first(wt_json_get(reader->open, "frames"));
    g_autofree char *reason = is_bare ? fetch(COMPILER_WORDS, line, 1) : NULL;
    if (reason) {
        add_words(reader, reason);
        add_frame(reader, line);
    } else if (matches(FRAME, line)) {
        /* EJS has its message between the template's place and the stack. */
        reader->lacks_words = false;
        add_frame(reader, line);
    } else if (method && !reader->single) {
        g_autofree char *request = g_strjoin(" ", method, path, NULL);
        wt_json_set(reader->open, "{how:'response',handled:false,request:%s}", request);
        reader->open = NULL;
    } else if (g_str_has_prefix(line, "Node.js v")) {
        wt_json_set(reader->open, "{how:'uncaught',handled:false}");
    } else if (g_str_has_prefix(line + strspn(line, " "), "Showing /")) {
        /* Rails names the template here, and has the message next. */
    } else if (reader->lacks_words && (is_bare || !g_ascii_isspace(*line))) {
        add_words(reader, words ? words : line);
        reader->lacks_words = false;
    }
}

static void read_line(Reader *reader, const char *line)
{
    if (reader->open && !reader->single && !reader->in_python && ++reader->gap > LONGEST_GAP)
        reader->open = NULL;
    if (strstr(line, PYTHON_START))
        begin_python(reader, line);
    else if (reader->in_python)
        read_python_line(reader, line);
    else if (matches(FROM_BROWSER, line))
        reader->open = NULL;
    else if (!matches(EXCERPT, line) && !read_heading(reader, line) && reader->open)
        read_other_line(reader, line);
}

static cJSON *read_text(const char *text, bool single)
{
    Reader reader = { .all = cJSON_CreateArray(),
                      .single = single,
                      .earlier = { g_strdup(""), g_strdup(""), g_strdup("") } };
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **raw = lines; *raw; raw++) {
        g_autofree char *clipped = wt_text_clip(g_strchomp(*raw), LINE_BYTES);
        g_autofree char *line = erase(PREFIX, clipped);
        if (!*line)
            continue;
        read_line(&reader, line);
        /* asyncio describes the task between its warning and the trace. */
        if (g_str_has_prefix(line, "future: "))
            continue;
        g_free(reader.earlier[2]);
        reader.earlier[2] = reader.earlier[1];
        reader.earlier[1] = reader.earlier[0];
        reader.earlier[0] = g_steal_pointer(&line);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(reader.earlier); i++)
        g_free(reader.earlier[i]);
    /* The end of this trace has not been written yet. */
    if (reader.in_python && !*wt_json_text(reader.open, "message"))
        cJSON_Delete(cJSON_DetachItemViaPointer(reader.all, reader.open));
    return reader.all;
}

cJSON *wt_trace_read_log(const char *text)
{
    return read_text(text, false);
}

/* React's stream has a row such as 1:E{"name":…,"stack":[[function, file, line, column]]}. */
static cJSON *read_react_error(const char *body)
{
    const char *row = strstr(body, ":E{\"digest\"");
    g_autofree char *json = row ? g_strndup(row + 2, strcspn(row + 2, "\n")) : NULL;
    g_autoptr(cJSON) error = json ? wt_json_parse(json, "the reply", NULL) : NULL;
    if (!wt_json_string(error, "message"))
        return NULL;
    g_autofree char *whole =
        g_strjoin(": ", wt_json_string(error, "name") ? wt_json_text(error, "name") : "Error",
                  wt_json_text(error, "message"), NULL);
    g_autofree char *message = wt_text_line(whole, MESSAGE_BYTES);
    cJSON *exception = wt_json_new("{message:%s,how:'response',handled:false,frames:[]}", message);
    cJSON *frames = wt_json_get(exception, "frames");
    WT_JSON_EACH(frame, wt_json_get(error, "stack")) {
        const char *file = cJSON_GetStringValue(cJSON_GetArrayItem(frame, 1));
        const cJSON *column = cJSON_GetArrayItem(frame, 3);
        if (file && column && cJSON_GetArraySize(frames) < MOST_FRAMES)
            wt_json_push(frames, "{file:%s,line:%d,column:%d,function?:%s}", file,
                         MAX(column->prev->valueint, 0), MAX(column->valueint, 0),
                         cJSON_GetStringValue(frame->child));
    }
    return exception;
}

cJSON *wt_trace_read_reply(const char *body)
{
    cJSON *exception = read_react_error(body);
    if (exception)
        return exception;
    g_autofree char *text = wt_page_text(body);
    /* Django's and Flask's pages end with the trace as plain text, for pasting. */
    const char *python = g_strrstr(text, PYTHON_START);
    g_autoptr(cJSON) all = read_text(python ? python : text, true);
    if (!wt_json_first(wt_json_get(all->child, "frames")))
        return NULL;
    /* Django says elsewhere which line of a template it was rendering. */
    const char *template = python ? g_strrstr(text, "\nIn template ") : NULL;
    g_autofree char *line =
        template ? g_strndup(template + 1, MIN(strcspn(template + 1, "\n"), LINE_BYTES)) : NULL;
    if (line && g_utf8_validate(line, -1, NULL))
        add_frame(&(Reader){ .open = all->child }, line);
    wt_json_set(all->child, "{how:'response',handled:false}");
    return cJSON_DetachItemFromArray(all, 0);
}
