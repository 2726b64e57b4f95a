/* The tables of idle time, copies and calls. They keep the raw totals. */
#include "base/known.h"
#include "timeline/sections.h"

enum { LONGEST_NAME = 32 };

static const char *const cause_ids[RF_IDLE_CAUSE_COUNT + 1] = {
    [RF_IDLE_ALLOCATING] = "allocating",
    [RF_IDLE_LAUNCHING] = "launching",
    [RF_IDLE_SYNCHRONISING] = "synchronising",
    [RF_IDLE_COPYING] = "copying",
    [RF_IDLE_OTHER_CALLS] = "other_calls",
    [RF_IDLE_OWN_WORK] = "own_work",
    [RF_IDLE_SETUP] = "setting_up",
    [RF_IDLE_QUEUED] = "queued",
};

static const char *const cause_labels[RF_IDLE_CAUSE_COUNT + 1] = {
    [RF_IDLE_ALLOCATING] = "allocating",
    [RF_IDLE_LAUNCHING] = "launching",
    [RF_IDLE_SYNCHRONISING] = "synchronising",
    [RF_IDLE_COPYING] = "copying",
    [RF_IDLE_OTHER_CALLS] = "in other calls",
    [RF_IDLE_OWN_WORK] = "in its own code",
    [RF_IDLE_SETUP] = "setting up",
    [RF_IDLE_QUEUED] = "ahead of the GPU",
};

static const char *fitted(const rf_page *page, const char *text) {
    return rf_shortened(page->section, rf_str_of(text), LONGEST_NAME);
}

/* Programs get a record with every cause, and people a table of those that matter, ranked. */
static void add_causes(const rf_page *page, bool matter) {
    const rf_idle *idle = &page->usage->idle;
    double total = page->usage->span - page->usage->busy;
    roof_value *record = rf_record(page->section, "idle_causes", NULL);
    for (size_t i = 0; i < RF_IDLE_CAUSE_COUNT; i++)
        rf_number(record, cause_ids[i], NULL, ROOF_UNIT_SECONDS,
                  idle->explained ? idle->causes[i] : NAN);

    roof_value *table = rf_optional(rf_list(page->section, NULL, "Idle time by cause"));
    if (!matter || !idle->explained)
        return;
    double left[RF_IDLE_CAUSE_COUNT];
    memcpy(left, idle->causes, sizeof left);
    for (size_t best;
         (best = rf_largest_above(left, RF_COUNT(left), total / 100)) != RF_NOT_FOUND;) {
        left[best] = NAN;
        roof_value *row = rf_record(table, NULL, NULL);
        rf_text(row, NULL, "The host was", cause_labels[best]);
        rf_number(row, NULL, "Time", ROOF_UNIT_SECONDS, idle->causes[best]);
        rf_number(row, NULL, "Of idle", ROOF_UNIT_SHARE, idle->causes[best] / total);
    }
}

static void add_gap(const rf_page *page, roof_value *row, const rf_gap *gap, bool any_range) {
    const rf_run *run = page->usage->host->run;
    bool copy = rf_work_is_copy(gap->next->work), explained = page->usage->idle.explained;
    const char *next =
        copy ? rf_works[gap->next->work].direction
             : run->gpu.kernels.keys.items[rf_launch_at(run, gap->next->launch).kernel].data;
    bool in_call = gap->cause != RF_IDLE_OWN_WORK && gap->cause != RF_IDLE_QUEUED && gap->call;
    rf_number(row, "time", "Length", ROOF_UNIT_SECONDS, rf_duration(gap->time));
    rf_number(row, "start", NULL, ROOF_UNIT_SECONDS, rf_seconds(gap->time.start));
    rf_textf(row, NULL, "At", "%.6f s", rf_seconds(gap->time.start));
    rf_vocabulary(rf_text(row, "cause", NULL, cause_ids[gap->cause]), cause_ids);
    rf_text(row, "call", NULL, in_call ? gap->call : NULL);
    if (explained)
        rf_text(row, NULL, "The host was",
                in_call ? rf_phrase(row, "in %s", fitted(page, gap->call))
                        : cause_labels[gap->cause]);
    rf_text(row, "next", NULL, next);
    rf_text(row, NULL, "Then",
            copy ? rf_works[gap->next->work].label : rf_page_short_name(page, next));
    rf_text(row, "nvtx_range", NULL, gap->range);
    if (any_range)
        rf_text(row, NULL, page->operators ? "Range" : "NVTX range",
                gap->range ? fitted(page, gap->range) : "");
}

void rf_page_idle(const rf_page *page) {
    const rf_usage *usage = page->usage;
    /* The gaps of a GPU that is hardly ever idle are clutter. */
    bool matter = usage->busy < (page->operators ? 0.95 : 0.99) * usage->span, any_range = false;
    add_causes(page, matter);
    if (!usage->gpu) {
        rf_text(page->section, "gaps", NULL, NULL);
        return;
    }
    roof_value *table = rf_list(page->section, "gaps", matter ? "Longest gaps" : NULL);
    rf_at_most(rf_vocabulary(table, cause_ids), page->query->top);
    for (size_t i = 0; i < usage->idle.longest_count; i++)
        any_range = any_range || usage->idle.longest[i].range;
    for (size_t i = 0; i < usage->idle.longest_count; i++)
        add_gap(page, rf_record(table, NULL, NULL), &usage->idle.longest[i], any_range);
}

static const char *const directions[] = {"h2d", "d2h",    "d2d",   "p2p",
                                         "h2h", "memset", "other", NULL};
static const char *const memories[] = {"pageable", "pinned", "mixed", "managed", NULL};

static const char *host_memory_of(const rf_copy_usage *copy) {
    if (rf_works[copy->work].managed)
        return "managed";
    if (copy->pageable_bytes > 0)
        return copy->pageable_bytes == copy->bytes ? "pageable" : "mixed";
    return copy->pinned_bytes > 0 ? "pinned" : NULL;
}

static void add_copy(const rf_page *page, roof_value *row, const rf_copy_usage *copy) {
    const rf_work_info *work = &rf_works[copy->work];
    double bandwidth = copy->bytes / copy->time;
    double link_share = work->crosses_link ? bandwidth / page->link : NAN;
    const char *memory = work->crosses_link || work->managed ? host_memory_of(copy) : NULL;
    rf_vocabulary(rf_text(row, "direction", NULL, work->direction), directions);
    rf_text(row, NULL, "Direction", work->label);
    rf_number(row, "count", "Count", ROOF_UNIT_COUNT, copy->count);
    rf_number(row, "bytes", "Bytes", ROOF_UNIT_BYTES, copy->bytes);
    rf_number(row, "time", "Time", ROOF_UNIT_SECONDS, copy->time);
    rf_number(row, "bandwidth", "Bandwidth", ROOF_UNIT_BYTES_PER_SECOND, bandwidth);
    rf_optional(rf_number(row, "link_share", "Of link", ROOF_UNIT_SHARE, link_share));
    rf_vocabulary(rf_optional(rf_text(row, "host_memory", "Host memory", memory)), memories);
    rf_number(row, "pageable_bytes", NULL, ROOF_UNIT_BYTES, memory ? copy->pageable_bytes : NAN);
    if (isfinite(link_share))
        rf_step(page->section, "%s: %s / %s = %s, which is %s of %s", work->label,
                RF_SHOW(copy->bytes, BYTES), RF_SHOW(copy->time, SECONDS),
                RF_SHOW(bandwidth, BYTES_PER_SECOND), RF_SHOW(link_share, SHARE),
                RF_SHOW(page->link, BYTES_PER_SECOND));
    else if (isfinite(bandwidth))
        rf_step(page->section, "%s: %s / %s = %s", work->label, RF_SHOW(copy->bytes, BYTES),
                RF_SHOW(copy->time, SECONDS), RF_SHOW(bandwidth, BYTES_PER_SECOND));
}

void rf_page_copies(const rf_page *page) {
    const rf_usage *usage = page->usage;
    if (!usage->has_copies && usage->copy_count == 0) {
        rf_text(page->section, "copies", NULL, NULL);
        return;
    }
    /* PyTorch's libraries clear a few bytes before many a kernel. */
    bool matter = !page->operators || usage->copy_time > usage->span / 100;
    roof_value *table = rf_optional(rf_list(page->section, "copies", matter ? "Copies" : NULL));
    rf_vocabulary(table, directions);
    for (size_t i = 0; i < usage->copy_count; i++)
        add_copy(page, rf_record(table, NULL, NULL), &usage->copies[i]);
}

void rf_page_tally(roof_value *row, const char *label, const char *shown,
                   const rf_time_tally *tally) {
    rf_text(row, "name", NULL, tally->name);
    rf_text(row, NULL, label, shown);
    rf_number(row, "total", "Total", ROOF_UNIT_SECONDS, tally->total);
    rf_number(row, "calls", "Calls", ROOF_UNIT_COUNT, tally->calls);
    rf_number(row, "max", "Max", ROOF_UNIT_SECONDS, tally->max);
}

/* Creating a context takes tens of milliseconds or more, inside whichever call needs it first. */
static bool may_hold_startup(const rf_usage *usage, const rf_call_usage *call) {
    static const double CONTEXT = 20e-3;
    if (!(call->tally.max >= CONTEXT) ||
        (call->tally.calls > 1 && call->tally.max < call->tally.total / 2))
        return false;
    for (const rf_call_usage *other = usage->api; other < usage->api + usage->api_count; other++) {
        bool early = other->purpose == RF_CALL_ALLOCATE || other->purpose == RF_CALL_SETUP;
        if (other == call ? !early : early && other->tally.max > call->tally.max)
            return false;
    }
    return true;
}

enum { STARTUP, MAYBE_STARTUP, WAITS, RARELY_SLOW, NO_REMARK };
static const char *const remarks[] = {[STARTUP] = "start-up",
                                      [MAYBE_STARTUP] = "probably start-up",
                                      [WAITS] = "waits for a busy GPU",
                                      [RARELY_SLOW] = "a rare slow call",
                                      [NO_REMARK] = NULL};

/* How to read a total that is not what it seems. */
static const char *remark_on(const rf_usage *usage, const rf_call_usage *call) {
    const rf_time_tally *tally = &call->tally;
    bool traced = !isnan(call->idle);
    double work = usage->kernel_time + fmax(0, usage->copy_time);
    if (traced && call->startup > tally->total / 2)
        return remarks[STARTUP];
    if (!traced && may_hold_startup(usage, call))
        return remarks[MAYBE_STARTUP];
    if (call->purpose == RF_CALL_SYNC &&
        (traced ? call->idle < tally->total / 10 : tally->total <= work * 1.1))
        return remarks[WAITS];
    return remarks[rf_tally_has_outlier(tally) ? RARELY_SLOW : NO_REMARK];
}

void rf_page_api(const rf_page *page) {
    const rf_usage *usage = page->usage;
    if (!usage->has_api) {
        rf_text(page->section, "api", NULL, NULL);
        return;
    }
    roof_value *table =
        rf_optional(rf_list(page->section, "api", page->operators ? NULL : "CUDA calls"));
    rf_at_most(table, page->query->top);
    for (size_t i = 0; i < usage->api_count; i++) {
        const rf_call_usage *call = &usage->api[i];
        roof_value *row = rf_record(table, NULL, NULL);
        rf_page_tally(row, "Function", fitted(page, call->tally.name), &call->tally);
        rf_optional(rf_number(row, "gpu_idle", "GPU idle", ROOF_UNIT_SECONDS, call->idle));
        rf_vocabulary(rf_optional(rf_text(row, "remark", "Remark", remark_on(usage, call))),
                      remarks);
    }
}
