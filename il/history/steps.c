/* steps.c - notes which values a step sees. */
#include "il/history/steps.h"

#include "il/func.h"
#include "il/tree.h"

void begin_step(history *h, const stil_module *m, const char *title)
{
    vec_push(&h->heap, &h->steps,
             (history_step){keep_text(h, title), m->number_in_history, h->links.count});
}

static void update_text(history *h, const char **kept, const char *text)
{
    if (!*kept || !text || strcmp(*kept, text) != 0)
        *kept = keep_text(h, text);
}

void see_value(history *h, value_key key, char sigil, const char *name, stil_pos position)
{
    history_value *value = value_at_key(h, key);
    if (!value)
        return;
    update_text(h, &value->name, name);
    update_text(h, &value->source, stil_source_name(position.source));
    value->line = position.line;
    value->column = position.column;
    value->last_step = h->steps.count - 1;
    value->first_step = value->first_step ? value->first_step : value->last_step;
    value->sigil = sigil;
    value->has_origin = true;
}

static void see_list(history *h, const stil_func *f, ref head)
{
    EACH_NODE (a, f, head) {
        if (!a->type)
            see_value(h, key_of(h, a), 0, NULL, position_of(a));
        for (uint32_t i = 0; i < num_results(a); i++)
            see_value(h, key_of(h, result(f, a, i)), a->kind == NODE_LOCAL ? '$' : '%',
                      name_of(result(f, a, i)), position_of(a));
    }
}

static void see_func(history *h, const stil_func *f)
{
    const uint32_t number = number_of_func(h, f);
    if (!number)
        return;
    update_text(h, &h->funcs.at[number].name, f->symbol.notes.name);
    see_value(h, (value_key){number, 0}, 0, NULL, f->symbol.position);
    for (size_t i = 0; i < stil_num_params(f); i++) {
        const node *param = param_at(f, i);
        see_value(h, key_of(h, param), '%', name_of(param), position_at(f, ref_of(param)));
    }
    see_list(h, f, f->locals);
    EACH_BLOCK (b, f) {
        see_list(h, f, b->phis);
        see_list(h, f, b->node.first);
    }
}

void see_module(history *h, const stil_module *m, const char *title)
{
    begin_step(h, m, title);
    EACH_SYMBOL (s, m)
        if (s->kind == NODE_FUNC)
            see_func(h, (const stil_func *)s);
}
