/* plugins.c - --load.  A plug-in stays loaded until the command ends. */
#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "cli/cli.h"

int load_plugin(stil_registry *registry, const char *path)
{
    /* Without a slash, dlopen would look anywhere but here. */
    char local[PATH_MAX + 2], why[500] = "";
    snprintf(local, sizeof local, "%s%s", strchr(path, '/') ? "" : "./", path);
    void *library = dlopen(local, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(why, sizeof why, "%s", dlerror());
        /* If it calls what this stil lacks, its version is the better message. */
        library = dlopen(local, RTLD_LAZY | RTLD_LOCAL);
    }
    const stil_plugin *plugin = library ? dlsym(library, "stil_plugin_entry") : NULL;
    if (*why && (!plugin || plugin->interface_version == STIL_INTERFACE_VERSION))
        return complain(EXIT_BAD_INPUT, "cannot load %s", why);
    if (!stil_register_plugin(registry, plugin))
        return complain(EXIT_BAD_INPUT, "cannot load %s: %s", path, stil_registry_error(registry));
    return EXIT_DONE;
}
