/* The launches that a question is about: typed, rows of a table, or kernels of a compiler's log or
 * of a binary. */
#ifndef RF_OCCUPANCY_ENTRIES_H
#define RF_OCCUPANCY_ENTRIES_H

#include <roof/occupancy.h>

#include "base/names.h"
#include "input/input.h"
#include "report/report.h"

enum { RF_OCCUPANCY_MAX_RESULTS = 100000, RF_OCCUPANCY_MAX_BINARY_RESULTS = 500000 };

/* By roof_rules; ends in NULL. */
extern const char *const rf_rules_names[];

/* What a file may say about a launch. A set of them has the bit 1 << field. */
typedef enum rf_launch_field {
    RF_FIELD_THREADS,
    RF_FIELD_REGISTERS,
    RF_FIELD_STATIC_SHARED,
    RF_FIELD_DYNAMIC_SHARED,
    RF_FIELD_BARRIERS,
    RF_FIELD_CARVEOUT,
    RF_FIELD_OPT_IN,
    RF_FIELD_RULES,
    RF_FIELD_GRID,
    RF_FIELD_COUNT,
} rf_launch_field;

/* "gemm<float, 4>" of "void ns::gemm<float, 4>(float *)", and the same with "<…>" in place of
 * arguments that are long, as a library's can run to pages. */
typedef struct rf_entry_names {
    const char *full, *brief;
} rf_entry_names;

/* Texts live in the report's arena, and are NULL if not known. */
typedef struct rf_entry {
    const char *kernel;
    const char *symbol;   /* a log's, which tells static kernels of one name apart */
    rf_entry_names names; /* NULL until rf_entry_name() */
    const char *target;   /* a log's "sm_90a", or a table's device */
    const roof_input *input;
    size_t line;
    roof_launch launch;
    double grid;
    uint32_t from_file; /* a set of rf_launch_field */
    bool compiled;      /* it comes from a log or a binary, which also says what follows */
    int32_t compute_capability;
    double spill_stores, spill_loads, stack;
    bool linked;        /* the linker's figures, which count the functions that it calls */
    bool holds_reserve; /* from 9.0 on, static_shared includes what the system reserves */
    bool doubtful;      /* its lines were mixed with another kernel's */
    /* Only a binary says these: */
    bool from_binary;
    bool unlinked;              /* the figures leave out the functions that it calls */
    bool exact_threads;         /* it runs with `stated_threads` alone, and not with fewer */
    int32_t stated_threads;     /* the most that the kernel allows; 0 if it does not say */
    const roof_device *runs_on; /* the one of the given devices that it was picked for */
} rf_entry;

typedef struct rf_entries {
    RF_VECTOR(rf_entry) list;
    rf_entry typed; /* what each entry starts from */
    roof_report *report;
    rf_arena *arena;
    const roof_device *const *devices; /* a binary gives only the code that these would run */
    size_t device_count;
    bool omits_losses; /* the caller passes on ptxas's performance warnings itself */
    /* The two spellings of --kernel, or NULL; and the nearest name among those that lack both. */
    const char *wanted[2];
    rf_nearest nearest;
} rf_entries;

/* The signature that a symbol stands for. */
const char *rf_kernel_name(rf_arena *arena, rf_str symbol);

/* Whether --kernel may keep a kernel of that signature, which may be NULL. */
bool rf_entries_want(rf_entries *entries, const char *kernel);

/* Appends a copy of `typed` that comes from that line of `input`. */
roof_status rf_entries_add(rf_entries *entries, const roof_input *input, size_t line,
                           roof_error *error);

/* Sets a field other than the grid to what the file says. */
void rf_entry_set(rf_entry *entry, rf_launch_field field, int32_t value);

/* The part of `kernel`, which is not NULL, that names the function. */
rf_str rf_entry_function(const rf_entry *entry);

/* Fills in `names`; an entry with no kernel is named by its line. */
void rf_entry_name(rf_entry *entry, rf_arena *arena);

/* Reads the query's files, or else takes the typed launch. The caller frees `list.items`. */
roof_status rf_entries_read(rf_entries *entries, const roof_occupancy_query *query,
                            roof_error *error);

/* What a binary holds, whether wanted or not. */
typedef struct rf_binary_tally {
    size_t kernels;
    size_t uncompiled; /* source files whose kernels it has only as PTX or intermediate code */
    bool for_others;   /* a device can run none of it, and was given the code for other GPUs */
} rf_binary_tally;

roof_status rf_read_binary(rf_entries *entries, const roof_input *input, rf_binary_tally *tally,
                           roof_error *error);
void rf_warn_of_other_builds(roof_report *report, const roof_input *input,
                             const roof_device *device);

/* It takes a binary too, which may then give no entry. */
roof_status rf_read_compiler_log(rf_entries *entries, const roof_input *input, roof_error *error);
roof_status rf_read_launch_table(rf_entries *entries, const roof_input *input, roof_error *error);

/* Gives the figures of each of nvlink's entries to the compiler's entry for that kernel, if there
 * is one, and then empties its `from_file`. */
roof_status rf_merge_linked(rf_entry *entries, size_t count, roof_error *error);

#endif
