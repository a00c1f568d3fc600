#!/bin/sh
# A Stop hook for Claude Code: runs the checks that the changes touch. Status 2 hands stderr to the
# agent and keeps it working.

# It was sent back once already; asking again could loop.
grep -Eq '"stop_hook_active" *: *true' && exit 0

cd "${CLAUDE_PROJECT_DIR:-.}" || exit 1
web-tester impact --strict >&2
case $? in
0) exit 0 ;;
1) exit 2 ;;
*) exit 1 ;; # the check could not run, which is for the user to hear
esac
