/* project/project.h: where the project is, and its settings. Read-only once opened, so threads may
 * share it. A `const` result lasts as long as the project; the caller frees any other. */
#pragma once
#include "base/options.h"
#include "project/schema.h"

#define WT_DEFAULT_BASE_URL "http://localhost:3000"
/* Unless the config has an account of this name, it stands for the login of --save-session. */
#define WT_DEFAULT_ACCOUNT "default"

typedef struct WtProject WtProject;

/* --base-url and --env. */
extern const WtOption wt_project_options[];

/* Finds the project from the working folder, then reads and checks its settings. Writes nothing.
 * args may be NULL. */
WtProject *wt_project_open(const WtArgs *args, GError **error);

/* For commands that need only its places and must work while a setting is broken: reads no file. */
WtProject *wt_project_find(void);

void wt_project_free(WtProject *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WtProject, wt_project_free)

/* Absolute. The folder is ROOT/.web-tester, which need not exist. */
const char *wt_project_get_root(const WtProject *project);
const char *wt_project_get_folder(const WtProject *project);

/* Whether the root is the home folder, which stands in where there is no project. */
bool wt_project_is_home(const WtProject *project);

/* A path in that folder. For a name from outside, call wt_project_check_name first. */
char *wt_project_path(const WtProject *project, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Refuses a name that is not one plain file name. what is "journey", "preset", … */
bool wt_project_check_name(const char *what, const char *name, GError **error);

/* A path in the project's own folder under ~/.web-tester/, for wt_file_write_private. */
char *wt_project_private_path(const WtProject *project, const char *name);

/* The same for the project at root. */
char *wt_private_path_of(const char *root, const char *name);

/* config.json, checked against project/config.c; an empty object if there is none. For a fault
 * found later, give the file and the node to wt_json_file_blame. */
const cJSON *wt_project_get_config(const WtProject *project);
const WtJsonFile *wt_project_get_config_file(const WtProject *project);

/* An entry of the config's `accounts`. An unknown name gets the nearest one. */
const cJSON *wt_project_get_account(const WtProject *project, const char *name, GError **error);

/* Whether each name in a comma list is a device, of the config or built in. */
bool wt_project_check_devices(const WtProject *project, const char *list, GError **error);

/* For a process that outlives its command. The base URL and the environment stay as chosen. */
bool wt_project_reread_dotenv(WtProject *project, GError **error);

/* {{env.NAME}}: from the variables of --env, the real environment, .env.local, then .env.
 * Else NULL. */
const char *wt_project_get_variable(const WtProject *project, const char *name);

/* From the real environment, then .env. Else NULL. Secrets are in project/secrets.h. */
const char *wt_project_get_own_variable(const WtProject *project, const char *name);

/* A setting, by its variable's name: the variable, else config.json, else config.ini, else NULL.
 * Blank is unset. project.c has the table. These come only from the real environment and
 * config.ini, so that a cloned repository cannot choose them: WEB_TESTER_BROWSER,
 * WEB_TESTER_NO_SANDBOX, BERYL_CLI, WEB_TESTER_MODEL and WEB_TESTER_MODEL_{URL,KEY,COMMAND}. */
const char *wt_project_get_setting(const WtProject *project, const char *name);

/* A setting such as STEP_TIMEOUT_MS, within the bounds. If it is unset, *number stays. */
bool wt_project_get_int(const WtProject *project, const char *name, int min, int max, int *number,
                        GError **error);

/* With a scheme and no last slash. Its source is for messages: "--base-url", "--env staging",
 * "WEB_TESTER_BASE_URL", "WEB_TESTER_BASE_URL in .env", ".web-tester/config.json", "config.ini" or
 * "the default". */
const char *wt_project_get_base_url(const WtProject *project);
const char *wt_project_get_base_url_source(const WtProject *project);

/* How particular to this project the base URL is. */
typedef enum {
    WT_BASE_URL_DEFAULT, /* nobody set one */
    WT_BASE_URL_USER,    /* config.ini sets it for all of the user's projects */
    WT_BASE_URL_PROJECT, /* the project, the environment or the call sets it */
} WtBaseUrlRank;

WtBaseUrlRank wt_project_get_base_url_rank(const WtProject *project);

/* The name and the headers (an object of strings) of the chosen environment, or NULL. A header's
 * value may hold {{env.NAME}} and {{secret.NAME}}. */
const char *wt_project_get_environment(const WtProject *project);
const cJSON *wt_project_get_headers(const WtProject *project);
