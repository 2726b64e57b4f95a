#include "timeline/host.h"

static bool flatten(rf_host *host, rf_host_trace *trace) {
    rf_call *calls = trace->calls.items;
    size_t kept = 0;
    for (size_t i = 0; i < trace->calls.count; i++) {
        const rf_call *outer = kept ? &calls[kept - 1] : NULL;
        bool nested =
            outer && outer->thread == calls[i].thread && calls[i].time.end <= outer->time.end;
        rf_call *place = nested ? rf_push(&host->nested) : &calls[kept++];
        if (!place)
            return false;
        *place = calls[i];
    }
    host->calls = calls;
    host->count = trace->calls.count = kept;
    return true;
}

static bool chain_submitters(rf_host *host) {
    while (host->mask < host->count / 2)
        host->mask = host->mask * 2 + 1;
    host->heads = rf_arena_new(&host->arena, uint32_t, host->mask + 1);
    host->links = rf_arena_new(&host->arena, uint32_t, host->count + 1);
    if (host->arena.failed)
        return false;
    /* A link is an index plus 1, and 0 ends a chain. */
    for (uint32_t i = 0; i < host->count; i++) {
        rf_api_purpose purpose = rf_call_purpose(host, &host->calls[i]);
        if (purpose != RF_CALL_LAUNCH && purpose != RF_CALL_COPY)
            continue;
        uint32_t *head = &host->heads[host->calls[i].correlation & host->mask];
        host->links[i + 1] = *head;
        *head = i + 1;
    }
    return true;
}

void rf_host_free(rf_host *host) {
    free(host->nested.items);
    rf_arena_free(&host->arena);
}

bool rf_host_index(rf_host *host, rf_run *run) {
    size_t threads = run->host.threads.keys.count;
    *host = (rf_host){.run = run};
    host->threads = rf_arena_new(&host->arena, size_t, threads + 1);
    if (!host->threads || !flatten(host, &run->host))
        return false;
    for (size_t i = 0; i < host->count; i++)
        host->threads[host->calls[i].thread + 1]++;
    for (size_t i = 0; i < threads; i++)
        host->threads[i + 1] += host->threads[i];
    return chain_submitters(host);
}

/* The CSV of GPU activities names no process, and then the latest call that fits is taken. */
const rf_call *rf_host_submitter(const rf_host *host, const rf_activity *activity) {
    /* Work may seem to precede its call. Nsight Systems matches the two clocks to within
     * microseconds, and PyTorch less well. */
    int64_t skew = host->run->torch.source ? 1000000000 : 1000000;
    if (host->count == 0 || activity->correlation == 0)
        return NULL;
    uint32_t process = rf_stream_at(host->run, activity->stream).process;
    const rf_call *best = NULL;
    uint32_t link = host->heads[activity->correlation & host->mask];
    for (size_t step = 0; link && step < RF_LONGEST_CHAIN; step++, link = host->links[link]) {
        const rf_call *call = &host->calls[link - 1];
        if (call->correlation != activity->correlation ||
            call->time.start > activity->time.start + skew)
            continue;
        uint32_t caller = rf_thread_at(host->run, call->thread).process;
        if (process && caller == process)
            return call;
        if ((!process || !caller) && (!best || call->time.start > best->time.start))
            best = call;
    }
    return best;
}

rf_calls rf_host_calls_from(const rf_host *host, size_t thread, int64_t time, const rf_call *near) {
    size_t low = host->threads[thread], end = host->threads[thread + 1], high = end;
    if (near && near->time.end > time) {
        /* Steps that double find a bound close by without touching the rest of the array. */
        size_t step = 1;
        for (high = (size_t)(near - host->calls);
             step <= high - low && host->calls[high - step].time.end > time; step *= 2)
            high -= step;
        low = step <= high - low ? high - step : low;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (host->calls[middle].time.end > time)
            high = middle;
        else
            low = middle + 1;
    }
    return (rf_calls){host->calls + low, host->calls + end};
}
