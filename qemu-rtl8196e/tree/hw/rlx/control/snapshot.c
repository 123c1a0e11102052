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
#include "hw/rlx/board/gd25q127c.h"
#include "hw/rlx/control/devices.h"
#include "hw/rlx/control/request.h"
#include "hw/rlx/control/snapshot.h"
#include "hw/rlx/util/fields.h"
#include "hw/rlx/util/noise.h"
#include "hw/rlx/util/setup.h"

#define DRAM_PAGE (4 * KiB)

typedef struct Part {
    const char *bytes;
    size_t length;
} Part;

typedef const char *ModelRestore(const char *json);

/* A process holds one board. */
static GTree *saved_devices;
static struct {
    GMappedFile *file;
    uint64_t cycles;
    uint64_t stall_cycles;
} resumed;

static const char *file_of(Gateway *board)
{
    return setup_string(setup_dict(board->setup, "snapshot"), "file");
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

static gboolean save_device(void *name, void *dev, void *devices)
{
    qdict_put(devices, name, rlx_save_fields(qdev_get_vmsd(dev), dev));
    return false;
}

static void write_devices(Gateway *board, FILE *file, QDict *parts)
{
    g_autoptr(QDict) devices = qdict_new();
    g_autoptr(GString) json = NULL;

    qdict_put(devices, "machine", rlx_save_fields(&vmstate_gateway, board));
    g_tree_foreach(saved_devices, save_device, devices);
    qdict_put(devices, "console", rlx_console_save(board->console));
    qdict_put(devices, "radio", rlx_radio_save(board->radio));
    if (board->timeline.link) {
        qdict_put(devices, "link", link_save(board->timeline.link));
    }
    json = qobject_to_json(QOBJECT(devices));
    write_text(file, parts, "devices.json", json->str);
}

/* What DRAM holds at power-on is noise, which no archive can compress. */
static void write_dram(Gateway *board, FILE *file, QDict *parts)
{
    const uint8_t *dram = memory_region_get_ram_ptr(&board->dram);
    size_t pages = memory_region_size(&board->dram) / DRAM_PAGE;
    g_autoptr(GByteArray) contents = g_byte_array_new();
    g_autofree uint8_t *is_written = g_malloc(pages);
    uint64_t pattern = board->dram_pattern;
    uint8_t unwritten[DRAM_PAGE];

    for (size_t page = 0; page < pages; page++, dram += DRAM_PAGE) {
        noise_fill(&pattern, unwritten, DRAM_PAGE);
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
    Gateway *board = r->board;
    FILE *file = fopen(file_of(board), "w");
    QDict *parts;
    bool failed;

    if (!file) {
        error_setg_file_open(errp, errno, file_of(board));
        return;
    }
    parts = qdict_new();
    write_devices(board, file, parts);
    write_dram(board, file, parts);
    write_part(file, parts, "flash.bin", gd25q127c_array(board->flash),
               GD25Q127C_BYTES);
    write_text(file, parts, "memory.json", rtl_memory_save());
    write_text(file, parts, "switch.json", rtl_switch_save());
    /* A resumed block begins at the device access, without what came before. */
    rlx_profile_under_way(&board->soc.cpu.env, 1);
    write_text(file, parts, "trace.json", rtl_trace_save());
    rlx_profile_under_way(&board->soc.cpu.env, -1);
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

static Part find_part(Gateway *board, const char *name)
{
    QDict *parts = setup_dict(setup_dict(board->setup, "snapshot"), "parts");
    QDict *part = setup_dict(parts, name);
    size_t size = g_mapped_file_get_length(resumed.file);
    size_t offset = setup_int(part, "offset", 0, size);

    return (Part) {
        g_mapped_file_get_contents(resumed.file) + offset,
        setup_int(part, "length", 0, size - offset),
    };
}

static char *read_text(Gateway *board, const char *name)
{
    Part part = find_part(board, name);

    return g_strndup(part.bytes, part.length);
}

static void restore_model(Gateway *board, const char *name,
                          ModelRestore *restore)
{
    g_autofree char *json = read_text(board, name);
    const char *refusal = restore(json);

    if (refusal) {
        refuse(name, refusal);
    }
}

static void restore_dram(Gateway *board)
{
    uint8_t *dram = memory_region_get_ram_ptr(&board->dram);
    Part is_written = find_part(board, "dram-pages.bin");
    Part contents = find_part(board, "dram.bin");
    uint64_t pattern = board->dram_pattern;

    if (is_written.length != memory_region_size(&board->dram) / DRAM_PAGE) {
        refuse("dram-pages.bin", "it is for another size of DRAM");
    }
    noise_fill(&pattern, dram, memory_region_size(&board->dram));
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

static void restore_section(QDict *devices, const char *name,
                            const VMStateDescription *vmsd, void *opaque)
{
    QDict *fields = qdict_get_qdict(devices, name);
    Error *error = NULL;

    if (fields && !rlx_load_fields(vmsd, opaque, fields, &error)) {
        refuse(name, error_get_pretty(error));
    }
}

static gboolean restore_device(void *name, void *dev, void *devices)
{
    restore_section(devices, name, qdev_get_vmsd(dev), dev);
    return false;
}

/* These are all that an instruction changes on its way to a device. */
static void restore_memory_system(Gateway *board)
{
    restore_model(board, "memory.json", rtl_memory_restore);
    restore_model(board, "trace.json", rtl_trace_restore);
}

static void end_resume(Gateway *board)
{
    board->on_entry = NULL;
    g_clear_pointer(&resumed.file, g_mapped_file_unref);
}

static void finish_resume(Gateway *board, bool in_access)
{
    if (!in_access) {
        refuse("cpu", "the instruction under way reaches no device");
    }
    board->soc.cpu.env.cycles = resumed.cycles;
    board->soc.cpu.env.stall_cycles = resumed.stall_cycles;
    restore_memory_system(board);
    end_resume(board);
}

static void resume_cpu(Gateway *board)
{
    CPURlxState *env = &board->soc.cpu.env;

    if (!rtl_trace_describe(env->stack)) {
        refuse("cpu", "its call stack does not exist");
    }
    if (!env->access_position) {
        end_resume(board);
        return;
    }
    /* The pause lay inside an instruction, which must get there again. */
    env->position = env->access_position;
    env->access_position = 0;
    board->on_entry = finish_resume;
    resumed.cycles = env->cycles;
    resumed.stall_cycles = env->stall_cycles;
}

static QDict *read_devices(Gateway *board)
{
    g_autofree char *json = read_text(board, "devices.json");
    QDict *devices = qobject_to(QDict, qobject_from_json(json, NULL));

    if (!devices) {
        refuse("devices.json", "it is no JSON object");
    }
    return devices;
}

bool rlx_snapshot_is_given(Gateway *board)
{
    QDict *snapshot = qdict_get_qdict(board->setup, "snapshot");

    return snapshot && qdict_haskey(snapshot, "parts");
}

void rlx_snapshot_resume(Gateway *board)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(QDict) devices = NULL;

    resumed.file = g_mapped_file_new(file_of(board), false, &error);
    if (!resumed.file) {
        refuse("snapshot", error->message);
    }
    devices = read_devices(board);
    restore_section(devices, "machine", &vmstate_gateway, board);
    restore_dram(board);
    restore_memory_system(board);
    /* Before the devices, whose state overrides what it does to its line. */
    restore_model(board, "switch.json", rtl_switch_restore);
    g_tree_foreach(saved_devices, restore_device, devices);
    rlx_console_restore(board->console, setup_dict(devices, "console"));
    if (qdict_haskey(devices, "radio")) {
        rlx_radio_restore(board->radio, setup_dict(devices, "radio"));
    }
    if (!timeline_resume(&board->timeline)) {
        refuse("machine", "its time is not the CPU's");
    }
    if (board->timeline.link) {
        link_restore(board->timeline.link, qdict_get_qdict(devices, "link"),
                     board->timeline.clock.ns, TIMELINE_MAX_NS);
    }
    resume_cpu(board);
}

void rlx_snapshot_init(Gateway *board)
{
    saved_devices = rlx_find_saved_devices(OBJECT(board), &error_fatal);
    if (qdict_haskey(board->setup, "snapshot")) {
        request_add("save", do_save);
    }
}
