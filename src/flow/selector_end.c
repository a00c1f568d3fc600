#include "flow/selector_end.h"

#include "base/text.h"
#include "flow/literal.h"
#include "flow/selector.h"

/* Whatever the value, even one that closes a bracket or a quote which the selector's text opens. */
static bool splits_after(const char *selector)
{
    g_autofree char *pair = g_strconcat(selector, "=)]\"'/=", NULL);
    return wt_selector_find_end(pair) == pair + strlen(selector);
}

char *wt_selector_quote_end(const char *selector, GError **error)
{
    if (splits_after(selector))
        return g_strdup(selector);
    g_auto(GStrv) parts = g_strsplit(selector, ">>", 0);
    for (char **part = parts; *part; part++) {
        const char *text = wt_text_after(g_strstrip(*part), "text=");
        const char *closed = text && *text && strchr("\"'/", *text) ? wt_literal_skip(text) : NULL;
        if (!text || closed)
            continue;
        g_autoptr(GString) quoted = g_string_new(text);
        g_string_replace(quoted, "\\", "\\\\", 0);
        g_string_replace(quoted, "\"", "\\\"", 0);
        g_free(*part);
        *part = g_strdup_printf(":text(\"%s\")", quoted->str);
    }
    g_autofree char *fenced = g_strjoinv(" >> ", parts);
    if (splits_after(fenced))
        return g_steal_pointer(&fenced);
    wt_fail(error, WT_ERROR_USAGE, "cannot tell where the selector %s ends; quote its text",
            selector);
    return NULL;
}
