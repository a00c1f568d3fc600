#include "features/beryl/push_login.h"

#include "base/mask.h"
#include "base/text.h"
#include "base/url.h"
#include "features/beryl/withhold.h"
#include "flow/plan.h"

/* The cookies of other sites, such as a sign-in provider's, stay on this machine. */
static bool is_sent_to(const cJSON *cookie, const char *host)
{
    const char *domain = wt_json_text(cookie, "domain");
    return g_str_equal(domain + (*domain == '.'), host) ||
           (*domain == '.' && g_str_has_suffix(host, domain));
}

/* A refusal may quote what it was sent. Short values are settings, not credentials. */
static void hide_in_replies(const char *value)
{
    if (strlen(value) >= 8)
        wt_mask_add(value);
}

static cJSON *make_session(const WtLoginOffer *offer, GError **error)
{
    g_autoptr(cJSON) session = wt_json_new("{schema_version:2,final_url:%s,cookies:[],"
                                           "local_storage:{},session_storage:{},indexed_db:{}}",
                                           offer->url);
    cJSON *cookies = wt_json_get(session, "cookies");
    cJSON *storage = wt_json_get(session, "local_storage");
    g_autofree char *host = NULL;
    g_uri_split_network(offer->url, G_URI_FLAGS_PARSE_RELAXED, NULL, &host, NULL, NULL);
    WT_JSON_EACH(cookie, wt_json_get(offer->state, "cookies"))
        if (host && is_sent_to(cookie, host))
            wt_json_set(wt_json_push(cookies, "%j", cookie), "{session:%b}",
                        wt_json_number(cookie, "expires") <= 0);
    WT_JSON_EACH(origin, wt_json_get(offer->state, "origins"))
        if (wt_url_same_origin(wt_json_text(origin, "origin"), offer->url))
            WT_JSON_EACH(item, wt_json_get(origin, "localStorage"))
                cJSON_AddStringToObject(storage, wt_json_text(item, "name"),
                                        wt_json_text(item, "value"));
    if (!cookies->child && !storage->child) {
        wt_fail(
            error, WT_ERROR_USAGE,
            "the saved login of %s has nothing for %s; choose the site with --base-url or --env",
            offer->label, offer->url);
        return NULL;
    }
    WT_JSON_EACH(cookie, cookies)
        hide_in_replies(wt_json_text(cookie, "value"));
    WT_JSON_EACH(item, storage)
        hide_in_replies(item->valuestring);
    return g_steal_pointer(&session);
}

/* Beryl's accounts that have the offer's label: with no environment named, one for each. */
static cJSON *list_namesakes(const WtCloud *cloud, const WtLoginOffer *offer, GError **error)
{
    const char *words[] = { "accounts", "list", offer->env_id ? "--env" : NULL, offer->env_id,
                            NULL };
    g_autoptr(cJSON) records = wt_cloud_list(cloud, words, error);
    cJSON *found = records ? cJSON_CreateArray() : NULL;
    WT_JSON_EACH(record, records)
        if (wt_json_is(record, "label", offer->label))
            wt_json_push(found, "%j", record);
    return found;
}

/* A captured session expires and is meant to be renewed. Any other account signs in by itself. */
static bool check_replaceable(const cJSON *namesakes, const WtLoginOffer *offer, GError **error)
{
    WT_JSON_EACH(account, offer->force ? NULL : namesakes)
        if (!wt_json_is(account, "type", "captured"))
            return wt_fail(error, WT_ERROR_FAILED,
                           "nothing was sent: Beryl has an account %s that is not a captured "
                           "session. `remote accounts list` shows it, and --force replaces it",
                           offer->label);
    return true;
}

/* Returns the account's id. */
static char *capture(const WtCloud *cloud, const WtLoginOffer *offer, const cJSON *session,
                     GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "accounts", "capture", "--file", "-", "--label", offer->label,
                            NULL);
    wt_beryl_add_flag(builder, "--email", offer->email);
    wt_beryl_add_flag(builder, "--env", offer->env_id);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autofree char *input = wt_json_print(session);
    g_autoptr(cJSON) reply = wt_cloud_ask(cloud, (const char *const *)words, input, error);
    const char *id = wt_json_string(reply, wt_json_get(reply, "account") ? "account.id" : "id");
    if (wt_beryl_is_operand(id))
        return g_strdup(id);
    if (reply)
        wt_fail(error, WT_ERROR_TOOL, "the login was sent, but Beryl printed no \"id\" for it");
    return NULL;
}

/* The error says why there is none. */
static cJSON *make_probe(const WtCloud *cloud, const WtLoginOffer *offer, GError **error)
{
    if (!offer->probe) {
        wt_fail(error, WT_ERROR_USAGE, "the config has none for this account");
        return NULL;
    }
    g_autoptr(cJSON) journey =
        wt_json_new("{url:%s,expectations:[%s]}", wt_json_text(offer->probe, "url"),
                    wt_json_text(offer->probe, "expect"));
    g_autoptr(cJSON) plan = wt_plan_from_journey(journey, WT_PLAN_EXACT, error);
    g_autoptr(GString) secrets = g_string_new(NULL);
    if (!plan || !wt_withhold_secrets(cloud->project, plan, NULL, secrets, error))
        return NULL;
    if (!secrets->len)
        return g_steal_pointer(&plan);
    wt_fail(error, WT_ERROR_USAGE, "it holds a secret");
    return NULL;
}

/* Beryl takes a write over a stored sign-in only with that one's hash. */
static bool send_probe(const WtCloud *cloud, const char *id, const cJSON *probe, bool replaced,
                       GError **error)
{
    const char *reading[] = { "accounts", "get-login", id, NULL };
    g_autoptr(cJSON) stored = replaced ? wt_cloud_ask(cloud, reading, NULL, NULL) : NULL;
    const char *hash = wt_json_string(stored, "login_plan_hash");
    const char *words[] = { "accounts", "set-login",
                            id,         "--probe",
                            "-",        wt_beryl_is_operand(hash) ? "--base-hash" : NULL,
                            hash,       NULL };
    g_autofree char *input = wt_json_print(probe);
    g_autoptr(WtBerylReply) reply = wt_cloud_call(cloud, words, input, error);
    if (reply && (reply->status == 0 || wt_cloud_fail(words, reply, error)))
        return true;
    g_prefix_error(error, "the login was %s, but not its probe: ", replaced ? "replaced" : "sent");
    return false;
}

cJSON *wt_remote_push_login(const WtCloud *cloud, const WtLoginOffer *offer, GError **error)
{
    g_autoptr(cJSON) session = make_session(offer, error);
    g_autoptr(cJSON) namesakes = session ? list_namesakes(cloud, offer, error) : NULL;
    if (!namesakes || !check_replaceable(namesakes, offer, error))
        return NULL;
    g_autofree char *id = capture(cloud, offer, session, error);
    if (!id)
        return NULL;
    bool replaced = false;
    WT_JSON_EACH(account, namesakes)
        replaced |= wt_json_is(account, "id", id);
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) probe = make_probe(cloud, offer, &cause);
    if (probe && !send_probe(cloud, id, probe, replaced, error))
        return NULL;
    g_autofree char *no_probe = cause ? wt_text_line(cause->message, 200) : NULL;
    return wt_json_new("{account:%s,id:%s,cookies:%d,storageKeys:%d,replaced:%b,noProbe?:%s}",
                       offer->label, id, cJSON_GetArraySize(wt_json_get(session, "cookies")),
                       cJSON_GetArraySize(wt_json_get(session, "local_storage")), replaced,
                       no_probe);
}
