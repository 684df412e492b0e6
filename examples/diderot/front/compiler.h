/* compiler.h - what the files of the front end share.
 *
 * One walk of the syntax tree checks the types and calls the builder.  Each value of the language
 * is one var.  stil turns variables into SSA, and splits tensors into their scalars.
 */
#ifndef COMPILER_H
#define COMPILER_H

#include "../high/services.h"
#include "../syntax/tree.h"
#include "front.h"

enum { MAX_RANK = 8, MAX_SCALARS = 4096, DYNAMIC = -1, SMOOTH = 1000 };

typedef enum { BOOL, INT, STRING, TENSOR, SEQUENCE, IMAGE, KERNEL, FIELD, STRAND } type_kind;

/* No axis has the size 1, so a real is also the vector of a space with one axis. */
typedef struct {
    int rank, sizes[MAX_RANK];
} shape;

typedef struct type {
    type_kind kind;
    shape shape;             /* of a tensor, or of the values of an image or a field */
    int axes;                /* of an image or a field */
    int continuity;          /* of a kernel or a field */
    int length;              /* of a sequence, or DYNAMIC */
    const struct type *item; /* NULL for the sequence {} */
} type;

typedef struct {
    type type;
    stil_var *var;
    stil_pos position;
} value;

typedef struct variable {
    name *name;
    type type;
    const char *role; /* if it cannot be assigned to, what it is: "an input" */
    bool is_global, is_assigned, lacks_value, is_constant;
    int64_t constant;

    /* It is in one of these.  A global field or kernel is a var of `set_up`; see fields.c. */
    stil_local *local;
    stil_global *global;
    stil_var *var;

    int scope, num_branches;
    stil_pos position;
    struct variable *hidden, *older; /* with the same name, and with any */
} variable;

typedef struct function {
    stil_func *func;
    type result, *params;
    int num_params;
    bool is_finished;
    bool waits; /* for a field or an image that gets its value in `initialize` */
} function;

/* A parameter or a state variable of the strand. */
typedef struct {
    const node *declaration;
    type type;
    size_t offset;
    variable *variable; /* in the method that is being built */
} member;

/* Where code can stand.  Sets of these say where something is allowed. */
enum {
    IN_SET_UP = 1 << 0,
    IN_FUNCTION = 1 << 1,
    IN_STATE = 1 << 2,  /* the first values of a strand */
    IN_UPDATE = 1 << 3, /* or in `start` */
    IN_STABILIZE = 1 << 4,
    IN_GLOBAL_STEP = 1 << 5
};

typedef struct {
    source *source;
    stil_module *m;
    const compile_job *job;
    const program_tree *tree;
    program_desc *description;
    const stil_type *real, *integer;
    int num_symbols, num_scalar_steps;

    variable *newest;
    int scope;
    member *members;
    int num_members;
    stil_builder *set_up;
    stil_property *copies; /* fields.c */
    int num_copyings;

    /* Of the function that is being built. */
    stil_builder *b;
    unsigned place;
    int num_branches; /* the ifs and loops around this point */
    stil_pos position;
    type declared; /* of the variable that is being given a value */
    const function *function;
    stil_var *self;
    stil_stmt *steps;   /* the loop of a method, */
    stil_local *status; /* and how it is left */
} compiler;

#define FAIL(c, position, ...) fail((c)->source, position, __VA_ARGS__)
#define NEW(c, type, count) ((type *)allocate((c)->source, (size_t)(count), sizeof(type)))

/* ---- types.c ---- */

extern const type bool_type, int_type, string_type, real_type, strand_type;

type tensor_type(shape s);
type sequence_type(compiler *c, type item, int length);
type type_of_node(compiler *c, const node *spelled);

/* The sizes that are a node's parts, and those of two shapes in turn. */
shape shape_of_node(compiler *c, const node *sizes);
shape join_shapes(compiler *c, shape first, shape second);
shape vector_shape(int size);
shape part_of_shape(shape s, int first_axis, int end_axis);
int count_components(shape s);
bool same_shape(shape a, shape b);

bool is_dynamic(type t);

/* The type of the scalars at the bottom of a value, and how many there are in it or in each item.
 */
type innermost(type t);
int count_scalars(type t);
scalar scalar_of(const compiler *c, type t);

/* As the program's version of the language spells it. */
const char *type_name(compiler *c, type t);
const stil_type *il_type(compiler *c, type t);

/* ---- values.c ---- */

/* Sets the position of what is built next, and of mistakes in it. */
void move_to(compiler *c, stil_pos position);

/* A name for a symbol of the module that no other has. */
const char *symbol_name(compiler *c, const char *wish);

value make_value(const compiler *c, type t, stil_var *var);
value int_value(compiler *c, int64_t integer);
value real_value(compiler *c, double real);
value string_value(compiler *c, const char *text);
value default_value(compiler *c, type t);

_Noreturn void fail_on_type(compiler *c, value found, const char *expected);

/* An int becomes a real, a fixed sequence a dynamic one, and a field one that is less smooth. */
bool is_convertible(type from, type to);
value convert(compiler *c, value v, type to);
type common_type(compiler *c, type first, value second);

/* ---- names.c ---- */

void open_scope(compiler *c);
void close_scope(compiler *c);

/* These start a function of the module, with a scope, and go back to `set_up` from it. */
stil_func *begin_function(compiler *c, const char *title, const stil_type *signature,
                          unsigned place);
void end_function(compiler *c);

/* With a role, the variable is fixed.  The value's var is NULL if it comes later. */
variable *declare(compiler *c, const node *declaration, value initial, const char *role);
value read_variable(compiler *c, const node *use);
value value_of(compiler *c, const variable *v);
void assign(compiler *c, const node *assignment, value v);

/* Whether the expression is an int that is known while compiling. */
bool find_constant(const node *expression, int64_t *result);
int expect_constant(compiler *c, const node *expression, int least, int most);

/* ---- tensors.c.  These serve fields of tensors as well. ---- */

/* Refuses what is no tensor, field or int, and makes an int a real. */
value expect_numeric(compiler *c, value v);
value expect_tensor(compiler *c, value v);

/* Either operand may be a real or a field. */
stil_var *combine(compiler *c, const char *op, stil_var *x, stil_var *y);

/* The type of what is made of both: a field if either is one. */
type joint_type(compiler *c, type first, value second, shape s);

/* The components of a tensor or a field, or the items of a fixed sequence. */
stil_var **unpack(compiler *c, value v);
value pack(compiler *c, type t, stil_var **components);

/* Component by component.  For the second, a scalar stands for a tensor of any shape. */
value map(compiler *c, const char *op, value x);
value zip(compiler *c, const char *op, value x, value y);

/* Sums over the last `count` axes of x and the first of y. */
value contract(compiler *c, value x, value y, int count);
value cross(compiler *c, value x, value y);
value norm(compiler *c, value x);
value trace(compiler *c, value x);
value transpose(compiler *c, value x);
value determinant(compiler *c, value x);
value inverse(compiler *c, value x);
value stack(compiler *c, value *slices, int count);

/* An index of -1 keeps its axis. */
value slice(compiler *c, value x, const int *indices);

/* ---- fields.c ---- */

value coordinates(compiler *c, int axes);
value convolve(compiler *c, value image, value kernel);
value gradient(compiler *c, value field);
value probe(compiler *c, value field, value point);
value is_inside(compiler *c, value point, value field);

/* Makes a var of `set_up` again, in the function that is being built. */
stil_var *copy_from_set_up(compiler *c, stil_var *var);

/* ---- sequences.c ---- */

/* What a loop goes over: the ints from `first` on, or else the items in memory. */
typedef struct {
    type item;
    stil_var *count, *first, *items;
} iteration;

iteration plan_iteration(compiler *c, const node *sequence);
iteration iteration_over(compiler *c, value sequence);
value begin_iteration(compiler *c, const iteration *plan);
void end_iteration(compiler *c);

value sequence_of(compiler *c, value *items, int count);
value sequence_in(compiler *c, type item, stil_var *buffer);
value make_dynamic(compiler *c, value fixed);
value concatenate(compiler *c, value x, value y);
value item_at(compiler *c, value sequence, const node *index);
value collect(compiler *c, const node *range_or_comprehension);

/* Tells the runtime that a strand or a global is about to hold `kept` in place of `old`. */
void keep(compiler *c, type t, stil_var *kept, stil_var *old);

/* ---- reductions.c ---- */

bool is_reduction(const name *n);
value reduce(compiler *c, const node *call);

/* ---- operators.c and functions.c ---- */

typedef struct {
    const char *name; /* of the operator in the IL */
    value *args;
    int count;
} application;

/* A list of these ends in one with no spelling. */
typedef struct {
    const char *spelling;
    int count;
    value (*translate)(compiler *c, const application *a);
    const char *name;
} builtin;

extern const builtin operators[], builtin_functions[];

/* The operator is "min" or "max".  Of a NaN and a number, it gives the first. */
stil_var *extreme(compiler *c, const char *op, stil_var *x, stil_var *y);

/* ---- expressions.c and statements.c ---- */

value expression(compiler *c, const node *e);
value expression_as(compiler *c, const node *e, type t);
value load_file(compiler *c, type t, stil_var *path);
void expect_place(compiler *c, unsigned places, const char *what);

/* Returns whether control can come to its end.  It takes NULL. */
bool statement(compiler *c, const node *s);
value initial_value(compiler *c, const node *declaration, type t);

/* ---- strands.c ---- */

void translate_strand(compiler *c);
void create_strand(compiler *c, const node *new);
void create_first_strands(compiler *c);
value read_member(compiler *c, const node *selection);
value query_sphere(compiler *c, const application *a);

/* The set "all", "active" or "stable"; or -1. */
int strand_set_named(const char *text);

#endif
