/* The devices that a command is asked about. */
#include "command/devices.h"

#include "command/call.h"
#include "device/folders.h"
#include "device/open.h"

enum { MAX_DEVICES = 256 };

static void release(void *device) {
    roof_device_free(device);
}

const roof_device *rf_cmd_own_device(rf_cmd_call *call, roof_device *device) {
    return device ? rf_cmd_own(call, device, release) : NULL;
}

void rf_cmd_save_device(rf_cmd_call *call, const roof_device *device, const char *path) {
    char *text = NULL;
    if (!rf_is_yaml_path(rf_str_of(path)) && !strchr(path, '/'))
        rf_cmd_fail(call, "--save %s: end the name in .yaml, so that --device knows it for a file",
                    path);
    if (rf_cmd_status(call) != ROOF_OK)
        return;
    if (roof_device_write(device, &text, rf_cmd_error(call)) == ROOF_OK)
        rf_cmd_write_file(call, path, text);
    roof_text_free(text);
}

roof_status rf_cmd_list_devices(rf_cmd_call *call, roof_report **report) {
    const char *search_path = rf_cmd_host(call)->device_path;
    rf_device_files files = {0};
    roof_status status = rf_device_files_list(search_path, &files, rf_cmd_error(call));
    for (size_t i = 0; status == ROOF_OK && i < files.paths.count; i++)
        rf_cmd_protect(call, files.paths.items[i]);
    rf_device_files_free(&files);
    RF_TRY(status);
    return roof_catalogue_report(search_path, report, rf_cmd_error(call));
}

static roof_status open_file(void *call, const char *path, roof_input **input, roof_error *error) {
    rf_cmd_protect(call, path);
    return rf_cmd_open(call, path, input, error);
}

/* `origin` starts a message about a name that the user did not type just now. */
static const roof_device *open_device(rf_cmd_call *call, const char *name, const char *origin) {
    const roof_host *host = rf_cmd_host(call);
    const roof_device *kept = host->kept_device ? host->kept_device(host->context, name) : NULL;
    if (kept)
        return kept;
    roof_device *device = NULL;
    const roof_input *input = strcmp(name, "-") == 0 ? rf_cmd_input(call, name) : NULL;
    if (rf_cmd_status(call) != ROOF_OK)
        return NULL;
    rf_device_source source = {host->device_path, open_file, call};
    roof_error error;
    roof_status status = input ? rf_device_read(input, &source, &device, &error)
                               : rf_device_search(name, &source, &device, &error);
    if (status != ROOF_OK)
        rf_error_set(rf_cmd_error(call), status, NULL, 0, "%s%s", origin, error.message);
    return rf_cmd_own_device(call, device);
}

/* `device` with --peak-flops and --peak-bandwidth, or those alone if it is NULL. */
static const roof_device *with_peaks(rf_cmd_call *call, const roof_device *device) {
    static const struct {
        const char *flag, *key;
        roof_unit unit;
    } PEAKS[] = {
        {"peak-flops", "peak_flops", ROOF_UNIT_FLOPS_PER_SECOND},
        {"peak-bandwidth", "peak_bandwidth", ROOF_UNIT_BYTES_PER_SECOND},
    };
    const char *keys[2];
    double values[2];
    size_t count = 0;
    for (size_t i = 0; i < 2; i++) {
        if (!rf_cmd_has(call, PEAKS[i].flag))
            continue;
        keys[count] = PEAKS[i].key;
        values[count++] = rf_cmd_quantity(call, PEAKS[i].flag, PEAKS[i].unit, ROOF_UNKNOWN);
    }
    if (!count || rf_cmd_status(call) != ROOF_OK)
        return device;
    const char *name =
        device ? rf_cmd_printf(call, "%s (modified)", roof_device_name(device)) : "custom device";
    roof_device *derived = NULL;
    roof_device_derive(device, name, keys, values, count, &derived, rf_cmd_error(call));
    return rf_cmd_own_device(call, derived);
}

static size_t add_list(rf_cmd_call *call, const char *list, const char *origin,
                       const roof_device **items, size_t count) {
    /* With a comma after each name, an empty last one is seen too. */
    rf_str rest = rf_str_of(rf_cmd_printf(call, "%s,", list)), part;
    while (rf_cmd_status(call) == ROOF_OK && rf_str_split(&rest, ',', &part)) {
        const char *name = rf_cmd_printf(call, "%.*s", RF_STR_ARGS(rf_str_trim(part)));
        if (!*name)
            rf_cmd_fail(call, "%sa device's name is missing in '%s'", origin, list);
        else if (count == MAX_DEVICES)
            rf_cmd_fail(call, "at most %d devices can be compared", MAX_DEVICES);
        else
            items[count++] = with_peaks(call, open_device(call, name, origin));
    }
    return count;
}

static rf_cmd_device_list open_lists(rf_cmd_call *call, rf_cmd_words lists, const char *origin) {
    const roof_device **items = rf_cmd_alloc(call, MAX_DEVICES, sizeof(const roof_device *));
    size_t count = 0;
    for (size_t i = 0; items && i < lists.count; i++)
        count = add_list(call, lists.items[i], origin, items, count);
    if (items && !lists.count && (items[0] = with_peaks(call, NULL)))
        count = 1;
    return rf_cmd_status(call) == ROOF_OK ? (rf_cmd_device_list){items, count}
                                          : (rf_cmd_device_list){0};
}

rf_cmd_device_list rf_cmd_devices_named(rf_cmd_call *call, rf_cmd_words lists) {
    return open_lists(call, lists, "");
}

rf_cmd_device_list rf_cmd_devices(rf_cmd_call *call, bool required) {
    rf_cmd_words lists = rf_cmd_texts(call, "device");
    const char *fallback = rf_cmd_host(call)->device;
    /* Both peaks together are a device of their own, whatever the default is. */
    bool stand_in = rf_cmd_has(call, "peak-flops") && rf_cmd_has(call, "peak-bandwidth");
    rf_cmd_device_list devices =
        !lists.count && fallback && *fallback && !stand_in
            ? open_lists(call, (rf_cmd_words){&fallback, 1}, "ROOFCALC_DEVICE: ")
            : rf_cmd_devices_named(call, lists);
    if (required && !devices.count)
        rf_cmd_fail(call,
                    "name a GPU with --device, as in --device a100; `roofcalc devices` lists them");
    return devices;
}
