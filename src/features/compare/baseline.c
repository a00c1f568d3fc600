/* The expectations screenshot=NAME and screenshot-full=NAME, against .web-tester/baselines/. */
#include "base/list.h"
#include "base/text.h"
#include "base/url.h"
#include "browser/picture.h"
#include "features/compare/inventory.h"
#include "features/compare/pictures.h"
#include "flow/selector.h"
#include "run/feature.h"

extern const WtFeature wt_feature_baselines;

typedef struct {
    char *name, *path;
    bool whole_page;
    WtImage *baseline; /* NULL if there is none */
    WtImage *seen;     /* at the last look, with its masks painted */
    cJSON *inventory;  /* of that look, with no items */
    WtImage *update;   /* becomes the baseline if the run passes */
} Shot;

static const WtOption options[] = {
    { .name = "mask",
      .type = WT_OPT_LIST,
      .metavar = "SEL",
      .help = "Leave these elements out of screenshot= and --compare" },
    { .name = "update-baselines", .help = "After a pass, save the pictures that screenshot= saw" },
    { 0 },
};

static void shot_free(void *data)
{
    Shot *shot = data;
    g_free(shot->name);
    g_free(shot->path);
    wt_image_free(shot->baseline);
    wt_image_free(shot->seen);
    wt_image_free(shot->update);
    cJSON_Delete(shot->inventory);
    g_free(shot);
}

static bool is_updating(const WtRun *run)
{
    return wt_args_has(wt_engine_get_args(wt_run_get_engine(run)), "update-baselines");
}

/* One expectation serves every page of a sweep and every screen, so those add to the file's name.
 */
static char *file_name(const WtRun *run, const char *name, bool whole_page)
{
    const WtDevice *device = wt_run_get_device(run);
    const cJSON *surroundings = wt_run_get_surroundings(run);
    GString *file = g_string_new(name);
    WtPurpose purpose = wt_run_get_options(run)->purpose;
    /* A crawl tries out the expectations that it will choose for the sweep. */
    if (purpose == WT_PURPOSE_SWEEP_PAGE || purpose == WT_PURPOSE_CRAWL_PAGE) {
        const char *url = wt_url_shorten(wt_run_get_flow(run)->url,
                                         wt_engine_get_base_url(wt_run_get_engine(run)));
        g_autofree char *page = wt_text_slug(url, "", 60);
        g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA1, url, -1);
        g_string_append_printf(file, ".%s-%.6s", *page ? page : "home", sum);
    }
    g_autofree char *slug = wt_text_slug(device->name, "", 60);
    if (!g_str_equal(slug, "desktop") && !g_str_equal(slug, "custom"))
        g_string_append_printf(file, ".%s", slug);
    if (wt_json_get(surroundings, "viewport"))
        g_string_append_printf(file, ".%dx%d", device->width, device->height);
    if (wt_json_is(surroundings, "colorScheme", "dark"))
        g_string_append(file, ".dark");
    return g_string_free(g_string_append(file, whole_page ? ".full.png" : ".png"), FALSE);
}

static Shot *find_shot(WtRun *run, const cJSON *fields, GError **error)
{
    const char *name = wt_json_text(fields, "name");
    if (!wt_project_check_name("baseline", name, error))
        return NULL;
    bool whole_page = wt_json_true(fields, "fullPage");
    g_autofree char *file = file_name(run, name, whole_page);
    GPtrArray *shots = wt_run_get_state(run, &wt_feature_baselines);
    WT_EACH(Shot, shot, shots)
        if (g_str_equal(shot->name, file))
            return shot;

    g_autofree char *path =
        wt_project_path(wt_engine_get_project(wt_run_get_engine(run)), "baselines/%s", file);
    g_autoptr(GError) cause = NULL;
    WtImage *baseline = g_file_test(path, G_FILE_TEST_EXISTS) ? wt_image_read(path, &cause) : NULL;
    if (cause) {
        wt_fail(error, WT_ERROR_USAGE, "%s; restore it, or delete it and use --update-baselines",
                cause->message);
        return NULL;
    }
    Shot *shot = g_new(Shot, 1);
    *shot =
        (Shot){ g_steal_pointer(&file), g_steal_pointer(&path), whole_page, .baseline = baseline };
    g_ptr_array_add(shots, shot);
    return shot;
}

static bool look(WtRun *run, Shot *shot, const WtDeadline *deadline, GError **error)
{
    if (shot->whole_page && !wt_page_check_picture_fits(wt_run_get_page(run), deadline, error))
        return false;
    g_autoptr(cJSON) inventory = wt_inventory_take(run, false, shot->whole_page, deadline, error);
    g_autoptr(GBytes) png =
        inventory ? wt_page_screenshot(wt_run_get_page(run), shot->whole_page, deadline, error)
                  : NULL;
    WtImage *image = png ? wt_image_decode(png, error) : NULL;
    if (!image)
        return false;
    wt_view_hide_masks((WtView){ image, inventory }, shot->whole_page);
    wt_image_free(shot->seen);
    cJSON_Delete(shot->inventory);
    shot->seen = image;
    shot->inventory = g_steal_pointer(&inventory);
    return true;
}

static WtImage *copy_image(const WtImage *image)
{
    WtImage *copy = wt_image_new(image->width, image->height);
    memcpy(copy->pixels, image->pixels, (gsize)image->width * image->height * WT_IMAGE_CHANNELS);
    return copy;
}

/* On copies, since comparing paints each picture's masks over the other. */
static cJSON *compare(const Shot *shot, const WtImage *reference, const cJSON *inventory)
{
    g_autoptr(WtImage) before = copy_image(reference);
    g_autoptr(WtImage) after = copy_image(shot->seen);
    return wt_views_compare((WtView){ before, NULL }, (WtView){ after, inventory },
                            shot->whole_page);
}

static bool matches(const Shot *shot, const WtImage *reference, const char *failure, GError **error)
{
    g_autoptr(cJSON) comparison = compare(shot, reference, shot->inventory);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    wt_views_describe(lines, comparison);
    return !wt_json_int(comparison, "regionCount") ||
           wt_fail(error, WT_ERROR_FAILED, "%s: %s", failure, (char *)lines->pdata[0]);
}

static bool check(WtRun *run, const cJSON *fields, const WtDeadline *deadline, GError **error)
{
    Shot *shot = find_shot(run, fields, error);
    if (!shot)
        return false;
    bool updating = is_updating(run);
    if (!shot->baseline && !updating)
        return wt_fail(error, WT_ERROR_FAILED,
                       "has no baseline; --update-baselines saves .web-tester/baselines/%s",
                       shot->name);
    if (!look(run, shot, deadline, error))
        return false;
    if (!updating)
        return matches(shot, shot->baseline, "differs from its baseline", error);
    g_clear_pointer(&shot->update, wt_image_free);
    if (shot->baseline && matches(shot, shot->baseline, "", NULL))
        return true;

    /* A picture of something that moves would never match again. */
    g_autoptr(WtImage) first = copy_image(shot->seen);
    if (!look(run, shot, deadline, error) ||
        !matches(shot, first, "keeps changing, so --mask what moves", error))
        return false;
    shot->update = g_steal_pointer(&first);
    return true;
}

static void keep_picture(WtRun *run, cJSON *side, const char *name, const char *prefix,
                         const WtImage *image)
{
    /* The pages of a sweep share one folder, and differ by the name of their picture. */
    const char *own = wt_run_get_options(run)->picture;
    g_autofree char *file = g_strconcat(own ? own : "baselines", "/", prefix, "-", name, NULL);
    g_autofree char *path = g_build_filename(wt_run_get_folder(run), file, NULL);
    if (wt_run_get_folder(run) && wt_image_write_png(image, path, NULL))
        wt_json_set(side, "{screenshot:%s}", file);
}

static char *explain(WtRun *run, const cJSON *fields, const WtDeadline *deadline)
{
    Shot *shot = find_shot(run, fields, NULL);
    if (shot && !is_updating(run))
        wt_draft_offer_baselines(wt_run_get_draft(run));
    if (!shot || !shot->seen)
        return NULL;
    /* While updating, the fault is in what moves from one look to the next. */
    bool moving = is_updating(run);
    g_autoptr(WtImage) reference = copy_image(moving ? shot->seen : shot->baseline);
    if (moving && !look(run, shot, deadline, NULL))
        return NULL;
    g_autoptr(cJSON) inventory = wt_inventory_take(run, true, shot->whole_page, deadline, NULL);
    cJSON *comparison = compare(shot, reference, inventory ? inventory : shot->inventory);
    wt_json_set(comparison, "{name:%s}", shot->name);
    keep_picture(run, wt_json_get(comparison, "before"), shot->name, "expected", reference);
    keep_picture(run, wt_json_get(comparison, "after"), shot->name, "actual", shot->seen);
    cJSON_AddItemToArray(wt_json_ensure_array(wt_run_get_result(run), "baselines"), comparison);

    g_autoptr(GPtrArray) lines = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    wt_views_describe(lines, comparison);
    return g_strjoinv("\n", (char **)lines->pdata + 1);
}

static bool parse_name(const char *argument G_GNUC_UNUSED, cJSON *fields, GError **error)
{
    const char *typed = wt_json_text(fields, "name");
    g_autofree char *name =
        g_strndup(typed, strlen(typed) - (g_str_has_suffix(typed, ".png") ? strlen(".png") : 0));
    wt_json_set(fields, "{name:%s}", name);
    return wt_project_check_name("baseline", name, error);
}

static bool parse_full(const char *argument, cJSON *fields, GError **error)
{
    wt_json_set(fields, "{fullPage:true}");
    return parse_name(argument, fields, error);
}

static const WtExpectationKind expectations[] = {
    { { "screenshot", "screenshot=NAME", "The viewport looks like its baseline",
        .fields = { "name" }, .parse = parse_name },
      WT_WHEN_QUIET,
      check,
      explain,
      .by_page = true },
    { { "screenshot-full", "screenshot-full=NAME", "The whole page looks like its baseline",
        .json_kind = "screenshot", .fields = { "name" }, .parse = parse_full },
      WT_WHEN_QUIET,
      check,
      explain,
      .by_page = true },
    { .check = NULL },
};

static bool flow_check(WtEngine *engine, const WtFlow *flow, GError **error)
{
    g_autoptr(GPtrArray) selectors = wt_inventory_list_masks(engine, flow);
    WT_EACH(const char, selector, selectors) {
        g_autoptr(cJSON) parsed = wt_selector_parse(selector, error);
        if (!parsed) {
            g_prefix_error(error, "mask %s: ", selector);
            return false;
        }
    }
    return true;
}

static bool run_start(WtRun *run G_GNUC_UNUSED, void **state, GError **error G_GNUC_UNUSED)
{
    *state = g_ptr_array_new_with_free_func(shot_free);
    return true;
}

static bool run_resume(WtRun *run, GError **error G_GNUC_UNUSED)
{
    g_ptr_array_set_size(wt_run_get_state(run, &wt_feature_baselines), 0);
    return true;
}

static void run_free(void *state)
{
    g_ptr_array_unref(state);
}

static bool run_judged(WtRun *run, GError **error)
{
    bool ok = wt_json_true(wt_run_get_result(run), "ok");
    WT_EACH(Shot, shot, (GPtrArray *)wt_run_get_state(run, &wt_feature_baselines)) {
        if (!shot->update)
            continue;
        if (ok && !wt_image_write_png(shot->update, shot->path, error))
            return false;
        wt_run_note(run,
                    ok ? "saved .web-tester/baselines/%s"
                       : "did not save the baseline %s, since the run failed",
                    shot->name);
    }
    return true;
}

const WtFeature wt_feature_baselines = {
    .options = options,
    .expectations = expectations,
    .flow_check = flow_check,
    .run_start = run_start,
    .run_resume = run_resume,
    .run_judged = run_judged,
    .run_free = run_free,
};
