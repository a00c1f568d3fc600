#include "cli/cli.h"
#include "cmd/command.h"
#include "run/engine.h"

#include <signal.h>

static void ignore(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    (void)argc;
    /* A closed pipe is an error to handle. Unlike SIG_IGN, a handler is not passed to children. */
    signal(SIGPIPE, ignore);
    wt_engine_set_up(wt_features);
    return wt_cli_main((const char *const *)argv + 1);
}
