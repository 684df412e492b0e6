/* interpret.c - binding the runtime's services, and calling the module's three functions. */
#include "interpret.h"

#include <stdlib.h>

#include "runtime/runtime.h"

typedef enum { BOOL, INT, REAL, IMAGE, IMAGE_SIZE, OUTPUT, STATE, AXIS, NUM_SERVICES } service;

static const char *const services[NUM_SERVICES] = {
    "strands_bool",       "strands_int",    "strands_real",  "strands_image",
    "strands_image_size", "strands_output", "strands_state", "strands_axis"};

static stil_module *module;
static stil_context *context;
static size_t state_bytes;

/* The module's texts are constant data, which lasts as long as it does. */
static void *text_at(stil_value address)
{
    return stil_access(context, address.address, 1, false);
}

static uint64_t allowed_image(const stil_value *args)
{
    float *voxels = strands_image(text_at(args[0]), text_at(args[1]), args[2].i64);
    size_t size = sizeof *voxels;
    for (int64_t axis = 0; axis < args[2].i64; axis++)
        size *= (size_t)strands_image_size(axis);
    return stil_allow_memory(context, voxels, size, false);
}

static stil_trap_code serve(stil_context *caller, void *entry, const stil_value *args,
                            stil_value *result)
{
    (void)caller;
    switch ((service)((const char *const *)entry - services)) {
    case BOOL:
        result->boolean = strands_bool(text_at(args[0]), args[1].boolean);
        break;
    case INT:
        result->i64 = strands_int(text_at(args[0]), args[1].i64);
        break;
    case REAL:
        result->f64 = strands_real(text_at(args[0]), args[1].i64, args[2].i64, args[3].f64);
        break;
    case IMAGE:
        result->address = allowed_image(args);
        break;
    case IMAGE_SIZE:
        result->i64 = strands_image_size(args[0].i64);
        break;
    case OUTPUT:
        strands_output(text_at(args[0]), args[1].i64, args[2].i64);
        break;
    case STATE:
        state_bytes = sizeof(double) * (size_t)args[0].i64;
        strands_state(args[0].i64);
        break;
    default:
        strands_axis(args[0].i64, args[1].boolean);
    }
    return STIL_NO_TRAP;
}

static int32_t run(const char *function, void *state, int64_t index, size_t num_args)
{
    stil_value args[] = {{.address = stil_allow_memory(context, state, state_bytes, true)},
                         {index}},
               result = {0};
    if (stil_run(context, stil_find_func(module, function), args, num_args, &result) ==
        STIL_TRAPPED) {
        stil_print_error(stderr, stil_last_trap(context)->position,
                         stil_last_trap(context)->message, 0);
        exit(3);
    }
    stil_revoke_memory(context, args[0].address);
    return result.i32;
}

static void setup(void)
{
    run("strands_setup", NULL, 0, 0);
}

static void create(void *state, int64_t index)
{
    run("strands_create", state, index, 2);
}

static int32_t step(void *state)
{
    return run("strands_step", state, 0, 1);
}

int interpret(stil_module *m, int argc, char **argv)
{
    stil_program *program = stil_new_program(module = m);
    context = stil_new_context(program, NULL);
    for (size_t i = 0; i < NUM_SERVICES; i++)
        stil_supply_func(context, services[i], serve, (void *)&services[i]);
    int status = strands_main(argc, argv, setup, create, step, false);
    stil_context_release(context);
    stil_program_release(program);
    return status;
}
