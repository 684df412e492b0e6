#!/usr/bin/env bash
# Diderot's expressions and statements give the values that were worked out by hand, or by awk.
. tests/diderot/support.sh

# ---- Numbers, truths and strings ----

check 'ints' prints '7 9 -3 -1 1 5 -4 2 3 2147483647' shows \
    '1+2*3 ; (1+2)*3 ; (z-7)/2 ; (z-7)%2 ; 7%(z-2) ; |z-5| ; 1-2-3 ; min(2,3+z) ; max(2,3+z) ; z-2147483647-2'
check 'reals' prints '3.5 3.5 0.100000001 2500 2.5 inf -inf nan 3.14159274 16777216' shows \
    '7/2.0 ; real(7)/2 ; 0.1+z ; 2.5e3 ; |z-2.5| ; ∞ ; -1.0/z ; nan ; π ; 16777216.0+z+1'
check '--double' prints '0.10000000000000001 3.1415926535897931 16777217' shows \
    '0.1+z ; π ; 16777216.0+z+1' '' --double
check '--long-int' prints '4294967296 -9000000000 {4000000000,4000000001} 8' shows \
    '(65536+z)*65536 ; z-9000000000 ; 4000000000..4000000001 ; 2^3' '' --long-int
check 'powers' prints '-4 512 0.125 -8 1 3 -27' shows \
    '-2^2 ; 2^3^2 ; 2.0^-3 ; (z-2.0)^3 ; real(z)^0 ; 9^0.5 ; (-3.0)^(z+3)'
check 'comparisons' prints 'true false true false true true false true false true' shows \
    'z<1 ; z>0 ; z<=0.5 ; z>=1 ; z==0 ; z!=0.5 ; nan==nan ; nan!=nan ; !true ; true||true&&false'
check '&&, || and if evaluate only what they need' prints 'false true 2 1.5 3' shows \
    'z!=0 && 1/z>0 ; z==0 || 1/z>0 ; 1/z if z>0 else 2 ; 1 if z>0 else 1.5 ; 1 if z>0 else 2 if z<0 else 3'
check 'strings' prints $'a\tb"\\A ∇ true false yes' shows \
    '"a\tb\"\\\065" ; "∇" ; s=="ab" ; s!="ab" ; "yes" if z==0 else "no"' 'input string s = "ab";'
for precision in '1e-6' '1e-14 --double'; do
    read -r tolerance option <<<"$precision"
    check "functions of reals $option" close_to "$tolerance" "$(awk 'BEGIN { x = 0.375; OFMT = "%.17g"
        print sqrt(x), exp(x), log(x), log(x) / log(2), log(x) / log(10), sin(x), cos(x), sin(x) / cos(x),
            atan2(x, sqrt(1 - x * x)), atan2(sqrt(1 - x * x), x), atan2(x, 1), atan2(x, -2), x ^ 2.5,
            "0.8427007929497149 0.15729920705028513" }')" shows \
        'sqrt(x) ; exp(x) ; log(x) ; log2(x) ; log10(x) ; sin(x) ; cos(x) ; tan(x) ; asin(x) ; acos(x) ; atan(x) ; atan2(x,-2) ; pow(x,2.5) ; erf(1) ; erfc(1)' \
        'input real x = 0.375;' ${option:+"$option"}
done
check 'rounding' prints '-3 -2 -2 -3 3 -0.5' shows \
    'floor(x) ; ceil(x) ; trunc(x) ; round(x) ; round(-x) ; fmod(x,2)' 'input real x = -2.5;'
check 'clamp, lerp and clerp' prints '1 [0,0.5,1] [1,3] 12.5 [2,4] 15 30 20 10' shows \
    'clamp(0,1,z+7) ; clamp(0,1,[-1,0.5,2]) ; clamp([1,2],[2,3],[0,9]) ; lerp(10,20,0.25) ; lerp([0,0],[4,8],0.5) ; lerp(10,20,2,3,4) ; lerp(10,20,2) ; clerp(10,20,2) ; clerp(10,20,2,1,4)'

# ---- Tensors ----

tensors='input vec3 u = [1,2,3]; input vec3 v = [4,-5,6]; input mat2 a = [[1,2],[3,4]];
    input mat3 m = [[2,0,1],[1,3,2],[1,1,2]]; input tensor[2,3] w = [[1,2,3],[4,5,6]];'
check 'vectors' prints '[5,-3,9] [-3,7,-3] [-2,-4,-6] [0.5,1,1.5] 12 [27,6,-13] -2 [4,-10,18] 13 [0,-1]' shows \
    'u+v ; u-v ; -u*2 ; u/2 ; u•v ; u×v ; a[0,:]×a[1,:] ; modulate(u,v) ; |[3,4,z+12]| ; normalize([z,-4])' "$tensors"
check 'products of matrices' prints '[14,32] [9,12,15] [[9,12,15],[19,26,33]] 29 [[1,2,3],[2,4,6]] [[7,10],[15,22]]' shows \
    'w•u ; [1,2]•w ; a•w ; a:transpose(a) ; [1,2]⊗u ; a⋅a' "$tensors"
check 'functions of matrices' close_to 1e-6 '5 7 -2 6  1 4 2 5 3 6  -2 1 1.5 -0.5  4 1 -3 0 3 -3 -2 -2 6  0.25 5' shows \
    'trace(a) ; trace(m) ; det(a) ; det(m) ; transpose(w) ; inv(a) ; 6*inv(m) ; inv(4.0) ; |m|' "$tensors"
check 'slices, and higher orders' prints '6 [4,5,6] [2,5] [[3,6,9],[4,8,12]] [3,9] 12 [5,10,15]' shows \
    'w[1,2] ; w[1,:] ; w[:,1] ; (a⊗u)[1,:,:] ; (a⊗u)[:,0,2] ; (a⊗u)[1,1,2] ; identity[2]:(a⊗u)' "$tensors"
check 'constant tensors' prints '[[1,0],[0,1]] [[0,0,0],[0,0,0]] [nan,nan] 0' shows \
    'identity[2] ; zeros[2,3] ; nan[2] ; zeros[]'

# ---- Eigensystems ----

# The rows of q are orthonormal, so transpose(q)•diagonal•q has known values.  It prints those, how
# far the vectors are from solving the matrix and from being orthonormal, and their handedness.
solves() {
    program 'mat3 m = transpose(q)•[[d[0],0,0],[0,d[1],0],[0,0,d[2]]]•q; real[3] l = evals(s*m); vec3[3] v = evecs(s*m);
        mat3 frame = [v[0],v[1],v[2]];
        print({l[i]/s | i in 0..2}, sum{|m•v[i] - l[i]/s*v[i]| | i in 0..2}, " ",
              |frame•transpose(frame) - identity[3]|, " ", det(frame));' \
        'input vec3 d; input real s; mat3 q = [[2,3,6],[3,-6,2],[6,2,-3]]/7;'
    run "$@"
}
while IFS=: read -r name diagonal sorted scale; do
    read -ra d <<<"$diagonal"
    check "eigensystem: $name" close_to 5e-6 "$sorted 0 0 1" solves -- -d "${d[@]}" -s "${scale% *}"
    check "eigensystem: $name, in doubles" close_to 1e-14 "$sorted 0 0 1" solves --double -- -d "${d[@]}" -s "${scale#* }"
done <<'END'
distinct values:-1 3 2:3 2 -1:1 1
a repeated value:1 2 1:2 1 1:1 1
one value:2 2 2:2 2 2:1 1
close values:1 1.000000001 -2:1.000000001 1 -2:1 1
zero:0 0 0:0 0 0:1 1
a tiny scale:-1 3 2:3 2 -1:1e-30 1e-300
a huge scale:-3 3 2:3 2 -3:1e38 5.5e307
END
check 'eigensystems of two axes' close_to 1e-6 '6 1  0.8 0.4 0.4 0.2  0.2 -0.4 -0.4 0.8  5 2 0 1' shows \
    'evals(m) ; evecs(m)[0]⊗evecs(m)[0] ; evecs(m)[1]⊗evecs(m)[1] ; evals(d) ; |evecs(d)[0][0]| ; |evecs(d)[0][1]|' \
    'mat2 m = [[5,2],[2,2]]; mat2 d = [[2,0],[0,5]];'
check 'the eigenvalues of a NaN' prints '{nan,nan}' shows 'evals([[1,nan],[nan,1]])'

# ---- Sequences ----

check 'fixed sequences' prints '{1,2.5} 30 20 {3,4} 3 [3,4] {a,b} 3' shows \
    '{1,2.5} ; s[2] ; s[z+1] ; t[z+1] ; t[1][z] ; {[1,2],[3,4]}[z+1] ; {"a","b"} ; length(s)' \
    'int[3] s = {10,20,30}; int[2][2] t = {{1,2},{3,4}};'
check 'dynamic sequences' prints '{} 0 {1,2,3} {0,1,2} {1,2,1,2} {2,3,4} {} {1,4,9} {1,2.5} {true,false} {5}' shows \
    'e ; length(e) ; s@3 ; z@s ; s@s ; 2..4 ; 1..z ; {i*i | i in 1..3} ; {1}@{2.5} ; {i<2 | i in s} ; {} if z>0 else {5}' \
    'int[] e = {}; int[] s = {1,2};'
program 'int[] a = {1}; a = a@2; int[] b = a@3; int[] c = a@4; print(a, b, c, b@5, c@6, b@7, "\n");'
check 'sequences that begin alike stay apart' prints '{1,2}{1,2,3}{1,2,4}{1,2,3,5}{1,2,4,6}{1,2,3,7}' run
check 'reductions' prints '5050 120 -3 4.5 2.5 true false true 0 1 true false' shows \
    'sum(1..100) ; product{i | i in 1..5} ; min{-i | i in 1..3} ; max({1,4.5,2}) ; mean(1..4) ; all{i>0 | i in 1..3} ; all{i>1 | i in 1..3} ; exists{i==3 | i in 1..3} ; sum(1..z) ; product(1..z) ; all{false | i in 1..z} ; exists{true | i in 1..z}'

# ---- Statements and functions ----

program 'int n = 17; n += 3; n -= 2; n *= 2; n /= 5; n %= 4; vec2 v; v += [1,2]; v *= 3;
    int total = 0; foreach (int i in 1..3) { foreach (int j in i..3) { total += i*j; } }
    { real n = 0.5; print(n, " "); } if (z > 0) if (z > 1) n = 8; else n = 9;
    string s; bool b; real[] r; print(n, " ", v, " ", total, " <", s, "> ", b, " ", r, "\n");'
check 'assignments, scopes, loops and default values' prints '0.5 3 [3,6] 25 <> false {}' run
check 'functions' prints 'first 4 -1 [2,1] {0,1,2} 7 1' shows \
    'root(10) ; root(1000) ; swap([1,2]) ; upto(2) ; sin(3) ; noisy()' '
    function int root(int n) { foreach (int i in 1..9) { if (i*i >= n) return i; } return -1; }
    function vec2 swap(vec2 v) = [v[1], v[0]];
    function int[] upto(int n) = 0..n;
    int α = 4; function real sin(real x'"'"') = x'"'"' + α;
    function int noisy() { print("first "); return 1; }'
check 'initialize runs after the globals, and before the strands' prints '1 2 2' shows 'before ; x ; now()' \
    'int x = 1; function int now() = x; int before = now(); initialize { x = 2; }'
constants='const int n = 2; const real r = 0.5; const int m = 2*n - 1; tensor[m] t = zeros[m];'
check 'constants' prints '[0,0,0] 0.5' shows 't ; r' "$constants"
check '-C' prints '[0,0,0,0,0] -1.5' shows 't ; r' "$constants" -Cn=3 -Cr=-1.5

cat >p.diderot <<'END'
/* Version 1 has braces for sequences, and other keywords. */
input int{3} start = {1, 2, 3};
real{} const = {0.5} @ 1.5; // so these are names
function real twice(real x) = 2*x;
strand S(int i) {
    output real o = 0.0;
    update { print(start{i}, " ", const{1}, " ", twice(i), " ", sum{x | x in const}, "\n"); stabilize; }
}
global { print(max{s.o | s in S.all}, "\n"); }
initially [ S(i) | i in 1..2 ];
END
check 'version 1.0' prints $'2 1.5 2 2\n3 1.5 4 2\n0' run

finish
