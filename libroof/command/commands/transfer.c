#include <roof/transfer.h>

#include "command/commands.h"
#include "command/devices.h"

static const rf_cmd_option options[] = {
    {"bytes", "SIZE", "the size of each copy"},
    {"direction", "h2d|d2h",
     "h2d (default) is from host to device, and d2h is from device to host"},
    {"count", "N", "the number of such copies (default 1)"},
    {"pageable", NULL, "the host's memory is from malloc or new, not pinned"},
    {"time", "TIME", "the measured time of all the copies together"},
    {"kernel-time", "TIME",
     "the time of the work on the data, which might overlap with the copies"},
    {"chunks", "N",
     "how many chunks to split the data into, so that copies overlap with the kernel (default: the "
     "best number)"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc transfer -d h100 --bytes 256MB", "see how long a copy takes"},
    {"roofcalc transfer -d v100 --bytes 1MB --time 500us", "find out why a copy is slow"},
    {"roofcalc transfer -d h100 --bytes 4KiB --count 1000 --pageable",
     "see what batching would save"},
    {"roofcalc transfer -d h100 --bytes 1GB --kernel-time 20ms --chunks 8",
     "see what overlapping would save"},
    {0},
};

/* Here --peak-bandwidth is the link's, as the answer's peak_bandwidth is. */
static rf_cmd_device_list with_link(rf_cmd_call *call, rf_cmd_device_list devices) {
    static const char *const key = "link_bandwidth";
    double peak = rf_cmd_quantity(call, "peak-bandwidth", ROOF_UNIT_BYTES_PER_SECOND, ROOF_UNKNOWN);
    if (isnan(peak))
        return devices;
    const roof_device **items = rf_cmd_alloc(call, devices.count, sizeof(const roof_device *));
    for (size_t i = 0; i < devices.count && rf_cmd_status(call) == ROOF_OK; i++) {
        roof_device *device;
        roof_device_derive(devices.items[i], NULL, &key, &peak, 1, &device, rf_cmd_error(call));
        items[i] = rf_cmd_own_device(call, device);
    }
    return (rf_cmd_device_list){items, devices.count};
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    if (!rf_cmd_has(call, "bytes"))
        rf_cmd_fail(call, "--bytes is missing; it is the size of each copy");
    if (rf_cmd_has(call, "peak-flops"))
        rf_cmd_fail(call, "--peak-flops has no bearing on a transfer");
    rf_cmd_needs(call, "chunks", "kernel-time");
    roof_transfer transfer = roof_transfer_init();
    if (strcmp(rf_cmd_text(call, "direction", "h2d"), "d2h") == 0)
        transfer.direction = ROOF_DEVICE_TO_HOST;
    transfer.pageable = rf_cmd_has(call, "pageable");
    transfer.bytes = rf_cmd_quantity(call, "bytes", ROOF_UNIT_BYTES, ROOF_UNKNOWN);
    transfer.count = rf_cmd_quantity(call, "count", ROOF_UNIT_COUNT, 1);
    transfer.time = rf_cmd_quantity(call, "time", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    transfer.kernel_time = rf_cmd_quantity(call, "kernel-time", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    transfer.chunks = rf_cmd_quantity(call, "chunks", ROOF_UNIT_COUNT, ROOF_UNKNOWN);
    rf_cmd_device_list devices = with_link(call, rf_cmd_devices(call, true));
    RF_TRY(rf_cmd_status(call));
    return roof_transfer_report(devices.items, devices.count, &transfer, report,
                                rf_cmd_error(call));
}

const rf_command rf_transfer_command = {
    .name = "transfer",
    .summary = "the time of copies between host and device, and how to shorten it",
    .description =
        "Models each blocking copy as a latency plus its size over a bandwidth. With --time, it "
        "says what share of the link's bandwidth the copies reached, and gives the likely cause if "
        "that is under 50%. If the PCIe slot is narrower or older than the GPU's own link, give "
        "its bandwidth in one direction as --peak-bandwidth.",
    .options = options,
    .examples = examples,
    .run = run,
};
