/* output.c - appends text to the printer's buffer. */
#include "printers/text/printer.h"

void flush_printer(printer *p)
{
    p->out.write(p->out.to, p->buffer, p->used);
    p->used = 0;
}

void put_long(printer *p, const char *text, size_t length)
{
    flush_printer(p);
    p->out.write(p->out.to, text, length);
}

static void write_to_printer(void *to, const char *text, size_t length)
{
    put_span(to, text, length);
}

sink sink_of(printer *p)
{
    return (sink){write_to_printer, p};
}
