#include "report/lazy.h"

#include "report/tree.h"

#include <stdatomic.h>

/* Rows become values in batches, each of which is the results of a report of its own. */
enum { BATCH_ROWS = 256 };

struct rf_lazy {
    rf_row_writer *write;
    const char *rows;
    size_t count, size;
    /* The batches that a caller may hold pointers into. Threads share a finished report. */
    _Atomic(roof_report *) *kept;
    struct rf_lazy *next; /* of the same report */
};

static size_t batch_count(size_t rows) {
    return (rows + BATCH_ROWS - 1) / BATCH_ROWS;
}

void rf_lazy_rows(roof_value *table, rf_row_writer *write, const void *rows, size_t count,
                  size_t size) {
    if (count == 0 || !table)
        return;
    rf_arena *arena = rf_value_arena(table);
    struct rf_lazy *lazy = rf_arena_new(arena, struct rf_lazy, 1);
    void *kept = rf_arena_alloc(arena, batch_count(count), sizeof *lazy->kept);
    if (!table->details)
        table->details = rf_arena_new(arena, rf_details, 1);
    if (!lazy || !kept || !table->details)
        return;
    *lazy = (struct rf_lazy){write, rows, count, size, kept, table->report->lazy};
    table->details->lazy = table->report->lazy = lazy;
}

/* The batch that holds row `index`. NULL if memory ran out. */
static roof_report *write_batch(const struct rf_lazy *lazy, size_t index) {
    roof_report *batch = rf_report_new("");
    size_t first = index - index % BATCH_ROWS;
    for (size_t i = first; batch && i < first + BATCH_ROWS && i < lazy->count; i++)
        lazy->write(rf_result(batch), lazy->rows + i * lazy->size);
    if (batch && !batch->arena.failed)
        return batch;
    roof_report_free(batch);
    return NULL;
}

size_t rf_lazy_count(const roof_value *list) {
    const struct rf_lazy *lazy = rf_details_of(list)->lazy;
    return lazy ? lazy->count : 0;
}

const roof_value *rf_lazy_at(const roof_value *list, size_t index) {
    if (index >= rf_lazy_count(list))
        return NULL;
    const struct rf_lazy *lazy = list->details->lazy;
    roof_report *batch = atomic_load(&lazy->kept[index / BATCH_ROWS]);
    if (!batch) {
        roof_report *own = write_batch(lazy, index);
        if (atomic_compare_exchange_strong(&lazy->kept[index / BATCH_ROWS], &batch, own))
            batch = own;
        else
            roof_report_free(own);
    }
    return batch ? batch->results->items[index % BATCH_ROWS] : NULL;
}

void rf_lazy_free(roof_report *report) {
    for (const struct rf_lazy *lazy = report->lazy; lazy; lazy = lazy->next)
        for (size_t i = 0; i < batch_count(lazy->count); i++)
            roof_report_free(atomic_load(&lazy->kept[i]));
}

const roof_value *rf_cursor_next(rf_cursor *cursor) {
    const roof_value *list = cursor->list;
    if (!list || cursor->failed || cursor->next >= list->count + rf_lazy_count(list))
        return NULL;
    if (cursor->next < list->count)
        return list->items[cursor->next++];
    size_t index = cursor->next++ - list->count;
    if (index % BATCH_ROWS == 0) {
        roof_report_free(cursor->batch);
        cursor->batch = write_batch(list->details->lazy, index);
    }
    cursor->failed = !cursor->batch;
    return cursor->batch ? cursor->batch->results->items[index % BATCH_ROWS] : NULL;
}

bool rf_cursor_close(rf_cursor *cursor) {
    roof_report_free(cursor->batch);
    cursor->batch = NULL;
    return !cursor->failed;
}
