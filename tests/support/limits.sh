# shellcheck shell=bash
# What the tests of doc/limits.md share.
. tests/support/tap.sh

cap_kib=$((2 << 20))

# A sanitizer reserves far more address space than the cap.
can_cap() {
    [[ ${CFLAGS:-} != *-fsanitize* ]]
}

# capped ARG...: stil, within the cap on its address space and on its time.
capped() {
    (
        if can_cap; then ulimit -v "$cap_kib"; fi
        exec timeout "${seconds:-20}" "$stil" "$@"
    )
}

# written NAME EXPRESSION: a file of that name, which holds what the Perl expression gives.  In
# that, `number` is LEB128, `sized` puts a length first, and `wasm` takes pairs of id and contents.
written() {
    perl -e '
        sub number { my $n = shift; $n < 128 ? chr $n : chr(128 | $n & 127) . number($n >> 7) }
        sub sized { number(length $_[0]) . $_[0] }
        sub wasm { my $all = "\0asm\1\0\0\0"; $all .= chr(shift) . sized(shift) while @_; $all }
        print eval $ARGV[0];
        die $@ if $@' "$2" >"$work/$1" && echo "$work/$1"
}

# refuses PATTERN NAME EXPRESSION [ARG...]: status 1 and that message, from `check` or the command given.
refuses() {
    local pattern=$1 file
    file=$(written "$2" "$3") && shift 3 && fails 1 "$pattern" capped "${@:-check}" "$file"
}

# takes NAME EXPRESSION [ARG...]
takes() {
    local file
    file=$(written "$1" "$2") && shift 2 && capped "${@:-check}" "$file" >/dev/null
}

# runs_out NAME EXPRESSION [ARG...]: one line says so, and there is no other.
runs_out() {
    refuses 'error: .*out of memory$' "$@" && prints 1 grep -c '' "$work/stderr"
}
