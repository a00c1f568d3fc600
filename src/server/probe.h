/* server/probe.h: the probes that web-tester puts into a Node or Python server, and the exceptions
 * that they saw. Any thread, and several commands at once.
 *
 * `folder` is always the server's private folder, of mode 0700, whose path leaves room for a
 * socket's name. The probes keep to its subfolder
 * `probes`. server/coverage.h takes their counts, and server/reload.h waits for an edit. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"

/* Writes the probes, clears what an earlier server's left, and adds to *environment the variables
 * that load them. Its NODE_OPTIONS and PYTHONPATH are kept. The app's own code is what lies in the
 * git repository around project_root, or without one in project_root. */
bool wt_probe_environment(const char *folder, const char *project_root, GStrv *environment,
                          GError **error);

/* Whether the server was started with probes. folder may be NULL. */
bool wt_probe_is_installed(const char *folder);

/* The present moment, for wt_probe_list_exceptions. 0 is the server's start. It costs one stat. */
gint64 wt_probe_mark(const char *folder);

/* The exceptions between two marks, oldest first, also of processes that have since ended:
 *
 *   [{message, time, how, handled, request?, during[], frames[{file, line, column, function}]}]
 *
 * message is such as "TypeError: x is null", and is not masked. how is "uncaught", "rejection"
 * (nobody awaited it), "response" (its request, such as "POST /cart", got a status of 500 or more)
 * or "logged". handled says that the app's own code caught and logged it, and nothing worse came of
 * it. during has the requests that may have caused it, and is empty if none was under way. frames
 * are the app's own, innermost first, with files from the repository's root and lines from 1; there
 * may be none. The caller frees. */
cJSON *wt_probe_list_exceptions(const char *folder, gint64 from, gint64 to);

/* Whether an exception has ended the last process that had any of the app's code. */
bool wt_probe_has_crashed(const char *folder);

/* For the rest of server/. */

/* Whether the latest exception ended a process or a thread, and came after a time of wt_now_ms. */
bool wt_probe_crashed_since(const char *folder, double time);

/* The path of a file in the probes' subfolder. The caller frees. */
char *wt_probe_path(const char *folder, const char *name);

/* The names of the probes' files that end in suffix, without it. ".sock" lists the processes that
 * have loaded some of the app's code. The caller frees. */
GStrv wt_probe_list(const char *folder, const char *suffix);

/* One process's answer, which the caller frees. WT_ERROR_STALE means that it has ended.
 *
 *   {ask: "state"}  gives {restarts, listens, outdatedAt, polls?, hot?, hotEditAt?, cpuMs?}
 *   {ask: "begin"}  gives {number}, the present moment on the process's own clock
 *   {ask: "counts", since, files[]?, known[]}  gives {number} and what ran after the moment
 * `since`: from Node, what server/scripts.h reads, and from Python, files[] for server/coverage.c
 */
cJSON *wt_probe_ask(const char *folder, const char *process, const cJSON *request,
                    const WtDeadline *deadline, GError **error);
