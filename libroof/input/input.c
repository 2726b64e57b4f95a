#include "input/input.h"

#include "base/memory.h"
#include "input/decode.h"
#include "input/kind.h"
#include "input/unpack.h"

#include <errno.h>
#include <locale.h>
#include <sys/stat.h>

enum { MAX_INPUT_MIB = 256, MAX_INPUT = MAX_INPUT_MIB << 20, CHUNK = 16384 };

static roof_status fail_io(roof_error *error, const char *name, int code) {
    locale_t english = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!english)
        return rf_fail_memory(error);
    rf_error_set(error, ROOF_ERROR_IO, NULL, 0, "cannot read %s: %s", name,
                 strerror_l(code, english));
    freelocale(english);
    return ROOF_ERROR_IO;
}

static roof_status fail_too_large(roof_error *error, const char *name) {
    return rf_fail_limit(error, name, 0, "the file is larger than the limit of %d MiB",
                         MAX_INPUT_MIB);
}

/* Adds what `stream` gives until it ends or `bytes` holds `enough`. */
static roof_status unpack_up_to(rf_stream *stream, size_t enough, rf_buffer *bytes,
                                roof_error *error) {
    char chunk[CHUNK];
    for (size_t length = 1; length && bytes->length < enough;) {
        RF_TRY(rf_stream_read(stream, chunk, sizeof chunk, &length, error));
        rf_buffer_add(bytes, (rf_str){chunk, length});
        if (bytes->failed)
            return rf_fail_memory(error);
    }
    return ROOF_OK;
}

/* Sets the kind if the first bytes tell it. Unless the input can stay as it is, unpacks all of it.
 */
static roof_status examine(roof_input *input, const rf_source *source, rf_stream *stream,
                           bool packed, rf_buffer *content, roof_error *error) {
    RF_TRY(unpack_up_to(stream, RF_KIND_HEAD, content, error));
    RF_TRY(rf_kind_of_head(rf_buffer_str(content), input->name, &input->kind, error));
    if (input->kind && (input->kind->form == RF_FORM_STREAM || !packed)) {
        rf_buffer_free(content);
        return ROOF_OK;
    }
    if (source->size >= MAX_INPUT)
        return fail_too_large(error, input->name);
    if (!rf_grow(&content->data, &content->capacity, (size_t)source->size + 1, 1))
        return rf_fail_memory(error);
    content->data[content->length] = '\0';
    RF_TRY(unpack_up_to(stream, SIZE_MAX, content, error));
    if (rf_stream_is_cut(stream))
        return rf_fail_at(error, input->name, 0, "the compressed data is cut short");
    return ROOF_OK;
}

/* Leaves `content` without storage if the input stays as it is. */
static roof_status read_content(roof_input *input, rf_buffer *content, roof_error *error) {
    rf_source source;
    rf_stream *stream = NULL;
    char head[4] = "";
    RF_TRY(rf_source_open(input, &source, error));
    bool packed = rf_source_read(&source, 0, head, sizeof head, NULL) == ROOF_OK &&
                  rf_packing_of((rf_str){head, sizeof head}) != RF_PLAIN;
    roof_status status = rf_stream_open(&source, MAX_INPUT, &stream, error);
    if (status == ROOF_OK)
        status = examine(input, &source, stream, packed, content, error);
    rf_stream_close(stream);
    rf_source_close(&source);
    return status;
}

/* Takes over `bytes`, in place of whatever the input held. */
static void store(roof_input *input, rf_buffer *bytes) {
    free(input->storage);
    input->storage = bytes->data;
    input->bytes = rf_buffer_str(bytes);
    *bytes = (rf_buffer){0};
}

/* Finds the kind, and leaves the input with its decoded text, with its bytes, or on disk. */
static roof_status load(roof_input *input, rf_buffer *content, roof_error *error) {
    RF_TRY(read_content(input, content, error));
    if (content->data)
        input->on_disk = false;
    input->binary_kind = input->kind ? input->kind->name : NULL;
    if (input->kind) {
        if (content->data)
            store(input, content);
        return ROOF_OK;
    }
    store(input, &(rf_buffer){0});
    RF_TRY(rf_decode(content, input->name, error));
    store(input, content);
    input->text = input->bytes;
    input->bytes = rf_str_of("");
    input->kind = rf_kind_of_text(input->text);
    return ROOF_OK;
}

/* Takes over `bytes`, which are empty if the input is `on_disk`. */
static roof_status make_input(const char *name, rf_buffer *bytes, bool on_disk, roof_input **out,
                              roof_error *error) {
    size_t name_size = strlen(name) + 1;
    roof_input *input = bytes->failed ? NULL : malloc(sizeof *input + name_size);
    if (!input)
        return rf_fail_memory(error);
    *input = (roof_input){.name = memcpy(input + 1, name, name_size),
                          .text = rf_str_of(""),
                          .on_disk = on_disk,
                          .binary_kind = "unknown"};
    store(input, bytes);
    rf_buffer content = {0};
    roof_status status = load(input, &content, error);
    rf_buffer_free(&content);
    if (status == ROOF_OK)
        *out = input;
    else
        roof_input_free(input);
    return status;
}

static roof_status read_all(const char *name, FILE *stream, rf_buffer *bytes, roof_error *error) {
    char chunk[CHUNK];
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, stream)) > 0;) {
        if (bytes->length + length >= MAX_INPUT)
            return fail_too_large(error, name);
        rf_buffer_add(bytes, (rf_str){chunk, length});
        if (bytes->failed)
            return rf_fail_memory(error);
    }
    return ferror(stream) ? fail_io(error, name, errno) : ROOF_OK;
}

roof_status roof_input_open(const char *path, roof_input **input, roof_error *error) {
    if (input)
        *input = NULL;
    if (!path || !input)
        return rf_fail_null(error);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_io(error, path, errno);
    struct stat facts;
    bool plain_file = fstat(fileno(file), &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size;
    roof_status status = plain_file ? make_input(path, &(rf_buffer){0}, true, input, error)
                                    : roof_input_from_stream(path, file, input, error);
    fclose(file);
    return status;
}

roof_status roof_input_from_stream(const char *name, FILE *stream, roof_input **input,
                                   roof_error *error) {
    if (input)
        *input = NULL;
    if (!name || !stream || !input)
        return rf_fail_null(error);
    rf_buffer bytes = {0};
    roof_status status = read_all(name, stream, &bytes, error);
    if (status == ROOF_OK)
        status = make_input(name, &bytes, false, input, error);
    rf_buffer_free(&bytes);
    return status;
}

roof_status roof_input_from_memory(const char *name, const void *data, size_t size,
                                   roof_input **input, roof_error *error) {
    if (input)
        *input = NULL;
    if (!name || (!data && size) || !input)
        return rf_fail_null(error);
    if (size >= MAX_INPUT)
        return fail_too_large(error, name);
    rf_buffer bytes = {0};
    rf_buffer_add(&bytes, (rf_str){data, size});
    roof_status status = make_input(name, &bytes, false, input, error);
    rf_buffer_free(&bytes);
    return status;
}

void roof_input_free(roof_input *input) {
    if (input)
        free(input->storage);
    free(input);
}

const char *roof_input_name(const roof_input *input) {
    return input ? input->name : NULL;
}
