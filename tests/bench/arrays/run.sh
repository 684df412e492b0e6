#!/usr/bin/env bash
# Pipelines of arrays beside fused C and Halide, and gradients beside their functions.
. tests/bench/rounds.sh

gcc -O3 -march=native -fopenmp -shared -fPIC tests/bench/arrays/by_hand.c -o "$work/by_hand.so" &&
    OMP_WAIT_POLICY=passive "$BUILD/bench/arrays/speed" "$work/by_hand.so" || exit

.ci/packages libhalide14-0-dev &&
    g++ -std=c++17 -I/usr/include/halide14 tests/bench/arrays/halide.cpp -lHalide14 -o "$work/halide" || exit
echo
for threads in 1 2; do
    read -r compiling running < <(HL_NUM_THREADS=$threads "$work/halide") || exit
    echo "Halide's blur on $threads thread(s): $running ms, after compiling for $compiling ms"
done
