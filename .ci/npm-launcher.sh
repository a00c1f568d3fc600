#!/bin/sh
# The npm package's command. It hands over to the build for this kind of machine.
launcher=$(readlink -f "$0")
case $(uname -sm) in
Linux\ x86_64) platform=linux-x86_64 ;;
Linux\ aarch64) platform=linux-aarch64 ;;
*) platform=none ;;
esac
program=${WEB_TESTER_PROGRAM:-${launcher%/bin/*}/$platform/bin/web-tester}
[ -x "$program" ] && exec "$program" "$@"

echo "web-tester: this package has no build for $(uname -sm). Build one as ${launcher%/bin/*}/docs/install.md says, and set WEB_TESTER_PROGRAM to its path." >&2
exit 3
