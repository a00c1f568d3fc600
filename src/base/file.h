/* base/file.h: users' files, read as people save them and written whole or not at all. */
#pragma once
#include "base/error.h"

#define WT_FILE_LIMIT (10 * 1024 * 1024)

/* UTF-8 with no BOM and "\n" line ends; the caller frees. A file that is missing, over
 * WT_FILE_LIMIT or not UTF-8 is WT_ERROR_USAGE, and the message names it. */
char *wt_file_read_text(const char *path, GError **error);

/* The same with its BOM and line ends as they are, for a file that is to be written back. */
char *wt_file_read_as_saved(const char *path, GError **error);

/* As wt_file_read_text, but a stray byte becomes U+FFFD, as it does for Node. For the app's own
 * files. One with NULs, such as UTF-16, is still an error. */
char *wt_file_read_lossy(const char *path, GError **error);

/* Replaces path atomically, making its folders. An existing file keeps its mode, and a symbolic
 * link its target. size may be -1 for a string. */
bool wt_file_write(const char *path, const char *data, gssize size, GError **error);

/* The same, for its owner alone: mode 0600, in folders of mode 0700. */
bool wt_file_write_private(const char *path, const char *data, gssize size, GError **error);

/* When it was last written, in milliseconds since the epoch; 0 if it is missing. */
double wt_file_get_time(const char *path);

bool wt_file_make_folder(const char *path, GError **error);

/* Removes path and all below it, following no link. */
bool wt_file_remove_tree(const char *path);

/* The sorted names in folder that end in suffix; empty if there is no such folder. */
GStrv wt_file_list(const char *folder, const char *suffix);
