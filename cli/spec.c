/* spec.c - reading `Name : attribute types : results : operands : comment`, a line at a time. */
#include "cli/spec.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_OPS = UINT16_MAX, MAX_ITEMS = 256 };

static const char blanks[] = " \t\f\v";
static const char word_chars[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

typedef struct {
    spec *spec;
    const stil_source *source;
    const char *line;
    uint32_t line_number;
} reader;

static stil_pos position_of(const reader *r, const char *at)
{
    return (stil_pos){r->source, r->line_number, (uint32_t)(at - r->line) + 1};
}

static bool expected(const reader *r, const char *at, const char *what)
{
    stil_error(r->spec->log, position_of(r, at),
               *at ? "expected %s, found '%.40s'" : "expected %s%s", what, at);
    return false;
}

/* Beyond ASCII, these are the Latin, Greek and Cyrillic blocks, which C takes in names. */
size_t name_char_length(const char *text, bool is_first)
{
    const unsigned char *at = (const unsigned char *)text;
    if (at[0] < 0x80)
        return at[0] && strchr(word_chars, at[0]) && !(is_first && at[0] <= '9');
    if (at[0] < 0xc3 || at[0] > 0xd3 || (at[1] & 0xc0) != 0x80)
        return 0;
    unsigned code = (at[0] & 0x1fU) << 6 | (at[1] & 0x3fU);
    bool is_sign = code == 0xd7 || code == 0xf7, is_accent = code >= 0x300 && code < 0x370;
    return is_sign || (is_first && is_accent) ? 0 : 2;
}

static bool is_name(const char *text)
{
    const char *at = text;
    for (size_t length; (length = name_char_length(at, at == text));)
        at += length;
    return at > text && !*at;
}

static char *trimmed(char *text)
{
    text += strspn(text, blanks);
    for (size_t length = strlen(text); length > 0 && strchr(blanks, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

/* Cuts off the text before a mark that is in no parentheses.  `*rest` is NULL after the last. */
static char *take_field(char **rest, char mark)
{
    char *field = *rest, *at = field;
    for (size_t depth = 0; *at && (*at != mark || (depth && mark == '*')); at++)
        depth += *at == '(' ? 1 : *at == ')' && depth ? (size_t)-1 : 0;
    *rest = *at ? at + 1 : NULL;
    *at = '\0';
    return trimmed(field);
}

/* ---- Attributes ---- */

static bool add_item(const reader *r, char *name)
{
    spec *s = r->spec;
    for (char *at = name; *at; at += name_char_length(at, at == name))
        if (!name_char_length(at, at == name))
            *at = '_';
    for (size_t i = 0; i < s->num_items; i++)
        if (strcmp(s->items[i].name, name) == 0)
            return true;
    if (s->num_items == MAX_ITEMS)
        return expected(r, name, "at most 256 attribute types that stil does not know");
    s->items[s->num_items++] =
        (stil_item_desc){name, "What an attribute of this type names.", 0, NULL};
    return true;
}

static bool read_attr(const reader *r, char *type, stil_field *field)
{
    static const stil_field known[] = {{STIL_ATTR_INT, "int"},
                                       {STIL_ATTR_STRING, "string"},
                                       {STIL_ATTR_TYPE, "ty"},
                                       {STIL_ATTR_TYPES, "tys"},
                                       {STIL_ATTR_INTS, "shape"}};
    if (!*type || (*type >= '0' && *type <= '9'))
        return expected(r, type, "the type of an attribute");
    field->kind = STIL_ATTR_SYMBOL;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (strcmp(type, known[i].name) == 0)
            field->kind = known[i].kind;
    return field->kind != STIL_ATTR_SYMBOL || add_item(r, type);
}

static bool read_attrs(const reader *r, char *rest, spec_op *op)
{
    static const char *const names[] = {"a1", "a2",  "a3",  "a4",  "a5",  "a6",  "a7",  "a8",
                                        "a9", "a10", "a11", "a12", "a13", "a14", "a15", "a16"};
    for (rest = *rest ? rest : NULL; rest; op->desc.num_attrs++) {
        char *type = take_field(&rest, '*');
        if (op->desc.num_attrs == STIL_FIELDS_MAX)
            return expected(r, type, "at most 16 attributes");
        op->attrs[op->desc.num_attrs].name = names[op->desc.num_attrs];
        if (!read_attr(r, type, &op->attrs[op->desc.num_attrs]))
            return false;
        bool is_symbol = op->attrs[op->desc.num_attrs].kind == STIL_ATTR_SYMBOL;
        op->item_kinds[op->desc.num_attrs] = is_symbol ? type : NULL;
    }
    return true;
}

/* ---- Operators ---- */

static bool read_count(const reader *r, const char *field, const char *what, unsigned *count)
{
    unsigned long number = strtoul(field, NULL, 10);
    *count = (unsigned)number;
    return (*field && !field[strspn(field, "0123456789")] && number <= STIL_FIELDS_MAX) ||
           expected(r, field, what);
}

static bool read_operands(const reader *r, const char *field, spec_op *op)
{
    static const char *const names[] = {"x1", "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",
                                        "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16"};
    for (size_t i = 0; i < STIL_FIELDS_MAX; i++)
        op->operands[i] = (stil_field){STIL_TYPE_ANY, names[i]};
    if (strcmp(field, "*") != 0)
        return read_count(r, field, "a number of operands from 0 to 16, or '*'",
                          &op->desc.num_operands);
    op->operands[0] = (stil_field){STIL_TYPE_MANY, "xs"};
    op->desc.num_operands = 1;
    return true;
}

static bool read_op(const reader *r, char *rest, spec_op *op)
{
    const char *end = rest + strlen(rest);
    char *fields[4];
    for (size_t i = 0; i < 4; i++) {
        if (!rest)
            return expected(r, end,
                            "four fields, as in 'Name : attribute types : results : operands'");
        fields[i] = take_field(&rest, ':');
    }
    bool has_effects = *fields[0] == '!';
    const char *name = trimmed(fields[0] + has_effects);
    if (!is_name(name))
        return expected(r, name, "a name of letters, digits and '_'");
    op->position = position_of(r, name);
    op->desc = (stil_op_desc){name,
                              rest ? trimmed(rest) : "",
                              .traits = has_effects ? STIL_EFFECTS : STIL_PURE,
                              .results = op->results,
                              .operands = op->operands,
                              .attrs = op->attrs};
    return read_attrs(r, fields[1], op) &&
           read_count(r, fields[2], "a number of results from 0 to 16", &op->desc.num_results) &&
           read_operands(r, fields[3], op);
}

static int compare_names(const void *a, const void *b)
{
    const spec_op *x = *(const spec_op *const *)a, *y = *(const spec_op *const *)b;
    int order = strcmp(x->desc.name, y->desc.name);
    return order ? order : (x > y) - (x < y);
}

static bool check_names(const spec *s)
{
    const spec_op **sorted = calloc(s->num_ops, sizeof *sorted);
    for (size_t i = 0; sorted && i < s->num_ops; i++)
        sorted[i] = &s->ops[i];
    if (!sorted)
        return false;
    qsort(sorted, s->num_ops, sizeof *sorted, compare_names);
    for (size_t i = 1; i < s->num_ops; i++) {
        if (strcmp(sorted[i]->desc.name, sorted[i - 1]->desc.name) == 0) {
            stil_error(s->log, sorted[i]->position, "the operator %s is defined twice",
                       sorted[i]->desc.name);
            stil_note(s->log, sorted[i - 1]->position, "it is defined here too");
        }
    }
    free(sorted);
    return true;
}

/* ---- The file ---- */

/* Copies the text with plain line feeds, and makes room for as much as it can define. */
static bool open_spec(spec *s, const char *text, size_t length)
{
    size_t lines = 1, used = 0;
    if (!(s->text = malloc(length + 1)))
        return false;
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '\r' || i + 1 == length || text[i + 1] != '\n')
            s->text[used++] = (char)(text[i] == '\r' ? '\n' : text[i]);
        lines += text[i] == ':';
    }
    s->text[used] = '\0';
    lines = lines / 3 + 1;
    s->ops = calloc(lines <= MAX_OPS ? lines : MAX_OPS + 1, sizeof *s->ops);
    s->items = calloc(MAX_ITEMS, sizeof *s->items);
    return s->ops && s->items;
}

static void read_lines(reader *r)
{
    spec *s = r->spec;
    for (char *line = s->text, *next; line && s->num_ops <= MAX_OPS; line = next) {
        if ((next = strchr(line, '\n')))
            *next++ = '\0';
        r->line = line;
        r->line_number++;
        line += strspn(line, blanks);
        if (*line && *line != '#' && read_op(r, line, &s->ops[s->num_ops]))
            s->num_ops++;
    }
}

bool read_spec(spec *s, const char *name, const char *text, size_t length)
{
    *s = (spec){.log = stil_new_module(base_il(), NULL)};
    size_t mark = length >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    bool is_text = !memchr(text, '\0', length),
         opened = open_spec(s, text + mark, is_text ? length - mark : 0);
    reader r = {s, .source = stil_new_source(s->log, name, opened ? s->text : "",
                                             opened ? strlen(s->text) : 0)};
    const stil_pos start = {r.source, 1, 1};
    if (opened)
        read_lines(&r);
    if (!is_text)
        stil_error(s->log, start, "the file has NUL bytes; if it is in UTF-16, save it as UTF-8");
    else if (opened && stil_ok(s->log) && (s->num_ops == 0 || s->num_ops > MAX_OPS))
        stil_error(s->log, start, "expected from 1 to %d operators", MAX_OPS);
    else if (!opened || (s->num_ops && !check_names(s)))
        stil_error(s->log, start, "out of memory");
    return stil_ok(s->log);
}

void release_spec(spec *s)
{
    stil_module_release(s->log);
    free(s->text);
    free(s->ops);
    free(s->items);
}
