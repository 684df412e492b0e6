/* When any one allocation fails, a call says so, or else gives what it would have given.
 *
 * The linker sends the library's allocations here.  A sweep takes some tens of them from
 * each step, evenly spread; `make test-exhaustion` takes them all.
 */
#include <stil/backend.h>
#include <stil/bril.h>
#include <stil/view.h>
#include <stil/wasm.h>

#include "il/func.h"
#include "il/module/symbol.h"
#include "il/support/chunks.h"

#include "tests/support/programs.h"
#include "tests/support/random/nests.h"
#include "tests/support/random/vectors.h"
#include "tests/support/scripts/scripts.h"

/* ---- Allocations that fail ---- */

typedef struct {
    stil_module_options options;
    bool keeps_failing;
    bool only_pages;
    unsigned padding; /* unused nodes in each function, which move the ends of its pages */
} shortage;

static shortage current;
static bool is_counting;
static size_t first_failure;
static atomic_size_t attempts, live_chunks;

static bool must_fail(bool is_page)
{
    if (!is_counting || (current.only_pages && !is_page))
        return false;
    const size_t number = attempts++;
    return number == first_failure || (number > first_failure && current.keeps_failing);
}

#define WRAPPED(result, name, ...)     \
    result __real_##name(__VA_ARGS__); \
    result __wrap_##name(__VA_ARGS__); \
    result __wrap_##name(__VA_ARGS__)

WRAPPED(void *, chunk_alloc, size_t size)
{
    void *bytes = must_fail(false) ? NULL : __real_chunk_alloc(size);
    live_chunks += bytes != NULL;
    return bytes;
}

WRAPPED(void, chunk_free, void *bytes, size_t size)
{
    live_chunks -= bytes != NULL;
    __real_chunk_free(bytes, size);
}

static void *refuse(const pool *p)
{
    p->heap->exhausted = true;
    return NULL;
}

WRAPPED(void *, pool_alloc, pool *p, size_t size)
{
    return must_fail(p->alignment == PAGE_BYTES) ? refuse(p) : __real_pool_alloc(p, size);
}

WRAPPED(void *, arena_alloc, arena *a, pool *from, size_t size)
{
    return must_fail(false) ? refuse(from) : __real_arena_alloc(a, from, size);
}

WRAPPED(bool, add_symbol, symbol *s)
{
    for (unsigned i = 0; s->kind == NODE_FUNC && i < current.padding; i++)
        if (!new_node((stil_func *)s, NODE_UNUSED))
            return false;
    return __real_add_symbol(s);
}

/* ---- The steps of a compilation.  Each returns whether it claims success. ---- */

typedef struct {
    const char *name;
    char *bytes;
    size_t length;
} input;

typedef struct {
    const input *input;
    const char *pass; /* for apply_pass */
    stil_registry *registry;
    stil_module *module;
    FILE *output;
    bool has_explained; /* a failure, other than by a diagnostic */
} trial;

static bool read_input(trial *t)
{
    const input *in = t->input;
    const stil_module_options *options = &current.options;
    t->module = in->bytes[0] == '@' ? stil_read_bril(in->name, in->bytes, in->length, options)
                : in->bytes[0] == 0
                    ? stil_read_wasm(in->name, in->bytes, in->length, 0, options)
                    : stil_read_text(t->registry, in->name, in->bytes, in->length, options);
    return stil_ok(t->module);
}

static void add_random_programs(stil_module *m)
{
    static random_program p;
    generate_program(&p, 3, false);
    add_program(m, &p, STIL_DEFAULT_UNWRITTEN | STIL_KEEP_LOCALS, "");
    add_program(m, &p, STIL_DEFAULT_UNWRITTEN, "_ssa");
    generate_program(&p, 5, true);
    add_program(m, &p, STIL_DEFAULT_UNWRITTEN, "_gotos");
}

static bool build_programs(trial *t)
{
    add_random_programs(t->module = new_program_module());
    return stil_ok(t->module);
}

static bool build_scripts(trial *t)
{
    is_counting = false;
    t->module = new_script_module();
    is_counting = true;
    write_scripts(t->module, 1, 4, 0, t->output);
    return stil_ok(t->module);
}

static bool verify(trial *t)
{
    return stil_verify(t->module);
}

static bool clone_funcs(trial *t)
{
    stil_func *f = stil_first_func(t->module);
    while (f && !stil_body(f))
        f = stil_next_func(f);
    return stil_clone_func(f, "clone") && stil_ok(t->module);
}

static bool optimize(trial *t)
{
    return stil_optimize(t->module, NULL);
}

static bool apply_pass(trial *t)
{
    const stil_pass *pass = stil_find_pass(t->registry, t->pass);
    return stil_run_passes(t->module, &pass, 1, NULL);
}

/* Tries the calls of the kit on the outermost loops, and clones one. */
static bool use_kit(trial *t)
{
    stil_func *f = stil_find_func(t->module, "kernel0");
    stil_stmt *loops[64];
    size_t count = 0;
    for (stil_walk w = stil_walk_from(stil_body(f)); w.stmt; stil_walk_next(&w))
        if (!w.leaving && stil_stmt_kind_of(w.stmt) == STIL_STMT_WHILE &&
            stil_parent(w.stmt) == stil_body(f))
            loops[count++] = w.stmt;
    for (stil_stmt *next = NULL; count-- > 0;) {
        stil_stmt *loop = loops[count], *made = next ? stil_fuse_loops(loop, next, NULL) : NULL;
        made = made ? made : stil_interchange_loops(loop, NULL);
        made = made ? made : count % 2 ? stil_split_loop(loop, 3, NULL) : NULL;
        next = made ? made : loop;
    }
    stil_builder *cursor = stil_new_cursor(f);
    stil_stmt *first = stil_next_sibling(stil_first_child(stil_body(f)));
    stil_stmt *tiled = stil_stmt_kind_of(first) == STIL_STMT_WHILE
                           ? stil_tile_loops(first, (size_t[]){2}, 1, NULL)
                           : NULL;
    if (tiled) {
        stil_cursor_at_end(cursor, stil_next_block(tiled));
        stil_clone_stmt(cursor, tiled);
    }
    return stil_ok(t->module);
}

static bool write_c(trial *t)
{
    return stil_print_c(t->output, t->module, STIL_PRINT_POSITIONS);
}

static bool write_header(trial *t)
{
    return stil_print_c_header(t->output, t->module, 0);
}

static bool write_llvm(trial *t)
{
    return stil_print_llvm(t->output, t->module, STIL_PRINT_POSITIONS);
}

static bool write_object(trial *t)
{
    return stil_print_object(t->output, t->module, NULL);
}

static bool compile_with(trial *t, stil_engine engine)
{
    static int64_t room[100];
    stil_import imports[16];
    size_t count = 0;
    for (const stil_node *s = stil_first_symbol(t->module); s; s = stil_next_symbol(s))
        if (stil_linkage_of(s) == STIL_IMPORTED)
            imports[count++] = (stil_import){stil_name(s), abort, room};
    stil_code *code =
        stil_compile(t->module, &(stil_engine_options){engine, STIL_STOPPABLE | STIL_NAMES_FOR_GDB,
                                                       .imports = imports, count});
    stil_code_release(code);
    return code;
}

static bool compile_natively(trial *t)
{
    return compile_with(t, STIL_ENGINE_NATIVE);
}

static bool compile_for_interpreter(trial *t)
{
    return compile_with(t, STIL_ENGINE_INTERPRETER);
}

static bool write_wasm(trial *t)
{
    return stil_print_wasm(t->output, t->module, 0);
}

/* These take a constant module, so their result is all that they can say. */
static bool write_views(trial *t)
{
    t->has_explained = true;
    bool is_written = stil_print(t->output, t->module, STIL_PRINT_POSITIONS | STIL_PRINT_EDGES);
    is_written &= stil_print_dot(t->output, t->module, 0);
    stil_view *view = stil_new_view("view");
    stil_module *copy = stil_translate(t->module, NULL);
    stil_view_add(view, copy, "read");
    is_written &= stil_optimize(copy, NULL);
    stil_view_add(view, copy, "optimised");
    if (stil_module_il(copy) != wasm_il())
        is_written &= stil_list_machine_code(copy, NULL, stil_view_add_line, view);
    is_written &= stil_print_html(t->output, view);
    stil_module_release(copy);
    stil_view_release(view);
    return is_written;
}

static bool interpret(trial *t)
{
    stil_program *program = stil_new_program(t->module);
    stil_context *context = stil_new_context(program, &(stil_context_options){.output = t->output});
    behaviour seen = {0};
    stil_supply_func(context, "emit", host_emit, &seen);
    bool has_memory = context;
    for (stil_func *f = stil_first_func(t->module); f && has_memory; f = stil_next_func(f)) {
        if (stil_linkage_of(f) != STIL_EXPORTED)
            continue;
        const stil_value args[16] = {{3}, {2}, {1}};
        assert_true(stil_num_params(f) <= LENGTH(args));
        stil_value result = {0};
        const bool has_trapped =
            stil_run(context, f, args, stil_num_params(f), &result) == STIL_TRAPPED;
        const stil_trap_code code = has_trapped ? stil_last_trap(context)->code : STIL_NO_TRAP;
        has_memory = code != STIL_TRAP_OUT_OF_MEMORY && code != STIL_TRAP_STACK_OVERFLOW;
        fprintf(t->output, "%u %lld %llu\n", code, (long long)result.i64,
                (unsigned long long)seen.trace);
    }
    t->has_explained = program;
    stil_context_release(context);
    stil_program_release(program);
    return has_memory;
}

/* ---- Sweeps ---- */

typedef bool (*step)(trial *t);

/* Returns what the step wrote, then the module; or no bytes if it failed as it should. */
static input try_step(trial t, step take, size_t failure)
{
    input made = {0};
    const size_t chunks_before = live_chunks;
    if (t.input && take != read_input)
        assert_true(read_input(&t));
    t.output = open_memstream(&made.bytes, &made.length);
    attempts = 0;
    first_failure = failure;
    is_counting = true;
    const bool has_succeeded = take(&t);
    is_counting = false;

    const stil_diagnostic *first = stil_first_diagnostic(t.module);
    if (!has_succeeded && t.module && !t.has_explained)
        assert_string_equal(first ? first->message : "no diagnostic", "out of memory");
    /* What is left must bear being looked at. */
    stil_verify(t.module);
    if (has_succeeded)
        stil_print(t.output, t.module, 0);
    else
        write_views(&t);
    stil_print_diagnostics(t.output, t.module, 0);
    fclose(t.output);
    stil_module_release(t.module);
    assert_int_equal(live_chunks, chunks_before);
    if (has_succeeded)
        return made;
    free(made.bytes);
    return (input){0};
}

static void assert_same_output(input expected, input found, size_t failure)
{
    size_t same = 0;
    while (same < expected.length && same < found.length &&
           expected.bytes[same] == found.bytes[same])
        same++;
    if (same < expected.length || same < found.length)
        fail_msg("allocation %zu failed in silence: expected \"%.200s\", found \"%.200s\"", failure,
                 expected.bytes + same, found.bytes + same);
}

/* Fails about `most` of the step's allocations, one in each run.  Returns how many runs failed. */
static size_t sweep_in(shortage how, trial t, step take, size_t most)
{
    current = how;
    const input expected = try_step(t, take, SIZE_MAX);
    assert_non_null(expected.bytes);
    const size_t count = attempts, stride = count / most + 1;
    size_t failed = 0;
    for (size_t failure = how.padding % stride; failure < count; failure += stride) {
        const input found = try_step(t, take, failure);
        if (found.bytes)
            assert_same_output(expected, found, failure);
        failed += !found.bytes;
        free(found.bytes);
    }
    free(expected.bytes);
    current = (shortage){0};
    return failed;
}

static void sweep(const input *in, step take, const char *pass)
{
    /* Under a cap, no thread keeps spare chunks, so more allocations reach the collector. */
    static const stil_module_options capped = {.max_bytes = 200 << 20};
    const size_t most = seeds_to_try(20);
    const trial t = {in, pass, .registry = stil_new_registry()};
    stil_register_stock(t.registry);
    assert_true(sweep_in((shortage){.options = capped}, t, take, most) > 0);
    sweep_in((shortage){.options.threads = 2, .padding = 7}, t, take, most);
    sweep_in((shortage){.keeps_failing = true, .padding = 13}, t, take, most);
    for (unsigned padding = 0; padding<PAGE_SLOTS - 1; padding += most> 20 ? 1 : 16)
        sweep_in((shortage){.only_pages = true, .padding = padding}, t, take, most);
    stil_registry_release(t.registry);
}

static input load(const char *path, const char *header)
{
    input in = {.name = path};
    FILE *from = fopen(path, "r"), *to = open_memstream(&in.bytes, &in.length);
    assert_non_null(from);
    fputs(header, to);
    for (int c; (c = getc(from)) != EOF;)
        putc(c, to);
    fclose(from);
    fclose(to);
    return in;
}

static input random_programs(bool (*print)(FILE *, stil_module *, unsigned))
{
    input in = {.name = "random"};
    stil_module *m = new_program_module();
    add_random_programs(m);
    FILE *file = open_memstream(&in.bytes, &in.length);
    assert_true(print ? print(file, m, 0) : stil_print(file, m, 0));
    fclose(file);
    stil_module_release(m);
    return in;
}

static void sweep_compilation(input in, bool is_native)
{
    static const step anywhere[] = {read_input, verify,     clone_funcs,
                                    optimize,   write_wasm, write_views},
                      native[] = {write_c,      write_header,     write_llvm,
                                  write_object, compile_natively, compile_for_interpreter,
                                  interpret};
    for (size_t i = 0; i < LENGTH(anywhere); i++)
        sweep(&in, anywhere[i], NULL);
    for (size_t i = 0; is_native && i < LENGTH(native); i++)
        sweep(&in, native[i], NULL);
    free(in.bytes);
}

TEST(building)
{
    sweep(NULL, build_programs, NULL);
    sweep(NULL, build_scripts, NULL);
}

TEST(compiling_random_programs)
{
    sweep_compilation(random_programs(NULL), true);
}

TEST(compiling_every_construct)
{
    sweep_compilation(
        load("tests/targets/constructs.txt", "stil 1 tensor\nimport func @emit(i64) writes\n"),
        true);
}

TEST(compiling_closures)
{
    sweep_compilation(load("tests/passes/before/cells.stil", ""), true);
}

TEST(compiling_bril)
{
    static const char text[] =
        "@main {\n"
        "  n: int = const 3; one: int = const 1; p: ptr<int> = alloc n; more: bool = lt one n;\n"
        "  br more .a .b;\n"
        "  .a: n: int = call @less n;\n"
        "  .b: store p n; half: float = const 0.5; print n half; more: bool = lt one n;\n"
        "  br more .a .end;\n"
        "  .end: n: int = load p; free p;\n"
        "}\n"
        "@less(n: int): int { one: int = const 1; n: int = sub n one; ret n; }\n";
    sweep_compilation((input){"loop.bril", strdup(text), strlen(text)}, true);
}

TEST(compiling_a_binary)
{
    sweep_compilation(random_programs(stil_print_wasm), false);
}

TEST(compiling_loop_nests)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        stil_module *m = random_nests(seed, 1);
        run_pass(m, "enter-ssa");
        input in = {"nests", stil_to_string(m, 0), 0};
        in.length = strlen(in.bytes);
        sweep(&in, optimize, NULL);
        sweep(&in, use_kit, NULL);
        free(in.bytes);
        stil_module_release(m);
    }
}

TEST(compiling_vectors)
{
    sweep_compilation(load("tests/promise/text/vectors.stil", ""), true);
    for (uint64_t seed = 0; seed < 3; seed++) {
        char *text = random_kernel(seed, "", (kernel_array[NUM_KERNEL_ARRAYS]){{0}});
        stil_module *m = read_with(NULL, text);
        stil_annotate(m, "vectors", "avx512");
        input in = {"kernel", stil_to_string(m, 0), 0};
        stil_module_release(m);
        free(text);
        in.length = strlen(in.bytes);
        sweep_compilation(in, true);
    }
}

TEST(each_pass)
{
    const input programs = random_programs(NULL);
    stil_registry *registry = stil_new_registry();
    stil_register_stock(registry);
    for (size_t i = 0; stil_registry_pass(registry, i); i++) {
        const char *name = stil_registry_pass(registry, i)->name;
        char path[100];
        snprintf(path, sizeof path, "tests/passes/before/%s.stil", name);
        const input own = load(path, "");
        sweep(&own, apply_pass, name);
        sweep(&programs, apply_pass, name);
        free(own.bytes);
    }
    stil_registry_release(registry);
    free(programs.bytes);
}

RUN_TESTS(CASE(building), CASE(compiling_random_programs), CASE(compiling_every_construct),
          CASE(compiling_closures), CASE(compiling_bril), CASE(compiling_a_binary),
          CASE(compiling_loop_nests), CASE(compiling_vectors), CASE(each_pass))
