#!/usr/bin/env bash
# Probes of fields agree with polynomials, with differences that awk takes, and with Teem's gage.
polynomials=$PWD/tests/diderot/polynomials.awk
. tests/diderot/support.sh

# ---- Every kernel and every order that it has ----

for axes in 1 2 3; do
    for values in ':1' '3:3' '2,2:4'; do
        expected=$(awk -v axes=$axes -v shape="${values%:*}" -v components="${values#*:}" -f "$polynomials")
        check "polynomials in image($axes)[${values%:*}]" close_to 1e-10 "$expected" run --double
        [[ $values != :1 ]] || check "polynomials in image($axes)[], in floats" close_to 1e-5 "$expected" run
    done
done
nrrd spike.nrrd 7 '0 0 0 1 0 0 0'
check 'the fourth derivative of c4hexic' close_to 1e-12 '-0.875 1.3125 -0.4375' shows 'D(3.5) ; D(1.5) ; D(5.5)' \
    'field#4(1)[] F = c4hexic ⊛ load_image("spike.nrrd"); field#0(1)[] D = ∇∇∇∇F;' --double

# ---- The algebra ----

sheared=('space dimension: 3' 'space origin: (-2,-3.5,-1)')
directions='(0.9,0.5,-0.2) (-0.3,1.1,0.4) (0.6,0.1,0.8)'

# Each voxel holds its own place, so P is the point itself, by way of convolution.
nrrd places.nrrd '3 8 8 8' "$(awk 'BEGIN { for (k = 0; k < 8; k++) for (j = 0; j < 8; j++) for (i = 0; i < 8; i++)
    print -2 + 0.9 * i - 0.3 * j + 0.6 * k, -3.5 + 0.5 * i + 1.1 * j + 0.1 * k, -1 - 0.2 * i + 0.4 * j + 0.8 * k }')" \
    "${sheared[@]}" "space directions: none $directions"
fields='input vec3 p = [1.5, 2.25, 2.5]; field#2(3)[3] P = bspln3 ⊛ load_image("places.nrrd");
    field#2(3)[] X = P[0]; field#2(3)[] Y = P•[0,1,0]; field#2(3)[] Z = P[2];
    field#2(3)[3] V = [X*Y, Y*Z*Z, X-Z*Y]; field#2(3)[2,2] M = [[X, Y*Z], [Z, X*X]];
    field#2(3)[3,3] N = P⊗V + identity[3]; field(3)[] Q(q) = q•q + sin(q[0]); const int n = 2;'

# differences FORMULA: its value, gradient and Hessian at p.
differences() {
    awk "function f(x, y, z) { return $1 }"'
        function at(i, a, j, b,    d) { d[i] += a * h; d[j] += b * h; return f(1.5 + d[0], 2.25 + d[1], 2.5 + d[2]) }
        BEGIN { OFMT = "%.12g"; h = 2e-4; print at(0, 0, 0, 0)
            for (i = 0; i < 3; i++) print (at(i, 1, i, 0) - at(i, -1, i, 0)) / (2 * h)
            for (i = 0; i < 3; i++) for (j = 0; j < 3; j++)
                print (at(i, 1, j, 1) - at(i, 1, j, -1) - at(i, -1, j, 1) + at(i, -1, j, -1)) / (4 * h * h) }'
}
while IFS=';' read -r field formula; do
    check "$field and its derivatives" close_to 1e-5 "$(differences "$formula")" shows 'G(p) ; ∇G(p) ; ∇⊗∇G(p)' \
        "$fields field#2(3)[] G = $field;" --double
done <<'END'
2*X*Y - Z/4 + 1 - -X;2 * x * y - z / 4 + 1 + x
X*Y/(Z + X) + 3/Y;x * y / (z + x) + 3 / y
X^3*Y^-2 + Z^(n + 1) + X^0;x ^ 3 / y ^ 2 + z ^ 3 + 1
|V| + |X - Y*Z| + |M|;sqrt((x*y)^2 + (y*z*z)^2 + (x-z*y)^2) + y*z - x + sqrt(x^2 + (y*z)^2 + z^2 + x^4)
normalize(P)[1];y / sqrt(x*x + y*y + z*z)
(P×V)[0] + modulate(P, V)•[0,0,1];y * (x - z*y) - z * y*z*z + z * (x - z*y)
det(M) + trace(M•transpose(M)) + M:[[0,1],[0,0]];x^3 - y*z*z + x^2 + (y*z)^2 + z^2 + x^4 + y*z
inv(M)[0,1] + inv(X);-y * z / (x^3 - y*z*z) + 1 / x
det(N) + inv(N)[0,1];1 + x*x*y + y*y*z*z + z*(x-z*y) - x*y*z*z / (1 + x*x*y + y*y*z*z + z*(x-z*y))
sqrt(X*Y) + exp(X - Z) + log(Y*Z);sqrt(x * y) + exp(x - z) + log(y * z)
sin(X*Y) + cos(Z)*tan(X/Y);sin(x * y) + cos(z) * sin(x / y) / cos(x / y)
asin(X/Z) + 2*acos(X/Y) + atan(Y*Z);atan2(x, sqrt(z*z - x*x)) + 2 * atan2(sqrt(y*y - x*x), x) + atan2(y * z, 1)
Q*X + Q∘V;(x*x + y*y + z*z + sin(x)) * x + (x*y)^2 + (y*z*z)^2 + (x-z*y)^2 + sin(x*y)
(X*Y)∘[X*X - 1, Y, Z + X/9];(x * x - 1) * y
END
check 'Jacobians, curl and divergence' close_to 1e-10 \
    '2.25 1.5 0  0 6.25 11.25  1 -2.5 -2.25   -13.75 -1 -1.5   6.25   0 0 0   4.5   -3.75' shows \
    '∇⊗V(p) ; ∇×V(p) ; ∇•V(p) ; ∇×∇(X*Y*Z)(p) ; ∇•∇(Y*Z*Z)(p) ; ∇×W([1.5,2])' \
    "$fields field(2)[2] W(q) = [q[0]*q[1]*q[1], q[0]^3/3];" --double

nrrd line.nrrd 5 '1 2 4 8 16'
line='image(1)[] I = load_image("line.nrrd"); field#1(1)[] F = c1tent ⊛ I;'
check 'functions of fields, images and kernels' prints '12 6 3' shows 'D(1.5) ; at(F + F, 1.5) ; by(I, tent)' "$line
    function field#0(1)[] slope(field#1(1)[] f) = ∇f; field#0(1)[] D = slope(F*F);
    function real at(field#0(1)[] f, real x) = f(x); function real by(image(1)[] m, kernel#0 h) = (m ⊛ h)(1.5);"
check 'a field keeps the values that it was made from' prints '6 5' shows 'G(1.5) ; s' \
    "$line real s = 2; field#1(1)[] G = s*F; initialize { s = 5; }"
later='image(1)[] I; field#0(1)[] F; function real f(real x) = F(x) + size(I)[0]; function real g(real x) = 2*f(x);
    initialize { I = load_image("line.nrrd"); F = tent ⊛ I;'
check 'functions use the fields that initialize makes' prints '8 16' shows 'f(1.5) ; g(1.5)' "$later }"
check 'but not too early' fails 1 ':3:.*.g. cannot be called until' shows 1 "$later print(g(1)); }"
program 'field#1(1)[] G = F; G += F; G = G*F; print(G(1.5), "\n");' "$line"
check 'a local field is assigned to' prints 18 run
program 'field#1(1)[] G = F; if (z > 0) G += F;' "$line"
check 'but not in an if' fails 1 ':4:32: .*no if or loop can change it' run

# Written out, G30 would have 2^30 factors.
squares='field#2(1)[] G0 = 1 + (c2tent ⊛ load_image("line.nrrd") - 3)/1073741824;'
for i in {1..30}; do
    squares+=" field#2(1)[] G$i = G$((i - 1))*G$((i - 1));"
done
program 'print(G30(1.5), " ", ∇G30(1.5), " ", ∇∇G30(1.5), " ", G30(2), " ", 1 if inside(2, G30) else 0);' "$squares"
check 'a field with much sharing' close_to 1e-6 '1 2 4 2.7182818 1' timeout 20 "$diderotc" --double --run p.diderot

# ---- Edges ----

check 'inside' prints '{false,true,true,false} {false,true,true,false} {false,true,true,false} false false true' shows \
    '{inside(x, F) | x in {-0.01,0,3.99,4}} ; {inside(x, F*(ctmr ⊛ I)) | x in {0.99,1,2.99,3}} ; {inside(x, bspln5 ⊛ S) | x in {1.99,2,3.99,4}} ; inside(nan, F) ; inside(3, F∘F) ; inside(1, F∘F)' \
    "$line"' image(1)[] S = load_image("spike.nrrd");'
check 'inside, on a sheared grid' prints '{true,false,true,false}' shows \
    '{inside([-2,-3.5,-1] + i•[[0.9,0.5,-0.2],[-0.3,1.1,0.4],[0.6,0.1,0.8]], P) | i in {[1.01,1.01,1.01],[1.01,0.99,1.01],[5.99,5.99,5.99],[5.99,5.99,6.01]}}' \
    "$fields"
while IFS=: read -r control expected; do
    check "$control" prints "$expected" shows "{(tent ⊛ $control)(x) | x in {-7,-2,-0.5,2,4.5,6,12}}" "$line"
done <<'END'
clamp(I):{1,1,1,4,16,16,16}
wrap(I):{8,8,8.5,4,8.5,2,4}
mirror(I):{8,2,1,4,16,8,4}
border(I, -3):{-3,-3,-1,4,6.5,-3,-3}
END
# Teem pads a volume of vectors in the same ways, and there the probes need no control.
unu 1op rand -s 1 -i places.nrrd -o noisy.nrrd
for control in clamp:bleed wrap:wrap border:pad; do
    unu pad -i noisy.nrrd -min 0 -9 -9 -9 -max M M+9 M+9 M+9 -b "${control#*:}" -v 7 -o padded.nrrd
    bordered="${control%:*}(I)"
    program 'foreach (vec3 p in {[-2,-3.5,-1], [-3,-5,-2], [6,9,7], [5,0,-3], [-4,3,4]}) { print(F(p), ∇⊗F(p)); }' \
        "input image(3)[3] I; field#2(3)[3] F = bspln3 ⊛ ${bordered/border(I)/border(I, [7,7,7])};"
    check "${control%:*} in three axes" close_to 1e-12 "$(run --double -- -I padded.nrrd)" run --double -- -I noisy.nrrd
done
# Teem's mirror does not repeat the voxel at the edge, and the language's does.
nrrd plane.nrrd '3 2' '1 2 3 4 5 6'
check 'mirror in two axes' prints '{4,3,5,3}' shows '{(tent ⊛ mirror(I))(p) | p in {[-1,2], [3,-1], [4,-2], [-1.5,0.5]}}' \
    'image(2)[] I = load_image("plane.nrrd");'
check 'probes far away are safe' prints '16 1 nan' shows 'F(1e30) ; F(-1e30) ; F(nan)' "$line"

# ---- Teem's gage, on noise ----

nrrd noise.nrrd '12 12 12' "$(awk 'BEGIN { for (r = i = 1; i <= 1728; i++) print (r = r * 48271 % 2147483647) % 2001 / 1000 - 1 }')" \
    "${sheared[@]}" "space directions: $directions" 'centers: cell cell cell'
nrrd points.nrrd '3 200' "$(awk 'function next_index() { return 2.001 + (r = r * 48271 % 2147483647) % 699 / 100 }
    BEGIN { for (r = n = 1; n <= 200; n++) { i = next_index(); j = next_index(); k = next_index()
        print -2 + 0.9 * i - 0.3 * j + 0.6 * k, -3.5 + 0.5 * i + 1.1 * j + 0.1 * k, -1 - 0.2 * i + 0.4 * j + 0.8 * k } }')"
while read -r kernel k00 k11 k22; do
    expected=$(for query in val gvec hess; do
        teem-gprobe -i noise.nrrd -k scalar -q $query -k00 "$k00" -k11 "$k11" -k22 "$k22" -pi points.nrrd \
            -psi false -t double -v 0 -o gage.nrrd 2>/dev/null && numbers gage.nrrd
    done)
    program 'print({F(p) | p in points}, {∇F(p) | p in points}, {∇⊗∇F(p) | p in points});' \
        "vec3[] points = load_sequence(\"points.nrrd\"); field#2(3)[] F = $kernel ⊛ load_image(\"noise.nrrd\");"
    check "$kernel agrees with gage" close_to 1e-4 "$expected" run
    check "$kernel agrees with gage, in doubles" close_to 1e-11 "$expected" run --double
done <<'END'
c2tent tent fordif zero
c2ctmr cubic:0,0.5 cubicd:0,0.5 cubicdd:0,0.5
bspln3 bspln3 bspln3d bspln3dd
bspln5 bspln5 bspln5d bspln5dd
c4hexic c4h c4hd c4hdd
END

finish
