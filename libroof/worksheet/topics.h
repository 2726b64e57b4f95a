/* The topics, each in a file of questions/. */
#ifndef RF_WORKSHEET_TOPICS_H
#define RF_WORKSHEET_TOPICS_H

#include "worksheet/question.h"

extern const rf_topic rf_intensity_topic, rf_roofline_topic, rf_precision_topic, rf_tiling_topic,
    rf_occupancy_topic, rf_waves_topic, rf_sectors_topic, rf_banks_topic, rf_speed_of_light_topic,
    rf_stalls_topic, rf_timeline_topic, rf_tools_topic, rf_divergence_topic, rf_reductions_topic,
    rf_inference_topic, rf_kernels_topic, rf_profiles_topic;

/* A sheet that names no topics has the first RF_USUAL_TOPICS. A seed gives the same sheet in every
 * release only while those, and their kinds, stay as they are. */
enum { RF_USUAL_TOPICS = 12, RF_TOPIC_COUNT = 17 };

/* In the order of a sheet. */
extern const rf_topic *const rf_topics[RF_TOPIC_COUNT];

/* Sets `chosen[i]` for each topic in `list`, which commas separate, or for "all". */
roof_status rf_topics_parse(const char *list, bool chosen[RF_TOPIC_COUNT], roof_error *error);

#endif
