/* A decoded file, as readers see it. */
#ifndef RF_INPUT_INPUT_H
#define RF_INPUT_INPUT_H

#include <roof/input.h>

#include "base/error.h"
#include "base/str.h"

typedef struct rf_input_kind rf_input_kind;

struct roof_input {
    char *name;
    const rf_input_kind *kind;
    /* Valid UTF-8 with '\n' line ends, no colour codes, no-break spaces made plain, and no NUL but
     * the one after it. Empty for a binary kind. */
    rf_str text;
    /* The bytes of a binary kind that came from memory or a stream. Empty if `on_disk`. A report or
     * a trace may still be packed: input/unpack.h reads all of these alike. */
    rf_str bytes;
    bool on_disk;            /* a binary kind that was not read: `name` is its path */
    const char *binary_kind; /* the kind's name, unless the content is in `text` */
    char *storage;
};

bool rf_input_is(const roof_input *input, const char *kind);

/* Whether it has a kind of its own, or is a table for a command other than this one. */
bool rf_input_is_foreign(const roof_input *input, const char *command);

/* For a reader that found nothing of its own in `input`. The message names the command that the
 * file is meant for if that is not `command`; else it says that the file is empty, or that it is
 * not `expected` ("Nsight Compute output"). */
roof_status rf_input_refuse(const roof_input *input, const char *command, const char *expected,
                            roof_error *error);

#endif
