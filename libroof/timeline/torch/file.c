#include "timeline/torch/file.h"

#include "base/quantity.h"
#include "input/unpack.h"

enum {
    CHUNK = 256 << 10,
    CHUNKS_PER_REPORT = 32,
    /* yajl holds a token whole, so one without an end would take all the memory. */
    CHUNKS_PER_TOKEN = 64,
    /* This much shows how well a trace packs. */
    SAMPLE = 32 << 20,
};

static const uint64_t MOST_BYTES = (uint64_t)RF_TRACE_MAX_GIB << 30;
/* Parts of a trace pack differently, so an estimate of its size may be this far off. */
static const double ESTIMATE_MARGIN = 1.5;

typedef struct reading {
    const roof_input *input;
    rf_trace_parser *parser;
    rf_source source;
    rf_stream *stream;
    rf_json_stream *json;
    char *chunk;
    uint64_t unpacked;
    size_t silent_chunks; /* since the last token */
    bool in_zeros;
} reading;

static roof_status too_large(const reading *file, double size, roof_error *error) {
    return rf_fail_limit(error, file->input->name, 0,
                         "the trace holds about %s of JSON, and the limit is %d GiB; record fewer "
                         "steps, with torch.profiler.schedule, and leave with_stack off",
                         RF_SHOW(size, BINARY_BYTES), RF_TRACE_MAX_GIB);
}

static roof_status check_size(const reading *file, double share, roof_error *error) {
    double estimate = (double)file->unpacked / share;
    if (file->unpacked > MOST_BYTES ||
        (file->unpacked >= SAMPLE && estimate > ESTIMATE_MARGIN * (double)MOST_BYTES))
        return too_large(file, estimate, error);
    if (file->silent_chunks > CHUNKS_PER_TOKEN)
        return rf_fail_limit(error, file->input->name, 0,
                             "the JSON has a text, or a run of white space, of more than 16 MiB");
    return ROOF_OK;
}

/* A file whose writer crashed may be filled up with zeros, where it is then taken to end. */
static roof_status feed(reading *file, rf_str bytes, roof_error *error) {
    if (file->unpacked == 0)
        rf_str_take(&bytes, "\xEF\xBB\xBF");
    file->unpacked += bytes.length;
    const char *zero = memchr(bytes.data, 0, bytes.length);
    file->in_zeros = zero != NULL;
    size_t tokens = file->parser->tokens;
    roof_status status = rf_json_stream_feed(
        file->json, zero ? rf_str_head(bytes, (size_t)(zero - bytes.data)) : bytes, error);
    if (status == ROOF_ERROR_INPUT && error) {
        roof_error found = *error;
        return rf_fail(
            error, "%s; %s", found.message,
            file->parser->is_over
                ? "a file holds one trace, so give traces that were joined as separate files"
                : "some versions of PyTorch do not escape names, so mend that line, "
                  "or record without with_stack and with plainer record_function names");
    }
    RF_TRY(status);
    file->silent_chunks = file->parser->tokens == tokens ? file->silent_chunks + 1 : 0;
    return ROOF_OK;
}

static roof_status feed_all(reading *file, rf_progress progress, roof_error *error) {
    if (file->source.size > MOST_BYTES)
        return too_large(file, (double)file->source.size, error);
    RF_TRY(rf_stream_open(&file->source, UINT64_MAX, &file->stream, error));
    for (size_t got = CHUNK, chunks = 1; got == CHUNK && !file->in_zeros; chunks++) {
        RF_TRY(rf_stream_read(file->stream, file->chunk, CHUNK, &got, error));
        RF_TRY(feed(file, (rf_str){file->chunk, got}, error));
        double share = (double)rf_stream_taken(file->stream) / (double)file->source.size;
        RF_TRY(check_size(file, share, error));
        if (chunks % CHUNKS_PER_REPORT == 0)
            RF_TRY(rf_progress_tell(progress, "Reading the trace", share, error));
    }
    return ROOF_OK;
}

roof_status rf_trace_parse(const roof_input *input, rf_trace_parser *parser, rf_progress progress,
                           bool *is_cut, roof_error *error) {
    reading file = {.input = input, .parser = parser};
    RF_TRY(rf_source_open(input, &file.source, error));
    file.chunk = malloc(CHUNK);
    file.json = rf_json_stream_new(input->name, rf_trace_token, parser);
    roof_status status =
        file.chunk && file.json ? feed_all(&file, progress, error) : rf_fail_memory(error);
    if (status == ROOF_OK) {
        roof_status end = rf_json_stream_finish(file.json, NULL);
        *is_cut = end != ROOF_OK;
        status = end == ROOF_ERROR_MEMORY ? rf_fail_memory(error) : ROOF_OK;
    }
    rf_json_stream_free(file.json);
    rf_stream_close(file.stream);
    rf_source_close(&file.source);
    free(file.chunk);
    return status;
}
