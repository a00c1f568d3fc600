/* Second factors: {{totp.NAME}} and --passkeys. */
#include "run/feature.h"
#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "browser/surroundings.h"
#include "features/factors/totp.h"
#include "project/secrets.h"

#define PREFIX "totp."
/* A code must last until a later step has sent it. */
#define LEAST_LIFE_MS 3000

/* What one command's runs share. */
typedef struct {
    GMutex lock;
    GHashTable *spent; /* for each key, the latest period whose code a step was given */
} Codes;

typedef struct {
    WtPasskeys *passkeys;
    const cJSON *entry;   /* of the latest step that asked for a code */
    GHashTable *of_entry; /* the codes that it was given, by name */
} Factors;

extern const WtFeature wt_feature_factors;

static WtTotpKey *parse_key(const char *name, const char *text, GError **error)
{
    wt_mask_add(text);
    WtTotpKey *key = wt_totp_key_parse(text, error);
    if (!key) {
        g_prefix_error(error, "{{" PREFIX "%s}}: %s ", name, name);
        return NULL;
    }
    g_autofree char *lower = g_ascii_strdown(key->base32, -1);
    wt_mask_add(key->base32);
    wt_mask_add(lower);
    return key;
}

static WtTotpKey *read_stored_key(const WtEngine *engine, const char *name, GError **error)
{
    g_autofree char *text = wt_secret_get(wt_engine_get_project(engine), name, error);
    return text ? parse_key(name, text, error) : NULL;
}

static WtTotpKey *read_key(WtRun *run, const char *name, GError **error)
{
    if (!wt_run_has_capture(run, name))
        return read_stored_key(wt_run_get_engine(run), name, error);
    g_autofree char *placeholder = g_strdup_printf("{{%s}}", name);
    g_autofree char *text = wt_run_expand(run, placeholder, WT_PLACE_TEXT, error);
    g_autoptr(GError) cause = NULL;
    WtTotpKey *key = text ? parse_key(name, text, &cause) : NULL;
    /* The page showed it, so the call is not at fault. */
    if (cause)
        wt_fail(error, WT_ERROR_FAILED, "needs %s", cause->message);
    return key;
}

/* Servers take each code once (RFC 6238, section 5.2), so every step gets a period of its own. */
static gint64 reserve_period(Codes *codes, const WtTotpKey *key, gint64 now_ms)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&codes->lock);
    gint64 period_ms = (gint64)key->period_s * 1000;
    gint64 period = (now_ms + MIN(LEAST_LIFE_MS, period_ms / 2)) / period_ms;
    const gint64 *spent = g_hash_table_lookup(codes->spent, key->base32);
    period = spent ? MAX(period, *spent + 1) : period;
    g_hash_table_insert(codes->spent, g_strdup(key->base32), g_memdup2(&period, sizeof period));
    return period;
}

/* The time is the real one, whatever --clock says, since it is the server that checks. */
static char *make_code(WtRun *run, const WtTotpKey *key, GError **error)
{
    gint64 now_ms = g_get_real_time() / 1000;
    if (!wt_run_get_entry(run))
        return wt_totp_make_code(key, now_ms / 1000);
    Codes *codes = wt_engine_get_state(wt_run_get_engine(run), &wt_feature_factors);
    gint64 start_s = reserve_period(codes, key, now_ms) * key->period_s;
    WtDeadline start = wt_deadline_in((int)MAX(start_s * 1000 - now_ms, 0));
    if (start.limit_ms && !wt_context_pause(wt_run_get_context(run), &start, error))
        return NULL;
    return wt_totp_make_code(key, start_s);
}

static bool look_up(WtRun *run, const char *placeholder, char **value, GError **error)
{
    const char *name = wt_text_after(placeholder, PREFIX);
    Factors *factors = wt_run_get_state(run, &wt_feature_factors);
    if (!name || !factors)
        return true;
    if (factors->entry != wt_run_get_entry(run))
        g_hash_table_remove_all(factors->of_entry);
    factors->entry = wt_run_get_entry(run);
    *value = g_strdup(g_hash_table_lookup(factors->of_entry, name));
    if (*value)
        return true;
    g_autoptr(WtTotpKey) key = read_key(run, name, error);
    *value = key ? make_code(run, key, error) : NULL;
    if (!*value)
        return false;
    /* As a secret, it also goes only to a trusted origin. */
    wt_mask_add(*value);
    g_hash_table_insert(factors->of_entry, g_strdup(name), g_strdup(*value));
    return true;
}

typedef struct {
    const WtEngine *engine;
    const WtFlow *flow;
} FlowCheck;

static bool check_key(const char *placeholder, char **value G_GNUC_UNUSED, void *data,
                      GError **error)
{
    const FlowCheck *check = data;
    const char *name = wt_text_after(placeholder, PREFIX);
    if (!name)
        return true;
    WT_EACH(const WtStep, step, check->flow->steps)
        if (wt_json_is(step->fields, "kind", "capture") && wt_json_is(step->fields, "name", name))
            return true;
    g_autoptr(WtTotpKey) key = read_stored_key(check->engine, name, error);
    return key != NULL;
}

static bool check_flow(WtEngine *engine, const WtFlow *flow, GError **error)
{
    WT_EACH(const WtStep, step, flow->steps) {
        g_autofree char *text = wt_placeholders_expand(step->text, WT_PLACE_TEXT, check_key,
                                                       &(FlowCheck){ engine, flow }, error);
        if (!text)
            return false;
    }
    return true;
}

/* A captured key is a secret even if the run fails before it makes a code of it. */
static void mask_captured_key(WtRun *run, const WtStep *step, cJSON *entry,
                              const GError *error G_GNUC_UNUSED)
{
    if (!wt_json_string(entry, "captured") || !wt_step_get(step, "name"))
        return;
    g_autofree char *use = g_strconcat(PREFIX, wt_step_get(step, "name"), "}}", NULL);
    WT_EACH(const WtStep, other, wt_run_get_flow(run)->steps)
        if (strstr(other->text, use))
            wt_mask_add(wt_json_string(entry, "captured"));
}

static bool start_engine(WtEngine *engine G_GNUC_UNUSED, void **state, GError **error G_GNUC_UNUSED)
{
    Codes *codes = *state = g_new0(Codes, 1);
    g_mutex_init(&codes->lock);
    codes->spent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return true;
}

static void free_codes(void *state)
{
    Codes *codes = state;
    g_mutex_clear(&codes->lock);
    g_hash_table_unref(codes->spent);
    g_free(codes);
}

static bool start_run(WtRun *run, void **state, GError **error G_GNUC_UNUSED)
{
    Factors *factors = *state = g_new0(Factors, 1);
    factors->of_entry = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (wt_json_true(wt_run_get_surroundings(run), "passkeys"))
        factors->passkeys = wt_passkeys_new(wt_run_get_context(run));
    return true;
}

static void free_factors(void *state)
{
    Factors *factors = state;
    g_clear_pointer(&factors->passkeys, wt_passkeys_free);
    g_hash_table_unref(factors->of_entry);
    g_free(factors);
}

static const WtOption options[] = {
    { "passkeys", .help = "Give the browser an authenticator that makes and uses passkeys" },
    { 0 },
};

const WtFeature wt_feature_factors = {
    .options = options,
    .engine_start = start_engine,
    .engine_free = free_codes,
    .flow_check = check_flow,
    .run_start = start_run,
    .lookup = look_up,
    .step_done = mask_captured_key,
    .run_free = free_factors,
};
