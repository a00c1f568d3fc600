#include "features/mail/await.h"

#include "base/list.h"
#include "base/mask.h"
#include "base/text.h"
#include "features/mail/extract.h"

#define DEFAULT_SECONDS 30
#define LINES_SHOWN 3

/* Why the letter will not do; or NULL, and then *value is set. */
static const char *judge(const WtLetter *letter, const cJSON *wanted, char **value)
{
    const cJSON *message = letter->message;
    if (letter->read_by)
        return "an earlier step has read it";
    if (!wt_text_contains_caseless(wt_json_text(message, "subject"),
                                   wt_json_text(wanted, "subject")))
        return "it has another subject";
    if (!wt_text_contains_caseless(wt_json_text(message, "from"), wt_json_text(wanted, "from")))
        return "it has another sender";
    if (wt_json_is(wanted, "extract", "code"))
        return (*value = wt_extract_code(message)) ? NULL : "it holds no code";
    const char *part = wt_json_string(wanted, "link");
    if (part || wt_json_is(wanted, "extract", "link"))
        return (*value = g_strdup(wt_extract_link(message, part))) ? NULL : "it holds no such link";
    return NULL;
}

static bool is_for(const WtLetter *letter, const char *address)
{
    return g_strv_contains((const char *const *)letter->recipients, address);
}

static void explain(GString *text, const GPtrArray *letters, const char *address,
                    const cJSON *wanted, bool own)
{
    int shown = 0;
    WT_EACH(const WtLetter, letter, letters) {
        if (is_for(letter, address) != own || shown++ >= LINES_SHOWN)
            continue;
        g_autofree char *unused = NULL;
        const char *about = own ? wt_json_text(letter->message, "subject") : *letter->recipients;
        g_autofree char *masked = wt_mask_text(about ? about : "nobody");
        g_autofree char *line = wt_text_line(masked, 80);
        if (own)
            g_string_append_printf(text, "\n\"%s\" came, but %s", line,
                                   judge(letter, wanted, &unused));
        else
            g_string_append_printf(text, "\nmail came for %s", line);
    }
}

static void fail_late(const WtInbox *inbox, const GPtrArray *letters, const char *address,
                      const cJSON *wanted, double seconds, GError **error)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    explain(lines, letters, address, wanted, true);
    bool some = lines->len > 0;
    if (!some)
        explain(lines, letters, address, wanted, false);
    if (!lines->len)
        g_string_append_printf(lines, "\nnothing reached %s; does the app send its mail there?",
                               wt_inbox_describe(inbox));
    wt_fail(error, WT_ERROR_FAILED, "got no %smail for %s in %g s%s", some ? "such " : "", address,
            seconds, lines->str);
}

const WtLetter *wt_mail_await(WtRun *run, WtInbox *inbox, const char *address, const cJSON *wanted,
                              char **value, GError **error)
{
    double seconds = wt_json_number(wanted, "deadlineS");
    seconds = seconds > 0 ? seconds : DEFAULT_SECONDS;
    WtDeadline deadline = wt_deadline_in((int)(seconds * 1000));
    for (guint judged = 0;;) {
        const GPtrArray *letters = wt_inbox_list(inbox, error);
        if (!letters)
            return NULL;
        /* The newest first: of two codes, only the later is still valid. */
        for (guint i = letters->len; i-- > judged;) {
            WtLetter *letter = letters->pdata[i];
            if (!is_for(letter, address))
                continue;
            if (!wt_inbox_read(inbox, letter, error))
                return NULL;
            if (!judge(letter, wanted, value)) {
                letter->read_by = MAX(wt_json_int(wt_run_get_entry(run), "index"), 1);
                return letter;
            }
        }
        judged = letters->len;
        if (wt_deadline_passed(&deadline)) {
            fail_late(inbox, letters, address, wanted, seconds, error);
            return NULL;
        }
        WtDeadline next = wt_deadline_within(&deadline, wt_inbox_interval_ms(inbox));
        if (!wt_context_pause(wt_run_get_context(run), &next, error))
            return NULL;
    }
}
