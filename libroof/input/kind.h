/* What a file holds, worked out once, when it is opened. */
#ifndef RF_INPUT_KIND_H
#define RF_INPUT_KIND_H

#include "input/input.h"

enum { RF_KIND_HEAD = 65536, RF_KIND_MOST_PHRASES = 16 };

/* How a kind reaches its reader. */
typedef enum rf_input_form {
    RF_FORM_TEXT,
    RF_FORM_BYTES,  /* unpacked, if gzip or zstd packed it */
    RF_FORM_STREAM, /* as it is: its reader unpacks it, a piece at a time */
} rf_input_form;

struct rf_input_kind {
    const char *name, *description, *command;
    const char *phrases[RF_KIND_MOST_PHRASES]; /* "a\tb": both a and b */
    rf_input_form form;
};

/* From the first RF_KIND_HEAD bytes, unpacked but not decoded. Stores NULL for what must be decoded
 * as text first, and refuses files that no command reads. */
roof_status rf_kind_of_head(rf_str head, const char *name, const rf_input_kind **kind,
                            roof_error *error);

/* Never NULL. */
const rf_input_kind *rf_kind_of_text(rf_str text);

#endif
