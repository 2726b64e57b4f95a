/* Tells a file's kind from its first bytes, or from phrases that its writer always prints. */
#include "input/kind.h"

/* The first window with a phrase decides, so a large file is not searched once for each, and
 * junk is given up on after its start. */
enum { SEARCHED = 16 << 20, WINDOW = 65536, OVERLAP = 64, TABLE_HEAD = 1024 };

#define MAGIC(text) \
    { text, sizeof(text) - 1 }

static const struct {
    rf_str magic;
    rf_input_kind kind;
} BINARY_KINDS[] = {
    {MAGIC("SQLite format 3\0"),
     {"sqlite", "a SQLite database, as Nsight Systems exports", "timeline", .form = RF_FORM_BYTES}},
    {MAGIC("NVIDIA Tegra Profiler Report"),
     {"nsys-report", "an Nsight Systems report", "timeline", .form = RF_FORM_BYTES}},
    {MAGIC("NVR\0"),
     {"ncu-report", "an Nsight Compute report", "diagnose", .form = RF_FORM_STREAM}},
    {MAGIC("\177ELF"), {"binary", "compiled code", "occupancy", .form = RF_FORM_BYTES}},
    {MAGIC("\x50\xED\x55\xBA"), {"binary", "a fatbin", "occupancy", .form = RF_FORM_BYTES}},
    {MAGIC("!<arch>\n"),
     {"binary", "an archive of compiled code", "occupancy", .form = RF_FORM_BYTES}},
};

static const char NOTEBOOK[] = "this is a notebook; copy the cell's output to a text file";

static const struct {
    const char *start, *refusal;
} UNREAD[] = {
    {"PK\3\4", "this is a zip archive or a workbook; unpack it, or save it as CSV"},
    {"\xD0\xCF\x11\xE0", "this is a workbook; save it as CSV"},
    {"\xFD\x37zXZ", "this is compressed with xz; unpack it, or pipe it in with xzcat"},
    {"!<thin>\n", "this is a thin archive; give its object files"},
    {"MZ\x90", "this is a Windows program; give the output of `cuobjdump -res-usage` on it, or "
               "build a .cubin or .fatbin"},
    {"%PDF-", "this is a PDF; copy its text to a file"},
    {"{\n \"cells\":", NOTEBOOK},
    {"{\n  \"cells\":", NOTEBOOK},
    {"{\n  \"nbformat\":", NOTEBOOK},
    {"{\"cells\":", NOTEBOOK},
    {"{\"nbformat\":", NOTEBOOK},
};

static const rf_input_kind JSON_KINDS[] = {
    {"torch-trace",
     "a PyTorch profiler trace",
     "timeline",
     {"\"traceEvents\"", "\"deviceProperties\"", "\"schemaVersion\"", "\"ph\"\t\"ts\""},
     RF_FORM_STREAM},
    {"model-config",
     "a model's config.json",
     "model",
     {"\"model_type\"", "\"architectures\"", "\"num_attention_heads\"", "\"n_embd\"",
      "\"n_heads\""}},
};

/* Where a log holds several, the earlier row wins: a profile's log often has the build's too. */
static const rf_input_kind KINDS[] = {
    {"worksheet-key", "a worksheet's key", "grade", {"key_format\ttolerance"}},
    {"probe", "the probe's output", "calibrate", {"roofprobe\tquantity"}},
    {"ptx", "PTX", "predict", {".version \t.target "}},
    {"ncu",
     "Nsight Compute output",
     "diagnose",
     {"Metric Name\tMetric Unit", "Speed Of Light", "Section: \t-----", "Warp Stall Sampling",
      "gpu__time_duration", "Compute (SM)", "Kernel Name\tProcess ID", "Achieved Occupancy"}},
    {"nsys",
     "Nsight Systems output",
     "timeline",
     {"Num Calls", "[CUDA memcpy ", "Total Time\tInstances", "CorrId\tStart", "CorrID\tStart",
      "stats report", "API Name\tKernel Name", "CUDA API Statistics", "Total (MB)\tOperation"}},
    {"ncu",
     "Nsight Compute output",
     "diagnose",
     {"==PROF==", "ERR_NVGPUCTRPERM", "Address\tSource\tInstructions Executed"}},
    {"compiler-log",
     "a compiler's log",
     "occupancy",
     {"Compiling entry function", "Used \t registers", "Function \tREG:"}},
    {"device-query",
     "deviceQuery output",
     "devices --import",
     {"CUDA Capability Major", "CUDA Device Query", "CUDA Cores/MP"}},
    {"cuda", "CUDA source", "predict", {"__global__"}},
    {"device", "a device file", "--device", {"extends:", "peak_bandwidth:", "compute_capability:"}},
};

/* Tables are plain text to their readers. These words of a header only steer a refusal. */
static const rf_input_kind TABLES[] = {
    {"text", "a table of kernels", "roofline", {"flop\tbytes"}},
    {"text", "a table of launches", "occupancy", {"threads\tregisters", "block\tregisters"}},
};

static const rf_input_kind PLAIN_TEXT = {"text", NULL, NULL, {NULL}};

static bool holds_all(rf_str text, const char *phrases, bool any_case) {
    rf_str rest = rf_str_of(phrases), phrase;
    while (rf_str_split(&rest, '\t', &phrase)) {
        char word[OVERLAP] = "";
        memcpy(word, phrase.data, phrase.length);
        if (any_case ? !rf_str_contains_nocase(text, word) : !rf_str_contains(text, word))
            return false;
    }
    return true;
}

static const rf_input_kind *kind_in(rf_str window, const rf_input_kind *kinds, size_t count) {
    for (const rf_input_kind *kind = kinds; kind < kinds + count; kind++)
        for (const char *const *phrase = kind->phrases; *phrase; phrase++)
            if (holds_all(window, *phrase, false))
                return kind;
    return NULL;
}

static const rf_input_kind *json_kind(rf_str text) {
    rf_str_take(&text, "\xEF\xBB\xBF");
    rf_str head = rf_str_trim(rf_str_head(text, RF_KIND_HEAD));
    bool is_json = rf_str_starts(head, "{") || rf_str_starts(head, "[");
    return is_json ? kind_in(head, JSON_KINDS, RF_COUNT(JSON_KINDS)) : NULL;
}

roof_status rf_kind_of_head(rf_str head, const char *name, const rf_input_kind **kind,
                            roof_error *error) {
    for (size_t i = 0; i < RF_COUNT(UNREAD); i++)
        if (rf_str_starts(head, UNREAD[i].start))
            return rf_fail_at(error, name, 0, "%s", UNREAD[i].refusal);
    const rf_input_kind *json = json_kind(head);
    *kind = json && json->form == RF_FORM_STREAM ? json : NULL;
    for (size_t i = 0; i < RF_COUNT(BINARY_KINDS); i++) {
        rf_str magic = BINARY_KINDS[i].magic;
        if (head.length >= magic.length && memcmp(head.data, magic.data, magic.length) == 0)
            *kind = &BINARY_KINDS[i].kind;
    }
    return ROOF_OK;
}

const rf_input_kind *rf_kind_of_text(rf_str text) {
    const rf_input_kind *kind = json_kind(text);
    for (rf_str rest = rf_str_head(text, SEARCHED); !kind && rest.length;
         rest = rf_str_skip(rest, WINDOW))
        kind = kind_in(rf_str_head(rest, WINDOW + OVERLAP), KINDS, RF_COUNT(KINDS));
    return kind ? kind : &PLAIN_TEXT;
}

const char *roof_input_kind(const roof_input *input) {
    return input ? input->kind->name : NULL;
}

bool rf_input_is(const roof_input *input, const char *kind) {
    return strcmp(input->kind->name, kind) == 0;
}

static const rf_input_kind *table_kind(const roof_input *input, const char *command) {
    rf_str rest = rf_str_head(input->text, TABLE_HEAD), line;
    while (rf_str_split(&rest, '\n', &line))
        for (const rf_input_kind *kind = TABLES; kind < TABLES + RF_COUNT(TABLES); kind++)
            for (const char *const *phrase = kind->phrases; *phrase; phrase++)
                if (strcmp(kind->command, command) != 0 && holds_all(line, *phrase, true))
                    return kind;
    return &PLAIN_TEXT;
}

bool rf_input_is_foreign(const roof_input *input, const char *command) {
    return input->kind != &PLAIN_TEXT || table_kind(input, command) != &PLAIN_TEXT;
}

roof_status rf_input_refuse(const roof_input *input, const char *command, const char *expected,
                            roof_error *error) {
    const rf_input_kind *kind = input->kind;
    if (kind == &PLAIN_TEXT)
        kind = table_kind(input, command);
    if (kind->command && strcmp(kind->command, command) != 0)
        return rf_fail_at(error, input->name, 0, "this is %s; give it to `roofcalc %s`",
                          kind->description, kind->command);
    if (!input->binary_kind && !rf_str_trim(input->text).length)
        return rf_fail_at(error, input->name, 0, "the file is empty; expected %s", expected);
    return rf_fail_at(error, input->name, 0, "this is not %s", expected);
}
