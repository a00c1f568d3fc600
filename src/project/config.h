/* project/config.h: what .web-tester/config.json may hold. docs/settings.md describes each key. */
#pragma once
#include "project/schema.h"

extern const WtField wt_config_schema;
extern const WtField wt_field_allow_rule; /* "KIND[=TEXT]" */
extern const WtField wt_field_expectation;

/* Drops stray spaces from a checked config, and completes the addresses that others compare. */
void wt_config_tidy(cJSON *json);

/* An http(s) address as people type it ("localhost:5173/"), with its scheme and without a last
 * slash. The caller frees. */
char *wt_config_parse_url(const char *typed, GError **error);
