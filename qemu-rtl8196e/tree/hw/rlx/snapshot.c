/*
 * Saving and resuming a machine; see docs/snapshots.md
 *
 * The parts of a snapshot pass through one file, which the harness packs.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/units.h"
#include "qobject/qdict.h"
#include "qobject/qjson.h"
#include "hw/rlx/control.h"
#include "hw/rlx/flash.h"
#include "hw/rlx/setup.h"
#include "hw/rlx/snapshot.h"

#define DRAM_PAGE (4 * KiB)

typedef struct Section {
    const char *name;
    const VMStateDescription *vmsd;
    void *opaque;
} Section;

typedef struct Part {
    const char *bytes;
    size_t length;
} Part;

typedef const char *ModelRestore(const char *json);

static const VMStateDescription machine_vmstate = {
    .name = "machine",
    .fields = (const VMStateField[]) {
        VMSTATE_INT64(timeline.clock.ns, Rtl8196eMachine),
        VMSTATE_BOOL(timeline.reset_requested, Rtl8196eMachine),
        VMSTATE_UINT64(random, Rtl8196eMachine),
        VMSTATE_UINT64(dram_pattern, Rtl8196eMachine),
        VMSTATE_BOOL(powering_on, Rtl8196eMachine),
        VMSTATE_UINT32(resets, Rtl8196eMachine),
        VMSTATE_END_OF_LIST()
    }
};

void rlx_snapshot_add(Rtl8196eMachine *m, const char *name,
                      const VMStateDescription *vmsd, void *opaque)
{
    Section section = { name, vmsd, opaque };

    if (!m->sections) {
        m->sections = g_array_new(false, false, sizeof(Section));
    }
    g_array_append_val(m->sections, section);
}

static const char *file_of(Rtl8196eMachine *m)
{
    return setup_string(setup_dict(m->setup, "snapshot"), "file");
}

static void write_part(FILE *file, QDict *parts, const char *name,
                       const void *bytes, size_t length)
{
    QDict *part = qdict_new();

    qdict_put_int(part, "offset", ftell(file));
    qdict_put_int(part, "length", length);
    qdict_put(parts, name, part);
    fwrite(bytes, 1, length, file);
}

static void write_text(FILE *file, QDict *parts, const char *name,
                       const char *text)
{
    write_part(file, parts, name, text, strlen(text));
}

static void write_devices(Rtl8196eMachine *m, FILE *file, QDict *parts)
{
    g_autoptr(QDict) devices = qdict_new();
    g_autoptr(GString) json = NULL;

    qdict_put(devices, "machine", rlx_save_fields(&machine_vmstate, m));
    for (int i = 0; i < m->sections->len; i++) {
        const Section *section = &g_array_index(m->sections, Section, i);

        qdict_put(devices, section->name,
                  rlx_save_fields(section->vmsd, section->opaque));
    }
    qdict_put(devices, "console", rlx_console_save(m->console));
    if (m->timeline.link) {
        qdict_put(devices, "link", link_save(m->timeline.link));
    }
    json = qobject_to_json(QOBJECT(devices));
    write_text(file, parts, "devices.json", json->str);
}

/* What DRAM holds at power-on is noise, which no archive can compress. */
static void write_dram(Rtl8196eMachine *m, FILE *file, QDict *parts)
{
    const uint8_t *dram = memory_region_get_ram_ptr(&m->dram);
    size_t pages = memory_region_size(&m->dram) / DRAM_PAGE;
    g_autoptr(GByteArray) contents = g_byte_array_new();
    g_autofree uint8_t *is_written = g_malloc(pages);
    uint64_t pattern = m->dram_pattern;
    uint8_t unwritten[DRAM_PAGE];

    for (size_t page = 0; page < pages; page++, dram += DRAM_PAGE) {
        setup_fill_ram(&pattern, unwritten, DRAM_PAGE);
        is_written[page] = !!memcmp(dram, unwritten, DRAM_PAGE);
        if (is_written[page]) {
            g_byte_array_append(contents, dram, DRAM_PAGE);
        }
    }
    write_part(file, parts, "dram-pages.bin", is_written, pages);
    write_part(file, parts, "dram.bin", contents->data, contents->len);
}

static void do_save(Request *r, Error **errp)
{
    Rtl8196eMachine *m = r->machine;
    FILE *file = fopen(file_of(m), "w");
    QDict *parts;
    bool failed;

    if (!file) {
        error_setg_file_open(errp, errno, file_of(m));
        return;
    }
    parts = qdict_new();
    write_devices(m, file, parts);
    write_dram(m, file, parts);
    write_part(file, parts, "flash.bin", gd25q127c_array(m->flash),
               GD25Q127C_BYTES);
    write_text(file, parts, "memory.json", rtl_memory_save());
    write_text(file, parts, "switch.json", rtl_switch_save());
    /* A resumed block begins at the device access, without what came before. */
    rlx_profile_under_way(&m->cpu->env, 1);
    write_text(file, parts, "trace.json", rtl_trace_save());
    rlx_profile_under_way(&m->cpu->env, -1);
    qdict_put(r->reply, "parts", parts);

    failed = ferror(file);
    if (fclose(file) || failed) {
        error_setg_errno(errp, errno, "cannot write the snapshot");
    }
}

static G_NORETURN void refuse(const char *part, const char *reason)
{
    error_report("%s: %s", part, reason);
    exit(1);
}

static Part find_part(Rtl8196eMachine *m, const char *name)
{
    QDict *parts = setup_dict(setup_dict(m->setup, "snapshot"), "parts");
    QDict *part = setup_dict(parts, name);
    size_t size = g_mapped_file_get_length(m->resumed);
    size_t offset = setup_int(part, "offset", 0, size);

    return (Part) {
        g_mapped_file_get_contents(m->resumed) + offset,
        setup_int(part, "length", 0, size - offset),
    };
}

static char *read_text(Rtl8196eMachine *m, const char *name)
{
    Part part = find_part(m, name);

    return g_strndup(part.bytes, part.length);
}

static void restore_model(Rtl8196eMachine *m, const char *name,
                          ModelRestore *restore)
{
    g_autofree char *json = read_text(m, name);
    const char *refusal = restore(json);

    if (refusal) {
        refuse(name, refusal);
    }
}

static void restore_dram(Rtl8196eMachine *m)
{
    uint8_t *dram = memory_region_get_ram_ptr(&m->dram);
    Part is_written = find_part(m, "dram-pages.bin");
    Part contents = find_part(m, "dram.bin");
    uint64_t pattern = m->dram_pattern;

    if (is_written.length != memory_region_size(&m->dram) / DRAM_PAGE) {
        refuse("dram-pages.bin", "it is for another size of DRAM");
    }
    setup_fill_ram(&pattern, dram, memory_region_size(&m->dram));
    for (size_t page = 0; page < is_written.length; page++) {
        if (!is_written.bytes[page]) {
            continue;
        }
        if (contents.length < DRAM_PAGE) {
            refuse("dram.bin", "pages are missing");
        }
        memcpy(dram + page * DRAM_PAGE, contents.bytes, DRAM_PAGE);
        contents.bytes += DRAM_PAGE;
        contents.length -= DRAM_PAGE;
    }
}

static void restore_section(const Section *section, QDict *devices)
{
    QDict *fields = qdict_get_qdict(devices, section->name);
    Error *error = NULL;

    if (fields &&
        !rlx_load_fields(section->vmsd, section->opaque, fields, &error)) {
        refuse(section->name, error_get_pretty(error));
    }
}

/* These are all that an instruction changes on its way to a device. */
static void restore_memory_system(Rtl8196eMachine *m)
{
    restore_model(m, "memory.json", rtl_memory_restore);
    restore_model(m, "trace.json", rtl_trace_restore);
}

static void end_resume(Rtl8196eMachine *m)
{
    m->resuming_access = false;
    g_clear_pointer(&m->resumed, g_mapped_file_unref);
}

static void resume_cpu(Rtl8196eMachine *m)
{
    CPURlxState *env = &m->cpu->env;

    if (!rtl_trace_describe(env->stack)) {
        refuse("cpu", "its call stack does not exist");
    }
    if (!env->access_position) {
        end_resume(m);
        return;
    }
    /* The pause lay inside an instruction, which must get there again. */
    env->position = env->access_position;
    env->access_position = 0;
    m->resuming_access = true;
    m->resumed_cycles = env->cycles;
    m->resumed_stall_cycles = env->stall_cycles;
}

void rlx_snapshot_finish_resume(Rtl8196eMachine *m, bool in_access)
{
    if (!in_access) {
        refuse("cpu", "the instruction under way reaches no device");
    }
    m->cpu->env.cycles = m->resumed_cycles;
    m->cpu->env.stall_cycles = m->resumed_stall_cycles;
    restore_memory_system(m);
    end_resume(m);
}

static QDict *read_devices(Rtl8196eMachine *m)
{
    g_autofree char *json = read_text(m, "devices.json");
    QDict *devices = qobject_to(QDict, qobject_from_json(json, NULL));

    if (!devices) {
        refuse("devices.json", "it is no JSON object");
    }
    return devices;
}

bool rlx_snapshot_is_given(Rtl8196eMachine *m)
{
    QDict *snapshot = qdict_get_qdict(m->setup, "snapshot");

    return snapshot && qdict_haskey(snapshot, "parts");
}

void rlx_snapshot_resume(Rtl8196eMachine *m)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(QDict) devices = NULL;

    m->resumed = g_mapped_file_new(file_of(m), false, &error);
    if (!m->resumed) {
        refuse("snapshot", error->message);
    }
    devices = read_devices(m);
    restore_section(&(Section) { "machine", &machine_vmstate, m }, devices);
    restore_dram(m);
    restore_memory_system(m);
    /* Before the devices, whose state overrides what it does to its line. */
    restore_model(m, "switch.json", rtl_switch_restore);
    for (int i = 0; i < m->sections->len; i++) {
        restore_section(&g_array_index(m->sections, Section, i), devices);
    }
    rlx_console_restore(m->console, setup_dict(devices, "console"));
    if (!timeline_resume(&m->timeline)) {
        refuse("machine", "its time is not the CPU's");
    }
    if (m->timeline.link) {
        link_restore(m->timeline.link, qdict_get_qdict(devices, "link"),
                     m->timeline.clock.ns);
    }
    resume_cpu(m);
}

static void add_device(Rtl8196eMachine *m, const char *name, DeviceState *dev)
{
    if (qdev_get_vmsd(dev)) {
        rlx_snapshot_add(m, name, qdev_get_vmsd(dev), dev);
    }
}

void rlx_snapshot_init(Rtl8196eMachine *m)
{
    add_device(m, "cpu", DEVICE(m->cpu));
    add_device(m, "intc", m->intc);
    add_device(m, "timers", m->timers);
    add_device(m, "uart0", m->uart[0]);
    add_device(m, "uart1", m->uart[1]);
    add_device(m, "spi", m->spi);
    add_device(m, "flash", m->flash);
    add_device(m, "ethernet", m->ethernet);
    add_device(m, "sysctl", m->sysctl);
    add_device(m, "gpio", m->gpio);
    if (qdict_haskey(m->setup, "snapshot")) {
        rlx_control_add(m, "save", do_save);
    }
}
