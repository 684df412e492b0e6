# shellcheck shell=bash
# What the tests of diderotc share.  They go on in a scratch folder, since programs write files.
. tests/support/tap.sh

built=$(realpath "$BUILD")/diderot
diderotc=$built/diderotc
cd "$work" || exit

unu() {
    teem-unu "$@"
}

# program STATEMENTS [GLOBALS]: writes p.diderot, which has the globals in line 2.  Its one strand
# runs the statements, in line 4.  There `z` is a 0 that the compiler cannot fold.
program() {
    printf '%s\n' '#version 2.0' "${2-}" 'strand S(int z) { update {' "$1" 'stabilize; } }' \
        'create_collection { S(z) | z in 0..0 }' >p.diderot
}

# run [OPTION...] [-- OPTION...]: runs p.diderot.
run() {
    "$diderotc" --run p.diderot "$@"
}

# shows VALUES [GLOBALS [OPTION...]]: prints the values, between which stands ` ; `, with spaces.
shows() {
    program "print(${1// ; /, \" \", }, \"\\n\");" "${2-}"
    run "${@:3}"
}

# close_to TOLERANCE NUMBERS COMMAND...: the command prints those numbers, among any brackets and
# commas.  The tolerance is relative for numbers above 1.
close_to() {
    local found
    found=$("${@:3}") || return
    tr -s '][{}, \n' '\n' <<<" $2" >"$work/expected"
    tr -s '][{}, \n' '\n' <<<" $found" | paste "$work/expected" - | awk -v most="$1" '
        function abs(x) { return x < 0 ? -x : x }
        NR > 1 {
            error = abs($1 - $2) / (abs($1) > 1 ? abs($1) : 1)
            if (NF != 2 || /[^-+.e0-9\t]/ || error > most) { print "number " NR - 1 ": " $0; bad = 1 }
            if (error > worst) worst = error
        }
        END { print "the largest difference is", worst + 0; exit bad || NR < 2 }'
}

# numbers FILE: all that an NRRD file holds, on one line.
numbers() {
    unu save -f nrrd -e ascii -i "$1" | sed '1,/^$/d' | xargs
}

# header FILE FIELD...: those fields of an NRRD file, on one line.
header() {
    local field
    for field in "${@:2}"; do
        unu head "$1" | sed -n "s/^$field: //p"
    done | xargs
}

# nrrd FILE SIZES NUMBERS [LINE...]: writes a file of doubles, with those further lines of header.
nrrd() {
    printf '%s\n' NRRD0005 'type: double' "dimension: $(wc -w <<<"$2")" "sizes: $2" \
        'encoding: ascii' "${@:4}" '' "$3" >"$1"
}
