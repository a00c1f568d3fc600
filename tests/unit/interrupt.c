#include "../support/unit.h"

#include "base/interrupt.h"

#include <signal.h>

#define HOUR_MS (3600 * 1000)

static void test_inner_deadline_never_outlasts_the_outer(void)
{
    WtDeadline hour = wt_deadline_in(HOUR_MS);
    WtDeadline past = wt_deadline_in(-5);
    g_assert_cmpint(wt_deadline_within(&hour, 10).limit_ms, ==, 10);
    g_assert_cmpint(wt_deadline_within(&hour, G_MAXINT).end, ==, hour.end);
    g_assert_false(wt_deadline_passed(&hour));
    g_assert_true(wt_deadline_passed(&past));
    g_assert_cmpint(wt_deadline_left_ms(&past), ==, 0);
}

static void *wait_an_hour(void *error)
{
    WtDeadline hour = wt_deadline_in(HOUR_MS);
    return GINT_TO_POINTER(wt_interrupt_wait(&hour, error));
}

static void test_signal_ends_a_wait(void)
{
    WtDeadline soon = wt_deadline_in(1);
    g_assert_true(wt_interrupt_wait(&soon, NULL));

    wt_interrupt_install();
    g_autoptr(GError) error = NULL;
    GThread *waiter = g_thread_new("waiter", wait_an_hour, &error);
    raise(SIGTERM);
    g_assert_false(g_thread_join(waiter));
    g_assert_cmpint(wt_error_exit_status(error), ==, WT_EXIT_INTERRUPTED);
    wt_interrupt_reset();
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

static void test_shield_ignores_only_the_first_request(void)
{
    int calls = 0;
    wt_interrupt_watch(count_call, &calls);
    wt_interrupt_shield(true);
    wt_interrupt_raise();
    wt_interrupt_unwatch(&calls);
    g_assert_true(wt_interrupted());
    g_assert_true(wt_interrupt_check(NULL));
    g_assert_false(g_thread_join(g_thread_new("unshielded", wait_an_hour, NULL)));

    wt_interrupt_raise();
    g_assert_false(wt_interrupt_check(NULL));
    g_assert_cmpint(calls, ==, 1);
    wt_interrupt_shield(false);
    wt_interrupt_reset();
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/interrupt/inner-deadline-never-outlasts-the-outer",
                    test_inner_deadline_never_outlasts_the_outer);
    g_test_add_func("/interrupt/shield-ignores-only-the-first-request",
                    test_shield_ignores_only_the_first_request);
    g_test_add_func("/interrupt/signal-ends-a-wait", test_signal_ends_a_wait);
    return g_test_run();
}
