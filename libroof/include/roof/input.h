/* A file to be read, whatever saved it. Every reader in the library takes one of these. */
#ifndef ROOF_INPUT_H
#define ROOF_INPUT_H

#include <roof/core.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Text is decoded once: UTF-8, UTF-16 or Windows-1252, with any line ending, with or without a
 * byte order mark or colour codes. What gzip or zstd packed is unpacked. At most 256 MiB are read.
 * A database, a profiler's report, a PyTorch trace or compiled code that is opened by path stays on
 * disk, may be any size, and must not change until the input is freed. */
typedef struct roof_input roof_input;

ROOF_API roof_status roof_input_open(const char *path, roof_input **input, roof_error *error);

/* Reads `stream` to its end and leaves it open. Messages call it `name`. */
ROOF_API roof_status roof_input_from_stream(const char *name, FILE *stream, roof_input **input,
                                            roof_error *error);

/* Copies `size` bytes. Messages call them `name`. */
ROOF_API roof_status roof_input_from_memory(const char *name, const void *data, size_t size,
                                            roof_input **input, roof_error *error);

ROOF_API void roof_input_free(roof_input *input);

/* The path or name given. It lives as long as `input`. */
ROOF_API const char *roof_input_name(const roof_input *input);

/* What the content looks like: "ncu", "ncu-report", "nsys", "nsys-report", "sqlite", "torch-trace",
 * "compiler-log", "binary", "ptx", "cuda", "model-config", "device-query",
 * "device", "probe", "worksheet-key", or "text" for anything else, tables included. Later releases
 * may add kinds. The string is static. */
ROOF_API const char *roof_input_kind(const roof_input *input);

#ifdef __cplusplus
}
#endif
#endif
