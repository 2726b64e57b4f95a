/* Protocol Buffers' wire format: a message is a run of numbered fields. */
#ifndef RF_PROFILE_REPORT_WIRE_H
#define RF_PROFILE_REPORT_WIRE_H

#include "base/str.h"

#include <stdint.h>

/* Start with {message, &damaged}. The flag is set, and never cleared, by a malformed field. */
typedef struct rf_wire {
    rf_str rest;
    bool *damaged;
    uint64_t number;  /* of the current field */
    uint64_t integer; /* its value or bits, unless it is a text or a message */
    rf_str bytes;     /* empty unless it is */
} rf_wire;

static inline bool rf_wire_varint(rf_str *rest, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < rest->length && i < 10; i++) {
        uint8_t byte = (uint8_t)rest->data[i];
        *value |= (uint64_t)(byte & 0x7F) << (7 * i);
        if (byte < 0x80) {
            *rest = rf_str_skip(*rest, i + 1);
            return true;
        }
    }
    return false;
}

static inline bool rf_wire_fixed(rf_str *rest, size_t size, uint64_t *value) {
    *value = 0;
    if (rest->length < size)
        return false;
    for (size_t i = 0; i < size; i++)
        *value |= (uint64_t)(uint8_t)rest->data[i] << (8 * i);
    *rest = rf_str_skip(*rest, size);
    return true;
}

/* Moves to the next field. False at the end, or if the message is damaged. */
static inline bool rf_wire_next(rf_wire *wire) {
    enum { VARINT = 0, FIXED_64 = 1, BYTES = 2, FIXED_32 = 5 };
    uint64_t key = 0;
    if (!wire->rest.length)
        return false;
    bool good = rf_wire_varint(&wire->rest, &key);
    uint64_t type = key & 7;
    wire->number = key >> 3;
    wire->bytes = (rf_str){"", 0};
    if (type == VARINT || type == BYTES)
        good = good && rf_wire_varint(&wire->rest, &wire->integer);
    else
        good = good && (type == FIXED_64 || type == FIXED_32) &&
               rf_wire_fixed(&wire->rest, type == FIXED_64 ? 8 : 4, &wire->integer);
    if (!good || !wire->number || (type == BYTES && wire->integer > wire->rest.length)) {
        *wire->damaged = true;
        return false;
    }
    if (type == BYTES) {
        wire->bytes = rf_str_head(wire->rest, (size_t)wire->integer);
        wire->rest = rf_str_skip(wire->rest, (size_t)wire->integer);
        wire->integer = 0;
    }
    return true;
}

/* The first field of that number; its `integer` is 0 and its `bytes` empty if there is none. */
static inline rf_wire rf_wire_find(rf_str message, uint64_t number, bool *damaged) {
    rf_wire wire = {message, damaged};
    while (rf_wire_next(&wire))
        if (wire.number == number)
            return wire;
    return (rf_wire){.damaged = damaged, .bytes = {"", 0}};
}

#endif
