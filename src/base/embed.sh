#!/bin/sh
# Prints a C file that holds the given files, for base/assets.h.
set -e
echo '#include "base/assets.h"'
n=0
for file; do
    echo "static const unsigned char asset${n}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0 };'
    n=$((n + 1))
done
echo 'const WtAsset wt_assets[] = {'
n=0
for file; do
    echo "{ \"${file#src/}\", (const char *)asset$n },"
    n=$((n + 1))
done
echo '{ 0 } };'
