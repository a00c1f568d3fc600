#include "../support/unit.h"

#include "base/file.h"

#include <sys/stat.h>
#include <unistd.h>

static int mode_of(const char *path)
{
    struct stat status;
    g_assert_no_errno(stat(path, &status));
    return (int)(status.st_mode & 0777);
}

static void test_reads_text_as_people_save_it(void)
{
    static const char *const forms[] = { "a\n\né\n", "a\r\n\r\né\r\n", "a\r\ré\r",
                                         "\xef\xbb\xbf"
                                         "a\r\n\né\n" };
    EACH_ROW(forms) {
        g_assert_true(wt_file_write("saved", *row, -1, NULL));
        assert_new_string(wt_file_read_text("saved", NULL), forms[0]);
    }
}

static void test_refuses_what_is_not_text(void)
{
    g_assert_true(wt_file_write("wide", "a\0b\0", 4, NULL));
    g_assert_true(wt_file_write("latin", "caf\xe9", -1, NULL));
    g_assert_true(wt_file_write("huge", "", 0, NULL));
    g_assert_no_errno(truncate("huge", WT_FILE_LIMIT + 1));
    static const char *const rows[][2] = {
        { "wide", "wide: not UTF-8" },
        { "latin", "latin: not UTF-8" },
        { "huge", "huge: larger than the limit of 10 MB" },
        { "missing", "missing: No such file" },
        { ".", ".: Is a directory" },
    };
    g_autoptr(GError) error = NULL;
    EACH_ROW(rows) {
        g_assert_null(wt_file_read_text((*row)[0], &error));
        assert_refused(error, (*row)[1]);
    }
}

static void test_keeps_mode_and_link(void)
{
    g_assert_true(wt_file_write("deep/er/hook", "old", -1, NULL));
    g_assert_cmpint(mode_of("deep/er/hook"), ==, 0644);
    g_assert_no_errno(chmod("deep/er/hook", 0775));
    g_assert_no_errno(symlink("deep/er/hook", "link"));
    g_assert_true(wt_file_write("link", "new", -1, NULL));
    assert_new_string(wt_file_read_text("deep/er/hook", NULL), "new");
    g_assert_cmpint(mode_of("deep/er/hook"), ==, 0775);
    g_auto(GStrv) names = wt_file_list("deep/er", "");
    g_assert_cmpstrv(names, ((const char *[]){ "hook", NULL }));
}

static void test_private_files_are_for_their_owner(void)
{
    g_assert_true(wt_file_write_private("own/secret", "1", -1, NULL));
    g_assert_cmpint(mode_of("own"), ==, 0700);
    g_assert_no_errno(chmod("own/secret", 0644));
    g_assert_true(wt_file_write_private("own/secret", "2", -1, NULL));
    g_assert_cmpint(mode_of("own/secret"), ==, 0600);
}

static void test_failed_write_is_the_tools_fault(void)
{
    g_autoptr(GError) error = NULL;
    g_assert_true(wt_file_write("plain", "", 0, NULL));
    g_assert_false(wt_file_write("plain/below", "", 0, &error));
    g_assert_cmpint(wt_error_exit_status(error), ==, WT_EXIT_TOOL);
    g_assert_cmpstr(error->message, ==, "cannot create plain: Not a directory");
}

static void test_removal_follows_no_link(void)
{
    g_assert_true(wt_file_write("kept/file", "", 0, NULL));
    g_assert_true(wt_file_write("tree/a/b", "", 0, NULL));
    g_assert_no_errno(symlink("../kept", "tree/link"));
    g_assert_true(wt_file_remove_tree("tree"));
    g_assert_false(g_file_test("tree", G_FILE_TEST_EXISTS));
    g_assert_true(g_file_test("kept/file", G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/file/reads-text-as-people-save-it", test_reads_text_as_people_save_it);
    g_test_add_func("/file/refuses-what-is-not-text", test_refuses_what_is_not_text);
    g_test_add_func("/file/keeps-mode-and-link", test_keeps_mode_and_link);
    g_test_add_func("/file/private-files-are-for-their-owner",
                    test_private_files_are_for_their_owner);
    g_test_add_func("/file/failed-write-is-the-tools-fault", test_failed_write_is_the_tools_fault);
    g_test_add_func("/file/removal-follows-no-link", test_removal_follows_no_link);

    g_autofree char *folder = g_dir_make_tmp("wt-test-XXXXXX", NULL);
    g_assert_no_errno(chdir(folder));
    umask(022);
    int status = g_test_run();
    wt_file_remove_tree(folder);
    return status;
}
