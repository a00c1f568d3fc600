/* result/finding.h: one problem or warning of a run, a suite, a health check or a map. */
#pragma once
#include "base/json.h"

typedef enum {
    WT_PROBLEM, /* fails the result */
    WT_WARNING,
} WtLevel;

/* Why a finding was made. Code branches on this, and never on the words of a message. Each cause
 * but the first has a fixed `kind`, which a stored result keeps in its place. */
typedef enum {
    WT_CAUSE_OTHER,       /* the kind says it all: one of flow/policy.h, or a feature's own */
    WT_CAUSE_TOOL,        /* web-tester or its browser failed, so nothing is known of the app */
    WT_CAUSE_USAGE,       /* the call was wrong, which showed only once it ran */
    WT_CAUSE_CRASH,       /* the process of a tab or frame died */
    WT_CAUSE_UNREACHABLE, /* a page could not be loaded */
    WT_CAUSE_DOWNLOAD,    /* the flow's URL is a file to save, and no page */
    WT_CAUSE_SETUP,       /* a login, the app's start or the first load failed */
    WT_CAUSE_CHECK,       /* the page could not be examined */
    WT_CAUSE_STEP,
    WT_CAUSE_COVERED, /* a step's element lay under another, which `cover` names */
    WT_CAUSE_EXPECTATION,
    WT_CAUSE_NO_EFFECT, /* a step was carried out, and changed nothing */
    WT_CAUSE_AMBIGUOUS, /* a step had several elements to choose from */
} WtCause;

/* A place in the project. Lines and columns count from 1, and are 0 if not known. */
typedef struct {
    char *file; /* NULL if there is no place */
    int line, column;
} WtSource;

/* Owns its strings, except `kind`. */
typedef struct {
    WtLevel level;
    const char *kind; /* the name that results show and --allow takes; interned */
    WtCause cause;
    char *message;
    int count;          /* how often it happened; at 0 it has been taken back */
    int step;           /* counts from 1; 0 if it belongs to no step */
    GPtrArray *details; /* lines that the terminal indents */
    WtSource source;
    cJSON *excerpt; /* the source around that place, as source/excerpt.h gives it; or NULL */
    char *request;  /* "METHOD URL", if it is about one */

    /* These serve the code that explains a finding, and are not stored. */
    char *subject;       /* the text of the step or expectation that failed */
    char *cover;         /* a selector, with WT_CAUSE_COVERED */
    const cJSON *origin; /* the entry of a log that it came from; see wt_finding_follow */
} WtFinding;

WtFinding *wt_finding_new(WtLevel level, const char *kind, const char *message);
void wt_finding_free(WtFinding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtFinding, wt_finding_free)

/* An array that frees its WtFindings. */
GPtrArray *wt_finding_list_new(void);

/* Static. */
const char *wt_cause_get_kind(WtCause cause);

/* The next three do nothing for NULL, which is what a report that --allow excused returns. */

/* A finding that has happened before has its details already, and gets no more. */
void wt_finding_add_detail(WtFinding *finding, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes the `source` and the `details[]` of json, where it has them. */
void wt_finding_take_place(WtFinding *finding, const cJSON *json);

/* Does that later, when the verdict is made: the source of an error is looked up only at the end
 * of a run. The first origin counts, and must last until then. */
void wt_finding_follow(WtFinding *finding, const cJSON *origin);

/* {kind, message, count, details[], step?, source?, excerpt?, request?}, and back. The caller
 * frees. */
cJSON *wt_finding_to_json(const WtFinding *finding);
WtFinding *wt_finding_from_json(WtLevel level, const cJSON *json);

/* The member that holds that level's findings, in a result or in a suite's entry. */
const char *wt_level_get_key(WtLevel level);

static inline const cJSON *wt_json_findings(const cJSON *owner, WtLevel level)
{
    return wt_json_get(owner, wt_level_get_key(level));
}

/* The cause of a stored finding, as far as its kind tells. */
WtCause wt_json_finding_cause(const cJSON *finding);
