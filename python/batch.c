/* Batch occupancy on Python's buffers, where they lie. Other integers than the library's 32-bit
 * ones pass through a small window on the stack. */
#include "bridge.h"

#include <roof/occupancy.h>

#include <stdbool.h>

enum { WINDOW = 1024 };

#define LOAD(type, at) (*(type *)memcpy(&(type){0}, at, sizeof(type)))

/* What does not fit in 32 bits stays too large or too small. */
static int32_t item(const bridge_column *column, size_t index) {
    const char *at = column->data + (ptrdiff_t)index * column->stride;
    int64_t value = 0;
    if (column->item_size == 1)
        value = column->is_signed ? LOAD(int8_t, at) : LOAD(uint8_t, at);
    else if (column->item_size == 2)
        value = column->is_signed ? LOAD(int16_t, at) : LOAD(uint16_t, at);
    else if (column->item_size == 4)
        value = column->is_signed ? (int64_t)LOAD(int32_t, at) : (int64_t)LOAD(uint32_t, at);
    else
        value = column->is_signed || LOAD(int64_t, at) >= 0 ? LOAD(int64_t, at) : INT64_MAX;
    return value > INT32_MAX ? INT32_MAX : value < INT32_MIN ? INT32_MIN : (int32_t)value;
}

static const int32_t *window_of(const bridge_column *column, size_t first, size_t count,
                                int32_t *window) {
    bool in_place = column->item_size == sizeof(int32_t) && column->is_signed &&
                    column->stride == sizeof(int32_t) &&
                    (uintptr_t)column->data % _Alignof(int32_t) == 0;
    if (in_place)
        return (const int32_t *)(const void *)column->data + first;
    /* A repeated value is still there from the first time. */
    for (size_t i = 0; i < count && (column->stride || !first); i++)
        window[i] = item(column, first + i);
    return window;
}

/* The library's message counts from the start of the window. */
static roof_status blame_item(const roof_device *device, roof_launch launch,
                              const roof_launch_batch *part, size_t first, roof_error *error) {
    roof_occupancy_result result = roof_occupancy_result_init();
    roof_error cause;
    for (size_t i = 0; i < part->count; i++) {
        launch.threads = part->threads[i];
        launch.registers = part->registers[i];
        launch.dynamic_shared = part->dynamic_shared[i];
        if (roof_occupancy_compute(device, &launch, &result, &cause) != ROOF_OK) {
            snprintf(error->message, sizeof error->message, "item %zu: %.900s", first + i,
                     cause.message);
            break;
        }
    }
    return error->status;
}

roof_status bridge_run_batch(const roof_device *device, const bridge_batch *batch, int32_t *blocks,
                             roof_error *error) {
    roof_launch launch = roof_launch_init();
    launch.static_shared = batch->static_shared;
    launch.barriers = batch->barriers;
    launch.carveout = batch->carveout;
    launch.opt_in = batch->opt_in;
    int32_t windows[BRIDGE_COLUMNS][WINDOW];
    for (size_t first = 0; first < batch->count; first += WINDOW) {
        roof_launch_batch part = roof_launch_batch_init();
        part.count = batch->count - first < WINDOW ? batch->count - first : WINDOW;
        part.threads = window_of(&batch->columns[0], first, part.count, windows[0]);
        part.registers = window_of(&batch->columns[1], first, part.count, windows[1]);
        part.dynamic_shared = window_of(&batch->columns[2], first, part.count, windows[2]);
        if (roof_occupancy_batch(device, &launch, &part, blocks + first, error) != ROOF_OK)
            return blame_item(device, launch, &part, first, error);
    }
    return ROOF_OK;
}
