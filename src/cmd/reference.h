/* cmd/reference.h: the tables of commands, flags and steps as text, for help and the man page. */
#pragma once
#include "cmd/command.h"

#define WT_TAGLINE "check a web app in a real browser, and say what broke and where"

/* How one medium sets text. Each appends to out. */
typedef struct {
    void (*heading)(GString *out, const char *text);
    void (*paragraph)(GString *out, const char *text);
    void (*command)(GString *out, const char *line); /* to be copied, so never wrapped */
    void (*row)(GString *out, const char *term, const char *meaning);
} WtStyle;

/* Every `const WtCommand *` that help shows. The caller frees the array. */
GPtrArray *wt_reference_list_commands(void);

/* A row for each command, under the heading of its task. */
void wt_reference_write_tasks(GString *out, const WtStyle *style);

/* A row for each command whose name starts with prefix. */
void wt_reference_write_index(GString *out, const WtStyle *style, const char *prefix);

/* Leaves out the flags in known (`const WtOption *`), which may be NULL. */
void wt_reference_write_command(GString *out, const WtStyle *style, const WtCommand *command,
                                GPtrArray *known);
void wt_reference_write_option(GString *out, const WtStyle *style, const WtOption *option);
void wt_reference_write_steps(GString *out, const WtStyle *style);
void wt_reference_write_expectations(GString *out, const WtStyle *style);
void wt_reference_write_exit_statuses(GString *out, const WtStyle *style);
