/* A kernel's arguments, from the text that a user types or from a running program. */
#ifndef RF_PREDICT_RUN_ARGUMENTS_H
#define RF_PREDICT_RUN_ARGUMENTS_H

#include <roof/predict.h>

#include "base/buffer.h"
#include "predict/flow/flow.h"

enum {
    RF_TENSOR_MAP_BYTES = 128,
    RF_TENSOR_MAP_ALIGNMENT = 64,
    RF_TENSOR_MAP_RANK = 5,
    RF_TENSOR_MAP_MARK = 0x70614d54,
};

/* The start of a CUtensorMap. NVIDIA does not publish its layout, and a kernel only hands it to the
 * copy engine, so this one stands for it. Dimension 0 is the contiguous one, as in an instruction's
 * coordinates. */
typedef struct rf_tensor_map {
    uint64_t address;                     /* of element 0, in global memory */
    uint64_t strides[RF_TENSOR_MAP_RANK]; /* in bytes; the first is the size of an element */
    uint32_t sizes[RF_TENSOR_MAP_RANK];   /* in elements */
    uint32_t box[RF_TENSOR_MAP_RANK];     /* the elements that one copy moves */
    uint32_t rank;
    uint32_t mark; /* RF_TENSOR_MAP_MARK, which tells a map from other bytes */
} rf_tensor_map;

/* How a buffer is read as a texture or a surface, whose handle is the buffer's address. */
typedef struct rf_texture {
    uint32_t sizes[3]; /* in texels, each at least 1; the last counts slices or layers */
    uint32_t channels; /* 0 if the buffer is no texture */
    uint32_t channel_bytes;
    bool normalized, wraps, filtered;
    uint64_t pitch; /* in bytes; 0 for a CUDA array */
} rf_texture;

static inline uint64_t rf_texel_bytes(const rf_texture *texture) {
    return (uint64_t)texture->channels * texture->channel_bytes;
}

/* An allocation or a variable of a running program. */
typedef struct rf_recorded_memory {
    uint64_t address, bytes;
    uint64_t known_from, known_to; /* the offsets between which it holds what the host put there */
    bool written;       /* by the host or a kernel, so a variable's first value is gone */
    rf_texture texture; /* the last that was made of it */
} rf_recorded_memory;

/* A launch that a program is making. The first two functions are false if there is no such memory,
 * and the last if the program has ended. */
typedef struct rf_recording {
    const uint8_t *parameters; /* the program's `parameter_bytes` */
    void *context;
    bool (*allocation)(void *context, uint64_t address, rf_recorded_memory *memory);
    bool (*variable)(void *context, rf_str symbol, rf_recorded_memory *memory);
    bool (*read)(void *context, uint64_t address, void *to, size_t size);
} rf_recording;

typedef struct rf_device_buffer {
    const char *name; /* "argument 2", or a variable's */
    uint64_t bytes;   /* 0 if not stated */
    rf_type element;  /* RF_NO_TYPE if not stated */
    bool filled;      /* element i is stated to hold start + i * step */
    double start, step;
    const uint8_t *table;     /* a variable's first value, if it still holds */
    const rf_tensor_map *map; /* if that is what it holds */
    rf_texture texture;
    rf_recorded_memory recorded; /* zeros unless it is a running program's */
    bool stored;                 /* the kernel may change those contents */
    bool indirect;               /* it is reached through a pointer in memory */
} rf_device_buffer;

/* It points into the program. */
typedef struct rf_arguments {
    RF_VECTOR(rf_device_buffer) buffers; /* by region, the module's variables first */
    uint8_t *parameters, *constants, *constants_known;
    uint64_t parameter_bytes, constant_bytes;
    uint64_t most_elements;        /* of any buffer; 0 if no size is stated */
    const rf_recording *recording; /* or NULL */
    rf_arena arena;
} rf_arguments;

/* From `recording` unless it is NULL, and otherwise from the query's `args`, with the names in its
 * `source`. Free the arguments even if this fails. */
roof_status rf_arguments_of(const rf_flow *flow, const roof_predict_query *query,
                            const rf_recording *recording, rf_arguments *arguments,
                            roof_error *error);
void rf_arguments_free(rf_arguments *arguments);

/* The bytes that a variable is declared with; NULL if it has none, too many, or an address. */
const uint8_t *rf_first_value(const rf_declaration *variable, rf_arena *arena);

/* The tensor map that the host put at an address in a space other than the generic one. */
bool rf_tensor_map_at(const rf_arguments *arguments, rf_space space, uint64_t address,
                      rf_tensor_map *map);

/* recorded.c */

/* Completes arguments that have the module's variables. False if memory ran out. */
struct rf_effects;
bool rf_arguments_record(const rf_program *program, const struct rf_effects *effects,
                         const roof_input *source, const rf_recording *recording,
                         rf_arguments *arguments);

/* Up to 8 bytes of a table, or that the host put in a buffer; false for any others. */
bool rf_known_bits(const rf_arguments *arguments, const rf_device_buffer *buffer, uint64_t offset,
                   uint32_t width, uint64_t *bits);

/* Writes recorded arguments as --args takes them. */
void rf_arguments_write(const rf_program *program, const rf_arguments *arguments, rf_buffer *out);

/* parameter_names.c: a name for each parameter, empty where `source` (which may be NULL) and the
 * debug information give none. The array is the arena's, and NULL if memory ran out. */
const rf_str *rf_parameter_names(const rf_program *program, const roof_input *source,
                                 rf_arena *arena);

/* "float const*, int" of "void f<int>(float const*, int)"; and each of those in turn. */
rf_str rf_parameter_types(const char *demangled);
rf_str rf_take_parameter_type(rf_str *types);

/* signature.c */

typedef enum rf_parameter_use {
    RF_PARAMETER_UNUSED,
    RF_PARAMETER_NUMBER,
    RF_PARAMETER_POINTER,
} rf_parameter_use;

/* PTX has no pointer type, so this is told from how the kernel uses each parameter. The array is
 * the arena's, and NULL if memory ran out. */
const rf_parameter_use *rf_parameter_uses(const rf_flow *flow, rf_arena *arena);

enum rf_byte_use {
    RF_BYTE_READ = 1,
    RF_BYTE_NEEDED = 2, /* for an address or a branch, so that it can change the time */
    RF_BYTE_STORED = 4, /* it is part of a pointer that the kernel may store through */
};

typedef struct rf_effects {
    uint8_t *parameters;    /* by byte: a set of rf_byte_use */
    bool *stored_variables; /* by the program's globals */
    bool follows_pointers;  /* that it loads from memory */
    bool stores_indirectly; /* through such a pointer */
    bool stores_anywhere;   /* through one that it keeps in local or shared memory */
} rf_effects;

/* What a kernel may do with its parameters. The arrays are the arena's; false if memory ran out. */
bool rf_effects_of(const rf_flow *flow, rf_arena *arena, rf_effects *effects);

/* Writes "pointer out, i32 n, f32", or for a `template` to type over, "_,I32,F32". `names` may be
 * NULL. */
void rf_signature(const rf_program *program, const rf_parameter_use *uses, const rf_str *names,
                  bool template, rf_buffer *out);

#endif
