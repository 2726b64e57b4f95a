/* From the tokens of a PyTorch trace to its events, one at a time. */
#ifndef RF_TIMELINE_TORCH_EVENTS_H
#define RF_TIMELINE_TORCH_EVENTS_H

#include "base/buffer.h"
#include "input/json.h"

#include <stdint.h>

/* The members that are kept, of an event, of its `args` or of a record about a GPU or a rank. */
typedef enum rf_trace_field {
    RF_FIELD_PHASE,
    RF_FIELD_CATEGORY,
    RF_FIELD_NAME,
    RF_FIELD_PROCESS,
    RF_FIELD_THREAD,
    RF_FIELD_START,
    RF_FIELD_DURATION,
    RF_FIELD_CORRELATION,
    RF_FIELD_DEVICE,
    RF_FIELD_STREAM,
    RF_FIELD_BYTES,
    RF_FIELD_REGISTERS,
    RF_FIELD_SHARED,
    RF_FIELD_GRID,
    RF_FIELD_BLOCK,
    RF_FIELD_DIMS,
    RF_FIELD_STRIDES,
    RF_FIELD_TYPES,
    RF_FIELD_VALUES,
    RF_FIELD_ID,
    RF_FIELD_MEMORY,
    RF_FIELD_MAJOR,
    RF_FIELD_MINOR,
    RF_FIELD_SMS,
    RF_FIELD_WARP_SIZE,
    RF_FIELD_RANK,
    RF_FIELD_WORLD_SIZE,
    RF_FIELD_COUNT
} rf_trace_field;

typedef enum rf_trace_part {
    RF_PART_OTHER,
    RF_PART_EVENTS,
    RF_PART_GPUS,
    RF_PART_RANK
} rf_trace_part;

typedef struct rf_trace_parser rf_trace_parser;
typedef roof_status rf_trace_visitor(const rf_trace_parser *parser, roof_error *error);

/* Set `visit` and `context`, and leave the rest 0. */
struct rf_trace_parser {
    rf_trace_visitor *visit; /* called at the end of each record */
    void *context;
    rf_trace_part part; /* which the record belongs to */
    bool saw_events;
    bool is_over; /* the outermost value has ended */
    size_t tokens;

    size_t record_depth;
    bool in_arguments;
    rf_trace_field field; /* whose value is being read; RF_FIELD_COUNT for none */
    size_t field_depth;
    rf_buffer texts[RF_FIELD_COUNT];
};

/* An rf_json_handler, whose context is the parser. */
roof_status rf_trace_token(void *context, const rf_json_token *token, roof_error *error);
void rf_trace_parser_free(rf_trace_parser *parser);

/* A member of the record; empty if it has none. A list comes without its outer brackets, and each
 * item that is no list is followed by a semicolon: [[2, 3], []] is "[2;3;][]". */
static inline rf_str rf_trace_text(const rf_trace_parser *parser, rf_trace_field field) {
    return rf_buffer_str(&parser->texts[field]);
}

#endif
