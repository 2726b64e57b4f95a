#include "command/devices.h"
#include "command/commands.h"
#include "device/folders.h"
#include "device/import.h"
#include "profile/gpus.h"
#include "timeline/read/read.h"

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

static roof_status read_gpus(const roof_input *input, rf_device_facts *gpus, size_t *count,
                             const char **tool, rf_ledger *ledger, roof_error *error) {
    if (rf_input_is(input, "nsys") || rf_input_is(input, "nsys-report"))
        return rf_fail_at(error, input->name, 0,
                          "only Nsight Systems' SQLite export describes the GPU; make one with "
                          "`nsys export --type sqlite`");
    if (rf_input_is(input, "sqlite")) {
        *tool = "Nsight Systems";
        RF_TRY(rf_export_gpus(input, gpus, MAX_GPUS, count, &ledger->arena, error));
    } else if ((rf_input_is(input, "ncu") || rf_input_is(input, "ncu-report")) &&
               !rf_str_contains(input->text, "CUDA Capability Major")) {
        *tool = "Nsight Compute";
        RF_TRY(rf_ncu_gpus(input, gpus, MAX_GPUS, count, &ledger->arena, error));
    } else {
        *tool = "deviceQuery";
        return rf_device_query_gpus(input, gpus, MAX_GPUS, count, ledger, error);
    }
    if (!*count)
        return rf_fail_at(error, input->name, 0,
                          "the profile does not describe its GPU; give the report itself, its "
                          "page from `ncu --page raw`, or deviceQuery's output");
    return ROOF_OK;
}

static rf_cmd_device_list import(rf_cmd_call *call, rf_ledger *ledger) {
    const roof_input *input = rf_cmd_input(call, rf_cmd_text(call, "import", NULL));
    const roof_device **items = rf_cmd_alloc(call, MAX_GPUS, sizeof(const roof_device *));
    rf_device_facts *gpus = rf_cmd_alloc(call, MAX_GPUS, sizeof *gpus);
    const char *tool = NULL;
    size_t found = 0, count = 0;
    if (rf_cmd_status(call) == ROOF_OK)
        read_gpus(input, gpus, &found, &tool, ledger, rf_cmd_error(call));
    for (; count < found && rf_cmd_status(call) == ROOF_OK; count++) {
        roof_device *device = NULL;
        rf_device_imported(&gpus[count], tool, &device, rf_cmd_error(call));
        items[count] = rf_cmd_own_device(call, device);
    }
    return (rf_cmd_device_list){items, count};
}

static roof_status answer(rf_cmd_call *call, rf_ledger *ledger, roof_report **report) {
    rf_cmd_words names = rf_cmd_operands(call);
    rf_cmd_excludes(call, "import", "device");
    rf_cmd_excludes(call, "import", "peak-flops");
    rf_cmd_excludes(call, "import", "peak-bandwidth");
    if (names.count && (rf_cmd_has(call, "import") || rf_cmd_has(call, "device")))
        return rf_cmd_fail(call, "'%s' names a device, and so does --%s; give one or the other",
                           names.items[0], rf_cmd_has(call, "import") ? "import" : "device");
    rf_cmd_device_list devices =
        rf_cmd_has(call, "import")
            ? import(call, ledger)
            : rf_cmd_devices_named(call, names.count ? names : rf_cmd_texts(call, "device"));
    if (rf_cmd_has(call, "save") && !devices.count)
        rf_cmd_fail(call, "--save needs a device: name one, or give --import");
    if (rf_cmd_has(call, "save") && rf_cmd_status(call) == ROOF_OK)
        save_models(call, devices, rf_cmd_text(call, "save", NULL));
    RF_TRY(rf_cmd_status(call));
    if (!devices.count)
        return rf_cmd_list_devices(call, report);
    return rf_device_report(devices.items, devices.count, ledger, report, rf_cmd_error(call));
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_ledger ledger = {0};
    roof_status status = answer(call, &ledger, report);
    rf_ledger_free(&ledger);
    return status;
}

const rf_command rf_devices_command = {
    .name = "devices",
    .summary = "the built-in GPUs with their peak rates, and a way to add your own",
    .operands = "[NAME...]",
    .description =
        "Lists the built-in GPUs and those in the folders of ROOFCALC_DEVICE_PATH. With a name, "
        "shows that device's peaks, limits and achievable ceilings. With --import, makes a device "
        "from an Nsight Compute report or page, an Nsight Systems SQLite export, or the output of "
        "CUDA's deviceQuery sample.",
    .options =
        (const rf_cmd_option[]){
            {"import", "FILE",
             "read the GPU from a profile or deviceQuery's output; - is standard input"},
            {"save", "PATH", "write the device to PATH.yaml, or each model into a folder"},
            {0},
        },
    .examples =
        (const rf_cmd_example[]){
            {"roofcalc devices", "list every GPU, with its ridge points"},
            {"roofcalc devices h100", "see all the figures of one GPU"},
            {"roofcalc devices a100 h100 b200", "compare several GPUs side by side"},
            {"roofcalc devices --import examples/devicequery.txt --save my-gpu.yaml",
             "add a GPU that is not built in, to use as --device my-gpu.yaml"},
            {0},
        },
    .run = run,
};
