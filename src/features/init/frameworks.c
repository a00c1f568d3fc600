#include "features/init/frameworks.h"

#include "base/file.h"

/* Flask 2.2 takes --debug only before `run`, where Flask 3.1 with Click 8.4 forgets it. */
#define FLASK_COMMAND "FLASK_RUN_DEBUG=1 %s -m flask --app %s --debug run --port %d"

static bool has(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The first group of pattern in that file, or NULL. */
static char *find_in(const char *folder, const char *name, const char *pattern)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autofree char *text = wt_file_read_text(path, NULL);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return text && g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

static int find_port(const char *folder, const char *name, const char *pattern, int usual)
{
    g_autofree char *digits = find_in(folder, name, pattern);
    long port = digits ? strtol(digits, NULL, 10) : 0;
    return port > 0 && port <= 65535 ? (int)port : usual;
}

/* The Python that has the project's packages. */
static const char *choose_python(const char *folder)
{
    static const char *const rows[][2] = {
        { "uv.lock", "uv run python" },           { ".venv/bin/python", ".venv/bin/python" },
        { "venv/bin/python", "venv/bin/python" }, { "poetry.lock", "poetry run python" },
        { "Pipfile", "pipenv run python" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (has(folder, rows[i][0]))
            return rows[i][1];
    return "python3";
}

static WtGuess guess_python_module(const char *folder, const char *file)
{
    g_autofree char *module = g_strdelimit(g_strndup(file, strlen(file) - strlen(".py")), "/", '.');
    if (g_str_has_suffix(module, ".__init__"))
        *strrchr(module, '.') = '\0';
    const char *python = choose_python(folder);
    g_autofree char *fastapi =
        find_in(folder, file, "^(\\w+)(?: *: *\\w+)? *= *(?:fastapi\\.)?FastAPI\\(");
    g_autofree char *flask = find_in(folder, file, "^(from flask import|import flask)\\b");
    if (!fastapi && !flask)
        return (WtGuess){ 0 };
    int usual =
        fastapi ? 8000 : find_port(folder, ".flaskenv", "^FLASK_RUN_PORT *= *\"?(\\d+)", 5000);
    int port = find_port(folder, file, "\\.run\\([^)]*\\bport *= *(\\d+)", usual);
    char *command = fastapi ? g_strdup_printf("%s -m uvicorn %s:%s --reload --port %d", python,
                                              module, fastapi, port)
                            : g_strdup_printf(FLASK_COMMAND, python, module, port);
    return (WtGuess){ .command = command, .port = port };
}

WtGuess wt_guess_framework(const char *folder)
{
    g_autofree char *django = find_in(folder, "manage.py", "(django)");
    if (django)
        return (WtGuess){ g_strconcat(choose_python(folder), " manage.py runserver", NULL),
                          .port = 8000 };
    /* bin/dev also runs the watchers of scripts and styles. */
    if (has(folder, "bin/rails"))
        return (WtGuess){ g_strdup(has(folder, "bin/dev") ? "bin/dev" : "bin/rails server"),
                          .port = find_port(folder, "config/puma.rb", "^port\\b[^#\\n]*?(\\d{2,5})",
                                            3000) };
    static const char *const files[] = { "main.py",    "app.py",      "wsgi.py",
                                         "server.py",  "api.py",      "app/main.py",
                                         "app/app.py", "src/main.py", "app/__init__.py",
                                         "src/app.py" };
    WtGuess guess = { 0 };
    for (size_t i = 0; !guess.command && i < G_N_ELEMENTS(files); i++)
        guess = guess_python_module(folder, files[i]);
    return guess;
}
