// A C++ client, which implements an IL and keeps its handles in a container.
#include <cstdio>
#include <vector>

#include <stil/backend.h>
#include <stil/base.h>
#include <stil/bril.h>

#define STIL_IMPLEMENT
#include "tests/support/paint.h"

int64_t paint_ticks;

STIL_PROPERTY(weights, var, double);

// Writes C for the sum of the powers of x below the 64th, which it computes in a wasteful way.
static bool write_powers(const char *path)
{
    stil_module *module = stil_new_module(base_il(), nullptr);
    const stil_type *integer = STIL_I64;
    base_func f = base_new_func(module, "powers", stil_func_type(module, &integer, 1, &integer, 1));
    base_builder b = base_build(f, 0);
    std::vector<base_var> powers(64, base_i64(b, 1));
    for (size_t i = 0; i < powers.size(); i++)
        for (size_t k = 0; k < i; k++)
            powers[i] = base_op_mul_i64(b, powers[i], base_param(f, 0));
    base_var sum = base_i64(b, 0);
    for (base_var power : powers)
        sum = base_op_add_i64(b, sum, power);
    base_return(b, sum);
    base_finish(b);

    std::FILE *file = std::fopen(path, "w");
    bool ok = file && stil_optimize(module, nullptr) && stil_print_c(file, module, 0);
    stil_module_release(module);
    return file && std::fclose(file) == 0 && ok;
}

int main(int argc, char **argv)
{
    if (argc != 2 || !write_powers(argv[1]))
        return 1;
    stil_module *module = stil_new_module(paint_il(), nullptr);
    const stil_type *real = STIL_F64;
    paint_func f = paint_new_func(module, "f", stil_func_type(module, &real, 1, &real, 1));
    paint_builder b = paint_build(f, 0);
    std::vector<paint_var> terms{paint_param(f, 0)};
    for (int i = 0; i < 3; i++)
        terms.push_back(paint_op_gamma(b, 2, false, terms.back()));
    paint_return(b, paint_op_sum(b, terms[0], terms.data() + 1, terms.size() - 1));
    paint_finish(b);
    weights table = weights_new(f.raw);
    weights_set(table, terms[1].raw, 0.5);

    stil_program *program = stil_new_program(module);
    stil_context *context = stil_new_context(program, nullptr);
    stil_value value{};
    value.f64 = 2;
    stil_run(context, f.raw, &value, 1, &value);
    std::printf("%g %g %s\n", value.f64, weights_get(table, terms[1].raw), base_il()->name);
    stil_context_release(context);
    stil_program_release(program);
    stil_module_release(module);
}
