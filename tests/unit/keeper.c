/* This program is its own keeper: run with "keep PLACE", it serves requests. */
#include "keeper/keeper.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/process.h"
#include "keeper/client.h"

#include <glib/gstdio.h>
#include <signal.h>

static char *place;

static int keep(const char *where)
{
    g_assert_true(wt_keeper_open(where, NULL));
    g_autoptr(WtProcess) child = NULL;
    for (const cJSON *request; (request = wt_keeper_next());) {
        g_autoptr(GError) error = NULL;
        WtDeadline pause = wt_deadline_in(wt_json_int(request, "sleep"));
        wt_interrupt_wait(&pause, NULL);
        if (wt_json_get(request, "stay"))
            wt_keeper_stay(wt_json_int(request, "stay"));
        if (wt_json_get(request, "fail"))
            wt_fail(&error, WT_ERROR_USAGE, "%s", wt_json_text(request, "fail"));
        if (wt_json_get(request, "shell")) {
            const char *words[] = { "sh", "-c", wt_json_text(request, "shell"), NULL };
            child = wt_process_start(&(WtProgram){ .words = words, .group = WT_GROUP_SESSION },
                                     NULL, 0, NULL);
            wt_keeper_guard_group(wt_process_get_group(child));
        }
        wt_keeper_reply(wt_json_new("{echo:%j}", request), error);
    }
    wt_keeper_close();
    return 0;
}

static cJSON *ask(WtKeeperClient *client, cJSON *request, int limit_ms, GError **error)
{
    WtDeadline deadline = wt_deadline_in(limit_ms);
    cJSON *reply = wt_keeper_ask(client, request, &deadline, error);
    cJSON_Delete(request);
    return reply;
}

static WtKeeperClient *start(int stay_ms)
{
    g_auto(WtKeeperFound) found = { 0 };
    g_assert_true(wt_keeper_find(place, "keep", &found, NULL));
    g_assert_true(found.started);
    cJSON_Delete(ask(found.client, wt_json_new("{stay:%d}", stay_ms), 30000, NULL));
    return g_steal_pointer(&found.client);
}

static void assert_gone(const char *ending)
{
    g_auto(WtKeeperFound) found = { 0 };
    g_assert_true(wt_keeper_find(place, NULL, &found, NULL));
    g_assert_null(found.client);
    g_assert_cmpstr(found.ending, ==, ending);
}

static void await_file(const char *path, bool exists)
{
    WtDeadline deadline = wt_deadline_in(30000);
    while (g_file_test(path, G_FILE_TEST_EXISTS) != exists) {
        g_assert_false(wt_deadline_passed(&deadline));
        g_usleep(5000);
    }
}

static void test_requests(void)
{
    g_autoptr(WtKeeperClient) client = start(0);
    GStatBuf status;
    g_assert_cmpint(g_stat(wt_keeper_client_get_folder(client), &status), ==, 0);
    g_assert_cmpint(status.st_mode & 0777, ==, 0700);

    g_autofree char *large = g_strnfill(1 << 20, '\n');
    g_autoptr(cJSON) reply = ask(client, wt_json_new("{text:%s}", large), 30000, NULL);
    g_assert_true(wt_json_is(reply, "echo.text", large));

    g_autoptr(GError) error = NULL;
    g_assert_null(ask(client, wt_json_new("{fail:'no such page'}"), 30000, &error));
    g_assert_error(error, WT_ERROR, WT_ERROR_USAGE);
    g_assert_cmpstr(error->message, ==, "no such page");
}

static void test_late_reply(void)
{
    g_autoptr(WtKeeperClient) client = start(0);
    g_autoptr(GError) error = NULL;
    g_assert_null(ask(client, wt_json_new("{sleep:300}"), 1, &error));
    g_assert_error(error, WT_ERROR, WT_ERROR_TIMEOUT);
    g_autoptr(cJSON) reply = ask(client, wt_json_new("{text:'second'}"), 30000, NULL);
    g_assert_cmpstr(wt_json_text(reply, "echo.text"), ==, "second");
}

static void test_ends_with_last_client(void)
{
    WtKeeperClient *first = start(0);
    g_autofree char *folder = g_strdup(wt_keeper_client_get_folder(first));
    WtKeeperFound second;
    g_assert_true(wt_keeper_find(place, "keep", &second, NULL));
    g_assert_false(second.started);
    wt_keeper_client_close(first);
    g_autoptr(cJSON) reply = ask(second.client, wt_json_new("{}"), 30000, NULL);
    g_assert_nonnull(reply);
    wt_keeper_found_clear(&second);
    g_assert_false(g_file_test(folder, G_FILE_TEST_EXISTS));
    assert_gone(NULL);
}

static void test_stays_until_stopped(void)
{
    wt_keeper_client_close(start(WT_HOUR_MS));
    g_auto(WtKeeperFound) busy = { 0 }, other = { 0 };
    g_assert_true(wt_keeper_find(place, NULL, &busy, NULL));
    g_assert_null(ask(busy.client, wt_json_new("{sleep:600000}"), 1, NULL));
    g_assert_true(wt_keeper_find(place, NULL, &other, NULL));
    g_assert_true(wt_keeper_stop(other.client, NULL));
    assert_gone(NULL);
}

static void test_idle(void)
{
    WtKeeperClient *client = start(20);
    g_autofree char *folder = g_strdup(wt_keeper_client_get_folder(client));
    wt_keeper_client_close(client);
    await_file(folder, false);
    assert_gone("ended after 0 minutes without a command");
    assert_gone(NULL);
}

static void test_killed(void)
{
    g_autoptr(WtKeeperClient) client = start(WT_HOUR_MS);
    g_autofree char *mark = g_strconcat(place, ".child", NULL);
    g_autofree char *script =
        g_strdup_printf("trap 'rm %s; exit' TERM; : >%s; sleep 60 & wait", mark, mark);
    cJSON_Delete(ask(client, wt_json_new("{shell:%s}", script), 30000, NULL));
    await_file(mark, true);
    kill(wt_keeper_client_get_pid(client), SIGKILL);
    await_file(mark, false);
    await_file(wt_keeper_client_get_folder(client), false);
    assert_gone("was killed");
}

int main(int argc, char **argv)
{
    if (argc == 3 && g_str_equal(argv[1], "keep"))
        return keep(argv[2]);
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = g_dir_make_tmp("keeper-XXXXXX", NULL);
    place = g_build_filename(folder, "echo", NULL);
    g_test_add_func("/keeper/replies and errors arrive whole", test_requests);
    g_test_add_func("/keeper/a late reply is not taken for the next", test_late_reply);
    g_test_add_func("/keeper/it ends with its last client", test_ends_with_last_client);
    g_test_add_func("/keeper/one that stays can be stopped while busy", test_stays_until_stopped);
    g_test_add_func("/keeper/an idle one ends, which is told once", test_idle);
    g_test_add_func("/keeper/a killed one takes its children along", test_killed);
    int status = g_test_run();
    wt_file_remove_tree(folder);
    return status;
}
