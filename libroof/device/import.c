/* The output of CUDA's deviceQuery and deviceQueryDrv samples, whole or pasted in part. */
#include "device/import.h"

#include "device/edit.h"
#include "device/file.h"

typedef struct importer {
    const roof_input *input;
    size_t line;
    rf_device_facts gpu;
    bool cores_wrong; /* a deviceQuery older than the GPU says that it guessed them */
    bool finished;    /* its last line has come, so what follows is another program's */
    rf_device_facts *gpus;
    size_t capacity, count;
    rf_ledger *ledger;
} importer;

/* What follows `label` and its colon, if the line holds it. */
static bool after_label(rf_str line, const char *label, rf_str *value) {
    size_t at = rf_str_find_nocase(line, label);
    if (at == RF_NOT_FOUND)
        return false;
    *value = rf_str_skip(line, at + strlen(label));
    size_t colon = rf_str_find(*value, ":");
    *value = rf_str_trim(rf_str_skip(*value, colon == RF_NOT_FOUND ? 0 : colon + 1));
    return true;
}

/* A number and the first letter of its unit: "1835 MHz (1.84 GHz)", "256-bit", "1,15 GHz". NaN if
 * the line was cut before the unit. */
static double read_amount(rf_str text, double thousand) {
    size_t end = 0;
    while (end < text.length && (rf_is_digit(text.data[end]) || strchr(".,'", text.data[end])))
        end++;
    rf_str digits = rf_str_head(text, end), unit = rf_str_trim(rf_str_skip(text, end));
    double value;
    if (!unit.length ||
        !rf_number_read(digits, rf_number_decimal_mark(digits) == ',' ? ',' : '.', &value))
        return NAN;
    const char *prefixes = "kmg", *prefix = strchr(prefixes, rf_lower(unit.data[0]));
    return prefix ? value * pow(thousand, (double)(prefix - prefixes + 1)) : value;
}

/* "8120 MBytes (8513978368 bytes)" gives the exact figure. */
static double read_size(rf_str text) {
    size_t bracket = rf_str_find(text, "(");
    double exact =
        bracket == RF_NOT_FOUND ? NAN : read_amount(rf_str_skip(text, bracket + 1), 1024);
    return isnan(exact) ? read_amount(text, 1024) : exact;
}

/* The number just before `word`, as in "(068) Multiprocessors". */
static double count_before(rf_str line, const char *word) {
    size_t end = rf_str_find_nocase(line, word);
    if (end == RF_NOT_FOUND)
        return NAN;
    while (end && strchr(" \t)", line.data[end - 1]))
        end--;
    size_t start = end;
    while (start && rf_is_digit(line.data[start - 1]))
        start--;
    rf_str digits = {line.data + start, end - start};
    double count = NAN;
    bool negative = start && line.data[start - 1] == '-';
    return !negative && rf_number_take(&digits, &count) ? count : NAN;
}

static void read_cores(importer *im, rf_str line) {
    rf_device_facts *gpu = &im->gpu;
    rf_str value;
    double sms = count_before(line, "Multiprocessors"), lanes = count_before(line, "CUDA Cores/MP");
    if (after_label(line, "Multiprocessors x Cores/MP", &value)) {
        sms = count_before(value, "(MP)");
        lanes = count_before(value, "(Cores/MP)");
    } else if (after_label(line, "Number of multiprocessors", &value)) {
        sms = rf_number_take(&value, &sms) ? sms : NAN;
    }
    if (isnan(sms) || !isnan(gpu->sms))
        return;
    gpu->sms = sms;
    gpu->fp32_lanes = im->cores_wrong ? NAN : lanes;
}

static bool gives_version(rf_str line, rf_str *value) {
    return after_label(line, "Major/Minor", value) || after_label(line, "Capability:", value);
}

static bool read_version(rf_device_facts *gpu, rf_str line) {
    rf_str value, word;
    double number = 0;
    if (gives_version(line, &value))
        return rf_str_word(&value, &word) &&
               rf_compute_capability_read(word, &gpu->compute_capability);
    if (after_label(line, "Major revision number", &value) && rf_number_take(&value, &number) &&
        number >= 1 && number < 99)
        gpu->compute_capability = (int32_t)number * 10;
    else if (after_label(line, "Minor revision number", &value) && gpu->compute_capability > 0 &&
             rf_number_take(&value, &number) && number >= 0 && number <= 9)
        gpu->compute_capability = gpu->compute_capability / 10 * 10 + (int32_t)number;
    else
        return false;
    return true;
}

/* The first value stands, since a later one comes from another program's log. */
static void read_figure(importer *im, rf_str line) {
    static const struct {
        const char *label;
        size_t offset;
        double thousand; /* 0 for a size */
    } FIGURES[] = {
        {"Memory Clock rate", offsetof(rf_device_facts, memory_clock), 1000},
        {"Clock rate", offsetof(rf_device_facts, clock), 1000},
        {"Clock Speed", offsetof(rf_device_facts, clock), 1000},
        {"Memory Bus Width", offsetof(rf_device_facts, memory_bus_bits), 1},
        {"amount of global memory", offsetof(rf_device_facts, memory_size), 0},
        {"L2 Cache Size", offsetof(rf_device_facts, l2_size), 0},
    };
    for (size_t i = 0; i < RF_COUNT(FIGURES); i++) {
        rf_str value;
        if (!after_label(line, FIGURES[i].label, &value))
            continue;
        double *figure = (double *)((char *)&im->gpu + FIGURES[i].offset);
        if (isnan(*figure))
            *figure = FIGURES[i].thousand > 0 ? read_amount(value, FIGURES[i].thousand)
                                              : read_size(value);
        if (isnan(*figure) && (im->gpu.name.length || im->gpu.compute_capability > 0))
            rf_ledger_gap(im->ledger, im->input, im->line, rf_str_of(FIGURES[i].label),
                          "a figure lacks its number or its unit, so it is not used");
        return;
    }
    if (!read_version(&im->gpu, line))
        read_cores(im, line);
}

/* The name in `Device 0: "Tesla T4"`. "GPU Device 0:" starts the other samples' output. */
static bool read_heading(rf_str line, rf_str *name) {
    size_t at = rf_str_find_nocase(line, "Device ");
    if (at == RF_NOT_FOUND || rf_str_contains(line, "with compute capability"))
        return false;
    rf_str rest = rf_str_trim(rf_str_skip(line, at + strlen("Device ")));
    double number;
    if (!rf_number_take(&rest, &number) || !rf_str_take(&rest, ":"))
        return false;
    rest = rf_str_trim(rest);
    (void)(rf_str_take(&rest, "\"") || rf_str_take(&rest, "“"));
    *name = rf_str_head(rest, rf_str_find(rest, "\""));
    *name = rf_str_trim(rf_str_head(*name, rf_str_find(*name, "”")));
    return true;
}

static roof_status finish_gpu(importer *im, roof_error *error) {
    rf_device_facts gpu = im->gpu;
    bool described = gpu.compute_capability > 0 || !isnan(gpu.sms);
    im->gpu = rf_device_facts_init();
    im->cores_wrong = false;
    if (!described)
        return ROOF_OK;
    if (im->count == im->capacity)
        return rf_fail_limit(error, im->input->name, im->line, "the file lists more than %zu GPUs",
                             im->capacity);
    im->gpus[im->count++] = gpu;
    return ROOF_OK;
}

static roof_status read_line(importer *im, rf_str line, roof_error *error) {
    rf_str value;
    if (rf_str_contains(line, "Result = ")) {
        im->finished = true;
        return finish_gpu(im, error);
    }
    if (!memchr(line.data, ':', line.length) && !rf_str_contains(line, "MapSMtoCores"))
        return ROOF_OK;
    if (read_heading(line, &value)) {
        RF_TRY(finish_gpu(im, error));
        im->gpu.name = value;
        im->finished &= !rf_str_contains(line, "\"") && !rf_str_contains(line, "“");
        return ROOF_OK;
    }
    /* With the headings cut out, a second version is all that marks a second GPU. */
    if (after_label(line, "Major/Minor", &value)) {
        im->finished = false;
        if (im->gpu.compute_capability > 0)
            RF_TRY(finish_gpu(im, error));
    }
    if (im->finished)
        return ROOF_OK;
    if (rf_str_contains(line, "MapSMtoCores"))
        im->cores_wrong = true;
    else if (after_label(line, "Integrated", &value))
        im->gpu.integrated = rf_str_starts_nocase(value, "yes");
    else
        read_figure(im, line);
    return ROOF_OK;
}

roof_status rf_device_query_gpus(const roof_input *input, rf_device_facts *gpus, size_t capacity,
                                 size_t *count, rf_ledger *ledger, roof_error *error) {
    importer im = {input, .gpu = rf_device_facts_init(), .gpus = gpus, .capacity = capacity,
                   .ledger = ledger};
    rf_str rest = input->text, line;
    while (rf_str_split(&rest, '\n', &line)) {
        im.line++;
        RF_TRY(read_line(&im, line, error));
    }
    if (!im.finished && !rf_str_ends(input->text, "\n"))
        rf_ledger_doubt(ledger, input, im.line, "the last line has no end");
    RF_TRY(finish_gpu(&im, error));
    *count = im.count;
    if (im.count)
        return ROOF_OK;
    if (rf_input_is(input, "device-query"))
        return rf_fail_at(error, input->name, 0,
                          "this deviceQuery output describes no GPU; it failed or is cut short");
    return rf_input_refuse(input, "devices --import",
                           "deviceQuery's output, a profile of Nsight Compute or a SQLite export "
                           "of Nsight Systems",
                           error);
}

roof_status rf_device_imported(const rf_device_facts *gpu, const char *tool, roof_device **device,
                               roof_error *error) {
    roof_device made;
    rf_edit edit;
    RF_TRY(rf_device_from_facts(gpu, &made, error));
    rf_edit_begin(&edit, &made);
    rf_edit_text(&edit, rf_spec_find(rf_str_of("name")),
                 gpu->name.length ? gpu->name : rf_str_of("imported GPU"));
    rf_edit_describe(&edit, "source", "%s%s%s.", tool, made.base[0] ? ", and the built-in " : "",
                     made.base);
    RF_TRY(rf_edit_finish(&edit, &made, error));
    return rf_device_store(&made, device, error);
}

roof_status roof_device_import(const roof_input *input, roof_device **devices, size_t capacity,
                               size_t *count, roof_error *error) {
    if (count)
        *count = 0;
    if (!input || !devices || !count)
        return rf_fail_null(error);
    rf_device_facts *gpus = calloc(capacity ? capacity : 1, sizeof *gpus);
    size_t found = 0, made = 0;
    roof_status status = gpus ? rf_device_query_gpus(input, gpus, capacity, &found, NULL, error)
                              : rf_fail_memory(error);
    while (status == ROOF_OK && made < found) {
        status = rf_device_imported(&gpus[made], "deviceQuery", &devices[made], error);
        made += status == ROOF_OK;
    }
    for (; status != ROOF_OK && made; made--) {
        roof_device_free(devices[made - 1]);
        devices[made - 1] = NULL;
    }
    free(gpus);
    *count = made;
    return status;
}
