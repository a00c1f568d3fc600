#!/bin/sh
# A Stop hook for Claude Code: verifies the changes that have not been pushed yet. Status 2 hands
# stderr to the agent and keeps it working. Status 1 lets it stop, and shows stderr to the user.

# An agent that was sent back once is not sent back again, since that could loop.
send_back=2
grep -Eq '"stop_hook_active" *: *true' && send_back=1

cd "${CLAUDE_PROJECT_DIR:-.}" || exit 1
program=node_modules/.bin/web-tester
[ -x "$program" ] || program=web-tester
pushed=$(git rev-parse -q --verify '@{upstream}' 2>/dev/null || git rev-parse -q --verify origin/HEAD)

output=$("$program" verify --changes "${pushed:-HEAD}")
status=$?
printf '%s\n' "$output" >&2

case $status in
0) exit 0 ;;
1) exit "$send_back" ;;
4)
    # Some changes can never be proved, so the agent is asked only once about the same ones.
    asked=$(git rev-parse --git-path web-tester-unproven)
    unproven=$(printf '%s\n' "$output" | grep '^unproven: ')
    [ -f "$asked" ] && [ "$(cat "$asked")" = "$unproven" ] && exit 1
    printf '%s\n' "$unproven" >"$asked"
    echo 'Reach that code with inspect or a journey, or tell the user what is unproven.' >&2
    exit "$send_back"
    ;;
*) exit 1 ;; # the check could not run
esac
