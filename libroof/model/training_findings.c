/* What is wrong with a plan of training. */
#include "model/answer.h"
#include "model/training.h"

static const char *const IDS[] = {"does-not-fit", "low-mfu", "communication-bound",
                                  "needless-recompute", NULL};

static const double LOW_MFU = 0.3;

/* The changes so far, in words and as flags. */
typedef struct changes {
    const char *words, *flags;
} changes;

static void change(const roof_value *result, changes *all, const char *words, const char *flag) {
    all->words = all->words ? rf_phrase(result, "%s and %s", all->words, words) : words;
    all->flags = all->flags ? rf_phrase(result, "%s %s", all->flags, flag) : flag;
}

static const char *way_to_fit(const roof_value *result, rf_training_plan p) {
    changes all = {0};
    if (p.zero < 3 && p.deployment.gpus > 1) {
        while (p.zero < 3 && !rf_training_fits(&p))
            p.zero++;
        change(result, &all, "more sharding", rf_phrase(result, "--zero %.0f", p.zero));
    }
    if (!rf_training_fits(&p) && !p.recompute) {
        p.recompute = true;
        change(result, &all, "activation checkpointing", "--recompute");
    }
    if (!rf_training_fits(&p) && p.deployment.batch > 1) {
        p.deployment.batch = fmax(1, floor(rf_training_room(&p) / p.deployment.prompt));
        change(result, &all, "a smaller batch",
               rf_phrase(result, "--batch %.0f", p.deployment.batch));
    }
    if (!rf_training_fits(&p)) {
        const char *zero = p.zero < 3 ? "--zero 3 " : "";
        p.zero = 3;
        p.deployment.gpus = rf_training_fewest_gpus(p);
        change(result, &all, rf_phrase(result, "full sharding over %.0f GPUs", p.deployment.gpus),
               rf_phrase(result, "%s--gpus %.0f", zero, p.deployment.gpus));
    }
    return all.words && rf_training_fits(&p)
               ? rf_phrase(result, "It would fit with %s (%s).", all.words, all.flags)
               : "Sharding alone cannot make it fit. Shorten the sequences, or split each "
                 "layer or each sequence over several GPUs.";
}

static rf_finding does_not_fit(const roof_value *result, const rf_training *t) {
    const rf_training_memory *need = &t->memory;
    return (rf_finding){
        "does-not-fit",
        rf_phrase(result, "Training needs %s more memory than a GPU has to give.",
                  RF_SHOW(need->total - t->usable, BYTES)),
        rf_phrase(
            result,
            "Each GPU needs %s for weights, gradients and the optimiser, and %s for activations.",
            RF_SHOW(need->total - need->activations, BYTES), RF_SHOW(need->activations, BYTES)),
        way_to_fit(result, t->plan), ROOF_UNKNOWN};
}

static rf_finding communication_bound(const roof_value *result, const rf_training *t) {
    return (rf_finding){
        "communication-bound", "A step has too little computation to hide its communication.",
        rf_phrase(result, "Exchanging weights and gradients takes about %s, and the step %s.",
                  RF_SHOW(t->link_time, SECONDS), RF_SHOW(t->step_time, SECONDS)),
        "Give each GPU more tokens between exchanges, with a larger batch or, below --zero 2, by "
        "accumulating gradients.",
        ROOF_UNKNOWN};
}

static rf_finding low_mfu(const roof_value *result, const rf_training *t) {
    return (rf_finding){
        "low-mfu", "The GPUs do much less arithmetic than in a well-tuned run.",
        rf_phrase(result, "The MFU is %s, where about %s is usual.", RF_SHOW(t->mfu, SHARE),
                  RF_SHOW(RF_USUAL_MFU, SHARE)),
        "Record a few steps with torch.profiler, and give the trace to `roofcalc timeline`.",
        t->max_rate / t->rate};
}

/* Recomputing adds a forward pass to a step that otherwise has the work of three. */
static rf_finding needless_recompute(const roof_value *result, const rf_training_plan *keeping) {
    return (rf_finding){"needless-recompute",
                        "The activations would fit without being computed twice.",
                        rf_phrase(result, "Keeping them takes %s in all on each GPU.",
                                  RF_SHOW(rf_training_memory_of(keeping).total, BYTES)),
                        "Turn activation checkpointing off.", 4.0 / 3};
}

static void add(roof_value *findings, rf_finding finding) {
    rf_finding_add(findings, &finding);
}

void rf_training_findings(roof_value *result, const rf_training *t) {
    roof_value *findings = rf_findings(result, IDS);
    bool impossible_rate = t->measured && t->mfu > 1;
    rf_training_plan keeping = t->plan;
    keeping.recompute = false;

    if (impossible_rate || isnan(t->link_time))
        rf_finding_unchecked(findings, "communication-bound");
    if (isnan(t->usable))
        rf_finding_unchecked(findings, "does-not-fit");
    if (isnan(t->usable) && t->plan.recompute)
        rf_finding_unchecked(findings, "needless-recompute");
    if (impossible_rate || !t->measured)
        rf_finding_unchecked(findings, "low-mfu");

    if (t->memory.total > t->usable)
        add(findings, does_not_fit(result, t));
    if (!impossible_rate && t->link_time > 0.75 * t->step_time)
        add(findings, communication_bound(result, t));
    if (t->measured && t->mfu < LOW_MFU)
        add(findings, low_mfu(result, t));
    if (t->plan.recompute && rf_training_fits(&keeping))
        add(findings, needless_recompute(result, &keeping));
}
