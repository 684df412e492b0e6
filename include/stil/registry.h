/* registry.h - how ILs and passes are found by name, and how a plug-in offers its own. */
#ifndef STIL_REGISTRY_H
#define STIL_REGISTRY_H

#include <stil/pass.h>

STIL_BEGIN_API

typedef struct stil_registry stil_registry;

/* An empty registry, or NULL if memory has run out. */
stil_registry *stil_new_registry(void);
void stil_registry_release(stil_registry *registry);

/* Checks the descriptors and the types of the rewrite rules, and that no name is taken. */
bool stil_register_il(stil_registry *registry, const stil_il *il);
bool stil_register_pass(stil_registry *registry, const stil_pass *pass);

/* Registers the ILs and the passes that come with stil. */
bool stil_register_stock(stil_registry *registry);

/* Why the first registration that failed did so; NULL if none has. */
const char *stil_registry_error(const stil_registry *registry);

/* By name, or by the order of registration; NULL if there is none. */
const stil_il *stil_find_il(const stil_registry *registry, const char *name);
const stil_il *stil_registry_il(const stil_registry *registry, size_t index);
const stil_pass *stil_find_pass(const stil_registry *registry, const char *name);
const stil_pass *stil_registry_pass(const stil_registry *registry, size_t index);

/* ---- Plug-ins ---- */

/* Changes whenever code that was compiled against older headers must be compiled again. */
#define STIL_INTERFACE_VERSION 2

/* What a plug-in exports, under the name "stil_plugin_entry". */
typedef struct {
    unsigned interface_version; /* first in every version */
    void (*start)(stil_registry *registry);
} stil_plugin;

/* Checks the plug-in's version, and has it register what it offers. */
bool stil_register_plugin(stil_registry *registry, const stil_plugin *plugin);

/* Begins the function that a plug-in registers with.  The entry is weak, so that a program can
 * also link the code of several plug-ins.
 *
 *     STIL_PLUGIN(registry)
 *     {
 *         stil_register_il(registry, shade_il());
 *     }
 */
#define STIL_PLUGIN(registry)                                                          \
    static void stil_start_plugin(stil_registry *);                                    \
    STIL_BEGIN_API                                                                     \
    extern const stil_plugin stil_plugin_entry __attribute__((weak));                  \
    const stil_plugin stil_plugin_entry = {STIL_INTERFACE_VERSION, stil_start_plugin}; \
    STIL_END_API                                                                       \
    static void stil_start_plugin(stil_registry *registry)

STIL_END_API
#endif
