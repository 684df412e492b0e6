/* attr.c - checking, copying, comparing and hashing attributes. */
#include "il/types/attr.h"

#include <string.h>

#include "il/checks.h"

static bool check_symbol(blame where, const stil_node *handle)
{
    const symbol *s = symbol_node(handle);
    if (!handle)
        return report_poison(where, "the symbol of an attribute");
    if (s && s->module != where.module)
        return report(where, "an attribute refers to @%s of %s", s->notes.name,
                      describe_home(s->module, where.module));
    if (!s || s->erased)
        return report(where, "an attribute refers to something that is no symbol of this module");
    return true;
}

static bool check_attr(blame where, attr_fields fields, size_t index, const stil_attr *attr)
{
    const unsigned kind = fields.fields[index].kind;
    /* Strings and lists all keep their pointer first, and lists their count next. */
    if ((kind == STIL_ATTR_STRING || (is_list_attr(kind) && attr->ints.count)) && !attr->string)
        return report(where, "the attribute '%s' of %s is missing (NULL)",
                      fields.fields[index].name, fields.owner);
    const stil_types types = attr_types(kind, attr);
    for (size_t i = 0; i < types.count; i++)
        if (!check_type(where, types.items[i]))
            return false;
    const stil_symbols symbols = attr_symbols(kind, attr);
    for (size_t i = 0; i < symbols.count; i++)
        if (!check_symbol(where, symbols.items[i]))
            return false;
    return true;
}

bool check_attrs(blame where, attr_fields fields, const stil_attr *attrs)
{
    if (fields.count && !attrs)
        return report(where, "%s expects %zu attribute%s, found none", fields.owner, fields.count,
                      fields.count == 1 ? "" : "s");
    for (size_t i = 0; i < fields.count; i++)
        if (!check_attr(where, fields, i, &attrs[i]))
            return false;
    return true;
}

/* The bytes that are an attribute's value: its own, or those that it points to. */
static span contents(unsigned kind, const stil_attr *attr)
{
    switch ((stil_attr_kind)kind) {
    case STIL_ATTR_BOOL:
        return (span){(const char *)attr, sizeof(bool)};
    case STIL_ATTR_STRING:
        return span_of(attr->string);
    case STIL_ATTR_INTS:
        return (span){(const char *)attr->ints.items, attr->ints.count * sizeof(int64_t)};
    case STIL_ATTR_TYPES:
        return (span){(const char *)attr->types.items, attr->types.count * sizeof(stil_type *)};
    case STIL_ATTR_SYMBOLS:
        return (span){(const char *)attr->symbols.items, attr->symbols.count * sizeof(void *)};
    default:
        return (span){(const char *)attr, sizeof(int64_t)};
    }
}

const stil_attr *copy_attrs(stil_module *m, attr_fields fields, const stil_attr *attrs)
{
    stil_attr *copy = (stil_attr *)module_copy(m, attrs, fields.count * sizeof *attrs);
    for (size_t i = 0; copy && i < fields.count; i++) {
        span bytes = contents(fields.fields[i].kind, &attrs[i]);
        if (bytes.at == (const char *)&attrs[i])
            continue;
        /* Strings and lists all keep their pointer first. */
        copy[i].string = module_copy(m, bytes.at, bytes.length);
        if (!copy[i].string)
            return NULL;
    }
    return copy;
}

bool same_attrs(attr_fields fields, const stil_attr *a, const stil_attr *b)
{
    for (size_t i = 0; i < fields.count; i++) {
        span x = contents(fields.fields[i].kind, &a[i]), y = contents(fields.fields[i].kind, &b[i]);
        if (x.length != y.length || memcmp(x.at, y.at, x.length) != 0)
            return false;
    }
    return true;
}

/* By name, since ids and addresses depend on the timing of threads. */
static uint64_t hash_name(uint64_t hash, const char *name)
{
    return hash_bytes(hash, name, strlen(name));
}

uint64_t hash_attrs(uint64_t hash, attr_fields fields, const stil_attr *attrs)
{
    for (size_t i = 0; i < fields.count; i++) {
        const unsigned kind = fields.fields[i].kind;
        const stil_types types = attr_types(kind, &attrs[i]);
        const stil_symbols symbols = attr_symbols(kind, &attrs[i]);
        for (size_t k = 0; k < types.count; k++)
            hash = hash_name(hash, types.items[k]->name);
        for (size_t k = 0; k < symbols.count; k++)
            hash = hash_name(hash, stil_name(symbols.items[k]));
        const span bytes = contents(kind, &attrs[i]);
        if (kind <= STIL_ATTR_STRING || kind == STIL_ATTR_INTS)
            hash = hash_bytes(hash, bytes.at, bytes.length);
    }
    return hash;
}
