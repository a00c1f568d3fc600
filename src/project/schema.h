/* project/schema.h: users' JSON files, checked against tables. Each error is WT_ERROR_USAGE and
 * starts "FILE:LINE: ". */
#pragma once
#include "base/json.h"

/* What may stand between tokens. cJSON takes every control character for white space. */
#define WT_JSON_SPACE                                                                              \
    " \1\2\3\4\5\6\a\b\t\n\v\f\r\16\17\20\21\22\23\24\25\26\27\30\31\32\33\34\35\36\37"

/* May be combined. None means any value. */
typedef enum {
    WT_FIELD_STRING = 1 << 0,
    WT_FIELD_NUMBER = 1 << 1,
    WT_FIELD_INT = 1 << 2,
    WT_FIELD_BOOL = 1 << 3,
    WT_FIELD_ARRAY = 1 << 4,
    WT_FIELD_OBJECT = 1 << 5,
} WtFieldTypes;

/* An optional key that is null counts as absent. Comments pass where there are `members`. */
typedef struct WtField {
    const char *key;
    WtFieldTypes types;
    bool required;                 /* and, for a string, not blank */
    bool open;                     /* unknown keys pass, unless they look like a slip */
    const struct WtField *members; /* an object's keys; ends with an empty row */
    const struct WtField *each;    /* an array's items, or the values of an object with any keys */
    double min, max;               /* for numbers, if max is not 0 */
    const char *choices;           /* "on|off": the only strings */
    bool (*check)(const cJSON *value, GError **error); /* runs last; needs no file or line */
} WtField;

extern const WtField wt_field_string; /* for `each` */

/* Keys that start with "$", "_" or "//", and name, title, note(s) and comment(s). */
bool wt_json_is_comment(const char *key);

typedef struct {
    char *path;
    char *text;  /* as wt_file_read_text gives it */
    cJSON *json; /* lines are right only while this is unchanged */
} WtJsonFile;

/* Reads and checks path. schema may be NULL. */
WtJsonFile *wt_json_file_read(const char *path, const WtField *schema, GError **error);

/* The same for text at hand; name stands for the path. */
WtJsonFile *wt_json_file_parse(const char *text, const char *name, const WtField *schema,
                               GError **error);
void wt_json_file_free(WtJsonFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtJsonFile, wt_json_file_free)

/* Checks node, a part of file->json. */
bool wt_json_file_check(const WtJsonFile *file, const cJSON *node, const WtField *schema,
                        GError **error);

/* Where node's value starts in file->text, or NULL if it is no part of file->json. */
const char *wt_json_file_locate(const WtJsonFile *file, const cJSON *node);

/* The line of that place, from 1. It is 1 for a node that is no part of file->json. */
int wt_json_file_find_line(const WtJsonFile *file, const cJSON *node);

/* Both return false: one sets an error at node's line, the other adds the place to an error. */
bool wt_json_file_fail(const WtJsonFile *file, const cJSON *node, GError **error,
                       const char *format, ...) G_GNUC_PRINTF(4, 5);
bool wt_json_file_blame(const WtJsonFile *file, const cJSON *node, GError **error);

/* "; did you mean KEY?", else "; there are: A, B", else "", from object's keys. The caller frees.
 */
char *wt_json_suggest_key(const cJSON *object, const char *typed);
