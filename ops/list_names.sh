#!/bin/sh
# Prints the list of the names in one stock table, which include/stil/functor/shadow.h needs.
# `make docs` writes these lists to include/stil/ops/names/.
#
#     list_names.sh include/stil/ops/int.def
set -eu

echo "/* The names in $(basename "$1"), for functor/shadow.h.  \`make docs\` writes this file. */"
${CC:-cc} -E -P -x c -I"$(dirname "$1")/../.." '-DSTIL_ONCE(guard)=0' \
    '-DSTIL_OP(name, ...)=@ OP_##name' '-DSTIL_TYPE(name, ...)=@ TYPE_##name' "$1" |
    grep -oE '@ [A-Za-z0-9_]+' | sed 's/^@ \(.*\)/#define STIL_PP_SHADOWED_\1 ~, 1/'
