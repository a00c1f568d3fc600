/* source/page_text.h: the words of a reply, roughly as a person would see them. No I/O. */
#pragma once

/* Of HTML its text, comments included; of JSON its strings, one on each line; else body itself.
 * body is valid UTF-8. The caller frees. */
char *wt_page_text(const char *body);
