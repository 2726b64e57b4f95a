/* Independent pieces of a command's work, on the host's threads. */
#include "command/call.h"

#include <stdatomic.h>

typedef struct outcome {
    roof_error *failure; /* on the heap */
    bool out_of_memory;
    roof_file_id *inputs;
    size_t input_count;
} outcome;

typedef struct batch {
    const rf_cmd_call *parent;
    const char *task;
    rf_cmd_job *job;
    void *state;
    size_t count;
    outcome *outcomes;
    atomic_size_t done;
    /* Later jobs are skipped and earlier ones are not, so that the message is always the same. */
    atomic_size_t first_failed;
} batch;

static void note_failure(batch *all, size_t index, const roof_error *error) {
    outcome *own = &all->outcomes[index];
    own->failure = malloc(sizeof *own->failure);
    own->out_of_memory = !own->failure;
    if (own->failure)
        *own->failure = *error;
    size_t first = atomic_load(&all->first_failed);
    while (index < first && !atomic_compare_exchange_weak(&all->first_failed, &first, index))
        continue;
}

static void run_one(void *state, size_t index) {
    batch *all = state;
    if (index > atomic_load(&all->first_failed))
        return;
    const rf_cmd_call *parent = all->parent;
    /* The jobs' own progress would fight with the batch's. */
    roof_host quiet = *parent->host;
    quiet.progress = NULL;
    rf_cmd_call call = {.host = &quiet,
                        .command = parent->command,
                        .arguments = parent->arguments,
                        .argument_count = parent->argument_count,
                        .operands = parent->operands,
                        .passed_on = parent->passed_on,
                        .read_standard_input = true};
    all->job(&call, all->state, index);
    double share = (double)(atomic_fetch_add(&all->done, 1) + 1) / (double)all->count;
    rf_progress_tell(rf_cmd_progress(parent), all->task, share, rf_cmd_error(&call));
    if (rf_cmd_status(&call) != ROOF_OK)
        note_failure(all, index, &call.error);
    all->outcomes[index].inputs = call.inputs.items;
    all->outcomes[index].input_count = call.inputs.count;
    call.inputs.items = NULL;
    rf_cmd_release(&call);
}

static void take_over(rf_cmd_call *call, outcome *job) {
    for (size_t i = 0; i < job->input_count; i++) {
        roof_file_id *slot = rf_push(&call->inputs);
        job->out_of_memory |= !slot;
        if (slot)
            *slot = job->inputs[i];
    }
    if (job->failure)
        *rf_cmd_error(call) = *job->failure;
    if (job->out_of_memory)
        (void)rf_fail_memory(rf_cmd_error(call));
    free(job->failure);
    free(job->inputs);
}

roof_status rf_cmd_run_jobs(rf_cmd_call *call, const char *task, rf_cmd_job *job, void *state,
                            size_t count) {
    batch all = {call, task, job, state, count, rf_cmd_alloc(call, count, sizeof(outcome))};
    RF_TRY(rf_cmd_status(call));
    atomic_init(&all.done, 0);
    atomic_init(&all.first_failed, SIZE_MAX);
    if (call->host->run_jobs)
        call->host->run_jobs(call->host->context, run_one, &all, count);
    else
        for (size_t i = 0; i < count; i++)
            run_one(&all, i);
    for (size_t i = 0; i < count; i++)
        take_over(call, &all.outcomes[i]);
    return rf_cmd_status(call);
}
