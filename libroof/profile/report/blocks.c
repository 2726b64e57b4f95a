/* The file is a header and then blocks, each a header and a payload of messages. Every header and
 * message follows its length. One message at a time is in memory. */
#include "input/unpack.h"
#include "profile/report/report.h"

enum { VERSION = 7, MAX_MESSAGE = 1 << 30, STEP = 1 << 20 };
static const uint64_t MAX_UNPACKED = (uint64_t)64 << 30;
static const char WAY_OUT[] =
    "; export it with: ncu --import REPORT --page raw --csv > profile.csv";

/* The kinds of message in a payload, in their order there. */
enum { MODULES, KERNELS, RANGES, COMMAND_LISTS, GRAPHS, KIND_COUNT };

static const struct {
    uint64_t count;   /* the field of the block's header that counts them */
    uint64_t metrics; /* their own field of metrics */
    const char *name;
} kinds[KIND_COUNT] = {{1}, {2, 13}, {7, 4, "range"}, {8, 4, "cmdlist"}, {9, 4, "graph"}};

typedef struct file {
    rf_ncu_report report;
    rf_stream *stream;
    RF_VECTOR(char) message;
    bool ended, cut;
    bool has_names; /* all of them, from an earlier reading */
} file;

static bool going(const file *in) {
    return in->report.ncu->status == ROOF_OK && !in->report.damaged && !in->ended;
}

/* The buffer grows only as bytes arrive, so a false length costs nothing. */
static bool read_bytes(file *in, size_t size, rf_str *bytes) {
    rf_ncu *ncu = in->report.ncu;
    in->message.count = 0;
    while (going(in) && in->message.count < size) {
        size_t wanted = size - in->message.count < STEP ? size - in->message.count : STEP, got = 0;
        if (!rf_grow(&in->message.items, &in->message.capacity, in->message.count + wanted, 1))
            rf_ncu_out_of_memory(ncu);
        else
            ncu->status = rf_stream_read(in->stream, in->message.items + in->message.count, wanted,
                                         &got, ncu->error);
        in->message.count += got;
        in->ended = in->cut = got < wanted;
    }
    *bytes = in->message.count ? (rf_str){in->message.items, in->message.count} : rf_str_of("");
    return going(in);
}

/* The file may end before a message that is `optional`. */
static bool read_message(file *in, bool optional, rf_str *message) {
    rf_ncu *ncu = in->report.ncu;
    uint64_t size = 0;
    if (!going(in))
        return false;
    if (!read_bytes(in, 4, message)) {
        in->cut = in->cut && (!optional || message->length || rf_stream_is_cut(in->stream));
        return false;
    }
    rf_wire_fixed(message, 4, &size);
    if (size > MAX_MESSAGE)
        ncu->status = rf_fail_limit(ncu->error, ncu->input->name, 0,
                                    "the report is damaged, or has a part larger than 1 GiB");
    return read_bytes(in, (size_t)size, message);
}

static roof_shape shape_of(rf_ncu_report *report, rf_str message) {
    uint64_t extents[3] = {0, 1, 1};
    for (rf_wire field = {message, &report->damaged}; rf_wire_next(&field);)
        if (field.number <= 3)
            extents[field.number - 1] = field.integer;
    for (size_t i = 0; i < 3; i++)
        if (!extents[i] || extents[i] > UINT32_MAX)
            return (roof_shape){0};
    return (roof_shape){(uint32_t)extents[0], (uint32_t)extents[1], (uint32_t)extents[2]};
}

static void close_launch(rf_ncu_report *report) {
    rf_ncu *ncu = report->ncu;
    double *device = rf_push(&report->launch_devices);
    if (device)
        *device = ncu->slots[RF_NCU_DEVICE_INDEX];
    else
        rf_ncu_out_of_memory(ncu);
    ncu->has_rows = true;
    if (!report->damaged)
        rf_ncu_close(ncu);
}

static void read_kernel(rf_ncu_report *report, rf_str result) {
    enum { MANGLED = 5, FUNCTION, DEMANGLED, GRID = 10, BLOCK, MODULE = 15, RENAMED = 31, END };
    rf_ncu *ncu = report->ncu;
    rf_str fields[END];
    for (size_t i = 0; i < END; i++)
        fields[i] = rf_str_of("");
    for (rf_wire field = {result, &report->damaged}; rf_wire_next(&field);)
        if (field.number < END)
            fields[field.number] = field.bytes;
    static const size_t best_first[] = {RENAMED, DEMANGLED, FUNCTION, MANGLED};
    rf_str name = rf_str_of("");
    for (size_t i = 0; i < RF_COUNT(best_first) && !name.length; i++)
        name = fields[best_first[i]];
    rf_ncu_open(ncu, rf_str_of(rf_ncu_report_text(report, name)));
    ncu->profile.grid = shape_of(report, fields[GRID]);
    ncu->profile.block = shape_of(report, fields[BLOCK]);
    rf_ncu_report_metrics(report, result, kinds[KERNELS].metrics);
    ncu->profile.failed |= !ncu->profile.grid.x && isnan(ncu->slots[RF_TIME]);
    uint64_t reference = rf_wire_find(fields[MODULE], 1, &report->damaged).integer;
    rf_ncu_report_lines(report, rf_ncu_report_find_module(report, reference), fields[MANGLED]);
    close_launch(report);
}

/* A range, a graph or a command list is measured as a whole. What it says of a launch's shape is
 * that of one of its kernels, or a sum over them. */
static void read_group(rf_ncu_report *report, rf_str result, size_t kind) {
    rf_ncu *ncu = report->ncu;
    rf_ncu_open(ncu, rf_str_of(kinds[kind].name));
    rf_ncu_report_metrics(report, result, kinds[kind].metrics);
    for (rf_fact fact = RF_BLOCKS; fact <= RF_BARRIERS_LIMIT; fact++)
        if (fact != RF_ACHIEVED_OCCUPANCY)
            ncu->slots[fact] = NAN;
    rf_ledger_skip(&ncu->profiles->ledger, ncu->input, 0, RF_NO_ITEM,
                   "a range or a graph is diagnosed as a whole, without launch sizes or source "
                   "lines; profile its kernels one by one to get those");
    close_launch(report);
}

/* Each block adds its new names to the table. One that starts as the table does restates it. */
static void read_names(rf_ncu_report *report, rf_str table, rf_buffer *first_name) {
    bool first = true;
    for (rf_wire field = {table, &report->damaged};
         report->ncu->status == ROOF_OK && rf_wire_next(&field);) {
        if (field.number != 1)
            continue;
        if (first && field.bytes.length && rf_str_equals(field.bytes, rf_buffer_text(first_name)))
            report->names.count = 0;
        else if (!report->names.count)
            rf_buffer_add(first_name, field.bytes);
        first = false;
        rf_ncu_report_add_name(report, field.bytes);
    }
}

/* Of the session's details, only the GPUs are read. */
static void read_session(rf_ncu_report *report, rf_str session) {
    enum { DEVICES = 6 };
    for (rf_wire field = {session, &report->damaged}; rf_wire_next(&field);)
        if (field.number == DEVICES)
            rf_ncu_report_device(report, field.bytes);
}

/* Stores the number of messages of each kind, and returns the payload's size. */
static uint64_t read_header(file *in, rf_str header, rf_buffer *first_name, uint64_t *counts) {
    enum { SESSION = 3, NAMES, PAYLOAD_SIZE, PROCESS };
    rf_ncu_report *report = &in->report;
    uint64_t size = 0;
    for (rf_wire field = {header, &report->damaged}; going(in) && rf_wire_next(&field);) {
        for (size_t kind = 0; kind < KIND_COUNT; kind++)
            counts[kind] = field.number == kinds[kind].count ? field.integer : counts[kind];
        if (field.number == NAMES && !in->has_names)
            read_names(report, field.bytes, first_name);
        else if (field.number == PAYLOAD_SIZE)
            size = field.integer;
        else if (field.number == PROCESS)
            report->process = rf_wire_find(field.bytes, 1, &report->damaged).integer;
        else if (field.number == SESSION)
            read_session(report, field.bytes);
    }
    return size;
}

static void read_block(file *in, rf_str header, rf_buffer *first_name) {
    rf_ncu_report *report = &in->report;
    uint64_t counts[KIND_COUNT] = {0}, left = read_header(in, header, first_name, counts);
    rf_str message;
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        for (uint64_t i = 0; i < counts[kind] && read_message(in, false, &message); i++) {
            left -= left < 4 + message.length ? left : 4 + message.length;
            if (kind == MODULES)
                rf_ncu_report_module(report, message);
            else if (kind == KERNELS)
                read_kernel(report, message);
            else
                read_group(report, message, kind);
        }
    if (left && going(in))
        report->ncu->status = rf_fail_at(
            report->ncu->error, report->ncu->input->name, 0,
            "the report is damaged, or holds a kind of result that is not known here%s", WAY_OUT);
}

static void read_file(file *in) {
    rf_ncu *ncu = in->report.ncu;
    rf_str message;
    if (!read_bytes(in, 4, &message) || !read_message(in, false, &message))
        return;
    uint64_t version = rf_wire_find(message, 1, &in->report.damaged).integer;
    if (version != VERSION && going(in))
        ncu->status = rf_fail_at(ncu->error, ncu->input->name, 0,
                                 "the report has format version %llu, and only %d is read here%s",
                                 (unsigned long long)version, VERSION, WAY_OUT);
    rf_buffer first_name = {0};
    while (read_message(in, true, &message))
        read_block(in, message, &first_name);
    if (first_name.failed)
        rf_ncu_out_of_memory(ncu);
    rf_buffer_free(&first_name);
}

/* Whether a metric that is of use was named only after a launch that has it. */
static bool missed_names(const rf_ncu_report *report) {
    for (uint64_t i = report->first_unnamed; i < report->unnamed_end && i < report->names.count;
         i++)
        if (report->names.items[i].text)
            return true;
    return false;
}

static void read_again(file *in, const rf_source *source) {
    rf_ncu *ncu = in->report.ncu;
    ncu->profiles->launches.count = ncu->first_launch;
    ncu->source_lines = in->report.launch_devices.count = 0;
    in->report.process = 0;
    in->ended = in->cut = false;
    in->has_names = true;
    ncu->status = rf_stream_restart(in->stream, source, MAX_UNPACKED, ncu->error);
    read_file(in);
}

static void conclude(file *in) {
    rf_ncu *ncu = in->report.ncu;
    const char *name = ncu->input->name;
    if (ncu->status != ROOF_OK)
        return;
    if (in->report.arena.failed)
        rf_ncu_out_of_memory(ncu);
    else if (in->report.damaged)
        ncu->status = rf_fail_at(ncu->error, name, 0,
                                 "the report is damaged; copy it again as a binary file, or record "
                                 "it again");
    else if (ncu->profiles->launches.count == ncu->first_launch)
        ncu->status = rf_fail_at(ncu->error, name, 0,
                                 in->cut ? "the report is cut short before its first launch ends"
                                         : "the report holds no launches; check the --kernel-name "
                                           "that it was recorded with");
    else if (in->cut)
        rf_ledger_gap(&ncu->profiles->ledger, ncu->input, 0, RF_NO_ITEM,
                      "the report is cut short, so it may lack its last launches");
    rf_ncu_report_apply_devices(&in->report);
}

void rf_ncu_read_report(rf_ncu *ncu) {
    file in = {.report = {ncu}};
    rf_source source;
    ncu->line = ncu->cut_line = ncu->source_lines = 0;
    ncu->shorter = false;
    if ((ncu->status = rf_source_open(ncu->input, &source, ncu->error)) != ROOF_OK)
        return;
    ncu->status = rf_stream_open(&source, MAX_UNPACKED, &in.stream, ncu->error);
    read_file(&in);
    if (ncu->status == ROOF_OK && !in.report.damaged && missed_names(&in.report))
        read_again(&in, &source);
    in.cut |= in.report.unnamed_end > in.report.names.count;
    ncu->open = false;
    conclude(&in);
    rf_stream_close(in.stream);
    rf_source_close(&source);

    rf_ncu_report *report = &in.report;
    for (size_t i = 0; i < report->modules.count; i++)
        rf_ncu_module_free(&report->modules.items[i]);
    free(report->modules.items);
    free(report->names.items);
    free(report->readings.items);
    free(report->device_facts.items);
    free(report->launch_devices.items);
    free(in.message.items);
    rf_map_free(&report->references);
    rf_map_free(&report->devices);
    rf_arena_free(&report->arena);
}
