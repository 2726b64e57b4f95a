/* The bytes of an input that may be too large to load: at any offset, or in order and unpacked. */
#ifndef RF_INPUT_UNPACK_H
#define RF_INPUT_UNPACK_H

#include "input/input.h"

#include <stdint.h>

/* An open input, on disk or in memory. It may be copied; close only the original. */
typedef struct rf_source {
    const char *name;
    const char *data; /* NULL on disk */
    int descriptor;   /* -1 in memory */
    uint64_t start;   /* where a part begins in the whole */
    uint64_t size;
} rf_source;

/* A text input gives its decoded text. `input` must outlive the source. */
roof_status rf_source_open(const roof_input *input, rf_source *source, roof_error *error);
void rf_source_close(rf_source *source);

/* Bytes in memory, which messages call `name`. It needs no closing. */
rf_source rf_source_of(const char *name, rf_str bytes);

/* Both fail, saying that the file is cut off or damaged, unless the whole range is in `source`. */
roof_status rf_source_part(const rf_source *source, uint64_t offset, uint64_t size, rf_source *part,
                           roof_error *error);
roof_status rf_source_read(const rf_source *source, uint64_t offset, void *into, size_t size,
                           roof_error *error);

typedef enum rf_packing { RF_PLAIN, RF_GZIP, RF_ZSTD } rf_packing;

/* From the first four bytes. */
rf_packing rf_packing_of(rf_str head);

/* Reads a source from its start, and unpacks it if it is gzip or zstd, in any number of members or
 * frames. Memory is a few hundred kB and zstd's window, which may be at most 128 MiB. */
typedef struct rf_stream rf_stream;

/* Reading fails with ROOF_ERROR_LIMIT once it has given more than `most` bytes. */
roof_status rf_stream_open(const rf_source *source, uint64_t most, rf_stream **stream,
                           roof_error *error);
void rf_stream_close(rf_stream *stream); /* accepts NULL */

/* Starts again on another source, and keeps the memory. */
roof_status rf_stream_restart(rf_stream *stream, const rf_source *source, uint64_t most,
                              roof_error *error);

/* `*got` is less than `size` only at the end. Damaged data is an error. */
roof_status rf_stream_read(rf_stream *stream, void *into, size_t size, size_t *got,
                           roof_error *error);

/* At the end: whether the packed data stopped short. What was read before that is good, and the
 * caller warns or refuses. */
bool rf_stream_is_cut(const rf_stream *stream);

/* How many of the source's bytes have been consumed, for progress. */
uint64_t rf_stream_taken(const rf_stream *stream);

/* Each unpacks a raw LZ4 block or zstd frames to exactly `size` bytes, or else gives
 * ROOF_ERROR_INPUT or ROOF_ERROR_MEMORY. */
roof_status rf_unpack_lz4(rf_str packed, void *into, size_t size);
roof_status rf_unpack_zstd(rf_str packed, void *into, size_t size);

#endif
