#include "suite/filter.h"

#include "base/list.h"
#include "flow/route.h"

struct WtPageFilter {
    GPtrArray *wanted, *unwanted; /* GRegex */
};

static bool compile_all(GPtrArray *regexes, const WtArgs *args, const char *flag, GError **error)
{
    for (const char *const *typed = wt_args_list(args, flag); *typed; typed++) {
        g_autofree char *source = g_utf8_make_valid(*typed, -1);
        g_autoptr(GError) cause = NULL;
        GRegex *regex = g_regex_new(source, 0, 0, &cause);
        if (!regex) {
            const char *why = g_strrstr(cause->message, ": ");
            return wt_fail(error, WT_ERROR_USAGE,
                           "--%s takes a regular expression such as '^/docs/', and \"%s\" is "
                           "none: %s",
                           flag, source, why ? why + 2 : cause->message);
        }
        g_ptr_array_add(regexes, regex);
    }
    return true;
}

WtPageFilter *wt_page_filter_new(const WtArgs *args, GError **error)
{
    g_autoptr(WtPageFilter) filter = g_new(WtPageFilter, 1);
    filter->wanted = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    filter->unwanted = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    return compile_all(filter->wanted, args, "filter", error) &&
                   compile_all(filter->unwanted, args, "exclude", error)
               ? g_steal_pointer(&filter)
               : NULL;
}

void wt_page_filter_free(WtPageFilter *filter)
{
    g_ptr_array_unref(filter->wanted);
    g_ptr_array_unref(filter->unwanted);
    g_free(filter);
}

/* People type /café, and a site gives /caf%C3%A9. */
static bool any_matches(const GPtrArray *regexes, const char *path)
{
    g_autofree char *written = g_utf8_make_valid(path, -1);
    g_autofree char *plain = g_uri_unescape_string(written, NULL);
    bool readable = plain && g_utf8_validate(plain, -1, NULL);
    WT_EACH(GRegex, regex, regexes)
        if (g_regex_match(regex, written, 0, NULL) ||
            (readable && g_regex_match(regex, plain, 0, NULL)))
            return true;
    return false;
}

bool wt_page_filter_keeps(const WtPageFilter *filter, const char *url)
{
    const char *path = *wt_route_path(url) ? wt_route_path(url) : "/";
    return (!filter->wanted->len || any_matches(filter->wanted, path)) &&
           !any_matches(filter->unwanted, path);
}
