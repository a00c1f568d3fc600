/* features/app/causes.h: what a server's exceptions mean for a run's findings.
 *
 * Each one that counts becomes an entry of the result's `serverErrors`, which its finding follows,
 * so that features/lines/ can show its line. */
#pragma once
#include "features/app/witness.h"

typedef struct {
    bool down;   /* the server has ended, or no longer listens */
    bool shared; /* other runs used it meanwhile */
} WtServerState;

/* In run_finish: gives each 5xx its exception, and reports the exceptions that caused none. Returns
 * whether one of them explains a server that is down. */
bool wt_causes_report(WtRun *run, const WtWitness *witness, WtServerState server);

/* Whether some 5xx has no exception yet. */
bool wt_causes_are_missing(WtRun *run, const WtWitness *witness);

/* In run_judged: puts those findings first, and takes back the ones that follow from them. */
void wt_causes_lead(WtRun *run);

/* Whether finding has such an exception. */
bool wt_finding_has_server_cause(WtRun *run, const WtFinding *finding);
