#include "cmd/outcome.h"

#include "features/map/map.h"
#include "suite/pages.h"

static const WtOption map_options[] = {
    { .name = "limit",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = WT_PAGE_LIMIT,
      .common = true,
      .help = "Open at most N pages (50)" },
    { .name = "depth",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = WT_PAGE_LIMIT,
      .help = "Follow at most N links in a row (3)" },
    { .name = "per-template",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = WT_PAGE_LIMIT,
      .help = "Open at most N pages of one route (3)" },
    { .name = "max-journeys",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = 1000,
      .help = "Draft at most N journeys (12)" },
    { .name = "sitemap",
      .type = WT_OPT_STRING,
      .metavar = "URL",
      .help = "Start from this sitemap's pages too" },
    { .name = "no-sitemap", .help = "Follow links only" },
    { .name = "filter",
      .type = WT_OPT_LIST,
      .metavar = "REGEX",
      .help = "Open only the paths that match" },
    { .name = "exclude",
      .type = WT_OPT_LIST,
      .metavar = "REGEX",
      .common = true,
      .help = "Never open the paths that match" },
    { .name = "concurrency",
      .type = WT_OPT_INT,
      .metavar = "N",
      .min = 1,
      .max = 1000,
      .help = "Pages open at once, at most 32" },
    { .name = "no-screenshots", .help = "Take no pictures" },
    { .name = "force", .help = "Replace journeys that have a draft's name" },
    { 0 },
};

static bool run_map(const WtArgs *args, WtOutcome *outcome, GError **error)
{
    const WtMapRequest request = {
        .base = wt_args_operands(args)[0],
        .sitemap = wt_args_string(args, "sitemap"),
        .no_sitemap = wt_args_has(args, "no-sitemap"),
        .no_screenshots = wt_args_has(args, "no-screenshots"),
        .limits = wt_crawl_limits_from_args(args),
        .max_journeys = wt_args_int(args, "max-journeys", WT_MAP_JOURNEYS),
        .force = wt_args_has(args, "force"),
        .no_session = wt_args_has(args, "no-session"),
        .account = wt_args_string(args, "account"),
        .devices = wt_args_string(args, "device"),
    };
    if (request.sitemap && request.no_sitemap)
        return wt_fail(error, WT_ERROR_USAGE, "give --sitemap or --no-sitemap, not both");
    g_autoptr(WtEngine) engine = wt_engine_new(args, error);
    if (!engine)
        return false;
    WtResult *result = NULL;
    bool done = wt_map_run(engine, &request, &result, error);
    if (result) {
        wt_map_print(outcome->text, result, wt_engine_get_project(engine));
        wt_outcome_take(outcome, result);
    }
    return done;
}

const WtCommand wt_command_map = {
    .name = "map",
    .summary = "Crawl the site, and write a preset, recipes and draft journeys",
    .details = "Opens the sitemap's pages and follows links, keeping below BASE. It submits no "
               "form, and opens no link that looks as if it signs out or deletes.",
    .example = "map /docs --limit 100",
    .operands = "[BASE]",
    .operand_name = "base",
    .max_operands = 1,
    .flags = WT_CMD_RUNS_FLOWS | WT_CMD_JSON | WT_CMD_MCP_TOOL,
    .options = { map_options },
    .run = run_map,
};
