/* What the tests of roof_predict_report() share. */
#ifndef TESTS_PREDICT_SUPPORT_H
#define TESTS_PREDICT_SUPPORT_H

#include <roof/predict.h>

#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

#define HEAD ".version 8.0\n.target sm_90\n.address_size 64\n"

typedef struct launch {
    const char *body;   /* of a kernel; see ptx_of() */
    const char *before; /* declarations */
    const char *ptx;    /* a whole file, in place of those two */
    const char *kernel, *args, *device;
    roof_shape grid, block;
    int32_t dynamic_shared, registers;
    double budget;
    int32_t spills; /* bytes of stores, and of loads */
} launch;

/* The body starts on line 5, with the pointers a and b in %a and %b, the integer n in %n, the
 * thread's index in %t and its index in the grid in %i. */
static inline char *ptx_of(const launch *l) {
    static const char format[] =
        HEAD "%s .entry k(.param .u64 a, .param .u64 b, .param .u32 n) {"
             ".reg .b64 %%a, %%b, %%d<9>; .reg .b32 %%n, %%t, %%i, %%r<9>; .reg .b16 %%h<4>;"
             ".reg .f32 %%f<9>; .reg .pred %%p<4>; ld.param.u64 %%a, [a]; ld.param.u64 %%b, [b];"
             "ld.param.u32 %%n, [n]; mov.u32 %%t, %%tid.x; mov.u32 %%r7, %%ctaid.x;"
             "mov.u32 %%r8, %%ntid.x; mad.lo.u32 %%i, %%r7, %%r8, %%t;\n%s\nret; }\n";
    const char *before = l->before ? l->before : "";
    size_t size = sizeof format + strlen(before) + strlen(l->body);
    char *text = malloc(size);
    assert_non_null(text);
    snprintf(text, size, format, before, l->body);
    return text;
}

static inline roof_status try_launch(launch l, roof_report **report, roof_error *error) {
    roof_device *device;
    assert_int_equal(roof_device_open(l.device ? l.device : "h100", &device, NULL), ROOF_OK);
    char *text = l.ptx ? NULL : ptx_of(&l);
    roof_input *input = input_of(l.ptx ? l.ptx : text);
    roof_predict_query query = roof_predict_query_init();
    query.ptx = input;
    query.kernel = l.kernel;
    query.args = l.args ? l.args : l.ptx ? NULL : "_,_,0";
    query.grid = l.grid.x ? l.grid : (roof_shape){1, 1, 1};
    query.block = l.block.x ? l.block : (roof_shape){32, 1, 1};
    query.registers = l.registers ? l.registers : 32;
    query.dynamic_shared = l.dynamic_shared;
    query.spill_stores = query.spill_loads = l.spills ? l.spills : -1;
    query.budget = l.budget > 0 ? l.budget : query.budget;
    roof_status status =
        roof_predict_report((const roof_device *[]){device}, 1, &query, report, error);
    roof_input_free(input);
    roof_device_free(device);
    free(text);
    return status;
}

/* The report lives until the next call, or until forget(). */
static roof_report *last_report;

static inline int forget(void **state) {
    (void)state;
    roof_report_free(last_report);
    last_report = NULL;
    return 0;
}

static inline const roof_report *predicted(launch l) {
    roof_error error;
    forget(NULL);
    assert_ok(try_launch(l, &last_report, &error));
    return last_report;
}

#define PREDICT(...) predicted((launch){__VA_ARGS__})
#define assert_count(report, key, want) assert_near(number_at(report, "0." key), want, 1e-9)
#define assert_launch_refused(words, ...) \
    do { \
        roof_error error; \
        roof_report *refused; \
        assert_refused(try_launch((launch){__VA_ARGS__}, &refused, &error), words); \
    } while (0)

static inline size_t count_at(const roof_report *report, const char *path) {
    return roof_value_count(roof_value_find(roof_report_results(report), path));
}

/* The first warning, or "". */
static inline const char *warning_of(const roof_report *report) {
    const char *text = roof_value_text(roof_value_at(roof_report_warnings(report), 0));
    return text ? text : "";
}

/* Points %d1 at element `index` of the array of 4-byte elements at `base`. */
#define AT(base, index) "mad.wide.s32 %d1, " index ", 4, " base ";"
/* Repeats `body` n times, with the trip in %r6. */
#define LOOP(body) \
    "mov.u32 %r6, 0; L: " body "add.s32 %r6, %r6, 1; setp.lt.s32 %p3, %r6, %n; @%p3 bra L;"

#endif
