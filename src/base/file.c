#include "base/file.h"

#include <errno.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <stdio.h>

static char *read_bytes(const char *path, gsize *size, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) == 0 && status.st_size > (goffset)WT_FILE_LIMIT) {
        wt_fail(error, WT_ERROR_USAGE, "%s: larger than the limit of 10 MB", path);
        return NULL;
    }
    char *bytes = NULL;
    if (!g_file_get_contents(path, &bytes, size, NULL))
        wt_fail(error, WT_ERROR_USAGE, "%s: %s", path, g_strerror(errno));
    return bytes;
}

static char *fail_encoding(const char *path, GError **error)
{
    wt_fail(error, WT_ERROR_USAGE, "%s: not UTF-8 text; save it as UTF-8", path);
    return NULL;
}

/* Drops the BOM and makes each line end "\n", in place. */
static char *normalize(char *bytes)
{
    char *out = bytes;
    for (const char *in = bytes + (g_str_has_prefix(bytes, "\xef\xbb\xbf") ? 3 : 0); *in; in++) {
        if (*in != '\r')
            *out++ = *in;
        else if (in[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
    return bytes;
}

char *wt_file_read_as_saved(const char *path, GError **error)
{
    gsize size;
    g_autofree char *bytes = read_bytes(path, &size, error);
    if (bytes && !g_utf8_validate_len(bytes, size, NULL))
        return fail_encoding(path, error);
    return g_steal_pointer(&bytes);
}

char *wt_file_read_text(const char *path, GError **error)
{
    char *bytes = wt_file_read_as_saved(path, error);
    return bytes ? normalize(bytes) : NULL;
}

char *wt_file_read_lossy(const char *path, GError **error)
{
    gsize size;
    g_autofree char *bytes = read_bytes(path, &size, error);
    if (bytes && strlen(bytes) < size)
        return fail_encoding(path, error);
    return bytes ? normalize(g_utf8_make_valid(bytes, -1)) : NULL;
}

static bool make_folder(const char *path, int mode, GError **error)
{
    return g_mkdir_with_parents(path, mode) == 0 ||
           wt_fail(error, WT_ERROR_TOOL, "cannot create %s: %s", path, g_strerror(errno));
}

double wt_file_get_time(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
#ifdef __APPLE__
    struct timespec time = status.st_mtimespec;
#else
    struct timespec time = status.st_mtim;
#endif
    return (double)time.tv_sec * 1000 + (double)time.tv_nsec / 1e6;
}

bool wt_file_make_folder(const char *path, GError **error)
{
    return make_folder(path, 0777, error);
}

static bool replace(const char *path, const char *data, gssize size, bool private, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    if (!make_folder(folder, private ? 0700 : 0777, error))
        return false;
    GStatBuf old;
    bool keep_mode = !private && real && g_stat(real, &old) == 0;
    int mode = keep_mode ? (int)(old.st_mode & 0777) : private ? 0600 : 0666;
    g_autoptr(GError) cause = NULL;
    if (!g_file_set_contents_full(
            real ? real : path, data, size,
            G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode, &cause))
        return wt_fail(error, WT_ERROR_TOOL, "cannot write %s: %s", path,
                       strrchr(cause->message, ':') ? strrchr(cause->message, ':') + 2
                                                    : cause->message);
    /* The umask trimmed mode, and newer GLib ignores it for a file that exists. */
    if (real)
        g_chmod(real, mode);
    return true;
}

bool wt_file_write(const char *path, const char *data, gssize size, GError **error)
{
    return replace(path, data, size, false, error);
}

bool wt_file_write_private(const char *path, const char *data, gssize size, GError **error)
{
    return replace(path, data, size, true, error);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

bool wt_file_remove_tree(const char *path)
{
    return nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) == 0;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GStrv wt_file_list(const char *folder, const char *suffix)
{
    GPtrArray *names = g_ptr_array_new();
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    for (const char *name; dir && (name = g_dir_read_name(dir));)
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}
