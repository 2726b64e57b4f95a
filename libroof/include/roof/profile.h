/* The facts of kernel launches, read from Nsight Compute's output or given by hand. */
#ifndef ROOF_PROFILE_H
#define ROOF_PROFILE_H

#include <roof/core.h>
#include <roof/input.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A profile for each launch, in the order of the input. A fact has one key ("time",
 * "dram_throughput") and one unit, whatever the profiler's version called it. */
typedef struct roof_profiles roof_profiles;

typedef enum roof_origin {
    ROOF_ORIGIN_MISSING = 0,
    ROOF_ORIGIN_MEASURED = 1,  /* the profiler printed it */
    ROOF_ORIGIN_DERIVED = 2,   /* arithmetic on other facts */
    ROOF_ORIGIN_ESTIMATED = 3, /* from a noisy counter, or on an assumption */
    ROOF_ORIGIN_GIVEN = 4,     /* by the caller, or by a device's description */
    ROOF_ORIGIN_MODELLED = 5,  /* predicted without running the kernel */
} roof_origin;

/* Reads a report (.ncu-rep, .ncu-repz), or the details, raw and source pages as text or CSV. The
 * nth launch of a kernel in one input is merged with its nth in another, unless their shapes or
 * times show them to be different launches. An input with no metrics is refused with the reason. At
 * most 25,000 launches. */
ROOF_API roof_status roof_profiles_read(const roof_input *const *inputs, size_t input_count,
                                        roof_profiles **profiles, roof_error *error);

/* One launch, from parallel arrays. A value of ROOF_UNKNOWN is skipped. `kernel` may be NULL. */
ROOF_API roof_status roof_profiles_from_facts(const char *kernel, const char *const *keys,
                                              const double *values, size_t count,
                                              roof_profiles **profiles, roof_error *error);

ROOF_API void roof_profiles_free(roof_profiles *profiles);

/* These accept NULL, a launch past the end and an unknown key, and give 0, NULL, ROOF_UNKNOWN or
 * ROOF_ORIGIN_MISSING. Text lives as long as `profiles`. */
ROOF_API size_t roof_profiles_count(const roof_profiles *profiles);
ROOF_API const char *roof_profiles_kernel(const roof_profiles *profiles, size_t launch);
ROOF_API double roof_profiles_fact(const roof_profiles *profiles, size_t launch, const char *key);
ROOF_API roof_origin roof_profiles_origin(const roof_profiles *profiles, size_t launch,
                                          const char *key);

/* Lists the keys: static strings, and NULL past the end. Later releases may add some anywhere. */
ROOF_API const char *roof_profiles_key(size_t index);

#ifdef __cplusplus
}
#endif
#endif
