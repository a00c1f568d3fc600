/* report/verification.h: the result of `verify`, for the terminal and as a page. Any thread. */
#pragma once
#include "result/result.h"

/* Appends at most about 1,600 bytes, of which page, unless it is NULL, is the last line. */
void wt_verification_print(GString *text, const WtResult *sealed, const char *page);

/* Writes the page, with its pictures from the same folder inside it. */
bool wt_verification_write_page(const WtResult *sealed, const char *path, GError **error);
