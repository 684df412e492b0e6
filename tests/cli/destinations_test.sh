#!/usr/bin/env bash
# Whatever -o names, the output goes where the shell's > would send it.
# shellcheck disable=SC2016,SC2094
. tests/support/tap.sh

# Root may write anywhere, unless it gives that up.
as_user=()
if [ "$(id -u)" = 0 ]; then as_user=(setpriv --bounding-set=-all --inh-caps=-all); fi
longest=$(printf 'n%.0s' {1..255})
expected=$work/expected

# write PATH [WRAPPER...]: the command in hand writes there.
write() {
    timeout 20 "${@:2}" "${command[@]}" -o "$1"
}

# holds FILE [BEFORE [AFTER]]
holds() {
    cmp "$1" <(printf %s "${2:-}" && cat "$expected" && printf %s "${3:-}")
}

# Each case has an empty folder, and leaves no temporary file in it.
in_a_folder() (
    cd "$(mktemp -d "$work/XXXXXX")" && "$@" && prints '' find . -name '.?*'
)

appends() {
    printf earlier >log && ln -s /dev/stdout link && ln -s /dev/fd folder && write "$1" >>log 3>>log && holds log earlier
}
goes_on_in_a_redirection() {
    { printf earlier && write /dev/stdout && printf later; } >log && holds log earlier later
}
appends_to_standard_error() {
    printf 'earlier\n' >log && write /dev/stderr 2>>log && prints earlier head -n 1 log &&
        grep -Fxq -- "$(tail -n 1 "$expected")" log
}
appends_for_another_process() {
    printf earlier >log && { write "/proc/$BASHPID/fd/3" && holds log earlier; } 3>>log
}
fills_a_fifo() {
    mkfifo fifo && { timeout 20 cat fifo >got & } && write fifo && wait $! && holds got && [ -p fifo ]
}
follows_dangling_links() {
    mkdir a b && ln -s ../b/second a/first && ln -s third b/second && write a/first && holds b/third &&
        [ -L a/first ] && [ -L b/second ]
}
refuses_a_loop() {
    ln -s a b && ln -s b a && fails 1 'Too many levels' write a && [ -L a ]
}
takes_the_longest_name() {
    write "$longest" && write "$longest" && holds "$longest" && fails 1 'name too long' write "n$longest"
}
takes_the_longest_path() {
    local path
    path=$(for _ in {1..15}; do printf %s/ "$longest"; done)${longest:2}/x
    mkdir -p "${path%x}" && write "$path" && write "$path" && holds "$path"
}
keeps_hard_links() {
    seq 100000 >a && ln a b && write a && holds b && [ a -ef b ]
}
spares_a_linked_file_without_room() {
    echo precious >a && ln a b && ln -s a c && touch -d 2001-01-01 a && touch -r a stamp &&
        ! write a prlimit --fsize=10 2>/dev/null && ! write c prlimit --fsize=10 2>/dev/null &&
        prints precious cat b && [ ! a -nt stamp ]
}
has_the_right_permissions() {
    umask 027 && write new && touch old && chmod 604 old && write old && prints $'640\n604' stat -c %a new old
}
keeps_the_owner() {
    touch theirs && chmod 666 theirs && chown 1:1 theirs && write theirs && write theirs "${as_user[@]}" &&
        holds theirs && prints 1:1 stat -c %u:%g theirs
}
needs_no_writable_folder() {
    local status=0
    seq 100000 >file && chmod 555 . && write file "${as_user[@]}" && holds file &&
        fails 1 'Permission denied' write new "${as_user[@]}" || status=1
    chmod 755 . && return $status
}
refuses_a_read_only_file() {
    echo precious >file && chmod 444 file && fails 1 'Permission denied' write file "${as_user[@]}" &&
        prints precious cat file
}

# behaves NAME COMMAND...
behaves() {
    local name=$1 path case
    command=("${@:2}")
    write "$expected" 2>/dev/null
    check "$name writes" test -s "$expected"
    for path in /dev/stdout /dev/fd/3 /proc/self/fd/3 link folder/3; do
        check "$name appends to $path" in_a_folder appends "$path"
    done
    for case in goes_on_in_a_redirection appends_to_standard_error appends_for_another_process fills_a_fifo \
        follows_dangling_links refuses_a_loop takes_the_longest_name takes_the_longest_path keeps_hard_links \
        spares_a_linked_file_without_room has_the_right_permissions needs_no_writable_folder \
        refuses_a_read_only_file ${as_user:+keeps_the_owner}; do
        check "$name ${case//_/ }" in_a_folder "$case"
    done
}

printf 'stil 1 base\nfunc @f() {}\nfunc @g() {}\n' >"$work/two.stil"
behaves opt "$stil" opt "$PWD/examples/gcd.stil"
behaves reduce "$stil" reduce "$work/two.stil" --test '! grep -q @g'
behaves diderotc "$BUILD/diderot/diderotc" --emit c "$PWD/examples/diderot/programs/knot.diderot"

spares_standard_input() {
    echo precious >file && fails 1 'Bad file' "$stil" ops -o /dev/stdin <file && prints precious cat file
}
check 'a descriptor that is open for reading is refused' in_a_folder spares_standard_input

gen_follows_links() {
    mkdir out && ln -s ../makefile out/GNUmakefile && "$stil" gen "$1" -o out && [ -s makefile ] && [ -L out/GNUmakefile ]
}
check 'gen follows a dangling link' in_a_folder gen_follows_links "$PWD/tests/cli/sample.spec"
finish
