/* Runs a script of WebAssembly's test suite, as wast2json has written it, on an engine.
 *
 *     suite SCRIPT.json interpreter|native|cc [STEP...]
 *
 * A step is -O, `lower`, the name of another pass, `locals` to read into locals form, or `again` to
 * write the module and read it back.  It prints the failures, and then how many assertions it ran
 * and how many it left out, which are those about the text format.
 *
 * stil leaves linking to its host.  So it is this program that matches imports with exports, and
 * compares the types of functions, globals and tags.
 */
#include <jansson.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#include <stil/base.h>
#include <stil/stil.h>
#include <stil/wasm.h>

enum { MOST_INSTANCES = 2000, MOST_IMPORTS = 200, MOST_VALUES = 1000 };

typedef struct {
    stil_module *source, *lowered;
    stil_code *code;
    const char *name, *registered_as;
} instance;

static instance instances[MOST_INSTANCES], *latest;
static size_t num_instances;
static stil_registry *registry;
static stil_engine engine;
static char **steps;
static const char *folder;

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static bool is_same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* ---- Reading and compiling ---- */

static bool has_step(const char *step)
{
    char **at = steps;
    while (*at && !is_same(*at, step))
        at++;
    return *at;
}

static stil_module *read_bytes(char *bytes, size_t size)
{
    stil_module *m =
        stil_read_wasm("test", bytes, size, has_step("locals") ? STIL_KEEP_LOCALS : 0, NULL);
    free(bytes);
    return m;
}

static stil_module *read_named(const json_t *command)
{
    enum { LARGEST = 1 << 22 };
    char path[4096], *bytes = malloc(LARGEST);
    snprintf(path, sizeof path, "%s/%s", folder, text_in(command, "filename"));
    FILE *file = fopen(path, "rb");
    if (!file || !bytes)
        exit(2);
    const size_t size = fread(bytes, 1, LARGEST, file);
    fclose(file);
    return read_bytes(bytes, size);
}

static stil_module *write_and_read(stil_module *m)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    stil_print_wasm(file, m, 0);
    fclose(file);
    stil_print_diagnostics(stdout, m, 0);
    stil_module_release(m);
    return read_bytes(bytes, size);
}

static stil_module *take_steps(stil_module *m)
{
    const stil_pipeline_options checked = {.verify_each = true};
    for (char **step = steps; *step; step++) {
        const stil_pass *pass = stil_find_pass(registry, *step);
        if (is_same(*step, "again"))
            m = write_and_read(m);
        else if (is_same(*step, "-O"))
            stil_optimize(m, &checked);
        else if (pass)
            stil_run_passes(m, &pass, 1, &checked);
    }
    if (stil_module_il(m) == wasm_il())
        stil_lower(m);
    return m;
}

static const char *caller_name(const stil_node *f)
{
    static char name[32];
    snprintf(name, sizeof name, "caller %u", stil_id(f));
    return name;
}

/* An exnref is a tuple, and is null if its first word is. */
static base_var word_of(base_builder b, base_var value)
{
    return stil_type_kind_of(base_type_of(value)) == STIL_TYPE_TUPLE ? base_element(b, value, 0)
                                                                     : value;
}

static int op_for(const char *stem, const stil_type *type)
{
    char name[32];
    snprintf(name, sizeof name, "%s_%s", stem,
             stil_type_num_lanes(type) ? "lanes" : stil_type_name(type));
    return stil_find_op(base_il(), name);
}

/* It takes the arguments from an array that has two words for each, and leaves the results there.
 */
static void add_caller(stil_module *m, stil_func *f)
{
    const stil_type *pointer = STIL_PTR;
    const base_func caller =
        base_new_func(m, caller_name(f), stil_func_type(m, &pointer, 1, NULL, 0));
    stil_set_linkage(caller.raw, STIL_EXPORTED);
    const base_builder b = base_build(caller, 0);
    base_var args[MOST_VALUES];
    for (size_t i = 0; i < stil_num_params(f); i++) {
        const stil_type *type = stil_type_of(stil_param(f, i));
        base_var at = base_op_add_ptr(b, base_param(caller, 0), base_i64(b, 16 * (int64_t)i));
        const stil_rhs load = {STIL_RHS_OP, op_for("load", type), NULL, &at.raw,
                               1,           .result_types = &type};
        args[i].raw = op_for("load", type) < 0
                          ? stil_default_value(caller.raw, type)
                          : stil_result(stil_emit_rhs(b.raw, &load, NULL, 0), 0);
    }
    const base_assign call = base_call(b, (base_func){f}, args, stil_num_params(f));
    for (size_t i = 0; i < stil_num_results(call.raw); i++) {
        const base_var at = base_op_add_ptr(b, base_param(caller, 0), base_i64(b, 16 * (int64_t)i));
        const base_var word = word_of(b, base_result(call, i));
        stil_emit(b.raw, op_for("store", base_type_of(word)), NULL,
                  (stil_var *[]){at.raw, word.raw}, 2);
    }
    base_finish(b);
}

/* ---- Linking ---- */

static bool is_item(const stil_node *s, const char *kind)
{
    return stil_node_kind_of(s) == STIL_NODE_ITEM && is_same(stil_item_kind(s), kind);
}

/* What the lowering has made for an export, by how its name begins. */
static stil_node *lowered_export(const instance *in, const char *start, const char *name)
{
    for (stil_node *s = stil_first_symbol(in->lowered); s; s = stil_next_symbol(s))
        if (stil_linkage_of(s) == STIL_EXPORTED &&
            strncmp(stil_name(s), start, strlen(start)) == 0 &&
            is_same(stil_annotation(s, "name"), name))
            return s;
    return NULL;
}

static void *address_of_export(const instance *in, const char *start, const char *name)
{
    const stil_c_func accessor =
        stil_code_func(in->code, stil_name(lowered_export(in, start, name)));
    return accessor ? ((void *(*)(void))accessor)() : NULL;
}

static const instance *registered(const char *name)
{
    for (size_t i = num_instances; i-- > 0;)
        if (is_same(instances[i].registered_as, name))
            return &instances[i];
    return NULL;
}

static const stil_node *source_export(const instance *in, const char *name)
{
    for (const stil_node *s = in ? stil_first_symbol(in->source) : NULL; s; s = stil_next_symbol(s))
        if (is_item(s, "exports") && is_same(stil_item_attrs(s)[0].string, name))
            return stil_item_attrs(s)[1].symbol;
    return NULL;
}

static bool fits(const stil_node *wanted, const stil_node *given)
{
    if (stil_node_kind_of(wanted) != stil_node_kind_of(given))
        return false;
    if (stil_node_kind_of(wanted) != STIL_NODE_ITEM)
        return is_same(stil_type_name(stil_type_of(wanted)), stil_type_name(stil_type_of(given))) &&
               !stil_annotation(wanted, "constant") == !stil_annotation(given, "constant");
    return is_item(given, stil_item_kind(wanted)) &&
           (!is_item(given, "tag") || is_same(stil_type_name(stil_item_attrs(wanted)[0].type),
                                              stil_type_name(stil_item_attrs(given)[0].type)));
}

static bool can_link(const stil_module *m)
{
    for (const stil_node *s = stil_first_symbol(m); s; s = stil_next_symbol(s)) {
        const stil_attr *attrs = is_item(s, "imports") ? stil_item_attrs(s) : NULL;
        if (attrs &&
            !fits(attrs[1].symbol, source_export(registered(attrs[2].string), attrs[0].string)))
            return false;
    }
    return true;
}

static stil_code *compile(stil_module *m)
{
    stil_import imports[MOST_IMPORTS] = {{"calloc", .func = (stil_c_func)calloc},
                                         {"free", .func = (stil_c_func)free}};
    size_t count = 2;
    for (stil_node *s = stil_first_symbol(m); s; s = stil_next_symbol(s)) {
        const instance *from = registered(stil_annotation(s, "from"));
        const char *name = stil_annotation(s, "name");
        const bool is_func = stil_node_kind_of(s) == STIL_NODE_FUNC;
        if (from && stil_linkage_of(s) == STIL_IMPORTED && count < MOST_IMPORTS)
            imports[count++] = (stil_import){
                stil_name(s),
                stil_code_func(from->code, stil_name(lowered_export(from, "wasm_", name))),
                is_func ? NULL : address_of_export(from, "wasm_", name)};
        if (is_func && name && stil_linkage_of(s) == STIL_EXPORTED)
            add_caller(m, s);
    }
    stil_code *code =
        stil_compile(m, &(stil_engine_options){engine, 0, imports, .num_imports = count});
    for (stil_node *s = stil_first_symbol(m); code && s; s = stil_next_symbol(s)) {
        const instance *from = registered(stil_annotation(s, "from"));
        void **link = from ? stil_code_data(code, stil_name(s), sizeof *link) : NULL;
        if (link)
            *link = address_of_export(from, "record_", stil_annotation(s, "name"));
    }
    return code;
}

static void call_instantiate(void *code)
{
    stil_code_func(code, "instantiate_wasm")();
}

/* Each instance is kept, since another's table may hold its functions.  It takes the modules. */
static stil_trap_code instantiate(stil_module *source, stil_module *twin)
{
    if (num_instances == MOST_INSTANCES)
        exit(2);
    instance *in = &instances[num_instances++];
    *in = (instance){source, .lowered = take_steps(twin)};
    if (stil_ok(source) && !can_link(source))
        return STIL_TRAP_BAD_CALL;
    in->code = compile(in->lowered);
    stil_print_diagnostics(stdout, in->lowered, 0);
    const stil_trap_code trap =
        in->code ? stil_guard(call_instantiate, in->code, NULL) : STIL_TRAP_NO_MEANING;
    latest = trap ? latest : in;
    return trap;
}

static void add_spectest(void)
{
    static const char text[] =
        "stil 1 wasm\n"
        "item @memory = memory<1, 2>\n item @table = table<10, 20, funcref>\n"
        "global @global_i32: i32 = 666 [constant]\n global @global_i64: i64 = 666 [constant]\n"
        "global @global_f32: f32 = 666.6 [constant]\n global @global_f64: f64 = 666.6 [constant]\n"
        "func @print() { }\n func @print_i32(%a: i32) { }\n func @print_i64(%a: i64) { }\n"
        "func @print_f32(%a: f32) { }\n func @print_f64(%a: f64) { }\n"
        "func @print_i32_f32(%a: i32, %b: f32) { }\n func @print_f64_f64(%a: f64, %b: f64) { }\n";
    stil_module *twins[2];
    for (size_t i = 0; i < 2; i++) {
        twins[i] = stil_read_text(registry, "spectest", text, sizeof text - 1, NULL);
        for (stil_node *s = stil_first_symbol(twins[i]); s && !is_item(s, "exports");
             s = stil_next_symbol(s))
            stil_new_item(twins[i], caller_name(s), "exports",
                          (stil_attr[]){{.string = stil_name(s)}, {.symbol = s}});
    }
    if (instantiate(twins[0], twins[1]))
        exit(2);
    latest->registered_as = "spectest";
}

/* ---- Actions ---- */

static instance *instance_for(const char *name)
{
    for (size_t i = num_instances; name && i-- > 0;)
        if (is_same(instances[i].name, name))
            return &instances[i];
    return latest;
}

/* A reference of the host's is its number and 1. */
static uint64_t word_for(const char *type, const char *text)
{
    return is_same(text, "null") ? 0 : strtoull(text, NULL, 10) + is_same(type, "externref");
}

/* Any value but a v128 is one lane. */
typedef struct {
    const char *type, *texts[16];
    size_t count, size;
} lanes;

static lanes lanes_of(const json_t *value)
{
    const json_t *texts = json_object_get(value, "value");
    const char *type = text_in(value, json_is_array(texts) ? "lane_type" : "type");
    lanes all = {type, {json_string_value(texts)}, 1, strstr(type, "32") ? 4 : 8};
    if (json_is_array(texts)) {
        all.count = json_array_size(texts);
        all.size = 16 / all.count;
    }
    for (size_t i = 0; i < json_array_size(texts); i++)
        all.texts[i] = json_string_value(json_array_get(texts, i));
    return all;
}

static bool is_expected_lane(const char *type, const char *text, uint64_t word)
{
    const bool is_narrow = strstr(type, "32");
    if (!text || (is_same(type, "funcref") && !is_same(text, "null")))
        return word != 0;
    const uint64_t quiet = is_narrow ? 0x7fc00000 : UINT64_C(0x7ff8) << 48;
    const uint64_t magnitude = word & (is_narrow ? INT32_MAX : INT64_MAX);
    return is_same(text, "nan:canonical")    ? magnitude == quiet
           : is_same(text, "nan:arithmetic") ? (magnitude & quiet) == quiet
                                             : word == word_for(type, text);
}

static bool is_expected(const json_t *value, const char *bytes)
{
    const lanes all = lanes_of(value);
    for (size_t i = 0; i < all.count; i++) {
        uint64_t word = 0;
        memcpy(&word, bytes + i * all.size, all.size);
        if (!is_expected_lane(all.type, all.texts[i], word))
            return false;
    }
    return true;
}

static void write_value(const json_t *value, char *bytes)
{
    const lanes all = lanes_of(value);
    for (size_t i = 0; i < all.count; i++)
        memcpy(bytes + i * all.size, &(uint64_t){word_for(all.type, all.texts[i])}, all.size);
}

typedef struct {
    stil_c_func caller;
    char values[MOST_VALUES][16];
} invocation;

static void invoke(void *user)
{
    invocation *call = user;
    ((void (*)(void *))call->caller)(call->values);
}

/* A zero byte in a name is two others in the IL. */
static const char *field_of(const json_t *action)
{
    static char name[8192];
    const json_t *field = json_object_get(action, "field");
    char *end = name;
    for (size_t i = 0; i < json_string_length(field) && i < sizeof name / 2 - 1; i++)
        end = stpcpy(end, json_string_value(field)[i] ? (char[]){json_string_value(field)[i], 0}
                                                      : "\xc0\x80");
    *end = '\0';
    return name;
}

/* STIL_TRAP_USER if the results are not those that are expected. */
static stil_trap_code perform(const json_t *command, bool checks_results)
{
    const json_t *action = json_object_get(command, "action"),
                 *args = json_object_get(action, "args");
    const json_t *expected = json_object_get(command, "expected");
    const instance *in = instance_for(text_in(action, "module"));
    const char *name = field_of(action);
    invocation call = {stil_code_func(in->code, caller_name(lowered_export(in, "wasm_", name))),
                       {{0}}};
    if (!source_export(in, name) || !call.caller)
        return STIL_TRAP_USER;
    for (size_t i = 0; i < json_array_size(args); i++)
        write_value(json_array_get(args, i), call.values[i]);
    const stil_trap_code trap = stil_guard(invoke, &call, NULL);
    if (is_same(text_in(action, "type"), "get"))
        memcpy(call.values, address_of_export(in, "wasm_", name),
               lanes_of(json_array_get(expected, 0)).count *
                   lanes_of(json_array_get(expected, 0)).size);
    for (size_t i = 0; !trap && checks_results && i < json_array_size(expected); i++)
        if (!is_expected(json_array_get(expected, i), call.values[i]))
            return STIL_TRAP_USER;
    return trap;
}

/* ---- Commands ---- */

static stil_trap_code trap_called(const char *text)
{
    static const struct {
        const char *start;
        stil_trap_code code;
    } known[] = {
        {"unreachable", STIL_TRAP_UNREACHABLE},   {"integer divide", STIL_TRAP_DIVIDE_BY_ZERO},
        {"integer overflow", STIL_TRAP_OVERFLOW}, {"invalid conv", STIL_TRAP_BAD_CONVERSION},
        {"out of bounds", STIL_TRAP_BAD_ACCESS},  {"undefined", STIL_TRAP_BAD_ACCESS},
        {"call stack", STIL_TRAP_STACK_OVERFLOW}, {"null exception", STIL_TRAP_BAD_ACCESS}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strncmp(text, known[i].start, strlen(known[i].start)) == 0)
            return known[i].code;
    return STIL_TRAP_BAD_CALL;
}

static bool holds(const json_t *command)
{
    const char *type = text_in(command, "type"), *text = text_in(command, "text");
    if (is_same(type, "register")) {
        instance_for(text_in(command, "name"))->registered_as = text_in(command, "as");
        return true;
    }
    if (is_same(type, "assert_invalid") || is_same(type, "assert_malformed")) {
        stil_module *m = read_named(command);
        const bool is_refused = !stil_ok(m);
        stil_module_release(m);
        return is_refused;
    }
    const stil_trap_code expected = is_same(type, "assert_exception") ? STIL_TRAP_UNCAUGHT
                                    : text                            ? trap_called(text)
                                                                      : STIL_NO_TRAP;
    if (json_object_get(command, "action"))
        return perform(command, is_same(type, "assert_return")) == expected;
    const stil_trap_code trap = instantiate(read_named(command), read_named(command));
    instances[num_instances - 1].name = text_in(command, "name");
    return trap == expected;
}

int main(int argc, char **argv)
{
    json_t *script = argc > 2 ? json_load_file(argv[1], JSON_ALLOW_NUL, NULL) : NULL;
    registry = stil_new_registry();
    if (!script || !stil_register_stock(registry))
        return 2;
    folder = dirname(argv[1]);
    engine = is_same(argv[2], "native") ? STIL_ENGINE_NATIVE
             : is_same(argv[2], "cc")   ? STIL_ENGINE_CC
                                        : STIL_ENGINE_INTERPRETER;
    steps = argv + 3;
    add_spectest();
    const json_t *commands = json_object_get(script, "commands");
    size_t num_run = 0, num_left = 0, num_failed = 0;
    for (size_t i = 0; i < json_array_size(commands); i++) {
        const json_t *command = json_array_get(commands, i);
        const bool is_about_text = is_same(text_in(command, "module_type"), "text");
        *(is_about_text ? &num_left : &num_run) +=
            strncmp(text_in(command, "type"), "assert", 6) == 0;
        if (is_about_text || holds(command))
            continue;
        num_failed++;
        printf("line %lld: %s fails\n", json_integer_value(json_object_get(command, "line")),
               text_in(command, "type"));
    }
    printf("%zu %zu\n", num_run, num_left);
    return num_failed > 0;
}
