/* project/journey.h: saved flows, in .web-tester/journeys/. suite/suite.h runs them. */
#pragma once
#include "flow/flow.h"
#include "project/project.h"

/* Owns every member. */
typedef struct {
    WtJsonFile *file; /* as written: it may be an ActionPlan */
    /* Its name is the file's. Its `extra` is the whole journey, with string steps only, and with
     * `path` added. */
    WtFlow *flow;
    GPtrArray *used; /* the WtJsonFile of each journey that it uses, directly or not */
} WtJourney;

/* The sorted names. One in a subfolder is such as "shop/pay". */
GStrv wt_journey_list(const WtProject *project);

/* The files among them that are no journeys, apart from hidden ones. */
GStrv wt_journey_list_other_files(const WtProject *project);

/* Where the journey is, or would be saved; the caller frees. name is matched in any letter case
 * and as a slug. Fails only for a name that no journey may have. */
char *wt_journey_path(const WtProject *project, const char *name, GError **error);

/* The name of the journey in that file. The caller frees. */
char *wt_journey_name_of(const char *path);

/* The path of a journey that exists. An unknown name gets the nearest one. The caller frees. */
char *wt_journey_find(const WtProject *project, const char *name, GError **error);

/* A fault gets its file and line. The flow has the steps that each `use:` brings. */
WtJourney *wt_journey_load(const WtProject *project, const char *name, GError **error);
WtJourney *wt_journey_read(const char *path, GError **error);

/* The same for a journey that is in no file yet. It reads no other, so `use:` brings nothing. */
WtJourney *wt_journey_parse(const char *text, const char *path, GError **error);

/* journey as it would be if the file at path, its own or one that it uses, had that text. */
WtJourney *wt_journey_edit(const WtJourney *journey, const char *path, const char *text,
                           GError **error);

/* Whether the project has the device and the account that it names. */
bool wt_journey_check(const WtProject *project, const WtJourney *journey, GError **error);

/* Whether it is still as `init` wrote it, and so fits no app. */
bool wt_journey_is_example(const WtJourney *journey);

/* Whether it is in the group "draft" and expects nothing: it would submit a form, and pass. */
bool wt_journey_is_draft(const WtJourney *journey);

bool wt_journey_in_group(const WtJourney *journey, const char *group);

void wt_journey_free(WtJourney *journey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtJourney, wt_journey_free)
