/* Streams a file of JSON, plain or packed, in constant memory. */
#ifndef RF_TIMELINE_TORCH_FILE_H
#define RF_TIMELINE_TORCH_FILE_H

#include "base/progress.h"
#include "input/input.h"
#include "timeline/torch/events.h"

enum { RF_TRACE_MAX_GIB = 16 };

/* Hands every token to `parser`. `*is_cut` tells that the file stops short, which is no failure. */
roof_status rf_trace_parse(const roof_input *input, rf_trace_parser *parser, rf_progress progress,
                           bool *is_cut, roof_error *error);

#endif
