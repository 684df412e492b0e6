// halide.cpp - the blur of speed.c in Halide, fused and vectorised.  It prints the least times of
// compiling it and of running it, in milliseconds.
#include <Halide.h>

#include <chrono>
#include <cstdio>

template <typename Work> static double time_of(Work work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
}

int main()
{
    const int height = 2500, width = 4000;
    Halide::Buffer<float> in(width, height), out(width - 2, height - 2);
    in.fill(0.5F);
    double compiling = 1e9, running = 1e9;
    for (int round = 0; round < 3; round++) {
        Halide::Var x, y;
        Halide::Func across, blur;
        across(x, y) = in(x, y) + in(x + 1, y) + in(x + 2, y);
        blur(x, y) = (across(x, y) + across(x, y + 1) + across(x, y + 2)) * 0.11111111F;
        blur.vectorize(x, 16).parallel(y, 40);
        compiling = std::min(compiling, time_of([&] { blur.compile_jit(); }));
        for (int i = 0; i < 10; i++)
            running = std::min(running, time_of([&] { blur.realize(out); }));
    }
    std::printf("%.2f %.2f\n", compiling, running);
}
