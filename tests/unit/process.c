#include "base/process.h"

#include "base/interrupt.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL(script, ...)                                                                         \
    (&(WtProgram){ .words = (const char *[]){ "sh", "-c", script, NULL }, __VA_ARGS__ })

static void test_streams_and_status(void)
{
    g_autoptr(WtCapture) capture = wt_process_capture(
        SHELL("cat; pwd; echo $WORD >&2; exit 4", .folder = "/",
              .environment = (char *[]){ "WORD=hello", "PATH=/usr/bin:/bin", NULL }),
        NULL, NULL);
    g_assert_cmpstr(capture->out->str, ==, "/\n");
    g_assert_cmpstr(capture->err->str, ==, "hello\n");
    g_assert_cmpint(capture->status, ==, 4);
}

static void test_signal_status(void)
{
    g_autoptr(WtCapture) capture = wt_process_capture(SHELL("kill -9 $$"), NULL, NULL);
    g_assert_cmpint(capture->status, ==, 137);
}

static void test_missing_program(void)
{
    g_autoptr(GError) error = NULL;
    WtProgram program = { .words = (const char *[]){ "/no/such/program", NULL } };
    g_assert_null(wt_process_capture(&program, NULL, &error));
    g_assert_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT);
}

static void test_input_of_any_size(void)
{
    for (size_t size = 0; size < 2000000; size = size * 100 + 1) {
        g_autofree char *input = g_strnfill(size, 'x');
        WtCaptureOptions options = { .input = input, .stop_at_exit = true };
        g_autoptr(WtCapture) capture = wt_process_capture(SHELL("cat"), &options, NULL);
        g_assert_cmpuint(capture->out->len, ==, size);
        g_assert_no_error(capture->input_error);
    }
}

static void test_unread_input(void)
{
    g_autofree char *input = g_strnfill(2000000, 'x');
    g_autoptr(WtCapture) capture =
        wt_process_capture(SHELL("echo done"), &(WtCaptureOptions){ .input = input }, NULL);
    g_assert_cmpstr(capture->out->str, ==, "done\n");
    g_assert_nonnull(capture->input_error);
}

static void test_late_output(void)
{
    g_autoptr(WtCapture) capture =
        wt_process_capture(SHELL("(sleep 0.1; echo late) &"), NULL, NULL);
    g_assert_cmpstr(capture->out->str, ==, "late\n");
}

static void test_stop_at_exit(void)
{
    g_autoptr(WtCapture) capture = wt_process_capture(
        SHELL("sleep 600 & echo $!"), &(WtCaptureOptions){ .stop_at_exit = true }, NULL);
    int left_running = atoi(capture->out->str);
    g_assert_cmpint(left_running, >, 1);
    g_assert_cmpint(kill(left_running, SIGKILL), ==, 0);
}

static void test_deadline(void)
{
    g_autoptr(GError) error = NULL;
    WtDeadline deadline = wt_deadline_in(30);
    g_assert_null(wt_process_capture(SHELL("sleep 600; :", .group = WT_GROUP_OWN),
                                     &(WtCaptureOptions){ .deadline = &deadline }, &error));
    g_assert_error(error, WT_ERROR, WT_ERROR_TIMEOUT);
}

static void test_output_limit(void)
{
    g_autoptr(WtCapture) capture = wt_process_capture(
        SHELL("yes", .group = WT_GROUP_OWN), &(WtCaptureOptions){ .output_limit = 1000 }, NULL);
    g_assert_true(capture->over_limit);
}

static void test_interrupt(void)
{
    wt_interrupt_install();
    for (WtOnInterrupt how = WT_ON_INTERRUPT_TERMINATE; how <= WT_ON_INTERRUPT_KILL; how++) {
        g_autoptr(GError) error = NULL;
        /* Input that overfills the pipe holds the signal back until the capture is under way. */
        g_autofree char *input = g_strnfill(200000, 'x');
        WtCaptureOptions options = { .input = input, .on_interrupt = how };
        g_assert_null(wt_process_capture(SHELL("cat >/dev/null; kill $PPID; exec sleep 600"),
                                         &options, &error));
        g_assert_error(error, WT_ERROR, WT_ERROR_INTERRUPTED);
        g_autoptr(WtCapture) finished = wt_process_capture(SHELL("echo still"), NULL, NULL);
        g_assert_cmpstr(finished->out->str, ==, "still\n");
        wt_interrupt_reset();
    }
}

static void test_group_outlives_leader(void)
{
    int ends[2];
    g_assert_true(g_unix_open_pipe(ends, FD_CLOEXEC, NULL));
    g_autoptr(WtProcess) process =
        wt_process_start(SHELL("trap '' TERM; sleep 600 & echo >&3", .group = WT_GROUP_SESSION),
                         (int[]){ -1, -1, -1, ends[1] }, 4, NULL);
    close(ends[1]);
    char byte;
    g_assert_cmpint(read(ends[0], &byte, 1), ==, 1);
    int status;
    while (!wt_process_has_ended(process, &status))
        g_usleep(1000);
    g_assert_cmpint(status, ==, 0);
    g_assert_true(wt_process_group_lives(process));
    wt_process_stop_group(process, 50);
    /* The pipe ends only when the last member of the group has. */
    g_assert_cmpint(read(ends[0], &byte, 1), ==, 0);
    close(ends[0]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    signal(SIGPIPE, SIG_IGN);
    g_test_add_func("/process/streams-and-status", test_streams_and_status);
    g_test_add_func("/process/signal-status", test_signal_status);
    g_test_add_func("/process/missing-program", test_missing_program);
    g_test_add_func("/process/input-of-any-size", test_input_of_any_size);
    g_test_add_func("/process/unread-input", test_unread_input);
    g_test_add_func("/process/late-output", test_late_output);
    g_test_add_func("/process/stop-at-exit", test_stop_at_exit);
    g_test_add_func("/process/deadline", test_deadline);
    g_test_add_func("/process/output-limit", test_output_limit);
    g_test_add_func("/process/interrupt", test_interrupt);
    g_test_add_func("/process/group-outlives-leader", test_group_outlives_leader);
    return g_test_run();
}
