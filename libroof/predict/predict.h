/* What the parts of roof_predict_report() share. */
#ifndef RF_PREDICT_PREDICT_H
#define RF_PREDICT_PREDICT_H

#include <roof/predict.h>
#include <roof/roofline.h>

#include "occupancy/occupancy.h"
#include "predict/model/model.h"
#include "profile/profile.h"
#include "report/report.h"

/* Totals for a source line, or for the launch. */
typedef enum rf_total {
    RF_TOTAL_WARPS, /* machine instructions */
    RF_TOTAL_LANES, /* that are active in them */
    RF_TOTAL_DIVERGENT,
    RF_TOTAL_FP16,
    RF_TOTAL_FP32,
    RF_TOTAL_FP64,
    RF_TOTAL_TENSOR,
    RF_TOTAL_LOAD_REQUESTS,
    RF_TOTAL_LOAD_SECTORS,
    RF_TOTAL_STORE_REQUESTS,
    RF_TOTAL_STORE_SECTORS,
    RF_TOTAL_ATOMIC_REQUESTS,
    RF_TOTAL_SECTORS,
    RF_TOTAL_IDEAL_SECTORS,
    RF_TOTAL_WAVEFRONTS,
    RF_TOTAL_EXCESS_WAVEFRONTS,
    RF_TOTAL_LOCAL_REQUESTS,
    RF_TOTAL_LOCAL_SECTORS,
    RF_TOTAL_ASYNC_BYTES,
    RF_TOTAL_COUNT
} rf_total;

typedef struct rf_line_totals {
    uint32_t file, line; /* file 0 is the PTX itself */
    double of[RF_TOTAL_COUNT];
} rf_line_totals;

/* What an answer can rest on. */
typedef enum rf_ground {
    RF_ON_FLOW = 1,   /* which instructions run */
    RF_ON_GLOBAL = 2, /* global and local addresses */
    RF_ON_SHARED = 4,
    RF_ON_BYTES = 8,  /* all that is moved, and all tensor work */
    RF_ON_COSTS = 16, /* what each instruction costs */
    RF_ON_ALL = 31,
} rf_ground;

/* A launch that is one of a program's, as against one that is profiled on its own. */
typedef struct rf_stream_launch {
    const struct rf_recording *recording; /* its arguments; NULL takes those of the query */
    bool warm;                            /* its buffers are in L2 when it starts */
    double time; /* the result: its duration as Nsight Systems shows it; NaN if unknown */
} rf_stream_launch;

/* Adds a result for each device to the report. `in_stream` may be NULL. The module is only read,
 * so threads may share it. */
roof_status rf_predict_kernel(const rf_module *module, const rf_function *kernel,
                              const roof_device *const *devices, size_t count,
                              const roof_predict_query *query, rf_stream_launch *in_stream,
                              roof_report *report, roof_error *error);

/* The launch, on devices that run the same machine code. Texts live in the report's arena. */
typedef struct rf_prediction {
    const roof_predict_query *query;
    roof_report *report;
    rf_arena *arena;
    const rf_flow *flow;
    const char *name; /* demangled */
    rf_launch_setup setup;
    rf_sample *sample;

    rf_line_totals total;
    rf_line_totals *lines; /* in the order of the source */
    rf_source_line *source_lines;
    size_t line_count;
    rf_precision tensor_precision;
    bool half_accumulators; /* of most tensor FLOPs */

    RF_VECTOR(const char *) assumptions;
    RF_VECTOR(const char *) unmodelled;
    uint32_t assumed, unknown;   /* sets of rf_ground */
    rf_stream_launch *in_stream; /* or NULL */
    uint32_t approximations;     /* kinds of things that the model has only roughly */
    bool idle;                   /* the kernel has stores, but none of them runs */
    bool rests_on_data;          /* so that other contents of the buffers give another time */
    bool unbounded;              /* loaded data could make it any amount slower */
} rf_prediction;

typedef enum rf_registers_origin {
    RF_REGISTERS_GIVEN,
    RF_REGISTERS_COMPILED,
    RF_REGISTERS_ESTIMATED,
} rf_registers_origin;

/* The launch on one device. */
typedef struct rf_forecast {
    const roof_device *device;
    roof_launch launch;
    rf_registers_origin registers_from;
    rf_spills spills; /* zeros if not known */
    rf_machine_code machine_code;
    roof_occupancy_result occupancy;
    rf_placed_launch placement;
    rf_traffic traffic;
    rf_launch_timing timing;
    double floor;            /* by DRAM and arithmetic, whose amounts are surest; 0 if not known */
    double fastest, slowest; /* over the contents that were tried */
} rf_forecast;

/* kernels.c */
roof_status rf_choose_kernel(const rf_module *module, const char *name, int32_t capability,
                             const rf_function **kernel, roof_error *error);
roof_status rf_list_kernels(const rf_module *module, const roof_predict_query *query,
                            const roof_device *device, roof_report *report, roof_error *error);

/* placing.c */
roof_status rf_check_shapes(rf_prediction *prediction, roof_error *error);
/* Fills in the registers, the spills and the machine code, as far as the query tells of them. */
roof_status rf_read_compiler(const rf_prediction *prediction, const rf_function *kernel,
                             rf_forecast *forecast, roof_error *error);
roof_status rf_place_launch(const rf_prediction *prediction, rf_forecast *forecast,
                            roof_error *error);

/* totals.c: these leave the arena's `failed` set if memory runs out. */
void rf_add_up(rf_prediction *prediction);
/* Adds to the lines what only the model knows. */
void rf_add_repeated_stores(rf_prediction *prediction, const rf_traffic *traffic);
const char *rf_where(const rf_prediction *prediction, const rf_instruction *instruction);

/* doubts.c: fills in the assumptions, and gives the warnings. */
void rf_weigh_doubts(rf_prediction *prediction);

/* padding.c: a sentence or a command line for rf_source_line, or NULL. */
const char *rf_bank_fix(rf_arena *arena, const rf_conflict *conflict);

/* profile.c */
/* The kernel as the roofline places it: by the arithmetic that keeps its unit busiest. */
roof_kernel rf_predicted_kernel(const rf_prediction *prediction, const rf_forecast *forecast);
rf_profile rf_predicted_profile(const rf_prediction *prediction, const rf_forecast *forecast);

/* `value`, or unknown if any of `grounds` is. */
static inline double rf_if_known(const rf_prediction *prediction, uint32_t grounds, double value) {
    return prediction->unknown & grounds ? ROOF_UNKNOWN : value;
}

/* What each total rests on. */
uint32_t rf_grounds_of(rf_total total);

/* result.c, counts.c and steps.c */
void rf_write_result(const rf_prediction *prediction, const rf_forecast *forecast, bool alone);
void rf_write_comparison(const rf_prediction *prediction, const rf_forecast *forecasts,
                         size_t count);
roof_value *rf_resting_on(const rf_prediction *prediction, uint32_t grounds, roof_value *field);
void rf_write_counts(const rf_prediction *prediction, roof_value *result);
void rf_write_lines(const rf_prediction *prediction, roof_value *result); /* all, for programs */
void rf_show_lines(const rf_prediction *prediction, roof_value *section); /* the costliest */
void rf_write_steps(const rf_prediction *prediction, const rf_forecast *forecast,
                    roof_value *result);

#define RF_PRINTF_ADVICE "Most of the time goes to printf. Remove it, or print from fewer threads."

extern const char *const rf_limit_labels[RF_LIMIT_COUNT];

#endif
