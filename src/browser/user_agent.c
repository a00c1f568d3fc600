/* Who the browser says it is: the User-Agent header, and the client hints that go with it. */
#include "browser/internal.h"

static const char *name_platform(const char *agent)
{
    static const char *const platforms[][2] = { { "Android", "Android" },
                                                { "Macintosh", "macOS" },
                                                { "Windows", "Windows" },
                                                { "CrOS", "Chrome OS" } };
    for (size_t i = 0; i < G_N_ELEMENTS(platforms); i++)
        if (strstr(agent, platforms[i][0]))
            return platforms[i][1];
    return "Linux";
}

/* NULL for a browser other than Chrome, since those send none. */
static cJSON *make_hints(const char *agent)
{
    const char *product = strstr(agent, "Chrome/");
    if (!product)
        return NULL;
    product += strlen("Chrome/");
    g_autofree char *major = g_strndup(product, strcspn(product, ". "));
    g_autofree char *full = g_strndup(product, strcspn(product, " "));
    bool is_android = strstr(agent, "Android") != NULL;
    return wt_json_new(
        "{brands:[{brand:'Chromium',version:%s},{brand:'Google Chrome',version:%s},"
        "{brand:'Not_A Brand',version:'24'}],fullVersionList:[{brand:'Chromium',version:%s},"
        "{brand:'Google Chrome',version:%s},{brand:'Not_A Brand',version:'24.0.0.0'}],"
        "platform:%s,platformVersion:'',architecture:%s,model:'',mobile:%b}",
        major, major, full, full, name_platform(agent), is_android ? "" : "x86",
        strstr(agent, " Mobile") != NULL);
}

void wt_user_agent_adopt_version(WtContext *context, const char *product)
{
    const char *version = product ? strchr(product, '/') : NULL;
    if (!version || !context->device.claims_own_version)
        return;
    g_autofree char *chrome =
        g_strdup_printf("Chrome/%.*s.0.0.0", (int)strcspn(version + 1, "."), version + 1);
    g_autoptr(GString) agent = g_string_new(context->device.user_agent);
    g_string_replace(agent, WT_DEVICE_CHROME, chrome, 1);
    wt_text_set(&context->device.user_agent, agent->str);
}

void wt_user_agent_apply(WtSession *session)
{
    const WtContext *context = session->context;
    const char *agent = context->device.user_agent ? context->device.user_agent : "";
    if (*agent || context->locale)
        wt_session_send(session,
                        session->has_frames ? "Emulation.setUserAgentOverride"
                                            : "Network.setUserAgentOverride",
                        "{userAgent:%s,acceptLanguage?:%s,userAgentMetadata?:%J}", agent,
                        context->locale, make_hints(agent));
}
