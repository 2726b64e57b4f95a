#include "fuzz/fuzz.h"

#include <roof/command.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/str.h"

#include <stdlib.h>

const char FUZZ_PTX[] =
    ".version 8.0\n.target sm_70\n.address_size 64\n"
    ".entry pick(.param .u64 index, .param .u64 out) {\n"
    ".reg .b32 %r<4>; .reg .b64 %rd<8>;\n"
    "ld.param.u64 %rd1, [index]; ld.param.u64 %rd2, [out];\n"
    "mov.u32 %r1, %tid.x; mul.wide.u32 %rd3, %r1, 4; add.s64 %rd4, %rd1, %rd3;\n"
    "ld.global.u32 %r2, [%rd4]; mul.wide.u32 %rd5, %r2, 4; add.s64 %rd6, %rd2, %rd5;\n"
    "st.global.u32 [%rd6], %r1; ret; }\n"
    ".entry scale(.param .u64 data, .param .u32 n, .param .f32 factor) {\n"
    ".reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .f32 %f<4>; .reg .pred %p;\n"
    "ld.param.u64 %rd1, [data]; ld.param.u32 %r2, [n]; ld.param.f32 %f1, [factor];\n"
    "mov.u32 %r1, %tid.x; setp.ge.s32 %p, %r1, %r2; @%p ret;\n"
    "mul.wide.u32 %rd2, %r1, 4; add.s64 %rd3, %rd1, %rd2; ld.global.f32 %f2, [%rd3];\n"
    "mul.f32 %f3, %f2, %f1; st.global.f32 [%rd3], %f3; ret; }\n";

/* Of the input in hand, so that it always takes the same turns. */
static uint64_t hash;

/* A target's own instrumented loop over every byte would slow it. */
__attribute__((no_sanitize("coverage"))) int LLVMFuzzerTestOneInput(const uint8_t *data,
                                                                    size_t size) {
    hash = size;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + data[i];
    fuzz_one(data, size);
    return 0;
}

bool fuzz_takes_turn(unsigned period) {
    hash = hash * 6364136223846793005u + 1442695040888963407u; /* Knuth's MMIX generator */
    return (hash >> 33) % period == 0 || !getenv("FUZZ_QUICKLY");
}

roof_input *fuzz_input(const uint8_t *data, size_t size) {
    roof_input *input = NULL;
    roof_error error;
    fuzz_check(roof_input_from_memory("fuzz", data, size, &input, &error), &error);
    return input;
}

char *fuzz_text(const uint8_t *data, size_t size) {
    char *text = calloc(size + 1, 1);
    return text && size ? memcpy(text, data, size) : text;
}

static const char *const DEVICE_NAMES[] = {"h100", "t4", "b200", "sm_70"};

const roof_device *const *fuzz_devices(void) {
    static roof_device *devices[RF_COUNT(DEVICE_NAMES)];
    for (size_t i = 0; i < RF_COUNT(devices); i++)
        if (!devices[i] && roof_device_open(DEVICE_NAMES[i], &devices[i], NULL) != ROOF_OK)
            abort();
    return (const roof_device *const *)devices;
}

void fuzz_render(roof_report *report) {
    static const char *const FORMATS[] = {"text", "json", "csv", "markdown", "html"};
    for (size_t i = 0; report && i < RF_COUNT(FORMATS); i++) {
        char *text = NULL;
        if (!fuzz_takes_turn(32))
            continue;
        /* No input may get a control character to the terminal, or a script into the page. */
        if (roof_report_render(report, FORMATS[i], ROOF_RENDER_EXPLAIN, &text, NULL) != ROOF_OK ||
            strchr(text, '\033') || (strcmp(FORMATS[i], "html") == 0 && strstr(text, "<script")))
            abort();
        roof_text_free(text);
    }
    roof_report_free(report);
}

void fuzz_check(roof_status status, const roof_error *error) {
    if (status != ROOF_OK && status != ROOF_UNMET &&
        (!error->message[0] || strchr(error->message, '\033')))
        abort();
}

static const roof_device *kept_device(void *context, const char *name) {
    for (size_t i = 0; i < RF_COUNT(DEVICE_NAMES); i++)
        if (strcmp(name, DEVICE_NAMES[i]) == 0)
            return fuzz_devices()[i];
    return NULL;
}

static roof_status open_file(void *context, const char *path, roof_input **input,
                             roof_error *error) {
    const rf_str *given = context;
    if (strcmp(path, "k.ptx") == 0)
        return roof_input_from_memory(path, FUZZ_PTX, sizeof FUZZ_PTX - 1, input, error);
    if (strncmp(path, "input", 5) == 0 || strcmp(path, "-") == 0)
        return roof_input_from_memory(path, given->data, given->length, input, error);
    rf_error_set(error, ROOF_ERROR_IO, NULL, 0, "cannot read %s", path);
    return ROOF_ERROR_IO;
}

static roof_status write_nothing(void *context, const roof_output *outputs, size_t count,
                                 roof_error *error) {
    return ROOF_OK;
}

static void check_line(void *context, const char *line) {
    if (strchr(line, '\033'))
        abort();
}

static roof_status check_answer(void *context, const char *text, roof_error *error) {
    check_line(context, text);
    return ROOF_OK;
}

void fuzz_command(const char *lines, const uint8_t *input, size_t input_size) {
    const char *words[64];
    size_t count = 0;
    char *text = strdup(lines), *rest = NULL;
    for (char *word = text ? strtok_r(text, "\n", &rest) : NULL; word && count < RF_COUNT(words);
         word = strtok_r(NULL, "\n", &rest))
        words[count++] = word;
    roof_host host = roof_host_init();
    host.context = &(rf_str){(const char *)input, input_size};
    host.kept_device = kept_device;
    host.open = open_file;
    host.write = write_nothing;
    host.tell = check_line;
    host.print = fuzz_takes_turn(8) ? check_answer : NULL;
    roof_report *report = NULL;
    roof_error error;
    fuzz_check(roof_command(&host, words, count, &report, &error), &error);
    roof_report_free(report);
    free(text);
}

static bool is_in_word(uint8_t c) {
    return rf_is_letter((char)c) || rf_is_digit((char)c) || c == '_';
}

static bool is_in_line(uint8_t c) {
    return c != '\n';
}

static rf_str piece_at(const uint8_t *data, size_t size, size_t at, bool (*belongs)(uint8_t)) {
    size_t start = at, end = at;
    while (start > 0 && belongs(data[start - 1]))
        start--;
    while (end < size && belongs(data[end]))
        end++;
    return (rf_str){(const char *)data + start, end - start};
}

/* Random bytes nearly always break a text's syntax. So half of its mutations put another of its
 * words or lines in place of one, or an extreme number in place of a number. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    static const char *const NUMBERS[] = {"0",
                                          "-1",
                                          "1",
                                          "3",
                                          "33",
                                          "1025",
                                          "65536",
                                          "2147483647",
                                          "4294967295",
                                          "4294967296",
                                          "1e-300",
                                          "1e300",
                                          "9223372036854775807",
                                          "9223372036854775808",
                                          "18446744073709551615"};
    if (!size || rand_r(&seed) % 2 || memchr(data, 0, size))
        return LLVMFuzzerMutate(data, size, most);
    bool (*belongs)(uint8_t) = rand_r(&seed) % 4 ? is_in_word : is_in_line;
    rf_str old = piece_at(data, size, (size_t)rand_r(&seed) % size, belongs);
    rf_str new = piece_at(data, size, (size_t)rand_r(&seed) % size, belongs);
    if (old.length && rf_is_digit(old.data[0]))
        new = rf_str_of(NUMBERS[(size_t)rand_r(&seed) % RF_COUNT(NUMBERS)]);
    char copy[256];
    size_t at = (size_t)(old.data - (const char *)data), rest = size - at - old.length;
    if (new.length > sizeof copy || at + new.length + rest > most)
        return LLVMFuzzerMutate(data, size, most);
    memcpy(copy, new.data, new.length);
    memmove(data + at + new.length, data + at + old.length, rest);
    memcpy(data + at, copy, new.length);
    return at + new.length + rest;
}
