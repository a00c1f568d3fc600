#include "server/reload.h"

#include "base/interrupt.h"
#include "base/url.h"
#include "net/port.h"
#include "server/probe.h"

/* These count from the edit, so an old edit costs no wait. */
#define RELOAD_MS 20000 /* for a server to listen again */
#define NOTICE_MS 5000  /* for a reloader to end the old process */
#define UNKNOWN_MS 2000 /* for a reloader that we know nothing of to show itself */
#define POLLING_MS 2000 /* Python's reloaders look at the files once a second */
#define WATCHING_MS 600 /* Node's are told by the system, and wait for further writes */
#define HOT_NOTICE_MS 150

#define LOOK_EVERY_MS 25
#define IDLE_MS 50
#define IDLE_CPU_MS 8
#define BUSY_LIMIT_MS 3000

/* What all the server's processes say. */
typedef struct {
    double edited;        /* the latest edit to a file that one of them had loaded */
    bool outdated;        /* one has an old file, which only a new process would load again */
    bool may_be_replaced; /* and its reloader may yet see to that */
    int listeners;
    bool hot, polls;
    double hot_cpu_ms;
} State;

/* A file's time may lie in the future, as on a mounted disk, and must not hold the run for ever. */
static bool is_within(double edit, int ms)
{
    double age = wt_now_ms() - edit;
    return age > -UNKNOWN_MS && age < ms;
}

static State read_state(const char *folder)
{
    State state = { 0 };
    g_autoptr(cJSON) request = wt_json_new("{ask:'state'}");
    g_auto(GStrv) names = wt_probe_list(folder, ".sock");
    for (char **name = names; *name; name++) {
        WtDeadline deadline = wt_deadline_in(BUSY_LIMIT_MS);
        g_autoptr(cJSON) answer = wt_probe_ask(folder, *name, request, &deadline, NULL);
        double outdated = wt_json_number(answer, "outdatedAt");
        state.edited = MAX(state.edited, MAX(outdated, wt_json_number(answer, "hotEditAt")));
        state.outdated = state.outdated || outdated;
        state.may_be_replaced =
            state.may_be_replaced ||
            is_within(outdated, wt_json_true(answer, "restarts") ? NOTICE_MS : UNKNOWN_MS);
        state.listeners += wt_json_true(answer, "listens");
        state.polls = state.polls || wt_json_true(answer, "polls");
        if (wt_json_true(answer, "hot")) {
            state.hot = true;
            state.hot_cpu_ms += wt_json_number(answer, "cpuMs");
        }
    }
    return state;
}

static bool await_age(double edit, int ms, GError **error)
{
    return !is_within(edit, ms) || wt_interrupt_sleep((int)(edit + ms - wt_now_ms()), error);
}

/* A hot server says nothing when it is done, but its watcher and its compiler then fall idle. */
static bool await_idle(const char *folder, double edit, GError **error)
{
    if (!await_age(edit, HOT_NOTICE_MS, error))
        return false;
    WtDeadline deadline = wt_deadline_in(BUSY_LIMIT_MS);
    for (double used = read_state(folder).hot_cpu_ms; !wt_deadline_passed(&deadline);) {
        if (!wt_interrupt_sleep(IDLE_MS, error))
            return false;
        double before = used;
        used = read_state(folder).hot_cpu_ms;
        if (used - before < IDLE_CPU_MS)
            break;
    }
    return true;
}

/* *state is the server's, before and after. */
static bool await_restart(const char *folder, const char *url, double edit, State *state,
                          GError **error)
{
    /* A backend behind a proxy is back only when it listens again, whatever the URL's port does. */
    int listeners = state->listeners;
    for (; is_within(edit, RELOAD_MS); *state = read_state(folder)) {
        bool is_back = state->listeners >= listeners && wt_port_is_open(url);
        if (!state->may_be_replaced && (is_back || wt_probe_crashed_since(folder, edit)))
            break;
        if (!wt_interrupt_sleep(LOOK_EVERY_MS, error))
            return false;
    }
    return true;
}

bool wt_server_needs_restart(const char *folder, const char *url)
{
    if (!wt_probe_is_installed(folder))
        return false;
    State state = read_state(folder);
    return state.outdated && await_restart(folder, url, state.edited, &state, NULL) &&
           state.outdated;
}

static bool await_probed(const char *folder, const char *url, const WtEditTimes *edits,
                         GError **error)
{
    State state = read_state(folder);
    double edit = MAX(MAX(state.edited, edits->script), MAX(edits->python, edits->template));
    if (!await_restart(folder, url, edit, &state, error))
        return false;
    /* Django keeps its templates until its reloader has seen them change. */
    if (state.polls && !await_age(edits->template, POLLING_MS, error))
        return false;
    return !state.hot || !is_within(edit, BUSY_LIMIT_MS) || await_idle(folder, edit, error);
}

/* With no probe to ask, the reloader gets its usual time, and then the port must be open. */
static bool await_unprobed(const char *url, const WtEditTimes *edits, GError **error)
{
    double script = edits->restarts_node ? edits->script : 0;
    if (!await_age(edits->python, POLLING_MS, error) || !await_age(script, WATCHING_MS, error))
        return false;
    while (is_within(MAX(edits->python, script), RELOAD_MS / 2) && !wt_port_is_open(url))
        if (!wt_interrupt_sleep(LOOK_EVERY_MS, error))
            return false;
    return true;
}

bool wt_server_await_edit(const char *folder, const char *url, const WtEditTimes *edits,
                          GError **error)
{
    if (wt_probe_is_installed(folder))
        return await_probed(folder, url, edits, error);
    return !wt_url_is_loopback(url) || await_unprobed(url, edits, error);
}
