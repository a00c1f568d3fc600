/* suite/suite.h: many runs as one result: journeys, a sweep's pages, or what impact picked.
 *
 * Add every entry, run them from any thread, record each result, then seal and write. An entry that
 * was never recorded is `skipped` and fails the suite, so stopping early needs no call.
 * docs/suite-reports.md lists the JSON's fields. */
#pragma once
#include "project/project.h"
#include "result/result.h"

#define WT_SHARD_LIMIT 1000

typedef struct WtSuite WtSuite;

/* --junit and --markdown, and then --shard. */
extern const WtOption wt_suite_report_options[];
extern const WtOption wt_suite_shard_options[];

/* Checks those flags and writes nothing: for a command that has slow work to do first. */
bool wt_suite_check_args(const WtArgs *args, GError **error);

/* Removes the reports that an earlier suite left where words name --junit or --markdown, so that a
 * command that ends early leaves no old PASS. It reads the raw words, since they may not parse. */
void wt_suite_remove_old_reports(const char *const *words);

/* Makes the folder runs/KIND-ID, which will hold KIND.json and KIND.html. kind is "suite" (of
 * journeys), "sweep" or "impact". args may be NULL. A suite that is freed unfinished, with nothing
 * in its folder, leaves no trace. */
WtSuite *wt_suite_new(const WtProject *project, const char *kind, const WtArgs *args,
                      GError **error);
void wt_suite_free(WtSuite *suite);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtSuite, wt_suite_free)

/* Absolute. Keep the entries' files below it, so that it is all that a CI job has to upload. */
const char *wt_suite_get_folder(const WtSuite *suite);

/* For the command's own members, such as `baseUrl`, `concurrency` and `git`, and for findings about
 * the whole suite. Not while another thread records. */
WtDraft *wt_suite_get_draft(WtSuite *suite);
cJSON *wt_suite_get_json(WtSuite *suite);

/* Appends an entry and returns its slot, or -1 if it falls to another shard: add all of them, in
 * the same order on each machine. kind is "journey", "page" or such as "health"; name is the
 * journey's, or the URL as typed. fields, which may be NULL, is taken over and joins the entry.
 * The reports know `quarantined` (its failure fails nothing), `device`, `description` and
 * `reasons[]` (why it was picked). */
int wt_suite_add(WtSuite *suite, const char *kind, const char *name, cJSON *fields);

/* The absolute path of a folder for the slot's next attempt: "FOLDER/003-checkout", then
 * "…-retry-1". It is not made; with a suffix it names a file. The caller frees. Any thread. */
char *wt_suite_entry_path(WtSuite *suite, int slot);

/* Keeps the gist of a run's result, which is only read: ok, interrupted, durationMs, problems,
 * warnings, title, finalUrl, and below its runDir the picture and report.html. Another call for the
 * slot is a retry, and a pass then is `flaky`. fields is as above; its `screenshot` and `report`
 * are paths from the suite's folder. Moves the progress bar. Any thread. */
void wt_suite_record(WtSuite *suite, int slot, const WtResult *result, cJSON *fields);

/* For an attempt that gave no result. Any thread. */
void wt_suite_record_error(WtSuite *suite, int slot, const GError *error);

/* Copies an entry of a finished suite or sweep, whose files are in folder. */
void wt_suite_adopt(WtSuite *suite, const cJSON *source, const char *folder);

/* How many entries have that `outcome` so far. Not while another thread records. */
int wt_suite_count(const WtSuite *suite, const char *outcome);

/* Totals the entries, groups their problems by cause, and seals the result. rerun may be NULL. Call
 * it once. The caller frees. */
WtResult *wt_suite_seal(WtSuite *suite, const WtRerun *rerun);

/* Writes that result's JSON, its page and the files of --junit and --markdown. Even if a write
 * fails, it appends the terminal's lines to text, which may be NULL; the page's path is the last.
 */
bool wt_suite_write(const WtSuite *suite, const WtResult *result, GString *text, GError **error);
