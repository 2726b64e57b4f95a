#include "worksheet/topics.h"

#include <roof/worksheet.h>

const rf_topic *const rf_topics[RF_TOPIC_COUNT] = {
    &rf_intensity_topic,      &rf_roofline_topic,   &rf_precision_topic, &rf_tiling_topic,
    &rf_occupancy_topic,      &rf_waves_topic,      &rf_sectors_topic,   &rf_banks_topic,
    &rf_speed_of_light_topic, &rf_stalls_topic,     &rf_timeline_topic,  &rf_tools_topic,
    &rf_divergence_topic,     &rf_reductions_topic, &rf_inference_topic, &rf_kernels_topic,
    &rf_profiles_topic,
};

const char *roof_worksheet_topic(size_t index) {
    return index < RF_TOPIC_COUNT ? rf_topics[index]->name : NULL;
}

roof_status rf_topics_parse(const char *list, bool chosen[RF_TOPIC_COUNT], roof_error *error) {
    const char *names[RF_TOPIC_COUNT + 2];
    for (size_t i = 0; i < RF_COUNT(names); i++)
        names[i] = i == RF_TOPIC_COUNT ? "all" : roof_worksheet_topic(i);
    rf_str rest = rf_str_trim(rf_str_of(list)), name;
    if (!rest.length)
        return rf_fail(error, "the list of topics is empty; leave it out to have the usual ones");
    while (rf_str_split(&rest, ',', &name)) {
        char text[80];
        size_t index = 0;
        rf_format(text, sizeof text, "%.*s", RF_STR_ARGS(rf_str_fit(rf_str_trim(name), 24)));
        RF_TRY(roof_name_parse(text, "topic", names, &index, error));
        for (size_t i = 0; i < RF_TOPIC_COUNT; i++)
            chosen[i] |= index == i || index == RF_TOPIC_COUNT;
    }
    return ROOF_OK;
}
