/* The messages of a program's dry run. A line is one message, as numbers: its rf_ask, thread, time,
 * stream and values. After a colon comes its payload, as 64-bit numbers or, for a kernel, a name.
 */
#include "dryrun/dryrun.h"
#include "dryrun/protocol.h"
#include "fuzz/fuzz.h"
#include "report/report.h"

#include <stdlib.h>

enum { MOST_MESSAGES = 64, PAYLOAD_BYTES = 256 };

/* A fatbin with one entry, which is the PTX. */
static const roof_input *open_code(void *context, const char *path) {
    enum { ROOM = 1024 };
    static roof_input *binary;
    uint32_t fatbin[20 + ROOM / 4] = {0xBA55ED50, 0x100001, 64 + ROOM, 0, 1, 64, ROOM, [11] = 70};
    memcpy(fatbin + 20, FUZZ_PTX, strlen(FUZZ_PTX) + 1);
    if (!binary)
        binary = fuzz_input((const uint8_t *)fatbin, sizeof fatbin);
    return binary;
}

static bool read_memory(void *context, uint64_t address, void *to, size_t size) {
    memset(to, (int)(address >> 24 & 1), size);
    return true;
}

static const char *locate(void *context, const char *path, uint64_t offset) {
    return offset % 2 ? "app.cu:7" : NULL;
}

static roof_status send(rf_simulation *simulation, char *line, roof_error *error) {
    struct {
        rf_call_message call;
        uint64_t payload[PAYLOAD_BYTES / 8];
    } m = {0};
    m.call.ask = (uint32_t)strtoull(line, &line, 0);
    m.call.thread = (uint32_t)strtoull(line, &line, 0);
    m.call.time = strtoll(line, &line, 0);
    m.call.stream = strtoull(line, &line, 0);
    for (size_t i = 0; i < RF_COUNT(m.call.values); i++)
        m.call.values[i] = strtoull(line, &line, 0);
    snprintf(m.call.function, sizeof m.call.function, "%.*s",
             (int)strcspn(line + strspn(line, " "), ":"), line + strspn(line, " "));
    size_t size = 0;
    char *rest = strchr(line, ':');
    if (rest && m.call.ask == RF_ASK_KERNEL)
        size = 1 + (size_t)snprintf((char *)m.payload, PAYLOAD_BYTES, "%.200s%capp", rest + 1, 0);
    else
        for (; rest && *rest && size < PAYLOAD_BYTES; size += 8)
            m.payload[size / 8] = strtoull(rest + 1, &rest, 0);
    const void *reply;
    size_t reply_size;
    return rf_simulation_answer(simulation, &m, sizeof m.call + size, &reply, &reply_size, error);
}

void fuzz_one(const uint8_t *data, size_t size) {
    static const char *const words[] = {"./app"};
    rf_dry_run_setup setup = {fuzz_devices()[0], words,       1,     .top = 5,
                              .open = open_code, read_memory, locate};
    rf_simulation *simulation;
    roof_error error;
    roof_status status = rf_simulation_new(&setup, &simulation, &error);
    if (status != ROOF_OK)
        abort();
    char *text = fuzz_text(data, size), *rest = NULL;
    char *line = text ? strtok_r(text, "\n", &rest) : NULL;
    for (int i = 0; line && status == ROOF_OK && i < MOST_MESSAGES; i++) {
        status = send(simulation, line, &error);
        line = strtok_r(NULL, "\n", &rest);
    }
    roof_report *report = rf_report_new("dry-run");
    if (status == ROOF_OK)
        status = rf_simulation_report(simulation, size % 8 ? 0 : -11, report, &error);
    rf_simulation_free(simulation);
    fuzz_check(rf_report_finish(report, status, &report, &error), &error);
    fuzz_render(report);
    free(text);
}
