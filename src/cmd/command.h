/* cmd/command.h: the table of commands, from which both front ends and all help derive. */
#pragma once
#include "base/json.h"
#include "base/options.h"

/* What a command has to say. The front end prints it; a command never writes to stdout. */
typedef struct {
    WtExit status;
    GString *text; /* for people and agents */
    cJSON *json;   /* what --json prints */
    char *image;   /* the path of a picture that shows a failure */
} WtOutcome;

typedef enum {
    WT_CMD_RUNS_FLOWS = 1 << 0, /* takes the engine's and the features' flags; winds up on Ctrl-C */
    WT_CMD_JSON = 1 << 1,       /* takes --json, and fills outcome->json */
    WT_CMD_MCP_TOOL = 1 << 2,
    WT_CMD_RAW = 1 << 3,        /* every word is an operand, --help too */
    WT_CMD_HIDDEN = 1 << 4,     /* left out of help */
    WT_CMD_MCP_ACTION = 1 << 5, /* its second word is an action of the tool that its first names */
    WT_CMD_READ_ONLY = 1 << 6,  /* changes nothing, in the project or in an app */
} WtCommandFlags;

typedef struct WtCommand {
    const char *name; /* one word, or two such as "runs list" */
    const char *summary;
    const char *details; /* paragraphs for --help and the man page; may be NULL */
    const char *example;
    const char *operands;     /* as help shows them: "URL", "[NAME...]" */
    const char *operand_name; /* their MCP parameter, and what a shell completes */
    int min_operands;
    int max_operands; /* -1 for any number */
    WtCommandFlags flags;
    const WtOption *options[8];  /* tables; of two rows with one name, the first counts */
    const char *const *borrowed; /* names of further flags, which it takes as inspect does */
    /* An error replaces outcome->status, and is printed after outcome->text. */
    bool (*run)(const WtArgs *args, WtOutcome *outcome, GError **error);
} WtCommand;

/* Both end with NULL. */
extern const WtCommand *const wt_commands[];
extern const struct WtFeature *const wt_features[];

/* Help puts each title above its first command, and so above the rows that follow that one. */
typedef struct {
    const WtCommand *first;
    const char *title;
} WtCommandHeading;
extern const WtCommandHeading wt_command_headings[]; /* ends with an empty row */

/* The command that words start with; *used is how many of them name it. */
const WtCommand *wt_command_find(const char *const *words, int *used, GError **error);

/* Every `const WtOption *` that the command takes. The caller frees the array. */
GPtrArray *wt_command_list_options(const WtCommand *command);

/* Parses words (those after the name) and runs the command. Always fills outcome. */
bool wt_command_call(const WtCommand *command, const char *const *words, WtOutcome *outcome,
                     GError **error);

void wt_outcome_clear(WtOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WtOutcome, wt_outcome_clear)
