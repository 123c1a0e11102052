/*
 * The saved state of every device in the QOM tree
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "hw/qdev-core.h"
#include "hw/rlx/control/devices.h"
#include "migration/vmstate.h"

typedef struct Search {
    GTree *found;
    Error **errp;
} Search;

/* What snapshot.c saves beside the devices. */
static const char *const reserved_names[] = {
    "machine", "console", "radio", "link", NULL
};

/* Returns NULL, or why the device cannot be saved. */
static const char *add_device(GTree *found, Object *obj)
{
    const VMStateDescription *vmsd = qdev_get_vmsd(DEVICE(obj));
    const char *name = object_get_canonical_path_component(obj);

    if (!vmsd || vmsd->unmigratable) {
        return "has no saved state";
    }
    /* Without fields, it says that it has nothing of its own to save. */
    if (!vmsd->fields->name && !vmsd->subsections) {
        return NULL;
    }
    /* QOM numbers such names in the order of creation, which may change. */
    if (strchr(name, '[')) {
        return "has no name of its own";
    }
    if (g_tree_lookup(found, name) || g_strv_contains(reserved_names, name)) {
        return "has a name that is taken";
    }
    g_tree_insert(found, (char *)name, obj);
    return NULL;
}

static int visit(Object *obj, void *opaque)
{
    Search *search = opaque;
    const char *refusal = object_dynamic_cast(obj, TYPE_DEVICE)
                          ? add_device(search->found, obj) : NULL;

    if (refusal) {
        g_autofree char *path = object_get_canonical_path(obj);

        error_setg(search->errp, "%s (%s) %s, so a snapshot would lose it",
                   path, object_get_typename(obj), refusal);
    }
    return !!refusal;
}

GTree *rlx_find_saved_devices(Object *machine, Error **errp)
{
    Search search = { g_tree_new((GCompareFunc)strcmp), errp };

    if (object_child_foreach_recursive(machine, visit, &search)) {
        g_clear_pointer(&search.found, g_tree_unref);
    }
    return search.found;
}
