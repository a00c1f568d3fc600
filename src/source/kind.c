#include "source/kind.h"

WtFileKind wt_file_kind(const char *path)
{
    static const struct {
        WtFileKind kind;
        const char *extensions;
    } rows[] = {
        { WT_FILE_SCRIPT, ".js.mjs.cjs.jsx.ts.mts.cts.tsx.coffee." },
        { WT_FILE_STYLE, ".css.scss.sass.less.styl.pcss." },
        { WT_FILE_COMPONENT, ".vue.svelte.astro." },
        { WT_FILE_PAGE, ".html.htm.xhtml.tmpl.gohtml.erb.php.jinja.jinja2.j2.twig.ejs.hbs.njk."
                        "liquid.cshtml.jsp.heex." },
    };
    const char *dot = strrchr(wt_path_base(path), '.');
    if (!dot || g_str_has_suffix(path, ".d.ts"))
        return WT_FILE_OTHER;
    g_autofree char *lower = g_ascii_strdown(dot, -1);
    g_autofree char *extension = g_strconcat(lower, ".", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (strstr(rows[i].extensions, extension))
            return rows[i].kind;
    return WT_FILE_OTHER;
}

bool wt_file_may_run_on_server(const char *path)
{
    return wt_file_kind(path) & (WT_FILE_SCRIPT | WT_FILE_COMPONENT) ||
           g_str_has_suffix(path, ".py");
}

static bool matches(const char *pattern, const char *path)
{
    return g_regex_match_simple(pattern, path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

bool wt_file_is_inert(const char *path)
{
    if (matches("\\.(log|png|jpe?g|gif|webp|ico|pdf)$|\\.(test|spec)\\.\\w+$|(^|/)\\.git\\w+(/|$)|"
                "(^|/)(licen[cs]e|readme|changelog|codeowners|\\.editorconfig)(\\.md|\\.txt)?$",
                path))
        return true;
    /* Text may also be a page, a template or a list of packages. */
    return matches("\\.(md|txt|rst|adoc)$", path) &&
           !matches("(^|/)(app|pages|routes|content|templates|views)/|"
                    "(^|/)[\\w-]*(requirements|constraints).*\\.txt$",
                    path);
}

bool wt_file_is_test(const char *path)
{
    /* Below a folder of routes, "test" is the name of a page. */
    return matches("\\.(test|spec|cy)\\.\\w+$|(^|/)(test_\\w+|\\w+_test|tests|conftest)\\.(py|go)$",
                   path) ||
           (matches("(^|/)(tests?|__tests__|__mocks__|e2e|cypress|spec)/", path) &&
            !matches("(^|/)(app|pages|routes|templates)/(.*/)?(tests?|spec)/", path));
}

bool wt_is_vendor(const char *name)
{
    static const char *const marks[] = {
        "node_modules",      "bower_components/",  "/@vite/",      "/@react-refresh", "/@id/",
        "/.vite/",           "[turbopack]",        "%5Bturbopack", "/turbopack-",     "_next_dist_",
        "/webpack/runtime/", "/webpack/bootstrap", "(webpack)",    "-extension://",
    };
    size_t length = strcspn(name, "?");
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_strstr_len(name, (gssize)length, marks[i]))
            return true;
    return false;
}

char *wt_name_to_path(const char *name)
{
    const char *scheme_end = g_strstr_len(name, (gssize)strcspn(name, "?"), "://");
    const char *start = scheme_end ? scheme_end + 3 + strcspn(scheme_end + 3, "/") : name;
    if (g_str_has_prefix(start, "/@fs/"))
        start += strlen("/@fs");
    g_autofree char *raw = g_strndup(start, strcspn(start, "?#"));
    char *path = g_uri_unescape_string(raw, NULL);
    return path ? path : g_steal_pointer(&raw);
}

const char *wt_path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* *closer ends the comment that is open, before and after the line. */
static bool has_code(const char *line, bool signs, const char **closer)
{
    const char *string_end = line; /* no comment begins in a route or a glob */
    for (const char *at = line; *at; at++) {
        if (*closer) {
            at = strstr(at, *closer);
            if (!at)
                return false;
            at += strlen(*closer) - 1;
            *closer = NULL;
        } else if (at >= string_end && wt_code_starts_with(at, "//")) {
            return false;
        } else if (at >= string_end &&
                   (wt_code_starts_with(at, "/*") || wt_code_starts_with(at, "<!--"))) {
            *closer = *at++ == '/' ? "*/" : "-->";
        } else if (g_ascii_isalnum(*at) || *at & 0x80 || (signs && !g_ascii_isspace(*at))) {
            return true;
        } else if (at >= string_end && strchr("'\"`", *at) && strchr(at + 1, *at)) {
            string_end = strchr(at + 1, *at) + 1;
        } else if (wt_code_starts_with(at, "</") || wt_code_starts_with(at, "{/if") ||
                   wt_code_starts_with(at, "{/each")) {
            at += strcspn(at, ">}") - 1;
        }
    }
    return false;
}

bool *wt_lines_find_code(const WtLines *lines, bool signs)
{
    bool *code = g_new0(bool, lines->count + 2);
    const char *closer = NULL;
    for (int line = 1; line <= lines->count; line++)
        code[line] = has_code(wt_lines_get(lines, line), signs, &closer);
    return code;
}

char *wt_units_new(const char *text)
{
    char *units = g_malloc(strlen(text) + 1);
    char *out = units;
    for (const guchar *in = (const guchar *)text; *in; in++) {
        if (*in < 0x80)
            *out++ = (char)*in;
        else if (*in >= 0xc0)
            *out++ = '_';
        if (*in >= 0xf0 && (in[1] & 0xc0) == 0x80)
            *out++ = '_';
    }
    *out = '\0';
    return units;
}

const char *wt_units_skip(const char *text, int units)
{
    for (; *text && units > 0; text = g_utf8_next_char(text))
        units -= (guchar)*text >= 0xf0 ? 2 : 1;
    return text;
}
