/* Reading Nsight Compute's output. Each layout (text.c, table.c, csv.c, source.c, ../report/) only
 * finds launches and their rows of name, unit and value. metrics.c knows the names, and launch.c
 * makes the facts. */
#ifndef RF_PROFILE_NCU_READER_H
#define RF_PROFILE_NCU_READER_H

#include "base/csv.h"
#include "base/map.h"
#include "input/input.h"
#include "profile/profile.h"

enum {
    RF_NCU_OPERATION_COUNT = 12, /* add, multiply and FMA; in FP16, FP32, FP64 and packed FP32 */
    RF_NCU_MAX_TENSOR_COUNTERS = 96, /* all architectures together have 85 */
    RF_NCU_MAX_SOURCE_LINES = 1000000,
    RF_NCU_MAX_SOURCE_COLUMNS = 200,
};

/* Where a metric's value goes: a fact, or one of these, from which facts are made. */
typedef enum rf_slot {
    RF_NCU_CYCLES = RF_FACT_COUNT,
    RF_NCU_ACTIVE_CYCLES,
    RF_NCU_ISSUE_SLOTS, /* of the active cycles or of all, by version */
    RF_NCU_IPC,
    RF_NCU_MEMORY_PIPES,
    RF_NCU_DRAM_RATE,
    RF_NCU_DRAM_READ_RATE,
    RF_NCU_DRAM_WRITE_RATE,
    RF_NCU_DRAM_READ_SHARE,
    RF_NCU_DRAM_WRITE_SHARE,
    RF_NCU_DRAM_CLOCK,
    RF_NCU_DRAM_BYTES_PER_CYCLE,
    RF_NCU_DRAM_READ_SECTORS,
    RF_NCU_DRAM_WRITE_SECTORS,
    RF_NCU_L2_SECTORS,
    RF_NCU_L2_READ_SECTORS,
    RF_NCU_L2_WRITE_SECTORS,
    RF_NCU_LOAD_EFFICIENCY, /* the share of each sector's bytes that is used */
    RF_NCU_STORE_EFFICIENCY,
    RF_NCU_LOAD_SECTOR_BYTES, /* the same in bytes */
    RF_NCU_STORE_SECTOR_BYTES,
    RF_NCU_SECTORS_PER_LOAD,
    RF_NCU_SECTORS_PER_STORE,
    RF_NCU_WORST_SECTORS, /* of the few instructions that old versions list */
    RF_NCU_WORST_IDEAL_SECTORS,
    RF_NCU_WORST_WAVEFRONTS,
    RF_NCU_WORST_IDEAL_WAVEFRONTS,
    RF_NCU_CONFLICTS, /* each of these three is followed by that of loads and that of stores */
    RF_NCU_LOAD_CONFLICTS,
    RF_NCU_STORE_CONFLICTS,
    RF_NCU_WAVEFRONTS,
    RF_NCU_LOAD_WAVEFRONTS,
    RF_NCU_STORE_WAVEFRONTS,
    RF_NCU_SHARED_REQUESTS,
    RF_NCU_SHARED_LOADS,
    RF_NCU_SHARED_STORES,
    RF_NCU_LOCAL_LOADS,
    RF_NCU_LOCAL_STORES,
    RF_NCU_SPILL_REQUESTS,
    RF_NCU_ATOMICS,
    RF_NCU_REDUCTIONS,
    RF_NCU_ATOMIC_UNIT, /* the share of its time that the average L2 slice spends on atomics */
    RF_NCU_BUSIEST_ATOMIC_UNIT,
    RF_NCU_CACHED_COPY_SECTORS, /* of cp.async */
    RF_NCU_UNCACHED_COPY_SECTORS,
    RF_NCU_BULK_COPY_BYTES,
    RF_NCU_ALLOCATED_BYTES, /* all the device memory that the kernel could reach */
    RF_NCU_TENSOR_INSTRUCTIONS,
    RF_NCU_TENSOR_INSTRUCTION_RATE,
    RF_NCU_TENSOR_CHART, /* stands for the counter that `chart` names */
    RF_NCU_FP32_PEAK,    /* FLOPs per cycle */
    RF_NCU_FP64_PEAK,
    RF_NCU_FP32_LANES, /* on the whole GPU */
    RF_NCU_FP64_LANES,
    RF_NCU_CAPABILITY_MAJOR,
    RF_NCU_CAPABILITY_MINOR,
    RF_NCU_DEVICE_NAME,
    RF_NCU_DEVICE_INDEX,
    RF_NCU_BOOST_KHZ,
    RF_NCU_MEMORY_KHZ,
    RF_NCU_MEMORY_BUS_BITS,
    RF_NCU_MEMORY_SIZE,
    RF_NCU_L2_SIZE,
    RF_NCU_INTEGRATED,
    RF_NCU_THREAD_INSTRUCTIONS, /* summed over a source page */
    RF_NCU_WARP_CYCLES,         /* from one instruction of a warp to its next */
    /* Runs of slots. */
    RF_NCU_OPERATIONS, /* instructions of single threads, by rf_ncu_operations */
    RF_NCU_OPERATION_RATES = RF_NCU_OPERATIONS + RF_NCU_OPERATION_COUNT, /* the same per cycle */
    RF_NCU_FLOP_RATES = RF_NCU_OPERATION_RATES + RF_NCU_OPERATION_COUNT, /* and in FLOPs */
    RF_NCU_TENSOR_COUNTS = RF_NCU_FLOP_RATES + RF_NCU_OPERATION_COUNT,   /* by `tensor_names` */
    RF_NCU_TENSOR_RATES = RF_NCU_TENSOR_COUNTS + RF_NCU_MAX_TENSOR_COUNTERS,
    RF_NCU_STALL_CYCLES = RF_NCU_TENSOR_RATES + RF_NCU_MAX_TENSOR_COUNTERS, /* by rf_stall */
    RF_NCU_STALL_SHARES = RF_NCU_STALL_CYCLES + RF_STALL_COUNT,             /* likewise */
    RF_NCU_WHILE_ACTIVE = RF_NCU_STALL_SHARES + RF_STALL_COUNT,             /* by throughput */
    RF_NCU_SLOT_COUNT = RF_NCU_WHILE_ACTIVE + RF_TENSOR_THROUGHPUT + 1
} rf_slot;

typedef struct rf_metric {
    uint16_t slot;
    uint16_t unit; /* a roof_unit */
} rf_metric;

typedef struct rf_tensor_counter {
    rf_metric forms[2]; /* its sum, and that per cycle */
    int source, split;
} rf_tensor_counter;

/* What a source page has listed of the open launch's code. */
typedef struct rf_listing {
    rf_map addresses;
    RF_VECTOR(size_t) lines;         /* by address, the last of the launch's lines that listed it */
    rf_map spans;                    /* of 128 bytes, which hold 8 instructions */
    size_t highest;                  /* in `addresses` */
    bool has_end;                    /* that instruction is the padding that ends a function */
    bool uses_shared, counts_shared; /* an instruction does; the page has a column for it */
} rf_listing;

typedef struct rf_ncu {
    const roof_input *input;
    roof_profiles *profiles; /* launches are appended, and texts go to its arena */
    size_t first_launch;     /* of this input */
    size_t line, source_lines;
    roof_status status;
    roof_error *error;

    rf_map names;
    RF_VECTOR(rf_metric) metrics; /* by the index in `names` */
    rf_map tensor_names;          /* those that have come up so far */
    rf_tensor_counter tensor_counters[RF_NCU_MAX_TENSOR_COUNTERS];
    rf_str chart; /* the part of a roofline chart that the row belongs to; may be empty */

    bool by_hand;  /* the rows were pasted or typed, without the profiler's layout around them */
    rf_str margin; /* that a job log or a comment puts before each line; may be empty */
    char decimal_mark;     /* 0 until a number shows it */
    char guessed_mark;     /* what a number that does not show it was read with; '?' for both */
    size_t cut_line;       /* where the file turns out to be cut short; 0 if it is not */
    size_t ambiguous_line; /* the first with a time such as 1,234 ms, of a mark still unknown */

    /* The launch before. All of one run have the same metrics, which shows a cut between rows. */
    const rf_metric *earlier_first_metric;
    size_t earlier_stored;
    bool shorter; /* the last launch is only the start of the one before */

    /* The launch being read. */
    bool open;
    rf_profile profile;
    double slots[RF_NCU_SLOT_COUNT]; /* NaN until read */
    const rf_metric *first_metric;
    size_t stored; /* values of known metrics */
    bool has_rows, has_advice, has_source_counters;
    bool hints_at_excess; /* a paragraph says that sectors are not fully used */
    bool may_go_on;       /* nothing marks its end, so its last paragraphs may be cut off */
    bool ends_whole;      /* the last line needs no end: it closes a table, or a person pasted it */
    bool sums_lines;      /* its totals are sums over a source page */
    rf_listing listing;
    RF_VECTOR(rf_source_line) lines;
} rf_ncu;

/* metrics.c */

void rf_ncu_index_metrics(rf_ncu *ncu);

/* By a metric's name or by its label in any version. NULL if it is of no use here. */
const rf_metric *rf_ncu_find_metric(rf_ncu *ncu, rf_str name, rf_str unit);

typedef struct rf_ncu_operation {
    const char *name; /* of the instruction */
    int flops;
    rf_fact work;
} rf_ncu_operation;

extern const rf_ncu_operation rf_ncu_operations[RF_NCU_OPERATION_COUNT];

/* tensor.c */

/* By its name, and by the title of its chart; NULL if it is none. */
const rf_metric *rf_ncu_tensor_metric(rf_ncu *ncu, rf_str name);
const rf_metric *rf_ncu_tensor_chart_metric(rf_ncu *ncu);
void rf_ncu_make_tensor_work(rf_ncu *ncu, double cycles);

/* values.c */

bool rf_ncu_is_unit(rf_str word);

/* These remove and return the unit of "Duration [us]" or "Duration (us)", and of "310 us". */
rf_str rf_ncu_take_unit(rf_str *label);
rf_str rf_ncu_take_trailing_unit(rf_str *value);

/* Warns of a row or column, made by hand, whose label is not known. */
void rf_ncu_skip_row(rf_ncu *ncu, rf_str label);

/* NaN if `text` is no number. `whole` says that the quantity has no fraction, so that 1.234 can
 * only be grouped. */
double rf_ncu_number(rf_ncu *ncu, rf_str text, bool whole);

/* Stores a value in base units in the open launch, unless it has one already. */
void rf_ncu_store(rf_ncu *ncu, const rf_metric *metric, rf_str unit_text, rf_str text);

/* The same for a value that is in base units already. */
void rf_ncu_put(rf_ncu *ncu, const rf_metric *metric, double value);

/* "(32, 8, 1)", or a bare count. All zeros if it is neither, or if the launch failed. */
roof_shape rf_ncu_shape(rf_str text);

/* 90 for "9.0"; 0 if it is no compute capability. */
int32_t rf_ncu_capability(rf_str text);

/* launch.c */

/* Closes the launch that is open, and opens the next. `kernel` may be empty. */
void rf_ncu_open(rf_ncu *ncu, rf_str kernel);
void rf_ncu_close(rf_ncu *ncu);

/* Where nothing else parts launches, they are parted by a metric that comes again. */
bool rf_ncu_repeats(rf_ncu *ncu, const rf_metric *metric);

void rf_ncu_out_of_memory(rf_ncu *ncu);

/* counters.c: makes the open launch's facts from its slots. */
void rf_ncu_make_facts(rf_ncu *ncu);

/* advice.c: takes figures from one of the profiler's paragraphs. The details page has some nowhere
 * else. */
void rf_ncu_read_advice(rf_ncu *ncu, rf_str text);

/* The layouts. Each takes lines off `*rest` for as long as they are its own, counting `line`. */

void rf_ncu_read_text(rf_ncu *ncu, rf_str *rest);

/* row.c, for text.c */
typedef struct rf_ncu_row {
    const rf_metric *metric; /* NULL if it is of no use */
    rf_str label, unit, value;
    rf_str unread; /* a further number; may be empty */
} rf_ncu_row;

/* Whether the line is shaped like a row. That of a `summary` has a minimum, a maximum and an
 * average. */
bool rf_ncu_parse_row(rf_ncu *ncu, rf_str line, bool summary, rf_ncu_row *row);

/* table.c, for text.c: reads the table of several launches that starts `*rest`, if one does.
 * `heading` follows the lines before it, one by one. */
bool rf_ncu_read_table(rf_ncu *ncu, rf_str *rest, rf_str heading);
rf_str rf_ncu_next_heading(rf_str heading, rf_str line);

/* ../report/: a .ncu-rep or .ncu-repz file. */
void rf_ncu_read_report(rf_ncu *ncu);

/* margin.c, for text.c: what stands before the first section's title and the line after it, and a
 * line without that. Numbers in a margin, as of a time or a rank, may differ from line to line. */
rf_str rf_ncu_margin(rf_str text);
rf_str rf_ncu_without_margin(rf_str line, rf_str margin);

/* The delimiter, if `line` starts a CSV page; else 0. */
char rf_ncu_csv_start(rf_str line);
void rf_ncu_read_csv(rf_ncu *ncu, rf_str *rest, char delimiter);

/* lines.c: the counters that the profiler keeps for each instruction. */
typedef enum rf_counter {
    RF_COUNTER_SAMPLES,
    RF_COUNTER_INSTRUCTIONS,
    RF_COUNTER_LANES, /* instructions of single threads */
    RF_COUNTER_SECTORS,
    RF_COUNTER_IDEAL_SECTORS,
    RF_COUNTER_WAVEFRONTS,
    RF_COUNTER_IDEAL_WAVEFRONTS,
    RF_COUNTER_LOCAL,
    RF_COUNTER_STALLS, /* samples, by rf_stall */
    RF_COUNTER_COUNT = RF_COUNTER_STALLS + RF_STALL_COUNT
} rf_counter;

typedef struct rf_source_counts {
    double values[RF_COUNTER_COUNT]; /* NaN if unknown */
} rf_source_counts;

/* Appends a line to the open launch. NULL if it never ran, or if memory ran out. */
rf_source_line *rf_ncu_add_line(rf_ncu *ncu, const rf_source_counts *counts);
void rf_source_line_add(rf_source_line *line, const rf_source_counts *counts);
void rf_ncu_add_to_totals(rf_ncu *ncu, const rf_source_counts *counts);

/* source.c, for csv.c. Starts as {0}. */
enum { RF_SOURCE_COLUMNS = 3 + RF_COUNTER_COUNT };
typedef struct rf_source_page {
    size_t columns[RF_SOURCE_COLUMNS]; /* RF_NOT_FOUND where absent */
    size_t width;                      /* of the header; 0 before there is one */
    const char *file;
    bool awaits_rows;        /* a title or a header has had none yet */
    bool under_line;         /* the instructions that follow are counted in the last of `lines` */
    rf_source_counts stated; /* of that line, until its instructions replace them */
    rf_map files;            /* of the open launch */
} rf_source_page;

/* Whether the row is a title or the header of a source page, which it then reads. */
bool rf_ncu_source_heading(rf_ncu *ncu, rf_source_page *page, const rf_csv *row);
void rf_ncu_source_row(rf_ncu *ncu, rf_source_page *page, const rf_csv *row);

/* Checks the open launch's listing, and empties it. */
void rf_ncu_end_listing(rf_ncu *ncu);

#endif
