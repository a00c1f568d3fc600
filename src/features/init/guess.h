/* features/init/guess.h: how a project's dev server starts. */
#pragma once
#include <glib.h>

typedef struct {
    char *command; /* NULL if no script starts one */
    char *cwd;     /* relative to the root; NULL for the root itself */
    int port;      /* 0 if nothing tells */
} WtGuess;

/* Finds the nearest framework, or package.json with such a script, from the working folder up to
 * root. */
WtGuess wt_guess_app(const char *root);

void wt_guess_clear(WtGuess *guess);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WtGuess, wt_guess_clear)
