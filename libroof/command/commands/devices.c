#include "command/devices.h"
#include "command/commands.h"
#include "device/folders.h"

enum { MAX_GPUS = 256 };

/* "nvidia-rtx-a6000", which --device finds by the GPU's name once the folder is on the path. */
static const char *file_stem(rf_cmd_call *call, const char *name) {
    char *stem = rf_cmd_alloc(call, strlen(name) + 1, 1);
    size_t length = 0;
    for (const char *c = name; stem && *c; c++) {
        if (rf_is_letter(*c) || rf_is_digit(*c) || (*c == '.' && length))
            stem[length++] = rf_lower(*c);
        else if (length && stem[length - 1] != '-')
            stem[length++] = '-';
    }
    if (length && stem[length - 1] == '-')
        stem[--length] = '\0';
    return length ? stem : "gpu";
}

/* Cards of one model share a file. */
static void save_models(rf_cmd_call *call, rf_cmd_device_list gpus, const char *path) {
    const char *stems[MAX_GPUS];
    size_t models = 0;
    if (strcmp(path, "-") == 0)
        rf_cmd_fail(call, "--save takes FILE.yaml or a folder, not standard output");
    else if (!rf_is_yaml_path(rf_str_of(path)))
        rf_cmd_make_folder(call, path);
    for (size_t i = 0; i < gpus.count && rf_cmd_status(call) == ROOF_OK; i++) {
        const char *stem = file_stem(call, roof_device_name(gpus.items[i]));
        size_t model = 0;
        while (model < models && strcmp(stems[model], stem) != 0)
            model++;
        if (model < models)
            continue;
        stems[models++] = stem;
        if (!rf_is_yaml_path(rf_str_of(path)))
            rf_cmd_save_device(call, gpus.items[i], rf_cmd_printf(call, "%s/%s.yaml", path, stem));
        else if (i == 0)
            rf_cmd_save_device(call, gpus.items[i], path);
        else
            rf_cmd_fail(call, "%s and %s cannot share %s; give --save a folder",
                        roof_device_name(gpus.items[0]), roof_device_name(gpus.items[i]), path);
    }
}

static rf_cmd_device_list import(rf_cmd_call *call) {
    const roof_input *input = rf_cmd_input(call, rf_cmd_text(call, "import", NULL));
    const roof_device **items = rf_cmd_alloc(call, MAX_GPUS, sizeof(const roof_device *));
    roof_device *gpus[MAX_GPUS];
    size_t count = 0;
    if (rf_cmd_status(call) == ROOF_OK)
        roof_device_import(input, gpus, MAX_GPUS, &count, rf_cmd_error(call));
    for (size_t i = 0; i < count; i++)
        items[i] = rf_cmd_own_device(call, gpus[i]);
    return (rf_cmd_device_list){items, count};
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words names = rf_cmd_operands(call);
    rf_cmd_excludes(call, "import", "device");
    rf_cmd_excludes(call, "import", "peak-flops");
    rf_cmd_excludes(call, "import", "peak-bandwidth");
    if (names.count && (rf_cmd_has(call, "import") || rf_cmd_has(call, "device")))
        return rf_cmd_fail(call, "'%s' names a device, and so does --%s; give one or the other",
                           names.items[0], rf_cmd_has(call, "import") ? "import" : "device");
    rf_cmd_device_list devices =
        rf_cmd_has(call, "import")
            ? import(call)
            : rf_cmd_devices_named(call, names.count ? names : rf_cmd_texts(call, "device"));
    if (rf_cmd_has(call, "save") && !devices.count)
        rf_cmd_fail(call, "--save needs a device: name one, or give --import");
    if (rf_cmd_has(call, "save") && rf_cmd_status(call) == ROOF_OK)
        save_models(call, devices, rf_cmd_text(call, "save", NULL));
    if (rf_cmd_status(call) != ROOF_OK)
        return rf_cmd_status(call);
    if (!devices.count)
        return roof_catalogue_report(rf_cmd_host(call)->device_path, report, rf_cmd_error(call));
    return roof_device_report(devices.items, devices.count, report, rf_cmd_error(call));
}

const rf_command rf_devices_command = {
    .name = "devices",
    .summary = "the GPUs that are known, with their ridge points; add yours",
    .operands = "[NAME...]",
    .description =
        "Lists the built-in GPUs and those in the folders of ROOFCALC_DEVICE_PATH. With a name, "
        "shows that device's peaks, limits and achievable ceilings. With --import, turns the "
        "output "
        "of CUDA's deviceQuery sample into a device.",
    .options =
        (const rf_cmd_option[]){
            {"import", "FILE", "read deviceQuery's output; - is standard input"},
            {"save", "PATH", "write the device to PATH.yaml, or each model into a folder"},
            {0},
        },
    .examples =
        (const rf_cmd_example[]){
            {"roofcalc devices", "Every GPU, with its ridge points."},
            {"roofcalc devices h100", "All about one."},
            {"roofcalc devices a100 h100 b200", "Several, side by side."},
            {"roofcalc devices --import examples/devicequery.txt --save my-gpu.yaml",
             "Add a GPU that is not built in; then use --device my-gpu.yaml."},
            {0},
        },
    .run = run,
};
