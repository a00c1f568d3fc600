/* cli/cli.h: the command-line front end. */
#pragma once

/* words are the arguments after the program's name. Returns the exit status. */
int wt_cli_main(const char *const *words);
