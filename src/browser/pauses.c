/* Resumes each pause of the debugger, once. */
#include "browser/internal.h"

static void resume(WtSession *session, const cJSON *reply G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    if (session->paused)
        wt_session_send(session, "Debugger.resume", NULL);
    session->paused = false;
}

/* While a page is leaving, the browser holds back all calls but a resume until the next document
 * commits, and a paused page never lets it. */
static bool is_leaving(const WtSession *session)
{
    const WtFrame *top = wt_context_find_frame(session->context, session->target_id);
    return top && wt_network_loads_document(top);
}

void wt_pauses_handle(WtSession *session, const char *method)
{
    bool begins = g_str_equal(method, "Debugger.paused");
    session->paused |= begins;
    if (session->paused && is_leaving(session))
        resume(session, NULL, NULL);
    else if (begins) /* A resume would overtake what the listeners asked. */
        wt_session_ask(session, resume, NULL, NULL, "Runtime.getIsolateId", NULL);
}
