#include "command/predict_tools.h"

#include "input/input.h"
#include "predict/compiled.h"
#include "predict/tuning.h"

rf_cmd_words rf_cmd_joined(rf_cmd_call *call, rf_cmd_words first, rf_cmd_words second) {
    static const char *const none[] = {"", NULL};
    const char **items = rf_cmd_alloc(call, first.count + second.count + 1, sizeof *items);
    for (size_t i = 0; items && i < first.count + second.count; i++)
        items[i] = i < first.count ? first.items[i] : second.items[i - first.count];
    return items ? (rf_cmd_words){items, first.count + second.count} : (rf_cmd_words){none, 0};
}

rf_cmd_words rf_nvcc_flags(rf_cmd_call *call) {
    rf_cmd_words texts = rf_cmd_texts(call, "nvcc"), flags = {0};
    for (size_t i = 0; i < texts.count; i++) {
        const char *at = texts.items[i];
        char *word = rf_cmd_alloc(call, strlen(at) + 1, 1), *end = word, quote = 0;
        for (bool more = word != NULL; more; more = *at++ != '\0') {
            if (*at && (quote ? *at == quote : *at == '"' || *at == '\''))
                quote = (char)(quote ? 0 : *at);
            else if (*at && (quote || !rf_is_space(*at)))
                *end++ = *at;
            else if (end > word)
                flags = rf_cmd_joined(call, flags, RF_CMD_WORDS(word)), word = ++end;
        }
        if (quote)
            rf_cmd_fail(call, "--nvcc: a quote is not closed in %s", texts.items[i]);
    }
    return flags;
}

rf_cmd_words rf_predict_flags(rf_cmd_call *call) {
    return rf_cmd_joined(call, rf_nvcc_flags(call), rf_cmd_passed_on(call));
}

bool rf_names_architecture(rf_cmd_words flags) {
    static const char *const names[] = {"-arch", "--gpu-architecture", "-gencode",
                                        "--generate-code"};
    for (size_t i = 0; i < flags.count; i++)
        for (size_t k = 0; k < RF_COUNT(names); k++)
            if (rf_str_starts(rf_str_of(flags.items[i]), names[k]))
                return true;
    return false;
}

const char *rf_nvcc_target(rf_cmd_call *call, const roof_device *device) {
    const char *name = rf_cmd_printf(call, "sm_%d%s", device->compute_capability,
                                     device->compute_capability >= 90 ? "a" : "");
    return name[0] ? name : "sm_";
}

/* The PTX is for the first device, if nvcc knows that architecture. */
static const roof_input *compile(rf_cmd_call *call, const char *path, rf_cmd_words flags,
                                 rf_cmd_device_list devices, const char *tag) {
    if (strcmp(path, "-") == 0 || !rf_cmd_has_tool(call, "nvcc")) {
        rf_cmd_fail(call,
                    "%s is CUDA source, which is compiled only from a file on disk, with nvcc on "
                    "the PATH; compile it with `nvcc -ptx -lineinfo` and give the PTX instead",
                    path);
        return NULL;
    }
    const char *output = rf_cmd_scratch_path(call, rf_cmd_printf(call, "kernel%s.ptx", tag));
    rf_cmd_words line = RF_CMD_WORDS("nvcc", "-x", "cu", "-ptx", "-lineinfo", "-o", output,
                                     rf_cmd_as_operand(call, path));
    line = rf_cmd_joined(call, line, flags);
    bool built = false;
    if (devices.count > 0 && !rf_names_architecture(flags)) {
        const char *target =
            rf_cmd_printf(call, "-arch=%s", rf_nvcc_target(call, devices.items[0]));
        built = rf_cmd_run(call, rf_cmd_joined(call, line, RF_CMD_WORDS(target)).items, "nvcc",
                           true) != NULL;
    }
    return built || rf_cmd_run(call, line.items, "nvcc", false) ? rf_cmd_input(call, output) : NULL;
}

typedef struct assembler {
    rf_cmd_call *call;
    const char *path, *symbol, *tag;
    const roof_input **logs, **cubins;
    size_t count;
} assembler;

static void assemble(assembler *a, const char *target) {
    rf_cmd_call *call = a->call;
    const char *cubin =
        rf_cmd_scratch_path(call, rf_cmd_printf(call, "kernel%s.%s.cubin", a->tag, target));
    const char *argv[] = {"ptxas",
                          "-v",
                          "-lineinfo",
                          rf_cmd_printf(call, "--gpu-name=%s", target),
                          rf_cmd_printf(call, "--entry=%s", a->symbol),
                          "-o",
                          cubin,
                          a->path,
                          NULL};
    a->logs[a->count] = rf_cmd_run(call, argv, "ptxas", true);
    a->cubins[a->count] = a->logs[a->count] ? rf_cmd_peek(call, cubin) : NULL;
    a->count += a->cubins[a->count] != NULL;
}

/* ptxas reads neither UTF-16 nor a dump of several units, so it gets the kernel's unit as it was
 * decoded. Blank lines keep that at its line numbers, by which the cubin is matched to the PTX. */
static const char *write_unit(rf_cmd_call *call, const rf_kernel_origin *origin, const char *tag) {
    char *text = rf_cmd_alloc(call, origin->lines_before + origin->unit.length, 1);
    if (!text)
        return NULL;
    memset(text, '\n', origin->lines_before);
    memcpy(text + origin->lines_before, origin->unit.data, origin->unit.length);
    return rf_cmd_scratch_file(call, rf_cmd_printf(call, "unit%s.ptx", tag),
                               (rf_str){text, origin->lines_before + origin->unit.length});
}

/* Asks once for each architecture, and for the PTX's own if ptxas refuses them all. */
void rf_ask_ptxas(rf_cmd_call *call, const rf_kernel_origin *origin, rf_cmd_device_list devices,
                  const char *tag, roof_predict_query *query) {
    const char *own = rf_cmd_printf(call, "%.*s", RF_STR_ARGS(origin->target));
    assembler a = {call,
                   write_unit(call, origin, tag),
                   rf_cmd_printf(call, "%.*s", RF_STR_ARGS(origin->symbol)),
                   tag,
                   rf_cmd_alloc(call, devices.count + 1, sizeof(const roof_input *)),
                   rf_cmd_alloc(call, devices.count + 1, sizeof(const roof_input *))};
    if (rf_cmd_status(call) != ROOF_OK)
        return;
    bool asked_own = false;
    for (size_t i = 0; i < devices.count; i++) {
        int32_t capability = devices.items[i]->compute_capability;
        size_t first = 0;
        while (devices.items[first]->compute_capability != capability)
            first++;
        asked_own |= capability == origin->capability;
        if (first == i && capability >= origin->capability)
            assemble(&a, capability == origin->capability ? own : devices.items[i]->architecture);
    }
    if (a.count == 0 && !asked_own)
        assemble(&a, own);
    query->compiler_logs = a.logs;
    query->cubins = a.cubins;
    query->compiler_log_count = query->cubin_count = a.count;
}

/* The source that the PTX names, if it lies in the same folder. */
static const roof_input *source_beside(rf_cmd_call *call, const char *path, rf_str named) {
    static const char *const endings[] = {".cu", ".cuh", ".cpp", ".py"};
    bool is_source = false;
    for (size_t i = 0; i < RF_COUNT(endings); i++)
        is_source |= rf_str_ends(named, endings[i]);
    size_t folder_end = rf_str_find_last(named, '/');
    named = rf_str_skip(named, folder_end == RF_NOT_FOUND ? 0 : folder_end + 1);
    const char *slash = strrchr(path, '/');
    const char *beside = rf_cmd_printf(call, "%.*s%.*s", slash ? (int)(slash - path + 1) : 0, path,
                                       RF_STR_ARGS(named));
    return is_source && strcmp(path, "-") != 0 ? rf_cmd_input_if_any(call, beside) : NULL;
}

/* What goes wrong here comes up again in the prediction, which reports it. */
void rf_predict_look_into(rf_cmd_call *call, const char *path, rf_cmd_device_list devices,
                          const char *tag, roof_predict_query *query) {
    if (rf_cmd_status(call) != ROOF_OK || query->grid.x == 0 || devices.count == 0)
        return;
    int32_t capability = devices.items[0]->compute_capability;
    bool binary = rf_input_is(query->ptx, "binary");
    bool all_given = query->registers > 0 && query->spill_stores >= 0 && query->spill_loads >= 0;
    roof_input *extracted = NULL;
    rf_kernel_origin origin;
    if (binary && rf_binary_ptx(query->ptx, capability, query->kernel, &extracted, NULL) != ROOF_OK)
        return;
    if (rf_kernel_origin_of(binary ? extracted : query->ptx, query->kernel, capability, &origin)) {
        if (!all_given && rf_cmd_has_tool(call, "ptxas"))
            rf_ask_ptxas(call, &origin, devices, tag, query);
        if (!query->source)
            query->source = source_beside(call, path, origin.source);
    }
    roof_input_free(extracted);
}

bool rf_is_cuda_source(const roof_input *input) {
    return rf_input_is(input, "cuda") || rf_str_ends(rf_str_of(input->name), ".cu");
}

void rf_predict_load(rf_cmd_call *call, const char *path, rf_cmd_words flags,
                     rf_cmd_device_list devices, const char *tag, roof_predict_query *query) {
    query->ptx = rf_cmd_input(call, path);
    if (query->ptx && rf_is_cuda_source(query->ptx)) {
        query->source = query->source ? query->source : query->ptx;
        query->ptx = compile(call, path, flags, devices, tag);
    } else if (flags.count > 0) {
        rf_cmd_fail(call, "%s is for nvcc, but %s is not CUDA source", flags.items[0], path);
    }
}
