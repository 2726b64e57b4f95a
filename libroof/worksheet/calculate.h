/* The library's calculators, for questions. Each that takes a question also sets its command from
 * the same inputs and adds a picture to its solution, so call it once. False means that the
 * calculator refused. */
#ifndef RF_WORKSHEET_CALCULATE_H
#define RF_WORKSHEET_CALCULATE_H

#include <roof/access.h>
#include <roof/diagnose.h>

#include "occupancy/occupancy.h"
#include "roofline/place.h"
#include "roofline/transfer.h"
#include "timeline/totals.h"
#include "worksheet/question.h"

/* A C type of an array's elements. */
typedef struct rf_element {
    const char *name, *plural;
    int size;
    const char *precision;
} rf_element;

enum { RF_HALF, RF_FLOAT, RF_DOUBLE };
extern const rf_element rf_elements[];

/* One of rf_elements[first] to rf_elements[last]. */
const rf_element *rf_any_element(rf_question *q, int first, int last);

/* A lack of memory must fail the sheet, where a refusal only has other numbers drawn. */
bool rf_succeeded(rf_question *q, roof_status status);

/* Makes the question's device one with only these figures. */
bool rf_imagine_device(rf_question *q, double peak_flops, double peak_bandwidth);

/* `time` may be unknown. */
bool rf_use_roofline(rf_question *q, double flops, double bytes, double time, rf_place *place);
bool rf_use_ridge(rf_question *q, rf_place *place);
bool rf_use_operator(rf_question *q, const char *name, const char *shape, const char *precision,
                     rf_place *place);

/* Whether the kernel is so far from the ridge that rounding cannot change its bound. */
bool rf_is_clear_of_ridge(const rf_place *place);

/* The steps from FLOPs and bytes to the bound, or to the least time. */
void rf_work_bound(rf_question *q, const rf_place *place);
void rf_work_least_time(rf_question *q, const rf_place *place);
void rf_offer_bounds(rf_question *q, const rf_place *place);

/* A launch under the course's rules. `registers` may be -1. */
roof_launch rf_course_launch(const rf_question *q, int threads, int registers, int shared);

/* False too if no block fits. With a `grid` of 0 the picture is of the limits; else there is none.
 */
bool rf_use_occupancy(rf_question *q, const roof_launch *launch, int grid,
                      roof_occupancy_result *result);

/* A step for each resource that the launch uses, and one for the least of them. */
void rf_work_limits(rf_question *q, const roof_launch *launch, const roof_occupancy_result *result);

/* Lane i takes the element (i % row) * step + (i / row) * row_step + offset. */
typedef struct rf_lane_pattern {
    int size; /* of an element */
    int row, step, row_step, offset;
} rf_lane_pattern;

/* `arguments` describes the same access on the command line. */
bool rf_use_coalesce(rf_question *q, rf_lane_pattern lanes, const char *arguments,
                     roof_coalesce_result *result);
bool rf_use_banks(rf_question *q, rf_lane_pattern lanes, const char *arguments,
                  roof_banks_result *result);

/* The ways of a conflict, with no command or picture. */
double rf_ways_of(rf_lane_pattern lanes);

bool rf_use_transfer(rf_question *q, const roof_transfer *transfer, rf_copies *copies);

/* `keys` are those of roof_profiles_from_facts(). It sets no command. */
bool rf_use_diagnosis(rf_question *q, const char *const *keys, const double *values, size_t count,
                      roof_diagnose_result *result);

/* Whether `finding` ranks first for a run with these totals. It sets no command. */
bool rf_timeline_finds(rf_question *q, const rf_call_total *api, size_t api_count,
                       rf_call_total kernel, const char *finding);

#endif
