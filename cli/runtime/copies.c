/* Copies and memsets. They happen at once, whatever their stream: only their time is simulated. */
#include "runtime.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { DEVICE_TO_HOST = 2, DEVICE_TO_DEVICE = 3 }; /* of cudaMemcpyKind */

/* What stands for the stream of a blocking call. */
static const handle BLOCKING = ~(handle)0;

static size_t span_of(pitched memory, extent size) {
    size_t rows = (size.depth - 1) * memory.height + size.height - 1;
    return rows * memory.pitch + size.width;
}

static char *row_of(pitched memory, extent size, size_t row) {
    return memory.start + (row / size.height * memory.height + row % size.height) * memory.pitch;
}

/* A copy into memory that the program has never touched pays for its page faults. Returns the
 * nanoseconds that they take here; 0 before Linux 5.14, which cannot make them on request. */
static uint64_t time_first_touch(char *start, size_t bytes) {
    enum { POPULATE_WRITE = 23, FEWEST_BYTES = 65536 };
    size_t head = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    unsigned char present = 0;
    struct timespec before, after;
    char *middle = start - head + bytes / 2 / FEWEST_BYTES * FEWEST_BYTES;
    if (bytes < FEWEST_BYTES || mincore(middle, 1, &present) != 0 || present & 1)
        return 0;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
    madvise(start - head, bytes + head, POPULATE_WRITE);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &after);
    return (uint64_t)((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec);
}

static int copy_box(const char *function, pitched to, pitched from, extent size, int kind,
                    handle stream) {
    size_t rows = size.height * size.depth;
    if (rows == 0 || size.width == 0)
        return 0;
    exchange call = {function,
                     RF_ASK_COPY,
                     stream == BLOCKING ? 0 : stream,
                     {(uintptr_t)to.start, (uintptr_t)from.start, rows * size.width,
                      span_of(to, size), span_of(from, size), stream != BLOCKING, (uint64_t)kind}};
    enter();
    call.values[7] = kind == DEVICE_TO_HOST ? time_first_touch(to.start, span_of(to, size)) : 0;
    int status = ask(&call);
    for (size_t row = 0; status == 0 && call.reply.values[0] && row < rows; row++)
        memmove(row_of(to, size, row), row_of(from, size, row), size.width);
    return leave(status);
}

static int copy_rows(const char *function, char *to, size_t to_pitch, char *from, size_t from_pitch,
                     size_t width, size_t height, int kind, handle stream) {
    return copy_box(function, (pitched){to, to_pitch}, (pitched){from, from_pitch},
                    (extent){width, height, 1}, kind, stream);
}

static int copy(const char *function, char *to, char *from, size_t bytes, int kind, handle stream) {
    return copy_rows(function, to, 0, from, 0, bytes, 1, kind, stream);
}

API cudaMemcpy(char *to, char *from, size_t bytes, int kind) {
    return copy(__func__, to, from, bytes, kind, BLOCKING);
}
ALIAS(cudaMemcpy, _ptds);

API cudaMemcpyAsync(char *to, char *from, size_t bytes, int kind, handle stream) {
    return copy(__func__, to, from, bytes, kind, stream);
}
ALIAS(cudaMemcpyAsync, _ptsz);

API cudaMemcpyPeer(char *to, int to_device, char *from, int from_device, size_t bytes) {
    (void)to_device, (void)from_device;
    return copy(__func__, to, from, bytes, DEVICE_TO_DEVICE, BLOCKING);
}

API cudaMemcpyPeerAsync(char *to, int to_device, char *from, int from_device, size_t bytes,
                        handle stream) {
    (void)to_device, (void)from_device;
    return copy(__func__, to, from, bytes, DEVICE_TO_DEVICE, stream);
}

API cudaMemcpy2D(char *to, size_t to_pitch, char *from, size_t from_pitch, size_t width,
                 size_t height, int kind) {
    return copy_rows(__func__, to, to_pitch, from, from_pitch, width, height, kind, BLOCKING);
}
ALIAS(cudaMemcpy2D, _ptds);

API cudaMemcpy2DAsync(char *to, size_t to_pitch, char *from, size_t from_pitch, size_t width,
                      size_t height, int kind, handle stream) {
    return copy_rows(__func__, to, to_pitch, from, from_pitch, width, height, kind, stream);
}
ALIAS(cudaMemcpy2DAsync, _ptsz);

static int copy_symbol(const char *function, const void *symbol, bool to_symbol, char *other,
                       size_t bytes, size_t offset, int kind, handle stream) {
    char *address;
    int status = find_variable(symbol, offset, bytes, &address);
    return status ? status
                  : copy(function, to_symbol ? address : other, to_symbol ? other : address, bytes,
                         kind, stream);
}

API cudaMemcpyToSymbol(const void *symbol, char *from, size_t bytes, size_t offset, int kind) {
    return copy_symbol(__func__, symbol, true, from, bytes, offset, kind, BLOCKING);
}
ALIAS(cudaMemcpyToSymbol, _ptds);

API cudaMemcpyToSymbolAsync(const void *symbol, char *from, size_t bytes, size_t offset, int kind,
                            handle stream) {
    return copy_symbol(__func__, symbol, true, from, bytes, offset, kind, stream);
}
ALIAS(cudaMemcpyToSymbolAsync, _ptsz);

API cudaMemcpyFromSymbol(char *to, const void *symbol, size_t bytes, size_t offset, int kind) {
    return copy_symbol(__func__, symbol, false, to, bytes, offset, kind, BLOCKING);
}
ALIAS(cudaMemcpyFromSymbol, _ptds);

API cudaMemcpyFromSymbolAsync(char *to, const void *symbol, size_t bytes, size_t offset, int kind,
                              handle stream) {
    return copy_symbol(__func__, symbol, false, to, bytes, offset, kind, stream);
}
ALIAS(cudaMemcpyFromSymbolAsync, _ptsz);

static char *within(const array *a, size_t x, size_t y) {
    return a->memory.start + y * a->memory.pitch + x;
}

API cudaMemcpyToArray(const array *to, size_t x, size_t y, char *from, size_t bytes, int kind) {
    return copy(__func__, within(to, x, y), from, bytes, kind, BLOCKING);
}

API cudaMemcpyFromArray(char *to, const array *from, size_t x, size_t y, size_t bytes, int kind) {
    return copy(__func__, to, within(from, x, y), bytes, kind, BLOCKING);
}

API cudaMemcpy2DToArray(const array *to, size_t x, size_t y, char *from, size_t pitch, size_t width,
                        size_t height, int kind) {
    return copy_rows(__func__, within(to, x, y), to->memory.pitch, from, pitch, width, height, kind,
                     BLOCKING);
}

API cudaMemcpy2DToArrayAsync(const array *to, size_t x, size_t y, char *from, size_t pitch,
                             size_t width, size_t height, int kind, handle stream) {
    return copy_rows(__func__, within(to, x, y), to->memory.pitch, from, pitch, width, height, kind,
                     stream);
}

API cudaMemcpy2DFromArray(char *to, size_t pitch, const array *from, size_t x, size_t y,
                          size_t width, size_t height, int kind) {
    return copy_rows(__func__, to, pitch, within(from, x, y), from->memory.pitch, width, height,
                     kind, BLOCKING);
}

static pitched corner_of(const box_end *end) {
    pitched memory = end->array ? end->array->memory : end->memory;
    memory.start += (end->z * memory.height + end->y) * memory.pitch +
                    end->x * (end->array ? end->array->element : 1);
    return memory;
}

int copy_3d(const char *function, const box_copy *box, handle stream) {
    const array *any = box->from.array ? box->from.array : box->to.array;
    extent size = {box->size.width * (any ? any->element : 1), box->size.height, box->size.depth};
    return copy_box(function, corner_of(&box->to), corner_of(&box->from), size, box->kind, stream);
}

API cudaMemcpy3D(const box_copy *box) {
    return copy_3d(__func__, box, BLOCKING);
}
ALIAS(cudaMemcpy3D, _ptds);

API cudaMemcpy3DAsync(const box_copy *box, handle stream) {
    return copy_3d(__func__, box, stream);
}
ALIAS(cudaMemcpy3DAsync, _ptsz);

/* Whole pages of zeros are given back to the system rather than written. */
static void fill(char *start, int value, size_t bytes, bool discard) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), head = -(uintptr_t)start % page;
    size_t whole = bytes > head ? (bytes - head) / page * page : 0;
    if (!discard || (char)value != 0 || whole == 0 ||
        madvise(start + head, whole, MADV_DONTNEED) != 0)
        head = whole = 0;
    memset(start, value, head);
    memset(start + head + whole, value, bytes - head - whole);
}

static int set_box(const char *function, pitched to, int value, extent size, handle stream) {
    size_t rows = size.height * size.depth;
    if (rows == 0 || size.width == 0)
        return 0;
    exchange call = {
        function, RF_ASK_SET, stream, {(uintptr_t)to.start, rows * size.width, span_of(to, size)}};
    enter();
    int status = ask(&call);
    for (size_t row = 0; status == 0 && row < rows; row++)
        fill(row_of(to, size, row), value, size.width, call.reply.values[0]);
    return leave(status);
}

int set_node(const memset_node *set, handle stream) {
    extent size = {set->width * set->element, set->height, 1};
    pitched to = {set->to, set->pitch};
    enter();
    int status = set_box(NULL, to, 0, size, stream);
    for (size_t row = 0; status == 0 && set->value != 0 && row < size.height; row++)
        for (size_t i = 0; i < size.width; i++)
            row_of(to, size, row)[i] =
                (char)(set->value >> 8 * (i % set->element % sizeof set->value));
    return leave(status);
}

API cudaMemset(char *to, int value, size_t bytes) {
    return set_box(__func__, (pitched){to}, value, (extent){bytes, 1, 1}, 0);
}
ALIAS(cudaMemset, _ptds);

API cudaMemsetAsync(char *to, int value, size_t bytes, handle stream) {
    return set_box(__func__, (pitched){to}, value, (extent){bytes, 1, 1}, stream);
}
ALIAS(cudaMemsetAsync, _ptsz);

API cudaMemset2D(char *to, size_t pitch, int value, size_t width, size_t height) {
    return set_box(__func__, (pitched){to, pitch}, value, (extent){width, height, 1}, 0);
}
ALIAS(cudaMemset2D, _ptds);

API cudaMemset2DAsync(char *to, size_t pitch, int value, size_t width, size_t height,
                      handle stream) {
    return set_box(__func__, (pitched){to, pitch}, value, (extent){width, height, 1}, stream);
}
ALIAS(cudaMemset2DAsync, _ptsz);

API cudaMemset3D(pitched to, int value, extent size) {
    return set_box(__func__, to, value, size, 0);
}
ALIAS(cudaMemset3D, _ptds);

API cudaMemset3DAsync(pitched to, int value, extent size, handle stream) {
    return set_box(__func__, to, value, size, stream);
}
ALIAS(cudaMemset3DAsync, _ptsz);
