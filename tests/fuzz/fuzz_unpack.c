/* From bytes to text: gzip, zstd and LZ4, encodings, and the kind of a file. */
#include "fuzz/fuzz.h"

#include "input/unpack.h"

#include <stdlib.h>

enum { MOST = 1 << 16 };

typedef struct reading {
    roof_status status;
    size_t length;
    char bytes[2 * MOST];
} reading;

static void read_in_pieces(rf_str packed, size_t piece, reading *r) {
    rf_source source = rf_source_of("fuzz", packed);
    rf_stream *stream = NULL;
    roof_error error;
    r->length = 0;
    r->status = rf_stream_open(&source, MOST, &stream, &error);
    for (size_t got = piece; r->status == ROOF_OK && got == piece; r->length += got)
        r->status = rf_stream_read(stream, r->bytes + r->length, piece, &got, &error);
    fuzz_check(r->status, &error);
    if (r->status == ROOF_OK && rf_stream_taken(stream) > packed.length)
        abort();
    rf_stream_close(stream);
}

void fuzz_one(const uint8_t *data, size_t size) {
    static reading large, small;
    rf_str packed = {(const char *)data, size};
    /* The size of the pieces makes no difference. */
    read_in_pieces(packed, MOST, &large);
    read_in_pieces(packed, 61, &small);
    if ((large.status == ROOF_OK) != (small.status == ROOF_OK) ||
        (large.status == ROOF_OK &&
         (large.length != small.length || memcmp(large.bytes, small.bytes, large.length) != 0)))
        abort();
    if (large.status != ROOF_ERROR_LIMIT)
        roof_input_free(fuzz_input(data, size));

    size_t room = large.status == ROOF_OK ? large.length : size;
    char *into = malloc(room + 1);
    if (into) {
        rf_unpack_lz4(packed, into + 1, room);
        rf_unpack_zstd(packed, into + 1, room);
    }
    free(into);
}
