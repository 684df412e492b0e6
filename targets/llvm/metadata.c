/* metadata.c - source positions as debug locations, and regions as types that do not alias. */
#include <inttypes.h>

#include "il/analysis/memory/extents.h"
#include "il/tree.h"
#include "targets/llvm/writer.h"

/* Begins a node of metadata, and returns its number. */
static uint32_t add_node(llvm_writer *w, const char *kind)
{
    say(&w->metadata, "!%" PRIu32 " = %s(", ++w->num_metadata, kind);
    return w->num_metadata;
}

static uint32_t file_of(llvm_writer *w, const stil_source *source)
{
    span key = {(const char *)&source, sizeof source};
    map_entry *entry = map_find(&w->files, key);
    if (!entry && (key.at = module_copy(w->b.m, key.at, key.length)) &&
        (entry = map_insert(w->b.heap, &w->files, key))) {
        entry->number = add_node(w, "!DIFile");
        say_text(&w->metadata, "filename: ");
        say_llvm_string(&w->metadata, source->name, strlen(source->name));
        say_text(&w->metadata, ", directory: \".\")\n");
    }
    return entry ? (uint32_t)entry->number : 0;
}

static bool is_complete(stil_pos position)
{
    return position.source && position.line;
}

/* Its own, or else the first that its body has. */
static stil_pos position_of_func(const stil_func *f)
{
    if (is_complete(f->symbol.position))
        return f->symbol.position;
    EACH_BLOCK (b, f) {
        EACH_NODE (a, f, b->node.first)
            if (is_complete(position_of(a)))
                return position_of(a);
        if (is_complete(position_of(b)))
            return position_of(b);
    }
    return (stil_pos){0};
}

uint32_t describe_func(llvm_writer *w, const stil_func *f)
{
    stil_pos position = position_of_func(f);
    w->subprogram = w->scope = w->location = 0;
    if (!position.source)
        return 0;
    uint32_t file = file_of(w, position.source);
    if (!w->unit) {
        w->unit = add_node(w, "distinct !DICompileUnit");
        say(&w->metadata,
            "language: DW_LANG_C11, file: !%" PRIu32
            ", producer: \"stil\", emissionKind: FullDebug)\n",
            file);
    }
    w->subprogram = w->scope = add_node(w, "distinct !DISubprogram");
    say_text(&w->metadata, "name: ");
    say_llvm_string(&w->metadata, f->symbol.notes.name, strlen(f->symbol.notes.name));
    say(&w->metadata,
        ", file: !%" PRIu32 ", line: %" PRIu32 ", scopeLine: %" PRIu32
        ", type: !0, spFlags: DISPFlagDefinition, unit: !%" PRIu32 ")\n",
        file, position.line, position.line, w->unit);
    w->position = (stil_pos){position.source, 0, 0};
    locate_at(w, position);
    return w->subprogram;
}

/* What has no position goes on at the last one. */
void locate_at(llvm_writer *w, stil_pos position)
{
    stil_pos last = w->position;
    if (!w->subprogram || !is_complete(position) ||
        (position.source == last.source && position.line == last.line &&
         position.column == last.column))
        return;
    if (position.source != last.source) {
        uint32_t file = file_of(w, position.source);
        w->scope = add_node(w, "!DILexicalBlockFile");
        say(&w->metadata, "scope: !%" PRIu32 ", file: !%" PRIu32 ", discriminator: 0)\n",
            w->subprogram, file);
    }
    w->position = position;
    w->location = add_node(w, "!DILocation");
    say(&w->metadata, "line: %" PRIu32 ", column: %" PRIu32 ", scope: !%" PRIu32 ")\n",
        position.line, position.column > UINT16_MAX ? 0 : position.column, w->scope);
}

static uint32_t new_region(llvm_writer *w, const char *name)
{
    if (!w->all_regions)
        say(&w->metadata, "!%" PRIu32 " = !{!\"stil regions\"}\n",
            w->all_regions = ++w->num_metadata);
    const uint32_t type = ++w->num_metadata;
    say(&w->metadata, "!%" PRIu32 " = !{!", type);
    say_llvm_string(&w->metadata, name, strlen(name));
    say(&w->metadata,
        ", !%" PRIu32 ", i64 0}\n!%" PRIu32 " = !{!%" PRIu32 ", !%" PRIu32 ", i64 0}\n",
        w->all_regions, type + 1, type, type);
    return ++w->num_metadata;
}

/* Loads of constants are in a scope that no store touches.  `!invariant.load` would say that the
 * bytes were always so, even before a stack slot was zeroed. */
static uint32_t scope_of_constants(llvm_writer *w)
{
    if (w->constants)
        return w->constants;
    const uint32_t domain = w->num_metadata + 1, scope = domain + 1;
    w->constants = w->num_metadata += 3;
    say(&w->metadata,
        "!%" PRIu32 " = distinct !{!%" PRIu32 "}\n!%" PRIu32 " = distinct !{!%" PRIu32 ", !%" PRIu32
        "}\n!%" PRIu32 " = !{!%" PRIu32 "}\n",
        domain, domain, scope, scope, domain, w->constants, scope);
    return w->constants;
}

void say_region(llvm_writer *w, const node *a)
{
    const char *name = region_of(w->f, a);
    if (!a->type || (name && strcmp(name, CONSTANT_REGION) == 0))
        say(&w->line, ", !%s !%" PRIu32, a->type ? "alias.scope" : "noalias",
            scope_of_constants(w));
    map_entry *entry = name ? map_insert(w->b.heap, &w->regions, span_of(name)) : NULL;
    if (!entry)
        return;
    entry->number = entry->number ? entry->number : new_region(w, name);
    say(&w->line, ", !tbaa !%zu", entry->number);
}

void say_metadata(llvm_writer *w, buffer *out)
{
    if (!w->unit) {
        say_buffer(out, &w->metadata);
        return;
    }
    uint32_t next = w->num_metadata + 1;
    say(out,
        "\n!llvm.dbg.cu = !{!%" PRIu32 "}\n!llvm.module.flags = !{!%" PRIu32 ", !%" PRIu32 "}\n",
        w->unit, next, next + 1);
    say_text(out, "!0 = !DISubroutineType(types: !{})\n");
    say_buffer(out, &w->metadata);
    say(out,
        "!%" PRIu32 " = !{i32 2, !\"Debug Info Version\", i32 3}\n!%" PRIu32
        " = !{i32 7, !\"Dwarf Version\", i32 4}\n",
        next, next + 1);
}
