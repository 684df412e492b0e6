#!/usr/bin/env bash
# The command lines of diderotc and of its programs, the files that they take, and their errors.
. tests/diderot/support.sh

# ---- Mistakes in a program ----

errors() {
    ! "$diderotc" p.diderot 2>&1
}
program 'real r = [1,2]•[3,4] + "one";'
check 'a type error has its line, a caret, and what was expected' prints \
    'p.diderot:4:26: error: expected a number, a tensor or a field, but found string
real r = [1,2]•[3,4] + "one";
                       ^' errors

image='image(2)[] I = load_image("none.nrrd"); field#1(2)[] F = ctmr ⊛ I; input int n = 1;'
while IFS='~' read -r statements column message; do
    program "$statements" "$image"
    check "refused: $statements" fails 1 "^p.diderot:4:$column: error: .*$message" "$diderotc" p.diderot
done <<'END'
int i = 1.5;~9~expected int, but found real
vec3 v = [1,2,3] + [1,2];~20~expected vec3, but found vec2
if (z) { }~5~expected bool, but found int
print([1,2]*[3,4]);~13~tensors are multiplied by
print([1,2][2]);~13~from 0 to 1
print({1,2}[-1]);~13~from 0 to 1
print({1,"a"});~10~expected int again, but found string
print(F([1,2,3]));~9~expected vec2, but found vec3
print(∇⊗∇F([1,2]));~13~a derivative left
field#2(2)[] G = F;~18~expected field#2\(2\)\[\], but found field#1
print(F);~7~can be printed
print(y);~7~`y` has not been declared
print(sin(1, 2));~7~takes 1 as its number of arguments, but has 2
int a = 1; int a = 2;~16~declared already, in line 4
n = 2;~1~is an input
z = 2;~1~is a parameter
return 1;~1~only in a function
print(sphere(1));~7~called `pos`
print(S.all);~7~only in a global
new S(1, 2);~5~takes 1
print(1 +);~10~expected an expression, but found `\)`
print("a);~7~does not end on its line
print("\q");~9~expected an escape
/* open~1~never ends
print(1 − 2);~9~U\+2212, a dash
print(3000000000);~7~--long-int
print(99999999999999999999);~7~too large
print(zeros[100,100]);~7~at most 8 axes and 4096 components
END
program '' 'function int f(int x) = f(x);'
check 'recursion' fails 1 ':2:25: error: a function cannot call itself' run
program '' 'function int f(int x) { if (x > 0) return 1; }'
check 'a missing return' fails 1 ':2:14: error: .*without a .return' run
program '' 'const int n;'
check 'a constant with no value' fails 1 ':2:11: error: .*-Cn=VALUE' run
check 'one with a bad value' fails 1 '^-Cn:1:1: error: expected int, but found real' run -Cn=1.5
check 'one that is not there' fails 1 '-Cm=1 does not set a constant' run -Cm=1

repeated() {
    awk -v text="$1" -v count="$2" 'BEGIN { while (count--) printf "%s", text }'
}
for text in '(' '-' '∇' '[' '{' '1+' '1^' '1 if true else '; do
    program "print($(repeated "$text" 5000)"
    check "too deep: $text" fails 1 ':4:[0-9]+: error: this is nested more than 1000 deep' run
done
program "$(repeated 'if (true) {' 5000)"
check 'too deep: statements' fails 1 'nested more than 1000 deep' run
check 'deep, but not too deep' prints 901 shows "$(repeated '(1+' 900)1$(repeated ')' 900)"
program "print(m$(repeated '•m' 50));" 'input tensor[64,64] m;'
check 'too much arithmetic' fails 1 ':4:[0-9]+: error: .*more than 2000000 operations' run
head -c 5000000 /dev/zero >p.diderot
check 'too large a program' fails 1 'more than 4194304 bytes' run
: >p.diderot
check 'an empty program' fails 1 ':1:1: error: .*but the file ends' run
check 'no program' fails 1 'cannot read none.diderot: No such file' "$diderotc" none.diderot

program 'print("é∇\n"); // ∇'
cp p.diderot plain
{ printf '\xef\xbb\xbf'; sed 's/$/\r/' plain; } >p.diderot
check 'a byte order mark, and the line ends of Windows' prints 'é∇' run
iconv -f utf-8 -t utf-16 plain >p.diderot
check 'UTF-16' fails 1 'save it as UTF-8' run

# ---- The compiler's options ----

cat >p.diderot <<'END'
#version 2.0
const int k = 1;
input int count ("how many") = 2;
input real scale = 0.5;
strand S(int i) { output real x = k*scale*i; update { stabilize; } }
create_array { S(i) | i in 1..count }
END
check 'checking is silent' prints '' eval "'$diderotc' p.diderot 2>&1"
check '--help' eval "'$diderotc' --help | grep -q -- --exec"
check 'an unknown option' fails 2 'unrecognized option' "$diderotc" --fast p.diderot
check 'two things at once' fails 2 'choose one of' run --exec
check 'an unknown level' fails 2 '--emit takes' "$diderotc" --emit llvm p.diderot
check 'the source is never overwritten' fails 1 "is the program's source" "$diderotc" --emit c p.diderot -o ./p.diderot
check '--run needs no other program' eval "PATH=/none '$diderotc' --run p.diderot && prints '0.5 1' numbers x.nrrd"
check '--exec' "$diderotc" --exec --double -Ck=3 --snapshot --target=pthread p.diderot
mkdir elsewhere
mv p elsewhere/moved
check 'its program stands alone' eval '(cd elsewhere && PATH=/none ./moved -count 3 -scale 2 -s 1)'
check 'and has the options of both' prints 'double 6 12 18' echo "$(header elsewhere/x.nrrd type) $(numbers elsewhere/x.nrrd)"
check 'and takes snapshots' prints '6 12 18' numbers elsewhere/x-0001.nrrd
check 'and lists its inputs' eval "elsewhere/moved --help | grep -Eq -- '-count <int> +how many; by default 2'"

program 'print(∇F([z,1]));' "$image"
check '--emit high has fields' eval "'$diderotc' --emit high p.diderot | grep -q partial"
check '--emit mid has voxels instead' eval "'$diderotc' --emit mid p.diderot >mid && grep -q weigh mid && ! grep -q partial mid"
check '--emit low has neither' eval "'$diderotc' --emit low p.diderot >low && grep -q load low && ! grep -qw weigh low"
check '--html has every level' eval "'$diderotc' --html p.html p.diderot && grep -q partial p.html && grep -q weigh p.html && grep -q '^<!DOCTYPE html>' p.html"
program 'int i = 1.5;'
echo old >kept
check 'a mistake leaves the old file' eval "! '$diderotc' --exec p.diderot -o kept && prints old cat kept"

# ---- A program's options ----

program 'print(b, " ", i, " ", r, " ", s, " ", v, " ", m, " ", q, "\n");' 'input bool b = false; input int i;
    input real r = 1; input string s = "a"; input vec2 v = [1,2]; input mat2 m = identity[2]; input int[2] q = {1,2};'
check 'defaults' prints 'false 7 1 a [1,2] [[1,0],[0,1]] {1,2}' run -- -i 7
check 'inputs of every type' prints 'true -3 -0.25 -x y [-1,5] [[1,2],[3,4]] {8,9}' \
    run -- -b true -i 1 --i=-3 -r -2.5e-1 -s '-x y' -v -1 5 -m 1 2 3 4 --q 8 9
check '-print' eval 'run -- -i 7 -print printed && grep -q "^false 7" printed'
check '-t' eval 'run -- -i 7 -t | grep -q "^usr=[0-9]"'
while IFS='~' read -r options message; do
    read -ra words <<<"$options"
    check "bad options: $options" fails 2 "$message" run -- "${words[@]}"
done <<'END'
-r 1~the input -i <int> must be given
-i 1.5~-i: expected an int, but found "1.5"
-i 3000000000~expected an int
-r 1,5~expected a real
-r 1e99~expected a real
-b maybe~expected true or false
-v 1~-v takes 2 values
-l -1~from 0 up
-x~-x is not an option
END

# ---- Files that are read ----

nrrd plain.nrrd '3 2' '1 2 3 4 5 6'
unu save -i plain.nrrd -f nrrd -e gzip -en big -o gzip.nrrd
unu convert -i plain.nrrd -t short -o detached.nhdr
unu save -i plain.nrrd -f text -o text.txt
unu convert -i plain.nrrd -t uchar -o grey.png
nrrd spaced.nrrd '3 2' '1 2 3 4 5 6' 'spacings: 0.5 4'
nrrd nodes.nrrd '3 2' '1 2 3 4 5 6' 'axis mins: 10 0' 'axis maxs: 14 1' 'centers: node node'
nrrd cells.nrrd '3 2' '1 2 3 4 5 6' 'axis mins: 0 0' 'axis maxs: 6 1' 'centers: cell cell'
nrrd turned.nrrd '3 2' '1 2 3 4 5 6' 'space dimension: 2' 'space directions: (0,2) (-1,0)' 'space origin: (5,5)'
program 'print(size(I), " ", F(p), " ", ∇F(p), "\n");' 'input image(2)[] I; input vec2 p = [1.5,0.5]; field#1(2)[] F = c1tent ⊛ I;'
for file in plain.nrrd gzip.nrrd detached.nhdr text.txt grey.png; do
    check "reads $file" prints '{3,2} 4 [1,3]' run -- -I $file
done
check 'spacings count' prints '{3,2} 4 [2,0.75]' run -- -I spaced.nrrd -p 0.75 2
check 'so do the ends of nodes' prints '{3,2} 4 [0.5,3]' run -- -I nodes.nrrd -p 13 0.5
check 'and of cells' prints '{3,2} 4 [0.5,6]' run -- -I cells.nrrd -p 4 0.5
check 'and directions' prints '{3,2} 4 [-3,0.5]' run -- -I turned.nrrd -p 4.5 8

head -c -18 gzip.nrrd >cut.nrrd
nrrd short.nrrd '3 2' '1 2 3'
nrrd flat.nrrd '3 2' '1 2 3 4 5 6' 'space dimension: 2' 'space directions: (1,2) (2,4)'
nrrd line.nrrd 3 '1 2 3.5'
nrrd vectors.nrrd '2 2 2' '1 2 3 4 5 6 7 8'
echo 'not an image' >words
: >empty
while IFS='~' read -r file message; do
    check "refuses $file" fails 1 "^error: .*$message" run -- -I "$file"
done <<'END'
none.nrrd~cannot read none.nrrd: .*No such file
cut.nrrd~cannot read cut.nrrd
short.nrrd~cannot read short.nrrd
words~cannot read words
empty~cannot read empty
elsewhere~cannot read elsewhere
flat.nrrd~do not span their space
line.nrrd~has 1 axes of space, but the program expects 2
vectors.nrrd~has 2 numbers in each voxel
END

nrrd colours.nrrd '3 2 1' '10 20 30 50 60 70'
unu convert -i colours.nrrd -t uchar -o colours.png
nrrd last.nrrd '2 1 3' '10 50 20 60 30 70' 'kinds: space space RGB-color'
for file in colours.png last.nrrd; do
    check "the components of $file" prints '[30,40,50]' shows '(tent ⊛ I)([0.5,0])' 'input image(2)[3] I;' -- -I $file
done
check 'sequences from files' prints '{[1,2,3],[4,5,6]} {1,2,3.5}' shows 'v ; r' \
    'input vec3[] v; input real[] r = load_sequence("line.nrrd");' -- -v text.txt
check 'items of the wrong size' fails 1 'must list items of 2 numbers' shows v 'input vec2[] v;' -- -v text.txt
check 'a real for an int' fails 1 '3.5, which is no int' shows s 'input int[] s;' -- -s line.nrrd
echo 16777217 >large.txt
check 'an int that Teem has rounded' fails 1 'is read as floats' shows s 'input int[] s;' -- -s large.txt

# ---- Files that are written ----

cat >p.diderot <<'END'
strand S(int y, int x) { output real o = 0.25*x + y; update { stabilize; } }
initially [ S(y, x) | y in 0..1, x in 0..2 ];
END
for file in out.nrrd out.nhdr out.txt; do
    check "writes $file" eval "run -- -o $file && prints '0 0.25 0.5 1 1.25 1.5' numbers $file"
done
check 'a picture goes from 0 to 1' eval "run -- -o out.png && prints '0 64 128 255 255 255' numbers out.png"
check 'standard output' eval "run -- -o - >piped && prints '0 0.25 0.5 1 1.25 1.5' numbers piped"
check 'a folder that is not there' fails 1 'cannot write none/out.nrrd: No such file' run -- -o none/out.nrrd
check 'a full disk' fails 1 'cannot write /dev/full' run -- -o /dev/full
sed -i 's/x in 0..2/&, i in 0..1, j in 0..1/' p.diderot
check 'a format that cannot hold the output' fails 1 'cannot write out.png' run -- -o out.png
check 'leaves the old file' prints '0 64 128 255 255 255' numbers out.png
echo 'strand S(int i) { output int n = 16777216 + i; output vec2 v = [π, i]; update { stabilize; } }
    initially [ S(i) | i in 1..2 ];' >p.diderot
check 'text has every digit' prints $'16777217\n16777218\n3.1415926535897931 1\n3.1415926535897931 2' \
    eval 'run --double -- -o-n n.txt -o-v v.txt && cat n.txt v.txt'

finish
