/* Leaks show when this runs under AddressSanitizer, and races under ThreadSanitizer. */
#include "support/support.h"

#include <locale.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREADS = 4 };

static const char *const FORMATS[] = {"text", "json", "csv", "markdown", "html", "svg"};
static const char *const LOCALES[] = {"de_DE.UTF-8", "tr_TR.UTF-8"};

/* The allocation that takes this to 0 fails. At 0, none does. */
static _Thread_local size_t countdown;

/* The thread sanitizer slows everything tenfold, and learns nothing from a single thread. */
#ifdef __SANITIZE_THREAD__
enum { ONLY_THREADS = 1 };

/* So a test that starts threads has this word in its name. */
__attribute__((constructor)) static void choose_tests(void) {
    cmocka_set_test_filter("*robust*");
}
#else
enum { ONLY_THREADS = 0 };
#endif

#ifndef __has_feature
#define __has_feature(feature) 0
#endif
enum { ADDRESS_SANITIZER = __has_feature(address_sanitizer) };

/* Failing each allocation in turn takes quadratic time. So under the address sanitizer, which is
 * slow already, the later ones are sampled; a plain build tries them all. */
static size_t next_to_fail(size_t nth) {
    return nth + 1 + (ADDRESS_SANITIZER ? nth / 32 : 0);
}

static bool is_doomed(void) {
    return countdown && --countdown == 0;
}

/* The linker's --wrap fixes these names. NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size);
void *__wrap_malloc(size_t size);
void *__wrap_calloc(size_t count, size_t size);
void *__wrap_realloc(void *memory, size_t size);

void *__wrap_malloc(size_t size) {
    return is_doomed() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return is_doomed() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *memory, size_t size) {
    return is_doomed() ? NULL : __real_realloc(memory, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

typedef struct attempt {
    scenario *run;
    const void *context;
    const roof_report *shared; /* rendered too, if there is one */
    roof_status status;
    roof_error error;
    uint64_t digest, shared_digest;
} attempt;

/* FNV-1a over every rendering. */
static roof_status digest_report(const roof_report *report, uint64_t *digest, roof_error *error) {
    *digest = 0xCBF29CE484222325U;
    for (size_t i = 0; i < sizeof FORMATS / sizeof FORMATS[0]; i++) {
        char *text = NULL;
        roof_status status =
            roof_report_render(report, FORMATS[i], ROOF_RENDER_EXPLAIN, &text, error);
        bool lacks_figure = status == ROOF_ERROR_INPUT && strcmp(FORMATS[i], "svg") == 0;
        if (status != ROOF_OK && !lacks_figure)
            return status;
        for (const char *c = text; c && *c; c++)
            *digest = (*digest ^ (unsigned char)*c) * 0x100000001B3U;
        roof_text_free(text);
    }
    return ROOF_OK;
}

static void *make_attempt(void *argument) {
    attempt *one = argument;
    roof_report *report = NULL;
    one->status = one->run(one->context, &report, &one->error);
    if (one->status == ROOF_OK)
        one->status = digest_report(report, &one->digest, &one->error);
    if (one->status == ROOF_OK && one->shared)
        one->status = digest_report(one->shared, &one->shared_digest, &one->error);
    roof_report_free(report);
    return NULL;
}

static void assert_same(const attempt *one, uint64_t digest, const char *circumstance) {
    if (one->status != ROOF_OK)
        fail_msg("%s: %s", circumstance, one->error.message);
    if (one->digest != digest)
        fail_msg("%s: the answer differs", circumstance);
}

static void fail_each_allocation(attempt one, uint64_t digest) {
    for (size_t nth = 1, unused = 0; !unused; nth = next_to_fail(nth)) {
        countdown = nth;
        make_attempt(&one);
        unused = countdown;
        countdown = 0;
        char circumstance[64];
        snprintf(circumstance, sizeof circumstance, "when allocation %zu fails", nth);
        if (unused || one.status != ROOF_ERROR_MEMORY)
            assert_same(&one, digest, circumstance);
        assert_false(unused && nth == 1);
    }
}

static void try_each_locale(attempt one, uint64_t digest) {
    for (size_t i = 0; i < sizeof LOCALES / sizeof LOCALES[0]; i++) {
        if (!setlocale(LC_ALL, LOCALES[i]))
            fail_msg("there is no locale %s; `make test` builds it and sets LOCPATH", LOCALES[i]);
        make_attempt(&one);
        assert_non_null(setlocale(LC_ALL, "C"));
        assert_same(&one, digest, LOCALES[i]);
    }
}

static void run_together(attempt one, uint64_t digest) {
    roof_error error;
    roof_report *shared = NULL;
    assert_ok(one.run(one.context, &shared, &error));
    one.shared = shared;
    attempt attempts[THREADS];
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        attempts[i] = one;
        assert_int_equal(pthread_create(&threads[i], NULL, make_attempt, &attempts[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    roof_report_free(shared);
    for (size_t i = 0; i < THREADS; i++) {
        assert_same(&attempts[i], digest, "on several threads");
        assert_true(attempts[i].shared_digest == digest);
    }
}

void assert_robust(scenario *run, const void *context) {
    attempt plain = {run, context};
    make_attempt(&plain);
    assert_same(&plain, plain.digest, "with nothing in the way");
    if (!ONLY_THREADS) {
        fail_each_allocation(plain, plain.digest);
        try_each_locale(plain, plain.digest);
    }
    run_together(plain, plain.digest);
}
