#!/bin/sh
# Prints the tables of commands and features that the given C files define.
echo '#include "cmd/command.h"'
table() {
    type=$1 name=$2
    shift 2
    rows=$(sed -n "s/^const $type \(wt_[a-z_]*\) = .*/\1/p" "$@")
    for row in $rows; do echo "extern const struct $type $row;"; done
    echo "const struct $type *const ${name}[] = {"
    for row in $rows; do echo "&$row,"; done
    echo "0 };"
}
table WtCommand wt_commands "$@"
table WtFeature wt_features "$@"
