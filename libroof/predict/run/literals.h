/* What the readers of arguments share. */
#ifndef RF_PREDICT_RUN_LITERALS_H
#define RF_PREDICT_RUN_LITERALS_H

#include "predict/run/arguments.h"

typedef struct rf_argument_reader {
    const rf_program *program;
    rf_arguments *arguments;
    size_t position; /* of the parameter, from 1 */
    roof_error *error;
} rf_argument_reader;

roof_status rf_read_argument(rf_argument_reader *reader, rf_str text, rf_parameter_use use);

rf_str rf_take_item(rf_str *rest);
void rf_put_bits(uint8_t *to, uint64_t bits, uint64_t bytes);

/* For a buffer whose `element` is set. */
void rf_size_buffer(rf_arguments *arguments, rf_device_buffer *buffer, uint64_t bytes);

#endif
