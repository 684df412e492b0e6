#!/usr/bin/env bash
# The example compiler: its results against analytic ones, its levels against each other, and mistakes.
. tests/support/tap.sh

strandc=$BUILD/strands/strandc
programs=examples/strands/programs

# compiled PROGRAM ARG...
compiled() {
    local binary
    binary=$work/$(basename "$1" .strands)
    if [ ! "$binary" -nt "$1" ]; then
        "$strandc" "$1" -o "$binary.c" &&
            gcc -O1 -Wall -Wextra -Werror -fopenmp "$binary.c" "$BUILD/strands/runtime.o" -lpng -lm -o "$binary" || return
    fi
    "$binary" "${@:2}"
}

# agree PROGRAM ARG...: all three ways print the same, which is left in $work/out.
agree() {
    compiled "$@" >"$work/out" && [ -s "$work/out" ] &&
        cmp "$work/out" <("$strandc" "$1" --run mid "${@:2}") && cmp "$work/out" <("$strandc" "$1" --run low "${@:2}")
}

# all_lines COUNT CONDITION: $work/out has at least so many lines, and awk finds it true of each.
all_lines() {
    awk -v least="$1" "function near(a, b) { return (a - b) ^ 2 < 1e-16 } !($2) { print; bad = 1 } END { exit bad || NR < least }" "$work/out"
}

check "Heron's method" agree "$programs/heron.strands" --count 50
# shellcheck disable=SC2016
check 'finds roots' all_lines 50 'near($1, sqrt(NR))'

# ---- Images of polynomials.  Their samples are exact as floats. ----

cat >"$work/sample.strands" <<'END'
input real bend = 0;
input int deep = 9;
strand Voxel(real x, real y, real z) {
    output real value = 3 + 2 * x - y + 0.5 * z + bend * (x * x - 2 * x * y + 0.25 * z * z + y * z);
    update { stabilize; }
}
grid z in deep, y in 8, x in 10: Voxel(x, y, z);
END
"$strandc" "$work/sample.strands" --run low --value "$work/flat.nrrd"
"$strandc" "$work/sample.strands" --run low --bend 1 --value "$work/bent.nrrd"

# matches KERNEL IMAGE BEND: the errors of a sum of multiples of the field, and of its derivatives.
matches() {
    cat >"$work/$1.strands" <<END
input image(3) samples;
real bend = $3;
field(3) F = samples ⊛ $1;
field(3) G = 4 * F - (F + F) / 2;
strand Probe(vec3 p) {
    real x = p[0]; real y = p[1]; real z = p[2];
    real value = 3 + 2 * x - y + 0.5 * z + bend * (x * x - 2 * x * y + 0.25 * z * z + y * z);
    vec3 slope = [2, -1, 0.5] + bend * [2 * x - 2 * y, z - 2 * x, 0.5 * z + y];
    mat3 curve = bend * [[2, -2, 0], [-2, 0, 1], [0, 1, 0.5]];
    output vec4 errors = [G(p) - 3 * value, norm(∇G(p) - 3 * slope), norm(grad grad G(p) - 3 * curve), inside(p, G) ? 0 : 1];
    update { stabilize; }
}
collection i in 40: Probe([1 + 0.17 * i, 5.9 - 0.12 * i, 1.5 + 0.013 * i * (i % 10)]);
END
    # shellcheck disable=SC2016
    agree "$work/$1.strands" --samples "$work/$2.nrrd" && all_lines 40 'near($1, 0) && near($2, 0) && near($3, 0) && $4 == 0'
}
check 'tent reproduces degree 1' matches tent flat 0
check 'so does the B-spline' matches bspline flat 0
check 'Catmull-Rom reproduces degree 2' matches catmull_rom bent 1

# A paraboloid as a PGM: the contour at 0.1 is the circle of radius 10 about (20, 20).
awk 'BEGIN { print "P2 # a comment\n41 41 1000"; for (y = 0; y < 41; y++) for (x = 0; x < 41; x++) print (x - 20) ^ 2 + (y - 20) ^ 2 }' >"$work/bowl.pgm"
check 'particles' agree "$programs/contour.strands" --picture "$work/bowl.pgm" --level 0.1 --across 20
# shellcheck disable=SC2016
check 'settle on the contour' all_lines 300 '(sqrt(($1 - 20) ^ 2 + ($2 - 20) ^ 2) - 10) ^ 2 < 1e-9'
check 'and those outside the field die' test "$(wc -l <"$work/out")" -lt 400

check 'a volume' compiled "$programs/knot.strands" --side 20 --density "$work/knot.nrrd"
check 'its rendering' agree "$programs/render.strands" --volume "$work/knot.nrrd" --pixels 12
# shellcheck disable=SC2016
writes_png() {
    compiled "$programs/render.strands" --volume "$work/knot.nrrd" --pixels 12 --color "$work/a.png" &&
        prints '137 80 78 71 12 12 8 2' awk '{ print $1, $2, $3, $4, $20, $24, $25, $26 }' <(od -An -tu1 -w26 -N26 "$work/a.png")
}
check 'as a PNG' writes_png
check 'the page has every level' grep -q 'high.*mid.*low' <("$strandc" "$programs/heron.strands" --html /dev/stdout -o /dev/null | tr -d '\n')

# ---- What value numbering saves ----

# with_update STATEMENTS: writes a program around them, on its line 5.
with_update() {
    printf '%s\n' 'input image(3) v;' 'field(3) F = v ⊛ bspline;' 'strand S(vec3 p) { output real r = 0;' 'update {' "$1" \
        'stabilize; } }' 'grid i in 2: S([i, 2.5, 3]);' >"$work/it.strands"
}
loads_in() {
    with_update "$1" && "$strandc" "$work/it.strands" --print low | grep -c load_voxel
}
check 'a probe loads 64 voxels' prints 64 loads_in 'r = F(p);'
check 'and no more with its gradient' prints 64 loads_in 'r = F(p) + norm(∇F(p));'
check 'or where a test has made it' prints 64 loads_in 'if (inside(p, F) && F(p) > 0) r = norm(∇F(p));'
check 'but twice as many at two points' prints 128 loads_in 'r = F(p) + F(2 * p);'

# ---- Mistakes ----

mistake() {
    with_update "$1"
    check "$1" fails 1 "it.strands:5:$2: error: $3" "$strandc" "$work/it.strands"
}
mistake 'r = q;' 5 "'q' is not declared"
check 'with the line and a caret' fails 1 '^ {4}\^$' "$strandc" "$work/it.strands"
mistake 'r = p;' 5 'expected real, found vec3'
mistake 'r = p + 1;' 7 "'\+' does not apply to vec3 and int"
mistake 'r = F([1, 2]);' 7 'expected vec3, found vec2'
mistake 'p = p;' 1 "'p' is a constant"
mistake 'r = p[3];' 7 'expected a number from 0 to 2'
mistake 'r = norm(grad grad grad F(p));' 10 '.*only 2 derivatives'
mistake 'r = (p[0] > 0 ? F : 2 * F)(p);' 27 '.*must be known while compiling'
mistake 'return r;' 1 "'return' belongs in a function"
with_update "r = $(printf '(%.0s' {1..5000});"
check 'deep nesting' fails 1 'nested more than 200 deep' "$strandc" "$work/it.strands"

with_update 'r = F(p);'
run_on() {
    "$strandc" "$work/it.strands" --run low "$@"
}
check 'an image is needed' fails 1 -v.FILE.is.needed run_on
check 'an unknown option' fails 1 "'--w' is not an input" run_on --v "$work/flat.nrrd" --w 1
check 'the wrong axes' fails 1 'expected an image of 3 axes, found 2' run_on --v "$work/bowl.pgm"
sed 's/^encoding: raw$/encoding: gzip/' "$work/flat.nrrd" >"$work/zipped.nrrd"
check 'another encoding' fails 1 "the encoding 'gzip' is not supported" run_on --v "$work/zipped.nrrd"
head -c 500 "$work/flat.nrrd" >"$work/short.nrrd"
check 'a short file' fails 1 'too short' run_on --v "$work/short.nrrd"
printf 'NRRD0001\nType: Short\ndimension: 3\nsizes: 1 1 1\nendian: big\nencoding: raw\n\n\377\376' >"$work/big.nrrd"
# shellcheck disable=SC2016
big_endian() { run_on --v "$work/big.nrrd" >"$work/out" && all_lines 2 'near($1, -2)'; }
check 'signed, big-endian, and clamped at the edges' big_endian
finish
