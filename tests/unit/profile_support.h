/* What the tests of the profile readers share. */
#ifndef TESTS_PROFILE_SUPPORT_H
#define TESTS_PROFILE_SUPPORT_H

#include <roof/profile.h>

#include "base/buffer.h"
#include "base/names.h"
#include "profile/profile.h"
#include "support/support.h"

#define KERNEL_LINE "  k(float *) (64, 2, 1)x(32, 4, 1), Context 1, Stream 7, Device 0, CC 8.6\n"
#define RULE "    -------------------- ------- -------\n"
#define SECTION(title, rows) "    Section: " title "\n" RULE rows RULE "\n"
#define DETAILS_HEADER "\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n"
#define SOURCE_HEADER \
    "\"Function Name\",\"k(float *)\"\n\"Line No\",\"Source\",\"Address\",\"Source\",\"# " \
    "Samples\"," \
    "\"Instructions Executed\",\"L2 Theoretical Sectors Global\"," \
    "\"L2 Theoretical Sectors Global Ideal\",\"stall_long_sb\",\"stall_mio\"\n"

static roof_error error;
static roof_profiles *profiles;

static inline roof_status read_both(const char *first, const char *second) {
    roof_input *inputs[] = {input_of(first), second ? input_of(second) : NULL};
    const roof_input *given[] = {inputs[0], inputs[1]};
    roof_profiles_free(profiles);
    roof_status status = roof_profiles_read(given, second ? 2 : 1, &profiles, &error);
    roof_input_free(inputs[0]);
    roof_input_free(inputs[1]);
    return status;
}

static inline roof_status read_text(const char *text) {
    return read_both(text, NULL);
}

#define assert_fact(launch, key, want) \
    assert_near(roof_profiles_fact(profiles, launch, key), want, 1e-9)
#define assert_missing(launch, key) assert_true(isnan(roof_profiles_fact(profiles, launch, key)))
#define assert_launches(count) assert_int_equal(roof_profiles_count(profiles), count)

static inline void assert_warned(const char *words) {
    rf_buffer text = {0};
    assert_int_equal(profiles->ledger.entries.count, 1);
    rf_ledger_describe(&profiles->ledger.entries.items[0], &text);
    assert_contains(rf_buffer_text(&text), words);
    rf_buffer_free(&text);
}

#endif
