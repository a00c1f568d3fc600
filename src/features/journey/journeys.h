/* features/journey/journeys.h: many journeys as entries of one suite. project/journey.h loads them
 * by name.
 *
 * To run just one, give its flow to wt_engine_run: logins, accounts and the app's command are
 * features of the engine, and need no call. */
#pragma once
#include "project/journey.h"
#include "run/engine.h"
#include "suite/jobs.h"
#include "suite/suite.h"

typedef struct WtJourneys WtJourneys;

/* --concurrency, --retries, --repeat, --fail-fast and --video. */
extern const WtOption wt_journeys_options[];

typedef struct {
    WtJobLimits limits;
    int repeat;               /* 0 runs each once, and gives no pass rate */
    WtEvidence evidence;      /* as with --quick, unless --no-quick or --video asks for more */
    const char *const *files; /* the paths that were given with --file; borrowed from the flags */
} WtJourneysSettings;

/* A command that lacks those flags gets their defaults. */
WtJourneysSettings wt_journeys_settings_from_args(const WtArgs *args);

/* With no browser: whether it could run. The error names its file. */
bool wt_journeys_check(WtEngine *engine, const WtJourney *journey, GError **error);

/* engine and suite must outlive it. */
WtJourneys *wt_journeys_new(WtEngine *engine, WtSuite *suite, WtJourneysSettings settings);
void wt_journeys_free(WtJourneys *journeys);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtJourneys, wt_journeys_free)

/* Takes over journey, checks it with no browser, and adds an entry for each of its examples and
 * devices. fields, such as {reasons[]}, may be NULL, is only read, and joins each entry. */
bool wt_journeys_add(WtJourneys *journeys, WtJourney *journey, const cJSON *fields, GError **error);

/* Runs and records them, each with its report.html; the caller finishes the suite. A failed journey
 * is no error. An error, such as no browser, has been recorded, and stopped those not yet begun. */
bool wt_journeys_run(WtJourneys *journeys, GError **error);
