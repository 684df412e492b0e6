/* instructions.c - writing an instruction, and moving values to and from memory. */
#include <inttypes.h>

#include "targets/llvm/writer.h"

temporary new_temporary(llvm_writer *w)
{
    temporary t;
    snprintf(t.name, sizeof t.name, "%%t.%" PRIu32, ++w->num_temporaries);
    return t;
}

temporary new_alloca(llvm_writer *w, const char *type)
{
    temporary slot = new_temporary(w);
    say(&w->allocas, "  %s = alloca %s, align 16\n", slot.name, type);
    return slot;
}

void end_instruction(llvm_writer *w)
{
    say_text(&w->code, "  ");
    say_buffer(&w->code, &w->line);
    say(&w->code, w->location ? ", !dbg !%" PRIu32 "\n" : "\n", w->location);
}

void begin_definition(llvm_writer *w, const node *var)
{
    say(&w->line, "%%%s = ", local_name(w, var));
}

temporary instruction(llvm_writer *w, const char *format, ...)
{
    temporary t = new_temporary(w);
    va_list args;
    va_start(args, format);
    say(&w->line, "%s = ", t.name);
    say_formatted(&w->line, format, args);
    va_end(args);
    end_instruction(w);
    return t;
}

/* ---- Values as memory and aggregates hold them ---- */

static bool changes_in_memory(const llvm_writer *w, const node *var)
{
    return var->type == STIL_TYPE_BOOL || is_vector(type_of(w->f, var));
}

/* No cast leads between a vector and an array.  This stores one, and gives the place of the other.
 */
static temporary exchange_in_slot(llvm_writer *w, const char *from, const char *typed_value,
                                  const char *to)
{
    const temporary slot = new_alloca(w, from);
    say(&w->line, "store %s, %s* %s, align 1", typed_value, from, slot.name);
    end_instruction(w);
    return instruction(w, "bitcast %s* %s to %s*", from, slot.name, to);
}

static const char *typed_temporary(llvm_writer *w, const char *type, temporary value)
{
    w->scratch.text.count = 0;
    say(&w->scratch, "%s %s", type, value.name);
    return text_of(&w->scratch);
}

const char *stored_form(llvm_writer *w, const node *var)
{
    if (!changes_in_memory(w, var))
        return typed_text(w, var);
    const stil_type *type = type_of(w->f, var);
    const char *stored = memory_type(w, type);
    if (type == STIL_BOOL)
        return typed_temporary(w, stored, instruction(w, "zext %s to i8", typed_text(w, var)));
    const temporary place = exchange_in_slot(w, llvm_type(w, type), typed_text(w, var), stored);
    return typed_temporary(w, stored,
                           instruction(w, "load %s, %s* %s", stored, stored, place.name));
}

temporary begin_reading(llvm_writer *w, const node *var)
{
    const temporary read = new_temporary(w);
    if (changes_in_memory(w, var))
        say(&w->line, "%s = ", read.name);
    else
        begin_definition(w, var);
    return read;
}

void end_reading(llvm_writer *w, const node *var, temporary read)
{
    end_instruction(w);
    if (!changes_in_memory(w, var))
        return;
    const stil_type *type = type_of(w->f, var);
    const char *stored = memory_type(w, type), *own = llvm_type(w, type);
    if (type == STIL_BOOL) {
        say(&w->line, "%%%s = trunc i8 %s to i1", local_name(w, var), read.name);
    } else {
        const temporary place = exchange_in_slot(w, stored, typed_temporary(w, stored, read), own);
        say(&w->line, "%%%s = load %s, %s* %s, align 1", local_name(w, var), own, own, place.name);
    }
    end_instruction(w);
}

void load(llvm_writer *w, const node *var, const char *place)
{
    const char *type = memory_type(w, type_of(w->f, var));
    temporary read = begin_reading(w, var);
    say(&w->line, "load %s, %s* %s", type, type, place);
    end_reading(w, var, read);
}

void store(llvm_writer *w, const node *var, const char *place)
{
    const char *value = stored_form(w, var);
    say(&w->line, "store %s, %s* %s", value, memory_type(w, type_of(w->f, var)), place);
    end_instruction(w);
}
