/* The findings of a trace about copies between the host and the GPU. */
#include "timeline/findings.h"

/* The least time that `bytes` take over the link; 0 if nothing bounds it. */
static double link_time(const rf_run_case *facts, double bytes) {
    return isnan(facts->link) ? 0 : bytes / fmax(facts->link, facts->usage->fastest_copy);
}

static const char *at_the_link(const rf_run_case *facts, double bytes) {
    if (isnan(facts->link))
        return "The link is not known (give --device), so the ceiling takes them as free.";
    return rf_phrase(facts->section, "The link could carry them in %s.",
                     TIME(link_time(facts, bytes)));
}

/* Copies that run at the link's rate, with none of the gaps between them. Only the time in which
 * they run alone can be saved. */
static rf_verdict faster_copies(const rf_run_case *facts, rf_traffic_kind kind, double gaps) {
    const rf_traffic_usage *copies = &facts->usage->traffic[kind];
    double least = link_time(facts, copies->all.bytes);
    double shorter = fmin(copies->exposed, fmax(0, copies->all.time - least));
    return (rf_verdict){
        .saving = shorter + gaps,
        .unchecked = facts->usage->size_unknown,
        .working = rf_phrase(
            facts->section, "min(copying alone %s, copying %s - at the link's rate %s) + gaps %s",
            TIME(copies->exposed), TIME(copies->all.time), TIME(least), TIME(gaps))};
}

rf_verdict rf_rule_pageable_copies(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    const rf_traffic_usage *copies = &usage->traffic[RF_TRAFFIC_PAGEABLE];
    double gaps = usage->idle.beside[RF_TRAFFIC_PAGEABLE].time;
    if (copies->all.count == 0)
        return (rf_verdict){.unchecked = usage->memory_unknown};
    rf_verdict verdict = faster_copies(facts, RF_TRAFFIC_PAGEABLE, gaps);
    if (copies->several_streams) {
        /* The streams are there already, so once pinned the copies may hide behind the kernels. */
        double link = link_time(facts, fmax(copies->in.bytes, copies->out.bytes));
        verdict.saving = fmax(verdict.saving, fmin(copies->exposed + gaps, usage->span - link));
        verdict.working =
            rf_phrase(facts->section, "min(copying alone %s + gaps %s, span - %s on the link)",
                      TIME(copies->exposed), TIME(gaps), TIME(link));
    }
    verdict.evidence =
        rf_phrase(facts->section, "%s in pageable copies take %s, at %s, and leave gaps of %s. %s",
                  RF_SHOW(copies->all.bytes, BYTES), TIME(copies->all.time),
                  RF_SHOW(copies->all.bytes / copies->all.time, BYTES_PER_SECOND), TIME(gaps),
                  at_the_link(facts, copies->all.bytes));
    return verdict;
}

rf_verdict rf_rule_small_copies(const rf_run_case *facts) {
    const rf_idle *idle = &facts->usage->idle;
    rf_activity_sum copies = facts->usage->traffic[RF_TRAFFIC_SMALL].all;
    /* PyTorch's small copies to the host count as waits. */
    if (facts->usage->from_torch)
        copies = facts->usage->traffic[RF_TRAFFIC_SMALL].in;
    if (copies.count < RF_MANY)
        return (rf_verdict){.unchecked = facts->usage->size_unknown};
    /* A few long pauses among many copies are the scheduler's doing, and go with the loop. */
    double gaps = idle->beside[RF_TRAFFIC_SMALL].time;
    gaps += idle->pauses_beside[RF_TRAFFIC_SMALL] < gaps / 2 ? idle->pauses_beside[RF_TRAFFIC_SMALL]
                                                             : 0;
    rf_verdict verdict = faster_copies(facts, RF_TRAFFIC_SMALL, gaps);
    verdict.evidence =
        rf_phrase(facts->section, "%s copies of %s on average take %s, and leave gaps of %s. %s",
                  RF_SHOW(copies.count, COUNT), RF_SHOW(round(copies.bytes / copies.count), BYTES),
                  TIME(copies.time), TIME(gaps), at_the_link(facts, copies.bytes));
    return verdict;
}

/* A pipeline takes as long as its slowest stage, plus one chunk of each other stage to fill and
 * drain it. Only pinned copies can take part. */
rf_verdict rf_rule_no_overlap(const rf_run_case *facts) {
    enum { CHUNKED = 4 };
    const rf_usage *usage = facts->usage;
    const rf_traffic_usage *copies = &usage->traffic[RF_TRAFFIC_PINNED];
    double stages = copies->all.time + usage->kernel_busy;
    double slowest = fmax(usage->kernel_busy, fmax(copies->in.time, copies->out.time));
    double now = usage->kernel_busy + copies->exposed;
    if (copies->all.count == 0 || stages - now >= (stages - slowest) / 2)
        return (rf_verdict){0};
    /* A run that is not in chunks yet may choose any number. */
    double chunks = fmax(copies->in.count, copies->out.count);
    double fill = chunks >= CHUNKED ? (stages - slowest) / chunks : 0;
    double gaps = usage->idle.beside[RF_TRAFFIC_PINNED].time;
    return (rf_verdict){
        rf_phrase(facts->section,
                  "Copies in take %s, kernels %s and copies out %s. Overlapping could hide %s of "
                  "that, and hides %s.",
                  TIME(copies->in.time), TIME(usage->kernel_busy), TIME(copies->out.time),
                  TIME(stages - slowest), TIME(fmax(0, round((stages - now) * 1e9) / 1e9))),
        now - slowest - fill + gaps,
        rf_phrase(facts->section,
                  "the stages %s - the slowest %s - filling the pipeline %s + gaps %s", TIME(now),
                  TIME(slowest), TIME(fill), TIME(gaps))};
}

/* A simulation moves each buffer in one piece, ahead of the kernel that faults on it. */
static rf_verdict simulated_page_faults(const rf_run_case *facts) {
    const rf_activity_sum *pages = &facts->usage->traffic[RF_TRAFFIC_FAULTS].all;
    if (pages->count == 0)
        return (rf_verdict){0};
    rf_verdict verdict = faster_copies(facts, RF_TRAFFIC_FAULTS, 0);
    verdict.evidence = rf_phrase(
        facts->section, "Kernels use %s that was not prefetched, and wait %s for its pages. %s",
        RF_SHOW(pages->bytes, BYTES), TIME(pages->time), at_the_link(facts, pages->bytes));
    return verdict;
}

/* A kernel that waits for pages may have next to no work of its own, and the host's faults look
 * like its own work. */
rf_verdict rf_rule_page_faults(const rf_run_case *facts) {
    const rf_usage *usage = facts->usage;
    const rf_traffic_usage *pages = &usage->traffic[RF_TRAFFIC_FAULTS];
    if (usage->simulated)
        return simulated_page_faults(facts);
    if (pages->all.count < RF_MANY || pages->all.time < usage->faulting_kernel_time / 20)
        return (rf_verdict){.unchecked = usage->size_unknown};
    double gaps =
        usage->idle.beside[RF_TRAFFIC_FAULTS].time + usage->idle.pauses_beside[RF_TRAFFIC_FAULTS];
    double least = link_time(facts, pages->all.bytes);
    return (rf_verdict){
        rf_phrase(facts->section,
                  "%s migrations of %s on average take %s, and hold up kernels that run for %s. %s",
                  RF_SHOW(pages->all.count, COUNT),
                  RF_SHOW(round(pages->all.bytes / pages->all.count), BYTES), TIME(pages->all.time),
                  TIME(usage->faulting_kernel_time), at_the_link(facts, pages->all.bytes)),
        usage->faulting_kernel_time + pages->exposed + gaps - least,
        rf_phrase(facts->section,
                  "those kernels %s + migrating alone %s + gaps %s - at the link's rate %s",
                  TIME(usage->faulting_kernel_time), TIME(pages->exposed), TIME(gaps),
                  TIME(least))};
}
