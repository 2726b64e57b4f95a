/* Asks about accesses on an H100. A test first defines ACCESS_REPORT as the function to call. */
#ifndef TESTS_ACCESS_ASKING_H
#define TESTS_ACCESS_ASKING_H

#include <roof/device.h>

#include "support/access_query.h"
#include "support/support.h"

static roof_error error;
static roof_device *h100;

static int open_device(void **state) {
    (void)state;
    return roof_device_open("h100", &h100, NULL) != ROOF_OK;
}

static int close_device(void **state) {
    (void)state;
    roof_device_free(h100);
    return 0;
}

static roof_status ask(const void *lines, roof_report **report, roof_error *failure) {
    written_query written;
    const roof_device *device = h100;
    return ACCESS_REPORT(&device, 1, write_query(&written, lines), report, failure);
}

static roof_report *answer(const char *lines) {
    roof_report *report;
    assert_ok(ask(lines, &report, &error));
    return report;
}

#endif
