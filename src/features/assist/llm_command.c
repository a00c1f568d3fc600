/* A model behind a shell command that reads the prompt and prints the answer. */
#include "features/assist/llm.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTPUT_LIMIT (1 << 20)
#define LOOK_MS 20

typedef struct {
    GPid pid;
    int status;
    struct pollfd pipes[2]; /* its stdout and stderr */
    GString *said[2];
} Child;

static void clear_child(Child *child)
{
    for (int i = 0; i < 2; i++) {
        if (child->pipes[i].fd >= 0)
            close(child->pipes[i].fd);
        g_string_free(child->said[i], TRUE);
    }
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Child, clear_child)

static void lead_own_group(void *data G_GNUC_UNUSED)
{
    setpgid(0, 0);
}

/* The prompt is a file in memory, so a command that never reads it blocks nothing. */
static bool start(Child *child, const char *command, const char *folder, const char *prompt,
                  GError **error)
{
    int input = memfd_create("prompt", MFD_CLOEXEC);
    ssize_t size = (ssize_t)strlen(prompt);
    bool started =
        pwrite(input, prompt, size, 0) == size
            ? g_spawn_async_with_pipes_and_fds(
                  folder, (const char *[]){ "/bin/sh", "-c", command, NULL }, NULL,
                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, lead_own_group, NULL, input,
                  -1, -1, NULL, NULL, 0, &child->pid, NULL, &child->pipes[0].fd,
                  &child->pipes[1].fd, error)
            : wt_fail(error, WT_ERROR_TOOL, "cannot pass the prompt on: %s", g_strerror(errno));
    close(input);
    return started;
}

/* Whether there was anything to read. */
static bool read_some(Child *child, int wait_ms)
{
    if (poll(child->pipes, 2, wait_ms) <= 0)
        return false;
    for (int i = 0; i < 2; i++) {
        if (!child->pipes[i].revents)
            continue;
        char bytes[16384];
        ssize_t size = read(child->pipes[i].fd, bytes, sizeof bytes);
        if (size > 0) {
            g_string_append_len(child->said[i], bytes, size);
        } else {
            close(child->pipes[i].fd);
            child->pipes[i].fd = -1;
        }
    }
    return true;
}

static bool may_go_on(const Child *child, const WtDeadline *deadline, GError **error)
{
    if (child->said[0]->len + child->said[1]->len > OUTPUT_LIMIT)
        return wt_fail(error, WT_ERROR_TOOL, "the model's command printed more than 1 MB");
    if (wt_deadline_passed(deadline))
        return wt_fail(error, WT_ERROR_TIMEOUT, "no answer within %d ms", deadline->limit_ms);
    return wt_interrupt_check(error);
}

/* Its exit ends the wait, since something that it left running may hold the pipes open. */
static bool await_exit(Child *child, const WtDeadline *deadline, GError **error)
{
    for (bool exited = false; read_some(child, exited ? 0 : LOOK_MS) || !exited;) {
        exited = exited || waitpid(child->pid, &child->status, WNOHANG) != 0;
        if (may_go_on(child, deadline, error))
            continue;
        kill(-child->pid, SIGKILL);
        if (!exited)
            waitpid(child->pid, NULL, 0);
        return false;
    }
    return true;
}

static bool check_exit(const WtLlm *llm, const Child *child, GError **error)
{
    if (child->status == 0)
        return true;
    int status =
        WIFEXITED(child->status) ? WEXITSTATUS(child->status) : 128 + WTERMSIG(child->status);
    const GString *said = child->said[child->said[1]->len > 0];
    g_autofree char *text = g_utf8_make_valid(said->str, (gssize)said->len);
    g_autofree char *line = wt_text_line(g_strstrip(text), 200);
    bool lost_path = status == 127 && strchr(llm->command, '/');
    return wt_fail(error, WT_ERROR_TOOL, "the model's command (%s) exited with %d%s%s%s", llm->name,
                   status, *line ? ": " : "", line,
                   lost_path ? "; it runs in an empty folder, so give paths in full" : "");
}

WtLlmReply *wt_llm_ask_command(const WtLlm *llm, const WtPrompt *prompt, const WtDeadline *deadline,
                               GError **error)
{
    /* The command may be an agent with tools, and the prompt holds a page's text. In the project's
     * folder it could read .env, and would run the project's hooks. */
    g_autofree char *folder = g_dir_make_tmp("web-tester-model-XXXXXX", error);
    if (!folder)
        return NULL;
    g_autofree char *input = g_strconcat(prompt->rules, "\n", prompt->text, NULL);
    g_auto(Child) child = { .pipes = { { -1, POLLIN, 0 }, { -1, POLLIN, 0 } },
                            .said = { g_string_new(NULL), g_string_new(NULL) } };
    bool answered = start(&child, llm->command, folder, input, error) &&
                    await_exit(&child, deadline, error) && check_exit(llm, &child, error);
    wt_file_remove_tree(folder);
    if (!answered)
        return NULL;
    WtLlmReply *reply = g_new0(WtLlmReply, 1);
    reply->text = g_utf8_make_valid(child.said[0]->str, (gssize)child.said[0]->len);
    return reply;
}
