/* The passkeys of browser/surroundings.h. A virtual authenticator belongs to one tab, so each
 * passkey is copied to the other tabs of its profile. */
#include "browser/internal.h"
#include "browser/surroundings.h"

struct WtPasskeys {
    GHashTable *authenticators; /* each one's id, by its tab's session */
    cJSON *known;               /* {profile, credential}, by the credential's id */
};

static void copy_to(WtSession *session, const char *authenticator, const cJSON *passkey)
{
    if (session->gone || !wt_json_is(passkey, "profile", session->profile))
        return;
    wt_session_send(session, "WebAuthn.removeCredential", "{authenticatorId:%s,credentialId:%s}",
                    authenticator, passkey->string);
    wt_session_send(session, "WebAuthn.addCredential", "{authenticatorId:%s,credential:%j}",
                    authenticator, wt_json_get(passkey, "credential"));
}

static void on_authenticator(WtSession *session, const cJSON *reply, void *data)
{
    WtPasskeys *passkeys = data;
    const char *id = wt_json_string(reply, "authenticatorId");
    if (!id)
        return;
    g_hash_table_insert(passkeys->authenticators, session, g_strdup(id));
    WT_JSON_EACH(passkey, passkeys->known)
        copy_to(session, id, passkey);
}

static void on_session(WtSession *session, void *data)
{
    if (!session->page || session->page->session != session)
        return;
    wt_session_send(session, "WebAuthn.enable", "{enableUI:false}");
    wt_session_ask(session, on_authenticator, *(WtPasskeys **)data, NULL,
                   "WebAuthn.addVirtualAuthenticator",
                   "{options:{protocol:'ctap2',transport:'internal',hasResidentKey:true,"
                   "hasUserVerification:true,isUserVerified:true}}");
}

/* Each use raises a passkey's counter, and servers refuse a copy whose counter lags. */
static void on_event(WtSession *session, const char *method, const cJSON *params, void *data)
{
    const WtPasskeys *passkeys = *(WtPasskeys **)data;
    const char *id = wt_json_string(params, "credential.credentialId");
    if (!g_str_has_prefix(method, "WebAuthn.credential") || !id)
        return;
    cJSON *passkey = wt_json_new("{profile:%s,credential:%j}", session->profile,
                                 wt_json_get(params, "credential"));
    cJSON_DeleteItemFromObjectCaseSensitive(passkeys->known, id);
    cJSON_AddItemToObject(passkeys->known, id, passkey);
    WT_EACH(WtSession, other, session->context->sessions) {
        const char *authenticator = g_hash_table_lookup(passkeys->authenticators, other);
        if (authenticator && other != session)
            copy_to(other, authenticator, passkey);
    }
}

WtPasskeys *wt_passkeys_new(WtContext *context)
{
    static const WtListener listener = { on_session, on_event };
    WtPasskeys *passkeys = g_new(WtPasskeys, 1);
    *passkeys =
        (WtPasskeys){ g_hash_table_new_full(NULL, NULL, NULL, g_free), cJSON_CreateObject() };
    context->altered = true;
    wt_context_subscribe(context, &listener, (const void *)&passkeys, sizeof(WtPasskeys *));
    return passkeys;
}

void wt_passkeys_free(WtPasskeys *passkeys)
{
    g_hash_table_unref(passkeys->authenticators);
    cJSON_Delete(passkeys->known);
    g_free(passkeys);
}
