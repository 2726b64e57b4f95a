#include "input/unpack.h"

#include <fcntl.h>
#include <limits.h>
#include <lz4.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#define ZLIB_CONST
#include <zlib.h>

enum { CHUNK = 1 << 16, GZIP_ONLY = 16 + MAX_WBITS };

static roof_status fail_unreadable(const char *name, roof_error *error) {
    return rf_fail_as(error, ROOF_ERROR_IO, "cannot read %s: it changed or went away", name);
}

rf_source rf_source_of(const char *name, rf_str bytes) {
    return (rf_source){name, bytes.data ? bytes.data : "", -1, 0, bytes.length};
}

roof_status rf_source_open(const roof_input *input, rf_source *source, roof_error *error) {
    *source = rf_source_of(input->name, input->binary_kind ? input->bytes : input->text);
    if (!input->on_disk)
        return ROOF_OK;
    struct stat facts;
    source->data = NULL;
    source->descriptor = open(input->name, O_RDONLY | O_CLOEXEC);
    if (source->descriptor < 0 || fstat(source->descriptor, &facts) != 0) {
        rf_source_close(source);
        return fail_unreadable(input->name, error);
    }
    source->size = (uint64_t)facts.st_size;
    return ROOF_OK;
}

void rf_source_close(rf_source *source) {
    if (source->descriptor >= 0)
        close(source->descriptor);
    source->descriptor = -1;
}

roof_status rf_source_part(const rf_source *source, uint64_t offset, uint64_t size, rf_source *part,
                           roof_error *error) {
    if (offset > source->size || size > source->size - offset)
        return rf_fail_at(error, source->name, 0,
                          "the file is cut off or damaged: it refers to bytes past its end");
    *part = *source;
    part->start += offset;
    part->size = size;
    return ROOF_OK;
}

roof_status rf_source_read(const rf_source *source, uint64_t offset, void *into, size_t size,
                           roof_error *error) {
    rf_source part;
    RF_TRY(rf_source_part(source, offset, size, &part, error));
    if (part.data && size)
        memcpy(into, part.data + part.start, size);
    for (size_t done = 0; !part.data && done < size;) {
        ssize_t got =
            pread(part.descriptor, (char *)into + done, size - done, (off_t)(part.start + done));
        if (got <= 0)
            return fail_unreadable(source->name, error);
        done += (size_t)got;
    }
    return ROOF_OK;
}

rf_packing rf_packing_of(rf_str head) {
    if (rf_str_starts(head, "\x1F\x8B"))
        return RF_GZIP;
    return rf_str_starts(head, "\x28\xB5\x2F\xFD") ? RF_ZSTD : RF_PLAIN;
}

struct rf_stream {
    rf_source source;
    rf_packing packing;
    uint64_t taken, given, most;
    rf_str pending; /* taken from the source and not yet unpacked */
    bool in_frame, has_gzip;
    z_stream gzip;
    ZSTD_DCtx *zstd;
    char chunk[CHUNK];
};

roof_status rf_stream_restart(rf_stream *stream, const rf_source *source, uint64_t most,
                              roof_error *error) {
    size_t head = source->size < 4 ? (size_t)source->size : 4;
    RF_TRY(rf_source_read(source, 0, stream->chunk, head, error));
    stream->source = *source;
    stream->packing = rf_packing_of((rf_str){stream->chunk, head});
    stream->taken = stream->given = stream->pending.length = 0;
    stream->most = most;
    stream->in_frame = false;
    if (stream->packing == RF_GZIP) {
        int code =
            stream->has_gzip ? inflateReset(&stream->gzip) : inflateInit2(&stream->gzip, GZIP_ONLY);
        if (code != Z_OK)
            return rf_fail_memory(error);
        stream->has_gzip = true;
    } else if (stream->packing == RF_ZSTD) {
        if (!stream->zstd && !(stream->zstd = ZSTD_createDCtx()))
            return rf_fail_memory(error);
        ZSTD_DCtx_reset(stream->zstd, ZSTD_reset_session_only);
    }
    return ROOF_OK;
}

roof_status rf_stream_open(const rf_source *source, uint64_t most, rf_stream **stream,
                           roof_error *error) {
    *stream = calloc(1, sizeof **stream);
    roof_status status =
        *stream ? rf_stream_restart(*stream, source, most, error) : rf_fail_memory(error);
    if (status != ROOF_OK) {
        rf_stream_close(*stream);
        *stream = NULL;
    }
    return status;
}

void rf_stream_close(rf_stream *stream) {
    if (!stream)
        return;
    if (stream->has_gzip)
        inflateEnd(&stream->gzip);
    ZSTD_freeDCtx(stream->zstd);
    free(stream);
}

/* Reads up to `size` of the source's next bytes. */
static roof_status take(rf_stream *stream, void *into, size_t size, size_t *got,
                        roof_error *error) {
    uint64_t left = stream->source.size - stream->taken;
    *got = left < size ? (size_t)left : size;
    stream->taken += *got;
    return rf_source_read(&stream->source, stream->taken - *got, into, *got, error);
}

static roof_status fail_damaged(const rf_stream *stream, roof_error *error) {
    return rf_fail_at(error, stream->source.name, 0, "the file's compressed data is damaged");
}

static roof_status step_gzip(rf_stream *stream, ZSTD_outBuffer *out, roof_error *error) {
    z_stream *gzip = &stream->gzip;
    size_t room = out->size - out->pos;
    gzip->next_in = (const Bytef *)stream->pending.data;
    gzip->avail_in = (uInt)stream->pending.length;
    gzip->next_out = (Bytef *)out->dst + out->pos;
    gzip->avail_out = room < UINT_MAX ? (uInt)room : UINT_MAX;
    int code = inflate(gzip, Z_NO_FLUSH);
    out->pos = (size_t)(gzip->next_out - (Bytef *)out->dst);
    stream->pending = (rf_str){(const char *)gzip->next_in, gzip->avail_in};
    stream->in_frame = code != Z_STREAM_END;
    if (code == Z_STREAM_END)
        code = inflateReset(gzip);
    if (code == Z_MEM_ERROR)
        return rf_fail_memory(error);
    return code == Z_OK || code == Z_BUF_ERROR ? ROOF_OK : fail_damaged(stream, error);
}

static roof_status step_zstd(rf_stream *stream, ZSTD_outBuffer *out, roof_error *error) {
    ZSTD_inBuffer in = {stream->pending.data, stream->pending.length, 0};
    size_t code = ZSTD_decompressStream(stream->zstd, out, &in);
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return rf_fail_memory(error);
    if (ZSTD_isError(code))
        return fail_damaged(stream, error);
    stream->pending = rf_str_skip(stream->pending, in.pos);
    stream->in_frame = code != 0;
    return ROOF_OK;
}

static roof_status unpack(rf_stream *stream, ZSTD_outBuffer *out, roof_error *error) {
    while (out->pos < out->size) {
        if (!stream->pending.length) {
            stream->pending.data = stream->chunk;
            RF_TRY(take(stream, stream->chunk, CHUNK, &stream->pending.length, error));
        }
        bool drained = !stream->pending.length;
        if (drained && !stream->in_frame)
            break;
        size_t before = out->pos;
        RF_TRY((stream->packing == RF_GZIP ? step_gzip : step_zstd)(stream, out, error));
        if (drained && out->pos == before)
            break;
    }
    return ROOF_OK;
}

roof_status rf_stream_read(rf_stream *stream, void *into, size_t size, size_t *got,
                           roof_error *error) {
    ZSTD_outBuffer out = {into, size, 0};
    *got = 0;
    RF_TRY(stream->packing == RF_PLAIN ? take(stream, into, size, &out.pos, error)
                                       : unpack(stream, &out, error));
    *got = out.pos;
    stream->given += out.pos;
    if (stream->given > stream->most)
        return rf_fail_limit(error, stream->source.name, 0,
                             "its content is larger than the limit of %.0f MiB",
                             (double)stream->most / (1 << 20));
    return ROOF_OK;
}

bool rf_stream_is_cut(const rf_stream *stream) {
    return stream->in_frame;
}

uint64_t rf_stream_taken(const rf_stream *stream) {
    return stream->taken - stream->pending.length;
}

roof_status rf_unpack_lz4(rf_str packed, void *into, size_t size) {
    bool whole = packed.length <= INT_MAX && size <= INT_MAX &&
                 LZ4_decompress_safe(packed.data, into, (int)packed.length, (int)size) == (int)size;
    return whole ? ROOF_OK : ROOF_ERROR_INPUT;
}

roof_status rf_unpack_zstd(rf_str packed, void *into, size_t size) {
    size_t code = ZSTD_decompress(into, size, packed.data, packed.length);
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        return ROOF_ERROR_MEMORY;
    return code == size ? ROOF_OK : ROOF_ERROR_INPUT;
}
