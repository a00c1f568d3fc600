/* project/section.h: a generated part of a Markdown file that people also write in. It lies
 * between the lines <!-- MARK:start --> and <!-- MARK:end -->. */
#pragma once
#include "base/error.h"

/* What path should hold, with body (whole lines) in place of its section, or at its end if it has
 * none. Every other byte stays. path need not exist. Markers that are not one pair are
 * WT_ERROR_USAGE. The caller frees. */
char *wt_section_merge(const char *path, const char *mark, const char *body, GError **error);
