/* Which operator launched each kernel. A kernel's correlation leads to its launch, and that lies
 * inside operators on its thread. The traces' "External id" is too often wrong to be used. */
#include "timeline/torch/operators.h"

/* For each call of the API: the index of an operator's event plus 1, or 0. */
typedef struct owner {
    uint32_t event;
    bool backward;
} owner;

typedef struct open_operator {
    int64_t end;
    owner owner;
    bool has_formula; /* the owner has, and so keeps what its callees launch */
} open_operator;

typedef struct linker {
    const rf_host *host;
    const rf_op_kind *const *kinds; /* by signature */
    RF_VECTOR(open_operator) stack;
    owner *owners;
    uint32_t *call_of_event; /* an index into the table's calls plus 1, or 0 */
    uint8_t *marks;          /* by kernel */
} linker;

static void close_before(linker *links, int64_t time) {
    while (links->stack.count > 0 && links->stack.items[links->stack.count - 1].end < time)
        links->stack.count--;
}

static const char *name_of(const rf_torch_trace *trace, const rf_operator_event *event) {
    return trace->signatures.keys.items[event->signature].data;
}

/* Under autocast an operator converts its inputs and then calls itself, and only the inner call has
 * the types that ran. */
static bool calls_itself(const linker *links, const rf_operator_event *event) {
    enum { MOST_CALLEES = 48 };
    const rf_torch_trace *trace = &links->host->run->torch;
    const rf_operator_event *end = trace->operators.items + trace->operators.count;
    for (const rf_operator_event *callee = event + 1;
         callee < end && callee - event <= MOST_CALLEES && callee->thread == event->thread &&
         callee->time.start < event->time.end;
         callee++)
        if (links->kinds[callee->signature] == links->kinds[event->signature] &&
            strcmp(name_of(trace, callee), name_of(trace, event)) == 0)
            return true;
    return false;
}

static bool enter(linker *links, size_t index) {
    const rf_torch_trace *trace = &links->host->run->torch;
    const rf_operator_event *event = &trace->operators.items[index];
    /* An operator that this one outlasts cannot be its caller. */
    close_before(links, event->time.end);
    open_operator inner =
        links->stack.count ? links->stack.items[links->stack.count - 1] : (open_operator){0};
    inner.end = event->time.end;
    if (!inner.has_formula) {
        inner.has_formula = links->kinds[event->signature] && !calls_itself(links, event);
        inner.owner.event = (uint32_t)index + 1;
        inner.owner.backward |= !inner.has_formula && strstr(name_of(trace, event), "Backward");
    }
    open_operator *top = rf_push(&links->stack);
    if (top)
        *top = inner;
    return top != NULL;
}

/* Times may be whole microseconds, so a call is placed by its middle. */
static bool find_owners(linker *links) {
    const rf_host *host = links->host;
    const rf_torch_trace *trace = &host->run->torch;
    size_t next = 0;
    for (size_t i = 0; i < host->count; i++) {
        const rf_call *call = &host->calls[i];
        int64_t middle = call->time.start + (call->time.end - call->time.start) / 2;
        if (i > 0 && call->thread != call[-1].thread)
            links->stack.count = 0;
        for (; next < trace->operators.count; next++) {
            const rf_operator_event *event = &trace->operators.items[next];
            if (event->thread > call->thread ||
                (event->thread == call->thread && event->time.start > middle))
                break;
            if (event->thread == call->thread && event->time.end >= middle && !enter(links, next))
                return false;
        }
        close_before(links, middle);
        if (links->stack.count > 0)
            links->owners[i] = links->stack.items[links->stack.count - 1].owner;
    }
    return true;
}

enum { IS_MARKED = 128 };

static unsigned marks_of(linker *links, const rf_activity *activity) {
    static const struct {
        const char *word;
        unsigned mark;
    } words[] = {
        {"tf32", RF_MARK_TENSOR_CORES},     {"tensorop", RF_MARK_TENSOR_CORES},
        {"s1688", RF_MARK_TENSOR_CORES},    {"s16816", RF_MARK_TENSOR_CORES},
        {"nvjet", RF_MARK_TENSOR_CORES},    {"_align1>", RF_MARK_NARROW_LOADS},
        {"_align2>", RF_MARK_NARROW_LOADS}, {"_align4>", RF_MARK_NARROW_LOADS},
        {"c10::BFloat16", RF_MARK_HALF},    {"c10::Half", RF_MARK_HALF},
        {"OpaqueType<2", RF_MARK_HALF},     {"__half", RF_MARK_HALF},
        {"__nv_bfloat16", RF_MARK_HALF},    {"sgemm", RF_MARK_FP32_CORES},
        {"_scudnn", RF_MARK_FP32_CORES},    {"f32f32_f32f32", RF_MARK_FP32_CORES},
    };
    if (rf_work_is_copy(activity->work))
        return 0;
    const rf_run *run = links->host->run;
    uint32_t kernel = rf_launch_at(run, activity->launch).kernel;
    if (!links->marks[kernel]) {
        rf_str name = run->gpu.kernels.keys.items[kernel];
        unsigned marks = IS_MARKED;
        for (size_t i = 0; i < RF_COUNT(words); i++)
            marks |= rf_str_contains(name, words[i].word) ? words[i].mark : 0;
        links->marks[kernel] = (uint8_t)marks;
    }
    return links->marks[kernel];
}

static rf_op_call *call_of(linker *links, rf_op_table *table, owner by, bool *after_break) {
    uint32_t *place = &links->call_of_event[by.event - 1];
    if (*place)
        return &table->calls.items[*place - 1];
    rf_op_call *call = rf_push(&table->calls);
    if (call)
        *call = (rf_op_call){
            .event = by.event - 1, .backward = by.backward, .after_break = *after_break};
    *place = (uint32_t)table->calls.count;
    *after_break = false;
    return call;
}

static bool add_activities(linker *links, rf_op_table *table, const rf_usage *usage) {
    const rf_host *host = links->host;
    bool after_break = true;
    size_t step = 0;
    for (size_t i = 0; i < usage->activity_count; i++) {
        const rf_activity *activity = &usage->activities[i];
        double time = rf_duration(activity->time);
        if (activity->work == RF_WORK_COLLECTIVE || rf_works[activity->work].crosses_link) {
            after_break |= activity->work != RF_WORK_COLLECTIVE;
            continue;
        }
        const rf_call *launch = rf_host_submitter(host, activity);
        bool graph = launch && rf_call_launches_graph(host, launch);
        owner by = launch && !graph ? links->owners[launch - host->calls] : (owner){0};
        table->total += time;
        if (!by.event) {
            table->times[graph ? RF_UNPLACED_GRAPH : RF_UNPLACED_NO_OPERATOR] += time;
            after_break = true;
            continue;
        }
        size_t own_step = rf_step_at(&usage->steps, launch->time.start);
        after_break |= own_step != step;
        step = own_step;
        rf_op_call *call = call_of(links, table, by, &after_break);
        if (!call)
            return false;
        call->time += time;
        call->marks |= marks_of(links, activity) & ~(unsigned)IS_MARKED;
    }
    return true;
}

bool rf_op_table_link(rf_op_table *table, const rf_usage *usage, const rf_op_kind *const *kinds) {
    const rf_run *run = usage->host->run;
    rf_arena arena = {0};
    linker links = {
        .host = usage->host,
        .kinds = kinds,
        .owners = rf_arena_new(&arena, owner, usage->host->count + 1),
        .call_of_event = rf_arena_new(&arena, uint32_t, run->torch.operators.count + 1),
        .marks = rf_arena_new(&arena, uint8_t, run->gpu.kernels.keys.count + 1),
    };
    bool done = !arena.failed && find_owners(&links) && add_activities(&links, table, usage);
    free(links.stack.items);
    rf_arena_free(&arena);
    return done;
}
