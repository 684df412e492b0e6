/* reference.c - an IL's reference page, in Markdown, from its descriptors. */
#include <string.h>

#include <stil/lower.h>
#include <stil/text.h>

#include "il/edit/typing.h"
#include "il/syntax/keywords.h"
#include "il/types/descriptors.h"

/* Text in a table's cell, where a bar or a line's end would end the cell. */
static void put_cell(FILE *file, const char *text)
{
    for (; text && *text; text++) {
        if (*text == '|')
            putc('\\', file);
        putc(*text == '\n' ? ' ' : *text, file);
    }
}

static void put_attr_fields(FILE *file, attr_fields fields)
{
    for (size_t i = 0; i < fields.count; i++)
        fprintf(file, "%s%s: %s%s", i ? ", " : "<", fields.fields[i].name,
                attr_kind_names[fields.fields[i].kind], i + 1 == fields.count ? ">" : "");
}

/* Opens the backquotes, and writes the name as the text form does. */
static void put_entry_name(FILE *file, const char *qualifier, const char *name)
{
    fprintf(file, "`%s%s%s", qualifier ? qualifier : "", qualifier ? "." : "", name);
}

static void put_signature(FILE *file, const stil_il *il, const stil_op_desc *op)
{
    put_attr_fields(file, op_attr_fields(op));
    putc('(', file);
    for (size_t i = 0; i < op->num_operands; i++)
        fprintf(file, "%s%s%s%s", i ? ", " : "", op->operands[i].name ? op->operands[i].name : "",
                op->operands[i].name ? ": " : "", type_kind_name(il, op->operands[i].kind));
    putc(')', file);
    for (size_t i = 0; i < op->num_results; i++)
        fprintf(file, "%s%s", i ? ", " : " -> ", type_kind_name(il, op->results[i].kind));
    putc('`', file);
}

static void put_op(FILE *file, const stil_il *il, int opcode)
{
    const stil_op_desc *op = il->ops[opcode];
    fputs("| ", file);
    put_entry_name(file, op_qualifier(il, opcode), op->name);
    put_signature(file, il, op);
    fputs(" |", file);
    stil_traits traits = stil_op_traits(op);
    fputs(traits & ~(unsigned)STIL_COMMUTATIVE ? "" : " pure", file);
    for (size_t i = 0; i < NUM_TRAITS; i++)
        if (traits >> i & 1)
            fprintf(file, " %s", trait_words[i]);
    fputs(" | ", file);
    put_cell(file, op->doc);
    for (const stil_clause *c = op->clauses; (c = stil_find_clause(c, STIL_CLAUSE_TRAP_IF)); c++) {
        if (stil_trap_name(c->number))
            fprintf(file, " Traps with `%s` if `", stil_trap_name(c->number));
        else
            fprintf(file, " Traps with %u if `", c->number);
        put_cell(file, c->text);
        fputs("`.", file);
    }
    for (const stil_clause *c = op->clauses; (c = stil_find_clause(c, STIL_CLAUSE_FORM)); c++)
        fprintf(file, " Specialises to `%s`.", il->ops[c->number]->name);
    const stil_clause *meaning = stil_find_clause(op->clauses, STIL_CLAUSE_C);
    fputs(meaning ? " | `" : " |", file);
    put_cell(file, meaning ? meaning->text : NULL);
    fputs(meaning ? "` |\n" : " |\n", file);
}

static void put_rewrite(FILE *file, const stil_il *il, const stil_rewrite_desc *rule)
{
    fprintf(file, "| `%s` | `", rule->name);
    put_cell(file, rule->pattern);
    fputs("` | `", file);
    put_cell(file, rule->replacement);
    fputs("` |", file);
    for (const stil_clause *c = rule->clauses; c && c->kind != STIL_CLAUSE_END; c++) {
        if (c->kind == STIL_CLAUSE_STOCK)
            continue;
        fputs(c == rule->clauses ? " `" : ", `", file);
        put_cell(file, c->text);
        putc('`', file);
        if (c->kind != STIL_CLAUSE_WHEN)
            fprintf(file, " is a %s %s", c->kind == STIL_CLAUSE_LET ? "computed" : "constant",
                    type_kind_name(il, c->number));
    }
    fputs(" |\n", file);
}

bool stil_print_reference(FILE *file, const stil_il *il)
{
    if (!file || !il)
        return false;
    fprintf(file, "# The IL `%s`\n", il->name);
    if (il->parent)
        fprintf(file, "\nIt has all of the IL `%s`, and what follows.\n", il->parent->name);
    if (stil_lowering_target(il))
        fprintf(file, "%sIt lowers to `%s`.\n", il->parent ? "" : "\n",
                stil_lowering_target(il)->name);
    fputs(il->num_types ? "\n## Types\n\n| Type | Meaning |\n|---|---|\n" : "", file);
    for (size_t i = 0; i < il->num_types; i++) {
        fputs("| ", file);
        put_entry_name(file, type_qualifier(il, (int)i), il->types[i]->name);
        fputs("` | ", file);
        put_cell(file, il->types[i]->doc);
        fputs(" |\n", file);
    }
    fputs(il->num_items ? "\n## Items\n\n| Item | Meaning |\n|---|---|\n" : "", file);
    for (size_t i = 0; i < il->num_items; i++) {
        fprintf(file, "| `%s", il->items[i]->name);
        put_attr_fields(file, item_attr_fields(il->items[i]));
        fputs("` | ", file);
        put_cell(file, il->items[i]->doc);
        fputs(" |\n", file);
    }
    span before = {0};
    for (size_t i = il->parent ? il->parent->num_ops : 0; i < il->num_ops; i++) {
        span table = table_name(il->ops[i]->table);
        if (!before.at || table.length != before.length ||
            memcmp(table.at, before.at, table.length) != 0)
            fprintf(file,
                    "\n## The table `%.*s`\n\n| Operator | Traits | Meaning | In C "
                    "|\n|---|---|---|---|\n",
                    SPAN_ARGS(table));
        put_op(file, il, (int)i);
        before = table;
    }
    if (il->num_rewrites)
        fputs("\n## Rewrite rules\n\n| Rule | Pattern | Replacement | Where |\n|---|---|---|---|\n",
              file);
    for (size_t i = 0; i < il->num_rewrites; i++)
        put_rewrite(file, il, il->rewrites[i]);
    return fflush(file) == 0 && !ferror(file);
}
