#!/usr/bin/env bash
# Strands live, meet and are written out as the language says, on any number of threads.
examples=$PWD/examples/diderot
. tests/diderot/support.sh

# Writes standard input as p.diderot.
version_2() {
    { echo '#version 2.0'; cat; } >p.diderot
}

# writes FILE EXPECTED OPTION...: after a run, the file has that type, sizes and numbers.
writes() {
    rm -f "$1"
    run -- "${@:3}" && prints "$2" echo "$(header "$1" type sizes): $(numbers "$1")"
}

# ---- The order of things ----

version_2 <<'END'
int step = 0;
strand S(int id) {
    output int age = 0;
    initialize { print("i", id, " "); }
    start { print("s", id, " "); if (id == 3) stabilize; }
    update {
        print("u", id, " ");
        age += 1;
        if (id == 0) die;
        if (id == 1 && age == 1) { new S(4); continue; }
        if (age == 2) stabilize;
    }
    stabilize { print("z", id, " "); age += 10*id; }
}
start { print("start ", numStrands(), "\n"); }
update { step += 1; print("| ", step, ": ", numStrands(), " ", numActive(), " ", numStable(), "\n"); }
create_collection { S(i) | i in 0..3 }
END
check 'initialize, start, update, stabilize, new and die' prints 'i0 i1 i2 i3 start 4
s0 s1 s2 s3 z3 u0 u1 u2 i4 | 1: 4 3 1
s4 u1 z1 u2 z2 u4 | 2: 4 1 3
u4 z4 | 3: 4 0 4' run
check 'a collection has the strands that stabilized' writes age.nrrd 'int 4: 12 22 30 42'
check 'and at a limit, only those so far' writes age.nrrd 'int 3: 12 22 30' -l 2

version_2 <<'END'
input bool kills = false;
int step = 0;
strand S(int i) {
    output real x = i;
    update { x *= 2; if (i == 1) stabilize; }
    stabilize { x += 0.5; }
}
update {
    step += 1;
    if (step == 1) continue;
    print(sum{s.x | s in S.all}, " ", mean{s.x | s in S.active}, " ", min{s.x | s in S.active}, " ",
          max{s.x | s in S.stable}, " ", product{s.x | s in S.active}, " ",
          all{s.x > 3 | s in S.all}, " ", exists{s.x > 3 | s in S.all}, "\n");
    if (kills) die; else stabilize;
}
create_collection { S(i) | i in 1..3 }
END
check 'global reductions, after a continue' prints '22.5 10 8 2.5 96 false true' run
check 'a global stabilize' writes x.nrrd 'float 3: 2.5 8.5 12.5'
check 'a global die' writes x.nrrd 'float 1: 2.5' -kills true

version_2 <<'END'
function int done() = numStable();
strand S(int i) {
    output int[] seen = {};
    update { seen = seen @ (10*numActive() + done()); if (length(seen) == i) stabilize; }
}
create_array { S(i) | i in 1..3 }
END
check 'strands count each other as the step began' writes seen-data.nrrd 'int 6: 30 30 21 30 21 12'
check 'a dynamic output says where each sequence is' writes seen-len.nrrd 'int 2 3: 0 1 1 2 3 3'

version_2 <<'END'
int[] log = {};
strand S(int i) {
    output vec2[] path = {};
    int[] a = {i};
    int[] b = log;
    update {
        int[] old = a; a = b @ length(log); b = old;
        path = path @ [i, sum(a)];
        if (length(path) == 3) stabilize;
    }
}
update { log = log @ sum{length(s.a) | s in S.all}; if (numActive() == 0) print(log, "\n"); }
create_collection { S(i) | i in 5..6 }
END
check 'sequences in globals' prints '{2,4,4}' run
check 'sequences that change places in the state' writes path-data.nrrd 'float 2 6: 5 0 5 6 5 2 6 0 6 7 6 2'

version_2 <<'END'
input bool kills = false;
strand S(int i) { output int[] s = {i, i}; update { if (i == 2) stabilize; } stabilize { s = {0}; } }
update {
    int[] held = {};
    foreach (S each in S.active) { held = each.s; }
    if (kills) die; else stabilize;
    print(held @ 3, "\n");
}
create_collection { S(i) | i in 1..2 }
END
check 'a global block holds a sequence that its strand drops' prints '{1,1,3}' run
check 'the dead are in no snapshot' writes s-data-0001.nrrd 'int 1: 0' -kills true -s 1

# ---- Outputs ----

version_2 <<'END'
strand S(int y, int x) {
    output int n = 10*y + x;
    output vec2 v = [x, y];
    output mat2 m = [[x, 1], [2, y]];
    output bool b = x == y;
    output int[2] s = {y, -x};
    update { n += 100; if (n > 100*(x + 1)) stabilize; }
}
create_array { S(y, x) | y in 1..2, x in 0..2 }
END
check 'the last iterator of a grid is the fastest' writes n.nrrd 'int 3 2: 110 211 312 120 221 322'
check 'a grid of vectors' writes v.nrrd 'float 2 3 2: 0 1 1 1 2 1 0 2 1 2 2 2'
check 'a grid of matrices' writes m.nrrd 'float 4 3 2: 0 1 2 1 1 1 2 1 2 1 2 1 0 1 2 2 1 1 2 2 2 1 2 2'
check 'a grid of truths' writes b.nrrd 'unsigned char 3 2: 0 1 0 0 0 1'
check 'a grid of fixed sequences' writes s.nrrd 'int 2 3 2: 1 0 1 -1 1 -2 2 0 2 -1 2 -2'
check 'the kinds of the axes' prints '2-vector space space' header v.nrrd kinds
check 'at a limit, a grid has all its strands' writes other.nrrd 'int 3 2: 110 211 212 120 221 222' -l 2 -o-n other.nrrd
check 'the first snapshot' writes n-0000.nrrd 'int 3 2: 10 11 12 20 21 22' -s 2
check 'a later snapshot' writes shot-0002.nrrd 'int 3 2: 110 211 212 120 221 222' -s 2 -sp-n shot
check 'there are no others' prints 'shot-0000.nrrd shot-0002.nrrd shot-0003.nrrd' echo shot-*

version_2 <<'END'
strand S(int i, int j) { output int n = 10*i + j; update { n += 100; if (n > 300000) stabilize; } }
create_collection { S(i, j) | i in 1..3, j in i..2 }
END
check 'an iterator depends on another, and strands live long' writes n.nrrd 'int 3: 300011 300012 300022'
check 'no output without a stable strand' fails 1 'no strand has stabilized' run -- -l 2999
check 'the steps are counted' fails 0 'done: 3000 steps' run -- -v

# ---- Neighbours ----

# Places are ints, so distances are exact, and many are equal to each other and to the radius.
for axes in 1 2 3; do
    places=$(awk -v n=$((300 * axes)) 'BEGIN { for (r = 1; n--;) print (r = r * 48271 % 2147483647) % 13 }')
    nrrd places.nrrd "$axes 300" "$places"
    type=vec$axes
    version_2 <<END
${type/vec1/real}[] places = load_sequence("places.nrrd");
strand S(int i) {
    ${type/vec1/real} pos = places[i];
    int id = i;
    update {
        print(length(sphere(3)), " ", sum{s.id | s in sphere(3)}, " ", sum{s.id | s in sphere(places[0], 2)}, "\n");
        pos *= 2; id = -1; // which no other strand may see yet
        stabilize;
    }
}
create_collection { S(i) | i in 0..299 }
END
    check "sphere in $axes axes" prints "$(awk -v axes=$axes '{ p[NR - 1] = $1 }
        function square(i, j,    k, s) { for (k = 0; k < axes; k++) s += (p[axes * i + k] - p[axes * j + k]) ^ 2; return s }
        END { for (j = 0; j < 300; j++) first[j] = square(0, j) < 4
            for (i = 0; i < 300; i++) { count = ids = around = 0
                for (j = 0; j < 300; j++) if (j != i) { if (square(i, j) < 9) { count++; ids += j }; around += j * first[j] }
                print count, ids, around } }' <<<"$places")" run
done

# ---- Threads, and C ----

# Strands push each other, read each other's sequences, are born and die.
version_2 <<'END'
input int count = 600;
input image(1)[] wind;
field#1(1)[] W = ctmr ⊛ wrap(wind);
int step = 0;
strand S(int id, vec2 from) {
    output vec2 pos = from;
    output int[] met = {id};
    update {
        foreach (S other in sphere(1.5)) {
            pos += 0.01*(pos - other.pos) + [0.01*∇W(pos[0]), 0.001*evals(pos⊗other.pos)[1]];
            met = met @ other.met[length(other.met) - 1];
        }
        if ((id + step) % 17 == 0) { print(id, " dies at ", pos, "\n"); die; }
        if ((id + step) % 19 == 0) new S(id + 1000, pos + [0.3, 0.2]);
    }
}
update { step += 1; print(mean{|s.pos| | s in S.all}, "\n"); if (step == 6) stabilize; }
create_collection { S(i, [i % 25, i / 25]) | i in 0..count-1 }
END
nrrd wind.nrrd 5 '1 2 4 8 16'
# everything COMMAND...: what it prints and writes.
everything() {
    rm -f pos.nrrd met-*.nrrd
    "$@" -wind wind.nrrd && numbers pos.nrrd && numbers met-len.nrrd && numbers met-data.nrrd
}
compile_c() {
    # shellcheck disable=SC2086
    "$diderotc" --emit c "$@" p.diderot -o p.c &&
        gcc -O1 ${CFLAGS-} -fopenmp -I "$examples/runtime" p.c "$built/runtime.a" -lteem -lm -o from_c
}
alone=$(everything run --double -- -n 1)
check 'two threads give the same as one' prints "$alone" everything run --double -- -n 2
check 'so do seven' prints "$alone" everything run --double -- -n 7
check 'the emitted C compiles' compile_c --double
check 'and gives the same' close_to 1e-9 "${alone// dies at/}" eval 'everything ./from_c -n 2 | sed "s/ dies at//"'

# ---- Traps and limits ----

version_2 <<'END'
input int way = 0;
int[] s = {1, 2};
strand S(int i) {
    update {
        if (i % 100 == 0) print(i, " ");
        if (i == 250 && way == 0) print(s[i]);
        if (i == 250 && way == 1) print({1, 2}[i - 251]);
        if (i >= 250) print(1/(way - 2));
        stabilize;
    }
}
create_collection { S(i) | i in 0..999 }
END
check 'it compiles with floats too' compile_c
check 'the emitted C names a bad index too' fails 1 'error: the sequence has no item' ./from_c
for threads in 1 2; do
    check "an index past the end, on $threads" fails 1 '^p.diderot:7:41: error: the sequence has no item' run -- -n $threads
    check "what was printed before, on $threads" prints '0 100 200 ' eval "! run -- -n $threads"
done
check 'a negative index' fails 1 '^p.diderot:8:41: error: the sequence has no item' run -- -way 1
check 'a division by zero' fails 1 '^p.diderot:9:30: error: division by zero' run -- -way 2

version_2 <<<'input int n; strand S() { update { stabilize; } } create_array { S() | i in 1..100000, j in 1..n }'
check 'too many strands' fails 1 'more than 2147483647 strands' timeout 5 "$diderotc" --run p.diderot -- -n 100000
check 'no strands' fails 1 'creates no strands' run -- -n 0
program 'print(length(z..100000000000));'
check 'too long a sequence' fails 1 'more than 2147483647 items' timeout 5 "$diderotc" --long-int --run p.diderot

# ---- Progress ----

# shows_progress PATTERN: p.diderot, which never ends, shows that on a terminal.
shows_progress() {
    local tries terminal
    : >screen
    script -qfc "echo \$\$ >pid; exec timeout 20 '$diderotc' --run p.diderot -- -n 1" screen </dev/null >/dev/null &
    terminal=$!
    for ((tries = 0; tries < 300; tries++)); do
        grep -Eq "$1" screen && break
        sleep 0.05
    done
    kill "$(<pid)"
    wait $terminal
    grep -Eq "$1" screen
}
endless='strand S(int i) { output int n = 0; update { n += 1; if (i < 2) stabilize; } }'
version_2 <<<"$endless create_array { S(i) | i in 0..2 }"
check 'progress while one strand goes on' shows_progress ' s: 2 of 3 strands done'
check 'but only on a terminal' prints '' eval "timeout 0.7 '$diderotc' --run p.diderot 2>&1; ((\$? == 124))"
version_2 <<<"$endless update { } create_array { S(i) | i in 0..2 }"
check 'progress by steps' shows_progress ' s: step [0-9]+, 2 of 3 strands done'

# ---- The example programs ----

check 'knot.diderot runs' "$diderotc" --run "$examples/programs/knot.diderot" -- -side 8 -o knot.nrrd
check 'its voxels are right' close_to 1e-5 "$(awk 'BEGIN { for (v = 0; v < 512; v++) { total = 0
    for (i = 1; i <= 90; i++) { t = atan2(0, -1) * i / 45
        x = 9 * (v % 8) / 7 - 4.5 - sin(t) - 2 * sin(2 * t); y = 9 * (int(v / 8) % 8) / 7 - 4.5 - cos(t) + 2 * cos(2 * t)
        z = 9 * int(v / 64) / 7 - 4.5 + 1.3 * sin(3 * t); total += 0.3 * exp(-2.2 * (x * x + y * y + z * z)) }
    printf "%.9f\n", total } }')" numbers knot.nrrd
# The density rises along z.  The one ray begins at z = 0.4, where it cannot probe; at 3.4, the
# opacity is 0.6, and at 3.9 it is 1.  The light makes an angle with the normal whose cosine is c.
nrrd ramp.nrrd '8 8 8' "$(awk 'BEGIN { for (v = 0; v < 512; v++) print int(v / 64) }')"
render() {
    "$diderotc" --run "$examples/programs/render.diderot" -- -volume ramp.nrrd -pixels 1 -from 0 0 -1 "$@" &&
        numbers color.nrrd
}
check 'render.diderot shades a slope' close_to 1e-5 "$(awk 'BEGIN { c = 1 / sqrt(1.74); shine = 0.6 * ((1 + c) / 2) ^ 20
    depth = (0.6 * 3.4 + 0.4 * 3.9) / 8; lit = 0.25 + 0.85 * c
    print lit * (1 - 0.9 * depth) + shine, lit * (0.45 + 0.25 * depth) + shine, lit * (0.2 + 0.9 * depth) + shine }')" render -level 3.3
check 'and shows the background' close_to 1e-6 '0.06 0.07 0.1' render -level 9

finish
