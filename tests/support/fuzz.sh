#!/bin/sh
# fuzz.sh BUILD SECONDS TARGET...: runs each target in turn. Its corpus grows from run to run.
build=$1 seconds=$2 status=0
shift 2
for target; do
    corpus=$build/corpus/$target log=$build/$target.log
    mkdir -p "$corpus"
    count=0
    while IFS= read -r seed; do
        count=$((count + 1))
        printf %b "$seed" >"$corpus/seed-$count"
    done <"tests/fuzz/$target.txt"
    if "$build/tests/fuzz/$target" -max_total_time="$seconds" -max_len=4096 -timeout=10 \
        -artifact_prefix="$build/$target-" "$corpus" 2>"$log"; then
        echo "$target: $(tail -n 1 "$log")"
    else
        echo "$target: FAILED"
        grep -Ev '^(#[0-9]|INFO)' "$log"
        status=1
    fi
done
exit $status
