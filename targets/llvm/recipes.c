/* recipes.c - follows a recipe, and declares what it calls. */
#include "targets/llvm/recipes.h"

#include "il/module/diagnostic.h"
#include "il/module/symbol.h"
#include "il/syntax/read_value.h"
#include <inttypes.h>

/* ---- Declarations ---- */

void declare_once(llvm_writer *w, span name, const char *type)
{
    const char *params = strrchr(type, '(');
    if (!params || map_find(&w->declared, name) ||
        !(name.at = module_copy(w->b.m, name.at, name.length)))
        return;
    map_insert(w->b.heap, &w->declared, name);
    symbol *own = find_symbol(w->b.m, name);
    if (!own || own->linkage != STIL_IMPORTED) {
        say(&w->declarations, "declare %.*s@%s%s\n", (int)(params - type), type, name.at, params);
        return;
    }
    /* The module imports the intrinsic too.  It has one type, and cannot be cast to another. */
    buffer imported = {w->b.heap, {0}};
    say_symbol_type(w, &imported, own);
    if (strcmp(text_of(&imported), type) != 0)
        report(blame_node(own), "@%s clashes with LLVM's intrinsic of that name, which is %s",
               name.at, type);
    vec_free(imported.heap, &imported.text);
}

/* The module may import it too, at a type of its own. */
void say_c_function(llvm_writer *w, buffer *out, span name, const char *type)
{
    const symbol *own = find_symbol(w->b.m, name);
    if (own && own->linkage == STIL_IMPORTED && own->kind == NODE_FUNC) {
        say_text(out, "bitcast (");
        say_symbol_type(w, out, own);
        say(out, "* %s to %s*)", w->b.names[own->id], type);
    } else {
        declare_once(w, name, type);
        say(out, "@%.*s", SPAN_ARGS(name));
    }
}

/* NULL after the last.  A constant vector has commas of its own. */
static const char *next_argument(const char *at)
{
    while (*(at += strcspn(at, "<,")) == '<')
        at += strcspn(at, ">");
    return *at ? at + 2 : NULL;
}

/* The call in `w->line` has all that its declaration needs: each argument begins with its type. */
static void declare_intrinsic(llvm_writer *w)
{
    const char *line = text_of(&w->line), *name = strstr(line, "@llvm.");
    if (!name)
        return;
    const char *result = strstr(line, "call ") + strlen("call "), *at = strchr(name, '(');
    span called = {name + 1, (size_t)(at - name - 1)};
    buffer type = {w->b.heap, {0}};
    say(&type, "%.*s(", (int)(name - result), result);
    for (at++; at; at = next_argument(at)) {
        const size_t lanes = *at == '<' ? strcspn(at, ">") : 0;
        say(&type, "%.*s%s", (int)(lanes + strcspn(at + lanes, " ")), at,
            next_argument(at) ? ", " : ")");
    }
    declare_once(w, called, text_of(&type));
    vec_free(type.heap, &type.text);
}

/* ---- Following a recipe ---- */

static void say_placeholder(llvm_writer *w, const node *a, char which, uint32_t number)
{
    const stil_func *f = w->f;
    const stil_type *first = type_of(f, operand(f, a, 0));
    const stil_type *made = num_results(a) ? type_of(f, result(f, a, 0)) : first;
    if (which >= 'a' && which <= 'c')
        say_operand(w, &w->line, operand(f, a, (size_t)(which - 'a') % num_operands(a)));
    else if (which == 'r' || which == 's')
        say_operand(w, &w->line, result(f, a, which == 's'));
    else if (is_digit(which))
        say(&w->line, "%%t.%" PRIu32 ".%c", number, which);
    else if (which == 'T' || which == 'R' || which == 'V')
        say_text(&w->line,
                 llvm_type(w, which == 'T'   ? first
                              : which == 'R' ? made
                                             : type_of(f, operand(f, a, num_operands(a) - 1))));
    else if (which == 'i' || which == 'j')
        say_intrinsic_type(&w->line, which == 'i' ? first : made);
    else if (which == 'm' || which == 'I')
        say(&w->line, which == 'm' ? "%" PRIu32 : "i%" PRIu32, first->size * 8 - (which == 'm'));
    else if (which == 'n')
        say(&w->line, "%" PRId64, first == STIL_I32 ? INT32_MIN : INT64_MIN);
    else
        say(&w->line, "%d",
            which == 'Z'   ? STIL_TRAP_DIVIDE_BY_ZERO
            : which == 'O' ? STIL_TRAP_OVERFLOW
            : which == 'A' ? STIL_TRAP_BAD_ACCESS
                           : STIL_TRAP_BAD_CONVERSION);
}

void follow_recipe(llvm_writer *w, const node *a, const char *at)
{
    uint32_t number = ++w->num_temporaries;
    w->traps |= strstr(at, "trap_if") != NULL;
    while (*at) {
        size_t length = strcspn(at, "$;");
        say_span(&w->line, at, length);
        at += length;
        if (*at == '$') {
            say_placeholder(w, a, at[1], number);
            at += 2;
            if (*at)
                continue;
        }
        at += *at == ';';
        declare_intrinsic(w);
        if (w->names_regions && role_of(w->f, a) >= STIL_ROLE_LOAD &&
            (strstr(text_of(&w->line), " = load ") || strncmp(text_of(&w->line), "store ", 6) == 0))
            say_region(w, a);
        end_instruction(w);
    }
}
