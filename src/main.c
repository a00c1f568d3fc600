#include "cli/cli.h"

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
    return wt_cli_main((const char *const *)argv + 1);
}
