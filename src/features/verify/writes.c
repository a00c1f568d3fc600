#include "features/verify/writes.h"

#include "base/json.h"
#include "flow/route.h"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A document may hold several operations, so it must not name a mutation anywhere. A persisted
 * query, which sends no text, could be either. */
static bool is_graphql_query(const cJSON *operation)
{
    static const char *const members[] = { "query", "variables", "operationName", "extensions",
                                           NULL };
    const char *text = wt_json_text(operation, "query");
    WT_JSON_EACH(member, operation)
        if (!member->string || !g_strv_contains(members, member->string))
            return false;
    return matches("^(\\s|#[^\\n]*\\n)*+((query|fragment|subscription)\\b[^{]*)?\\{\\s*[\\w.#]",
                   text) &&
           !matches("\\bmutation\\b", text);
}

static bool only_queries(const char *body)
{
    g_autoptr(cJSON) json = body ? wt_json_parse(body, "the request", NULL) : NULL;
    if (!cJSON_IsArray(json))
        return is_graphql_query(json);
    WT_JSON_EACH(operation, json)
        if (!is_graphql_query(operation))
            return false;
    return wt_json_first(json) != NULL;
}

bool wt_outgoing_may_write(const WtOutgoing *request)
{
    const char *url = request->url;
    if (g_str_equal(request->method, "POST"))
        return !only_queries(request->body);
    if (!matches("^(GET|HEAD|OPTIONS)$", request->method))
        return true;
    /* A module may well be named Delete.jsx, and an icon trash.svg. */
    if ((request->type == WT_OUTGOING_CODE && !matches("[?&](callback|jsonp)=", url)) ||
        (request->type == WT_OUTGOING_OTHER && wt_route_is_file(url)))
        return false;
    if (matches("(?i)[?&](query=[^&]*mutation|_method=)", url))
        return true;
    return request->type == WT_OUTGOING_DOCUMENT ? !wt_route_is_page_link(url, NULL)
                                                 : wt_route_is_command(url);
}
