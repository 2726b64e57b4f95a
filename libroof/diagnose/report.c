/* The report on a profile: which launches, against which baseline, and which of them in full. */
#include "base/demangle.h"
#include "base/names.h"
#include "base/sized.h"
#include "diagnose/gpu.h"
#include "diagnose/section.h"
#include "profile/merge.h"

enum { MOST_SHOWN = 1000 };

typedef struct job {
    roof_diagnose_query query;
    roof_report *report;
    rf_gpu gpu, baseline_gpu;
    rf_standing *standings;
    size_t count;
} job;

static bool is_named(const rf_profile *profile, const char *name, bool exactly) {
    if (!name)
        return true;
    if (!profile->kernel)
        return false;
    rf_str full = rf_str_of(profile->kernel);
    if (!exactly)
        return rf_str_contains_nocase(full, name);
    return rf_str_equals(full, name) || rf_str_equals(rf_profile_stem(profile), name) ||
           rf_str_equals(rf_function_name(full), name);
}

static roof_status refuse_kernel(const job *work, roof_error *error) {
    const roof_profiles *profiles = work->query.profiles;
    enum { LISTED = 12 };
    rf_map names = {0};
    bool whole = true;
    for (size_t i = 0; i < profiles->launches.count && whole; i++)
        if (profiles->launches.items[i].kernel)
            whole = rf_map_add(&names,
                               rf_function_name(rf_profile_stem(&profiles->launches.items[i]))) !=
                    RF_NOT_FOUND;
    rf_nearest nearest = {.typed = rf_str_of(work->query.kernel)};
    const char *listed[LISTED + 2] = {[LISTED] = names.keys.count > LISTED ? "..." : NULL};
    for (size_t i = 0; i < names.keys.count; i++) {
        rf_nearest_offer(&nearest, names.keys.items[i].data);
        if (i < LISTED)
            listed[i] = names.keys.items[i].data;
    }
    if (nearest.best)
        listed[0] = nearest.best;
    roof_status status = !whole      ? rf_fail_memory(error)
                         : listed[0] ? rf_fail_unknown(error, "kernel", work->query.kernel, listed)
                                     : rf_fail(error, "the profile names no kernel to pick from");
    rf_map_free(&names);
    return status;
}

static roof_status select_launches(job *work, roof_error *error) {
    const roof_diagnose_query *query = &work->query;
    const rf_profile *launches = query->profiles->launches.items;
    size_t total = query->profiles->launches.count;
    if (query->launch >= 0 && (size_t)query->launch >= total)
        return rf_fail(error, "there is no launch %d; they are 0 to %zu", query->launch, total - 1);

    for (int exactly = 1; exactly >= 0 && !work->count; exactly--)
        for (size_t i = 0; i < total; i++)
            if (is_named(&launches[i], query->kernel, exactly) &&
                (query->launch < 0 || (size_t)query->launch == i))
                work->standings[work->count++] = (rf_standing){&launches[i], NULL, i};
    if (work->count)
        return ROOF_OK;
    if (query->launch >= 0)
        return rf_fail(error, "launch %d is not of the kernel '%s'", query->launch, query->kernel);
    return refuse_kernel(work, error);
}

/* By name and order. A kernel is often renamed as it is tuned, so a lone one needs no name. */
static roof_status pair_launches(job *work, roof_error *error) {
    const roof_profiles *after = work->query.profiles, *before = work->query.baseline;
    rf_pairing pairing = {0};
    bool started = rf_pairing_start(&pairing, before->launches.items, before->launches.count);
    size_t paired = 0;
    for (size_t i = 0, next = 0; started && next < work->count; i++) {
        size_t twin = rf_pairing_take(&pairing, &after->launches.items[i]);
        if (work->standings[next].launch != i)
            continue;
        if (twin == RF_NOT_FOUND && work->count == 1 && before->launches.count == 1)
            twin = 0;
        work->standings[next++].baseline =
            twin == RF_NOT_FOUND ? NULL : &before->launches.items[twin];
        paired += twin != RF_NOT_FOUND;
    }
    rf_pairing_free(&pairing);
    if (!started)
        return rf_fail_memory(error);
    if (!paired)
        return rf_fail(error, "the baseline has none of these kernels; to compare two with "
                              "different names, give a file of one launch for each");
    if (paired < work->count)
        rf_warn(work->report, "the baseline lacks %zu of the %zu launches", work->count - paired,
                work->count);
    return ROOF_OK;
}

static roof_status diagnose(rf_gpu *gpu, const rf_profile *profile, rf_case *launch,
                            roof_error *error) {
    launch->profile = *profile;
    RF_TRY(rf_gpu_apply(gpu, &launch->profile, error));
    launch->device = gpu->device;
    launch->diagnosis = rf_diagnose(&launch->profile);
    return ROOF_OK;
}

static roof_status rank(job *work, roof_error *error) {
    for (size_t i = 0; i < work->count; i++) {
        rf_standing *standing = &work->standings[i];
        const rf_profile *profile = &work->query.profiles->launches.items[standing->launch];
        rf_case launch;
        RF_TRY(diagnose(&work->gpu, profile, &launch, error));
        bool found = launch.diagnosis.count;
        standing->verdict = launch.diagnosis.verdict;
        standing->cause = found ? launch.diagnosis.findings[0].cause : RF_CAUSE_COUNT;
        standing->max_speedup = found ? launch.diagnosis.findings[0].max_speedup : ROOF_UNKNOWN;
        standing->saving =
            fmax((double)profile->invocations, 1) * FACT(TIME) * (1 - 1 / standing->max_speedup);
    }
    rf_ranking_add(work->report, work->standings, work->count, (size_t)work->query.top);
    return ROOF_OK;
}

static roof_status add_result(job *work, const rf_standing *standing, roof_error *error) {
    rf_case launch = {.launch = standing->launch}, before;
    RF_TRY(diagnose(&work->gpu, &work->query.profiles->launches.items[standing->launch], &launch,
                    error));
    if (standing->baseline)
        RF_TRY(diagnose(&work->baseline_gpu, standing->baseline, &before, error));
    roof_value *result = rf_result(work->report);
    if (standing->first)
        rf_feature(result);
    rf_case_add(result, &launch, standing->baseline ? &before : NULL, standing->shown);
    if (work->query.baseline && !standing->baseline) {
        rf_number(result, "speedup", NULL, ROOF_UNIT_FACTOR, ROOF_UNKNOWN);
        rf_text(result, "baseline", NULL, NULL);
    }
    if (standing->baseline && launch.device && before.device &&
        launch.profile.capability != before.profile.capability && launch.profile.capability &&
        before.profile.capability)
        rf_warn(work->report, "the baseline was taken on another kind of GPU");
    return ROOF_OK;
}

static void pass_on_warnings(roof_report *report, const roof_profiles *profiles) {
    if (profiles)
        rf_ledger_merge(rf_report_ledger(report), &profiles->ledger);
}

static roof_status run(job *work, roof_error *error) {
    pass_on_warnings(work->report, work->query.profiles);
    pass_on_warnings(work->report, work->query.baseline);
    RF_TRY(select_launches(work, error));
    if (work->query.baseline)
        RF_TRY(pair_launches(work, error));
    if (work->count > 1)
        RF_TRY(rank(work, error));
    else
        work->standings[0].shown = true;
    for (size_t i = 0; i < work->count; i++)
        RF_TRY(add_result(work, &work->standings[i], error));
    if (work->gpu.given_overruled)
        rf_warn(work->report, "the profile describes its own GPU, so %s was not used",
                work->gpu.given->name);
    return ROOF_OK;
}

roof_status roof_diagnose_report(const roof_device *const *devices, size_t device_count,
                                 const roof_diagnose_query *query, roof_report **report,
                                 roof_error *error) {
    if (report)
        *report = NULL;
    job work = {.query = roof_diagnose_query_init()};
    RF_TRY(rf_sized_read(&work.query, query, error));
    if (!report || !work.query.profiles || (device_count && (!devices || !devices[0])))
        return rf_fail_null(error);
    if (device_count > 1)
        return rf_fail(error, "a profile was taken on one GPU, so give at most one device");
    if (work.query.top < 0 || work.query.top > MOST_SHOWN)
        return rf_fail(error, "top must be from 0 to %d", MOST_SHOWN);
    work.gpu.given = work.baseline_gpu.given = device_count ? devices[0] : NULL;
    rf_standing *standings = calloc(work.query.profiles->launches.count, sizeof *standings);
    if (!standings)
        return rf_fail_memory(error);
    work.standings = standings;
    work.report = rf_report_new("diagnose");
    roof_status status = run(&work, error);
    free(standings);
    return rf_report_finish(work.report, status, report, error);
}
