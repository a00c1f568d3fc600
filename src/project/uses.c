#include "project/uses.h"

#include "base/file.h"
#include "base/list.h"
#include "base/text.h"
#include "flow/vars.h"

#define DEPTH_LIMIT 20

typedef struct {
    const WtProject *project;
    WtFlow *flow;
    GPtrArray *files;
    GPtrArray *chain; /* the paths of the journeys that are being expanded, outermost first */
} Expansion;

const cJSON *wt_journey_find_step(const WtJourney *journey, int place, const char **section,
                                  int *index)
{
    static const char *const sections[] = {
        [WT_PHASE_BEFORE] = "before", [WT_PHASE_MAIN] = "steps", [WT_PHASE_AFTER] = "after"
    };
    const GPtrArray *steps = journey->flow->steps;
    WtPhase phase = ((const WtStep *)steps->pdata[place])->phase;
    *section = sections[phase];
    const cJSON *list = wt_json_get(journey->file->json, *section);
    /* It counts from the end, since an ActionPlan's opening goto is no step of its flow. */
    *index = cJSON_GetArraySize(list);
    for (guint i = place; i < steps->len; i++) {
        const WtStep *step = steps->pdata[i];
        *index -= step->phase == phase && !step->from;
    }
    return cJSON_GetArrayItem(list, *index);
}

static bool check_chain(const Expansion *expansion, const char *path, GError **error)
{
    const GPtrArray *chain = expansion->chain;
    guint first;
    if (!g_ptr_array_find_with_equal_func((GPtrArray *)chain, path, g_str_equal, &first))
        return chain->len <= DEPTH_LIMIT ||
               wt_fail(error, WT_ERROR_USAGE, "use: may go at most %d journeys deep", DEPTH_LIMIT);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = first; i <= chain->len; i++) {
        g_autofree char *name = wt_journey_name_of(i < chain->len ? chain->pdata[i] : path);
        g_string_append_printf(names, "%s%s", names->len ? " uses " : "", name);
    }
    return wt_fail(error, WT_ERROR_USAGE, "use: goes in a cycle: %s", names->str);
}

static WtJourney *load(const Expansion *expansion, const char *name, GError **error)
{
    g_autofree char *path = wt_journey_find(expansion->project, name, error);
    if (!path || !check_chain(expansion, path, error))
        return NULL;
    WT_EACH(const WtJsonFile, file, expansion->files)
        if (g_str_equal(file->path, path))
            return wt_journey_parse(file->text, path, error);
    g_autofree char *text = wt_file_read_text(path, error);
    WtJourney *journey = text ? wt_journey_parse(text, path, error) : NULL;
    if (journey)
        g_ptr_array_add(expansion->files, wt_json_file_parse(text, path, NULL, NULL));
    return journey;
}

/* One `use:`, while its journey's steps are gathered. */
typedef struct {
    const Expansion *expansion;
    const WtStep *caller;
    const WtJourney *journey;
    cJSON *scope;
    GPtrArray *steps; /* in their final order, but for those of `after` */
} Use;

static bool expand_step(const Expansion *expansion, WtStep *step, GPtrArray *steps, GError **error);

/* Takes over step. node is where the journey's file has it. */
static bool adopt(const Use *use, WtStep *step, const cJSON *node, GError **error)
{
    const WtJsonFile *file = use->journey->file;
    const char *inside = wt_text_after(file->path, wt_project_get_root(use->expansion->project));
    if (!step->from)
        step->from = cJSON_CreateObject();
    wt_json_set(step->from, "{path:%s,file:%s,line:%d,scope:%j}", file->path,
                inside && *inside == '/' ? inside + 1 : file->path,
                wt_json_file_find_line(file, node), use->scope);
    step->optional |= use->caller->optional;
    if (step->phase != WT_PHASE_AFTER)
        step->phase = use->caller->phase;
    return expand_step(use->expansion, step, use->steps, error) ||
           wt_json_file_blame(file, node ? node : file->json, error);
}

static bool adopt_text(const Use *use, const char *verb, const char *argument, const cJSON *node,
                       GError **error)
{
    g_autofree char *text = g_strconcat(verb, ":", argument, NULL);
    WtStep *step = wt_step_parse(text, error);
    if (!step)
        return wt_json_file_blame(use->journey->file, node ? node : use->journey->file->json,
                                  error);
    /* Unlike a goto that a user wrote, a journey's URL starts from the base URL. */
    if (g_str_equal(verb, "goto"))
        wt_json_set(step->fields, "{start:true}");
    return adopt(use, step, node, error);
}

static bool adopt_load(const Use *use, GError **error)
{
    return adopt_text(use, "goto", use->journey->flow->url,
                      wt_json_get(use->journey->file->json, "url"), error);
}

static bool adopt_phase(const Use *use, WtPhase phase, GError **error)
{
    const GPtrArray *steps = use->journey->flow->steps;
    for (guint place = 0; place < steps->len; place++) {
        if (((const WtStep *)steps->pdata[place])->phase != phase)
            continue;
        const char *section;
        int index;
        const cJSON *node = wt_journey_find_step(use->journey, (int)place, &section, &index);
        WtStep *step = wt_step_copy(steps->pdata[place]);
        step->from = wt_json_new("{section:%s,index:%d}", section, index);
        if (!adopt(use, step, node, error))
            return false;
    }
    return true;
}

static bool adopt_journey(const Use *use, GError **error)
{
    const WtFlow *flow = use->journey->flow;
    if ((!wt_flow_has_own_start(flow) && !adopt_load(use, error)) ||
        !adopt_phase(use, WT_PHASE_BEFORE, error) || !adopt_load(use, error) ||
        !adopt_phase(use, WT_PHASE_MAIN, error))
        return false;
    const cJSON *node = wt_json_first(wt_json_get(use->journey->file->json, "expectations"));
    WT_EACH(const WtExpectation, expectation, flow->expectations) {
        if (!adopt_text(use, "expect", expectation->text, node, error))
            return false;
        node = node ? node->next : NULL;
    }
    return adopt_phase(use, WT_PHASE_AFTER, error);
}

/* A slip in a name would leave the default in place, and the journey would pass with that. The
 * steps from first on are those that the `use:` brought. */
static bool check_arguments(const Use *use, guint first, GError **error)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    for (guint i = first; i < use->steps->len; i++)
        g_ptr_array_add(steps, use->steps->pdata[i]);
    const WtFlow brought = { .url = use->journey->flow->url, .steps = steps, .expectations = none };
    WT_JSON_EACH(argument, wt_json_get(use->scope, "args")) {
        const char *name = wt_json_text(argument, "name");
        if (wt_flow_mentions(&brought, name))
            continue;
        g_autofree char *hint = wt_json_suggest_key(wt_json_get(use->scope, "vars"), name);
        return wt_fail(error, WT_ERROR_USAGE, "the journey %s has no {{%s}}%s",
                       use->journey->flow->name, name, hint);
    }
    return true;
}

/* Takes over step, and appends it to steps with all that it brings. */
static bool expand_step(const Expansion *expansion, WtStep *step, GPtrArray *steps, GError **error)
{
    g_ptr_array_add(steps, step);
    if (steps->len > WT_STEP_LIMIT)
        return wt_fail(error, WT_ERROR_USAGE,
                       "a flow may have at most 1,000 steps, with those that use: brings");
    if (!wt_json_is(step->fields, "kind", "use") || wt_step_get(step, "id"))
        return true;
    g_autoptr(WtJourney) journey = load(expansion, wt_step_get(step, "journey"), error);
    if (!journey)
        return false;
    const WtFlow *used = journey->flow;
    const char *owner = expansion->flow->name;
    g_autofree char *id = g_strdup_printf("%s#%u", owner ? owner : "", steps->len);
    wt_json_set(step->fields, "{id:%s}", id);
    g_autoptr(cJSON) scope =
        wt_json_new("{id:%s,journey:%s,args:%j,vars?:%j,examples?:%J,outer?:%j,appOrigin?:%s}", id,
                    used->name, wt_json_get(step->fields, "args"), wt_json_get(used->extra, "vars"),
                    wt_flow_count_examples(used)
                        ? wt_json_new("[%j]", wt_json_first(wt_json_get(used->extra, "examples")))
                        : NULL,
                    wt_step_get_scope(step), wt_json_string(used->extra, "appOrigin"));
    /* What its pages are excused for when it runs alone, they are excused for here. */
    WT_EACH(const char, rule, used->allow)
        if (!g_ptr_array_find_with_equal_func(expansion->flow->allow, rule, g_str_equal, NULL))
            g_ptr_array_add(expansion->flow->allow, g_strdup(rule));
    const Use use = { expansion, step, journey, scope, steps };
    guint first = steps->len;
    g_ptr_array_add(expansion->chain, journey->file->path);
    bool adopted = adopt_journey(&use, error);
    g_ptr_array_set_size(expansion->chain, (int)expansion->chain->len - 1);
    return adopted && check_arguments(&use, first, error);
}

/* The position of the `use:` that brought a clean-up step. The flow's own clean-up steps, and
 * those of a `use:` in `after`, rank behind every position. */
static int find_rank(const GPtrArray *steps, const WtStep *step)
{
    for (const cJSON *scope = wt_step_get_scope(step); scope; scope = wt_json_get(scope, "outer"))
        for (guint i = 0; i < steps->len; i++) {
            const WtStep *caller = steps->pdata[i];
            if (caller->phase != WT_PHASE_AFTER &&
                wt_json_is(caller->fields, "id", wt_json_text(scope, "id")))
                return (int)i;
        }
    return (int)steps->len;
}

/* What was set up last is cleaned up first: the flow's own `after`, then each used journey's. */
static void order_clean_up(GPtrArray *steps)
{
    g_autoptr(GPtrArray) ordered = g_ptr_array_new();
    g_autofree int *ranks = g_new(int, steps->len);
    for (guint i = 0; i < steps->len; i++) {
        const WtStep *step = steps->pdata[i];
        ranks[i] = step->phase == WT_PHASE_AFTER ? find_rank(steps, step) : -1;
        if (ranks[i] < 0)
            g_ptr_array_add(ordered, steps->pdata[i]);
    }
    for (int rank = (int)steps->len; rank >= 0; rank--)
        for (guint i = 0; i < steps->len; i++)
            if (ranks[i] == rank)
                g_ptr_array_add(ordered, steps->pdata[i]);
    memcpy(steps->pdata, ordered->pdata, steps->len * sizeof *steps->pdata);
}

bool wt_uses_expand(WtFlow *flow, GPtrArray *files, GError **error)
{
    if (!wt_flow_has_step(flow, "use"))
        return true;
    g_autoptr(WtProject) project = wt_project_find();
    g_autoptr(GPtrArray) read =
        files ? g_ptr_array_ref(files)
              : g_ptr_array_new_with_free_func((GDestroyNotify)wt_json_file_free);
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func((GDestroyNotify)wt_step_free);
    g_ptr_array_add(chain, (char *)wt_json_text(flow->extra, "path"));
    const Expansion expansion = { project, flow, read, chain };
    WT_EACH(const WtStep, step, flow->steps)
        if (!expand_step(&expansion, wt_step_copy(step), steps, error))
            return false;
    order_clean_up(steps);
    g_ptr_array_unref(flow->steps);
    flow->steps = g_steal_pointer(&steps);
    return true;
}
