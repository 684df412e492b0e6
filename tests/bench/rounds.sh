# shellcheck shell=bash
# Figures that are taken several times, in turns, and the medians of them.
. tests/support/tap.sh

ROUNDS=${ROUNDS:-5}
LIMIT=${LIMIT:-60} # the seconds that a peer may take
log=$work/figures  # lines of "WHO WHAT VALUE"

# median WHO WHAT: prints nothing if there is no such figure.
median() {
    grep "^$1 $2 " "$log" | cut -d ' ' -f 3 | sort -g | awk '{ x[NR] = $1 } END { print x[int((NR + 1) / 2)] }'
}

# row LABEL A B: the two figures, and B / A.
row() {
    awk -v label="$1" -v a="$2" -v b="$3" 'BEGIN {
        digits = a < 10 ? 3 : a < 100 ? 1 : 0
        printf "  %-34s %9.*f %9.*f %9.2f\n", label, digits, a, digits, b, b / a }'
}

heading() {
    printf '\n%s\n  %-34s %9s %9s %9s\n' "$1" '' "$2" "$3" ratio
}

# seconds COMMAND...: the time that it takes, with its output thrown away.
seconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null || return
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print end - start }'
}
