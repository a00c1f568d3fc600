/* flow/grammar.h: what steps and expectations share: a name, then an argument that becomes
 * JSON fields. flow/placeholder.h says which field names hold selectors, URLs and scripts. */
#pragma once
#include "base/json.h"

typedef struct {
    const char *name;
    const char *form; /* for help and errors: "fill:SEL=VALUE" */
    const char *summary;
    const char *json_kind; /* its `kind` in results, where that is not its name */
    /* The argument's names: none, one, or two with "=" between them. */
    const char *fields[2];
    bool optional; /* the argument may be left out */
    /* Runs after the split, to check or add fields. With no names above, it reads the argument
     * itself. Its error gets the right form appended. */
    bool (*parse)(const char *argument, cJSON *fields, GError **error);
    /* Its selectors may end in ">> at=X,Y", which becomes {x, y} in `at`, or `toAt` for `to`. */
    bool points;
} WtGrammar;

/* Finds the row in rows (`const WtGrammar *`) for text, which is split at its first separator.
 * *argument is borrowed from text. `what` is "step" or "expectation", for the error. */
const WtGrammar *wt_grammar_find(const GPtrArray *rows, const char *what, const char *text,
                                 char separator, const char **argument, GError **error);

/* The fields, with every selector's syntax checked. The caller frees. */
cJSON *wt_grammar_parse(const WtGrammar *grammar, const char *argument, GError **error);
