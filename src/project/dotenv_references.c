#include "project/dotenv_references.h"

#include "base/private.h"

#include <string.h>

#define NAME_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
/* Past these, as in a cycle, a value stays as written. */
#define REFERENCE_LIMIT 100
#define VALUE_LIMIT 100000

typedef struct {
    GHashTable *variables;
    GString *value;
    int references;
    bool escapes;
} Expansion;

typedef struct {
    const char *end;
    const char *fallback; /* what follows ":-", up to the brace */
    size_t name_length;
    bool has_braces;
} Reference;

/* Reads $NAME, ${NAME} or ${NAME:-fallback}. Its end is NULL if the "$" starts none of them. */
static Reference read_reference(const char *dollar)
{
    Reference reference = { .has_braces = dollar[1] == '{' };
    const char *name = dollar + 1 + reference.has_braces;
    reference.name_length = g_ascii_isdigit(*name) ? 0 : strspn(name, NAME_LETTERS);
    const char *after = name + reference.name_length;
    if (reference.has_braces && strncmp(after, ":-", 2) == 0) {
        reference.fallback = after + 2;
        after += strcspn(after, "{}");
    }
    if (reference.name_length && (!reference.has_braces || *after == '}'))
        reference.end = after + reference.has_braces;
    return reference;
}

static bool append_text(Expansion *expansion, const char *text, bool is_secret);

static bool append_variable(Expansion *expansion, const char *name)
{
    return append_text(expansion, g_hash_table_lookup(expansion->variables, name),
                       wt_names_secret(name));
}

static bool append_reference(Expansion *expansion, const char *dollar, const Reference *reference)
{
    g_autofree char *name = g_strndup(dollar + 1 + reference->has_braces, reference->name_length);
    const char *in_file = g_hash_table_lookup(expansion->variables, name);
    /* The environment has many names that nobody thinks of, such as USER and _. */
    const char *outside = in_file || reference->has_braces ? g_getenv(name) : NULL;
    const char *value = outside ? outside : in_file;
    if (value && ++expansion->references > REFERENCE_LIMIT)
        return false;
    if (reference->fallback && !(value && *value)) {
        g_autofree char *text =
            g_strndup(reference->fallback, reference->end - 1 - reference->fallback);
        return append_text(expansion, text, false);
    }
    if (in_file && !outside)
        return append_variable(expansion, name);
    g_autofree char *text =
        outside ? g_utf8_make_valid(outside, -1) : g_strndup(dollar, reference->end - dollar);
    g_string_append(expansion->value, text);
    return true;
}

static bool append_text(Expansion *expansion, const char *text, bool is_secret)
{
    for (const char *at = text; *at && expansion->value->len <= VALUE_LIMIT;) {
        bool is_escape = at[0] == '\\' && at[1] == '$';
        Reference reference = *at == '$' ? read_reference(at) : (Reference){ 0 };
        bool is_whole = at == text && reference.end && !*reference.end;
        if (reference.end && (reference.has_braces || is_whole || !is_secret)) {
            if (!append_reference(expansion, at, &reference))
                return false;
            at = reference.end;
        } else {
            g_string_append(expansion->value, is_escape && !expansion->escapes ? "\\" : "");
            g_string_append_c(expansion->value, at[is_escape]);
            at += 1 + is_escape;
        }
    }
    return expansion->value->len <= VALUE_LIMIT;
}

char *wt_dotenv_expand(GHashTable *variables, const char *name, bool escapes)
{
    g_autoptr(GString) value = g_string_new(NULL);
    Expansion expansion = { variables, value, .escapes = escapes };
    return g_strdup(append_variable(&expansion, name) ? value->str
                                                      : g_hash_table_lookup(variables, name));
}
