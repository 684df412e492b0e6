/* attr.h - checking, copying, comparing and hashing attributes. */
#ifndef IL_TYPES_ATTR_H
#define IL_TYPES_ATTR_H

#include "il/module/diagnostic.h"
#include "il/types/descriptors.h"

bool check_attrs(blame where, attr_fields fields, const stil_attr *attrs);
const stil_attr *copy_attrs(stil_module *m, attr_fields fields, const stil_attr *attrs);
bool same_attrs(attr_fields fields, const stil_attr *a, const stil_attr *b);
uint64_t hash_attrs(uint64_t hash, attr_fields fields, const stil_attr *attrs);

#endif
