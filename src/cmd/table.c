/* Every command, by task and with the daily ones first, and every feature of the engine. */
#include "cmd/command.h"
#include "run/feature.h"

extern const WtCommand wt_command_verify, wt_command_inspect, wt_command_do, wt_command_close,
    wt_command_keep_page, wt_command_app_start, wt_command_app_stop, wt_command_app_restart,
    wt_command_app_status, wt_command_app_logs, wt_command_app_run, wt_command_keep_app,
    wt_command_journey, wt_command_impact, wt_command_record, wt_command_author, wt_command_export,
    wt_command_sweep, wt_command_map, wt_command_health, wt_command_health_intended,
    wt_command_init, wt_command_doctor, wt_command_kb, wt_command_secret_set,
    wt_command_secret_list, wt_command_secret_delete, wt_command_mcp, wt_command_completion,
    wt_command_complete, wt_command_runs_list, wt_command_runs_show, wt_command_runs_open,
    wt_command_runs_diff, wt_command_runs_explain, wt_command_runs_merge, wt_command_runs_prune,
    wt_command_remote, wt_command_remote_pull, wt_command_remote_push, wt_command_remote_push_login,
    wt_command_help, wt_command_man;

const WtCommand *const wt_commands[] = {
    &wt_command_verify,
    &wt_command_inspect,
    &wt_command_do,
    &wt_command_close,
    &wt_command_keep_page,

    &wt_command_app_start,
    &wt_command_app_stop,
    &wt_command_app_restart,
    &wt_command_app_status,
    &wt_command_app_logs,
    &wt_command_app_run,
    &wt_command_keep_app,

    &wt_command_journey,
    &wt_command_impact,
    &wt_command_record,
    &wt_command_author,
    &wt_command_export,

    &wt_command_sweep,
    &wt_command_map,
    &wt_command_health,
    &wt_command_health_intended,

    &wt_command_init,
    &wt_command_doctor,
    &wt_command_kb,
    &wt_command_secret_set,
    &wt_command_secret_list,
    &wt_command_secret_delete,
    &wt_command_mcp,
    &wt_command_completion,
    &wt_command_complete,

    &wt_command_runs_list,
    &wt_command_runs_show,
    &wt_command_runs_open,
    &wt_command_runs_diff,
    &wt_command_runs_explain,
    &wt_command_runs_merge,
    &wt_command_runs_prune,

    &wt_command_remote,
    &wt_command_remote_pull,
    &wt_command_remote_push,
    &wt_command_remote_push_login,

    &wt_command_help,
    &wt_command_man,
    NULL,
};

const WtCommandHeading wt_command_headings[] = {
    { &wt_command_verify, "Check an edit" },
    { &wt_command_app_start, "Keep the dev server warm" },
    { &wt_command_journey, "Save and replay flows" },
    { &wt_command_sweep, "Check many pages" },
    { &wt_command_init, "Set up a project" },
    { &wt_command_runs_list, "Look at past runs" },
    { &wt_command_remote, "Use Beryl's cloud" },
    { &wt_command_help, "Read more" },
    { 0 },
};

extern const WtFeature wt_feature_app, wt_feature_reset, wt_feature_accounts, wt_feature_login,
    wt_feature_identities, wt_feature_surroundings, wt_feature_factors, wt_feature_plan_steps,
    wt_feature_lines, wt_feature_clues, wt_feature_compare, wt_feature_baselines, wt_feature_health,
    wt_feature_consult, wt_feature_act, wt_feature_judge, wt_feature_mail, wt_feature_heal,
    wt_feature_targets, wt_feature_save_journey, wt_feature_excerpts, wt_feature_summary;

/* Each hook runs in this order. */
const WtFeature *const wt_features[] = {
    &wt_feature_app,   /* first, since a login needs the app */
    &wt_feature_reset, /* before logins, which a reset may end */
    &wt_feature_accounts,
    &wt_feature_login,
    &wt_feature_identities,   /* before mail, whose placeholders it replaces during a signup */
    &wt_feature_surroundings, /* after logins, so that the clock starts when the page does */
    &wt_feature_factors,
    &wt_feature_plan_steps,
    &wt_feature_lines,
    &wt_feature_clues,
    &wt_feature_compare,
    &wt_feature_baselines,
    &wt_feature_health,
    &wt_feature_consult,
    &wt_feature_act,
    &wt_feature_judge,
    &wt_feature_mail, /* after logins, so that its port is not held while one waits for mail */
    &wt_feature_heal,
    &wt_feature_targets,
    &wt_feature_save_journey,
    &wt_feature_excerpts,
    &wt_feature_summary, /* last, so that the model reads what all the others found */
    NULL,
};
