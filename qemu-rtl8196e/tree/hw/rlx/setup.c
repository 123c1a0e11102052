/*
 * The description of a machine that the harness writes
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/bswap.h"
#include "qemu/error-report.h"
#include "qobject/qbool.h"
#include "qobject/qjson.h"
#include "qobject/qlist.h"
#include "qobject/qnum.h"
#include "hw/rlx/setup.h"
#include "rtl8196e-models.h"

static G_NORETURN void refuse(const char *key, const char *wanted)
{
    error_report("%s must be %s", key, wanted);
    exit(1);
}

static char *read_file(const char *path, gsize *length)
{
    g_autoptr(GError) error = NULL;
    char *contents;

    if (!g_file_get_contents(path, &contents, length, &error)) {
        error_report("%s", error->message);
        exit(1);
    }
    return contents;
}

QDict *setup_read(const char *path, char **text)
{
    QDict *setup;

    *text = read_file(path, NULL);
    setup = qobject_to(QDict, qobject_from_json(*text, &error_fatal));
    if (!setup) {
        refuse("the set-up", "a JSON object");
    }
    return setup;
}

int64_t setup_int(QDict *dict, const char *key, int64_t min, int64_t max)
{
    QNum *number = qobject_to(QNum, qdict_get(dict, key));
    int64_t value;

    if (!number || !qnum_get_try_int(number, &value) ||
        value < min || value > max) {
        refuse(key, g_strdup_printf("an integer from %" PRId64 " to %" PRId64,
                                    min, max));
    }
    return value;
}

bool setup_bool(QDict *dict, const char *key)
{
    QBool *value = qobject_to(QBool, qdict_get(dict, key));

    if (!value) {
        refuse(key, "true or false");
    }
    return qbool_get_bool(value);
}

bool setup_flag(QDict *dict, const char *key)
{
    return qdict_haskey(dict, key) && setup_bool(dict, key);
}

const char *setup_string(QDict *dict, const char *key)
{
    const char *value = qdict_get_try_str(dict, key);

    if (!value) {
        refuse(key, "a string");
    }
    return value;
}

QDict *setup_dict(QDict *dict, const char *key)
{
    QDict *value = qdict_get_qdict(dict, key);

    if (!value) {
        refuse(key, "an object");
    }
    return value;
}

/* SplitMix64: GRand would take a tenth of a second to fill the DRAM. */
uint64_t setup_next_random(uint64_t *state)
{
    uint64_t value = *state += 0x9e3779b97f4a7c15ull;

    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9ull;
    value = (value ^ value >> 27) * 0x94d049bb133111ebull;
    return value ^ value >> 31;
}

void setup_fill_ram(uint64_t *random, uint8_t *ram, uint64_t size)
{
    for (uint64_t i = 0; i < size; i += sizeof(uint64_t)) {
        stq_le_p(ram + i, setup_next_random(random));
    }
}

static void load_file(QDict *file, uint8_t *ram, uint64_t size)
{
    uint64_t address = setup_int(file, "address", 0, UINT32_MAX);
    gsize length;
    g_autofree char *contents = read_file(setup_string(file, "file"), &length);

    if (address + length > size) {
        error_report("%zu bytes at 0x%" PRIx64 " do not fit into the DRAM",
                     length, address);
        exit(1);
    }
    memcpy(ram + address, contents, length);
    rtl_memory_loaded(address, length);
}

void setup_load_files(QDict *setup, uint8_t *ram, uint64_t size)
{
    QList *files = qdict_get_qlist(setup, "load");
    const QListEntry *entry;

    if (!files) {
        return;
    }
    QLIST_FOREACH_ENTRY(files, entry) {
        QDict *file = qobject_to(QDict, entry->value);

        if (!file) {
            refuse("load", "a list of objects");
        }
        load_file(file, ram, size);
    }
}
