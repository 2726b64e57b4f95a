/* Statuses, errors and the rules that hold for the whole library.
 *
 * Arguments come in one order: devices, other inputs, outputs, and the error last. A pointer may
 * be NULL only where its contract says so; elsewhere a fallible call gives ROOF_ERROR_ARGUMENT.
 *
 * A handle that a call stores through a `T **` is the caller's, to be given to its `_free`
 * function, which accepts NULL. On failure NULL is stored. Handles do not change once made, so
 * threads may share them, and none keeps a pointer to the arguments that it was made from.
 *
 * A struct that starts with `size` is the caller's too. Make it with its `_init` function, which
 * sets the size and the defaults, so that the program keeps working when a later release appends
 * fields. Quantities are in seconds, bytes, FLOPs and their quotients; shares run from 0 to 1.
 *
 * The library never prints, exits, starts a process or reads the environment, has no mutable
 * globals, and gives the same results in every locale. */
#ifndef ROOF_CORE_H
#define ROOF_CORE_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define ROOF_VERSION "1.1.0"

#if defined(__GNUC__)
#define ROOF_API __attribute__((visibility("default")))
#else
#define ROOF_API
#endif

/* A quantity that is not known, which is never the same as 0. Test for it with isnan(). */
#define ROOF_UNKNOWN ((double)NAN)

#ifdef __cplusplus
extern "C" {
#endif

typedef enum roof_status {
    ROOF_OK = 0,
    ROOF_UNMET = 1,           /* a requirement does not hold; see roof_report_require() */
    ROOF_ERROR_INPUT = 2,     /* a value, name or file is wrong */
    ROOF_ERROR_LIMIT = 3,     /* an input is past a stated limit of size, depth or work */
    ROOF_ERROR_IO = 4,        /* a file cannot be read */
    ROOF_ERROR_MEMORY = 5,    /* an allocation failed */
    ROOF_ERROR_ARGUMENT = 6,  /* a NULL pointer, or a struct not made by its `_init` function */
    ROOF_ERROR_CANCELLED = 7, /* the host asked for the work to stop; see roof_host */
} roof_status;

/* Why a call failed. Every fallible call takes one last, or NULL, and writes to it only when it
 * does not return ROOF_OK. It needs no initialising, and its layout will not change. */
typedef struct roof_error {
    roof_status status;
    int32_t line;       /* from 1, in the file at fault; 0 if there is none */
    int32_t column;     /* from 1, in the line or expression at fault; 0 if there is none */
    char message[1012]; /* UTF-8, complete with file and line, safe to print on a terminal */
} roof_error;

/* The version of the library in use, where ROOF_VERSION is the one compiled against. */
ROOF_API const char *roof_version(void);

/* Frees text that the library stored through a `char **`. NULL is fine. */
ROOF_API void roof_text_free(char *text);

#ifdef __cplusplus
}
#endif
#endif
