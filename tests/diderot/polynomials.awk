# Writes images of polynomials on a rotated and sheared grid, and p.diderot, which probes them with
# each kernel.  Prints what that program must print.  It takes `axes`, `shape` and `components`.
#
# Each component is t^n, where t is linear in the point, and n is the most that the kernel follows.
# Convolution makes that the mean of (t + Z)^n, where Z is distributed as the kernel is.

function slope(c, axis) { return 0.3 * cos(1 + 2 * c + 1.3 * axis) }

function linear(c, point,    axis, t) {
    for (axis = 1; axis <= axes; axis++) t += slope(c, axis) * point[axis]
    return t + 0.5 - 0.2 * c
}

function place(voxel, point,    row, axis) {
    for (row = 1; row <= axes; row++) {
        point[row] = origin[row]
        for (axis = 1; axis <= axes; axis++) point[row] += step[3 * (axis - 1) + row] * voxel[axis]
    }
}

function listed(numbers, first,    i, text) {
    for (i = 1; i <= axes; i++) text = text (i > 1 ? "," : "") numbers[first + i]
    return text
}

function write_image(n,    file, sizes, directions, axis, i, c, voxel, point) {
    file = "degree" n ".nrrd"
    if (components > 1) { sizes = " " components; directions = " none" }
    for (axis = 1; axis <= axes; axis++) {
        sizes = sizes " " SIDE
        directions = directions " (" listed(step, 3 * (axis - 1)) ")"
    }
    print "NRRD0005\ntype: double\nencoding: ascii\ndimension: " axes + (components > 1) "\nsizes:" sizes >file
    print "space dimension: " axes "\nspace directions:" directions "\nspace origin: (" listed(origin, 0) ")\n" >file
    for (i = 0; i < SIDE ^ axes; i++) {
        for (axis = 1; axis <= axes; axis++) voxel[axis] = int(i / SIDE ^ (axis - 1)) % SIDE
        place(voxel, point)
        for (c = 0; c < components; c++) print linear(c, point) ^ n >file
    }
}

# The mean of (t + Z)^n, from the kernel's second and fourth cumulants.
function blurred(c, n, second, fourth,    t, axis, row, s, m2, m4) {
    for (axis = 1; axis <= axes; axis++) {
        s = 0
        for (row = 1; row <= axes; row++) s += slope(c, row) * step[3 * (axis - 1) + row]
        m2 += second * s ^ 2
        m4 += fourth * s ^ 4
    }
    t = linear(c, probed)
    return t ^ n + n * (n - 1) / 2 * t ^ (n - 2) * m2 \
        + n * (n - 1) * (n - 2) * (n - 3) / 24 * t ^ (n - 4) * (m4 + 3 * m2 ^ 2)
}

function probe(kernel, continuity, n, second, fourth,    field, order, c, i, k, factor) {
    field = "(" kernel " ⊛ degree" n ")"
    for (order = 0; order <= continuity; order++) {
        print "print(" field "(p), \"\\n\");" >PROGRAM
        field = (order || components > 1 ? "∇⊗" : "∇") field
        for (c = 0; c < components; c++) {
            for (i = 0; i < axes ^ order; i++) {
                factor = 1
                for (k = 0; k < order; k++) factor *= (n - k) * slope(c, 1 + int(i / axes ^ k) % axes)
                print factor * blurred(c, n - order, second, fourth)
            }
        }
    }
}

BEGIN {
    OFMT = CONVFMT = "%.17g"
    SIDE = 7
    PROGRAM = "p.diderot"
    split("0.9 0.5 -0.2  -0.3 1.1 0.4  0.6 0.1 0.8", step)
    split("-2 -3.5 -1", origin)
    split("2.3 3.6 2.85", where)
    place(where, probed)
    print "#version 2.0\ninput " (axes > 1 ? "vec" axes " p = [" listed(probed, 0) "];" : "real p = " probed[1] ";") >PROGRAM
    for (n = 1; n <= 5; n += 1 + (n == 3)) {
        write_image(n)
        print "image(" axes ")[" shape "] degree" n " = load_image(\"degree" n ".nrrd\");" >PROGRAM
    }
    print "strand S() { update {" >PROGRAM
    probe("tent", 0, 1)
    probe("c1tent", 1, 1)
    probe("c2tent", 2, 1)
    probe("ctmr", 1, 2)
    probe("c2ctmr", 2, 2)
    probe("bspln3", 2, 3, 4 / 12)
    probe("bspln5", 4, 5, 6 / 12, -6 / 120)
    probe("c4hexic", 4, 3)
    print "stabilize; } }\ncreate_collection { S() | i in 0..0 }" >PROGRAM
}
