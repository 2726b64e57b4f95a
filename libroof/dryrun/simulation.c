/* Taking the program's calls one by one. */
#include "dryrun/simulation.h"

#include "occupancy/launch.h"

enum { MOST_INCIDENTS = 200 }; /* of failures, and again of warnings */
static const int64_t LATEST = INT64_C(1) << 61;

static roof_status on_nothing(rf_simulation *s) {
    (void)s;
    return ROOF_OK;
}

static roof_status on_unserved(rf_simulation *s) {
    rf_incident_add(s, (rf_incident){RF_INCIDENT_UNSERVED, s->call.function}, rf_str_of(""));
    return ROOF_OK;
}

static rf_handler *const handlers[RF_ASK_COUNT] = {
    [RF_ASK_NOTHING] = on_nothing,
    [RF_ASK_UNSERVED] = on_unserved,
    [RF_ASK_DEVICE] = rf_on_device,
    [RF_ASK_RESET] = rf_on_reset,
    [RF_ASK_ALLOCATE] = rf_on_allocate,
    [RF_ASK_FREE] = rf_on_free,
    [RF_ASK_POINTER] = rf_on_pointer,
    [RF_ASK_COPY] = rf_on_copy,
    [RF_ASK_SET] = rf_on_set,
    [RF_ASK_PREFETCH] = rf_on_prefetch,
    [RF_ASK_TENSOR_MAP] = rf_on_tensor_map,
    [RF_ASK_TEXTURE] = rf_on_texture,
    [RF_ASK_FIRST_VALUE] = rf_on_first_value,
    [RF_ASK_KERNEL] = rf_on_kernel,
    [RF_ASK_ATTRIBUTES] = rf_on_attributes,
    [RF_ASK_SET_ATTRIBUTE] = rf_on_set_attribute,
    [RF_ASK_OCCUPANCY] = rf_on_occupancy,
    [RF_ASK_LAUNCH] = rf_on_launch,
    [RF_ASK_NEW_STREAM] = rf_on_new_stream,
    [RF_ASK_SYNC_DEVICE] = rf_on_sync_device,
    [RF_ASK_SYNC_STREAM] = rf_on_sync_stream,
    [RF_ASK_RECORD] = rf_on_record,
    [RF_ASK_WAIT] = rf_on_wait,
    [RF_ASK_SYNC_EVENT] = rf_on_sync_event,
    [RF_ASK_ELAPSED] = rf_on_elapsed,
    [RF_ASK_BEGIN_CAPTURE] = rf_on_begin_capture,
    [RF_ASK_END_CAPTURE] = rf_on_end_capture,
    [RF_ASK_CAPTURING] = rf_on_capturing,
    [RF_ASK_LAUNCH_GRAPH] = rf_on_launch_graph,
};

void rf_incident_add(rf_simulation *s, rf_incident incident, rf_str key) {
    rf_buffer whole = {0};
    rf_buffer_printf(&whole, "%d %s %llu %.*s", incident.kind, incident.name,
                     (unsigned long long)incident.offset, RF_STR_ARGS(key));
    key = rf_str_of(rf_buffer_text(&whole));
    size_t index = rf_map_find(&s->incident_keys, key);
    size_t *kept = &s->kept_incidents[incident.kind];
    bool has_room = *kept < MOST_INCIDENTS || incident.kind >= RF_INCIDENT_UNSERVED;
    s->failed_calls += incident.kind == RF_INCIDENT_FAILURE;
    if (index == RF_NOT_FOUND && has_room && !s->arena.failed) {
        ++*kept;
        index = rf_map_add(&s->incident_keys, key);
        incident.name = rf_arena_copy(&s->arena, rf_str_of(incident.name));
        incident.text = rf_arena_copy(&s->arena, rf_str_of(incident.text ? incident.text : ""));
        if (rf_checked(s, index == RF_NOT_FOUND ? NULL : rf_push(&s->incidents)))
            s->incidents.items[index] = incident;
    }
    if (index < s->incidents.count)
        s->incidents.items[index].count++;
    s->arena.failed |= whole.failed;
    rf_buffer_free(&whole);
}

roof_status rf_refuse(rf_simulation *s, int status, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    rf_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    s->reply.status = status;
    const char *name = s->call.function[0] ? s->call.function : "a call";
    rf_incident_add(s, (rf_incident){RF_INCIDENT_FAILURE, name, text}, rf_str_of(format));
    return ROOF_OK;
}

roof_status rf_simulation_check(const roof_device *device, roof_error *error) {
    static const rf_ceiling_id needed[] = {
        RF_DRAM_COPY_BANDWIDTH,
        RF_DRAM_WRITE_BANDWIDTH,
        RF_L2_USABLE_SIZE,
        RF_LAUNCH_INTERVAL,
        RF_EMPTY_KERNEL_TIME,
        RF_H2D_BANDWIDTH,
        RF_H2D_LATENCY,
        RF_D2H_BANDWIDTH,
        RF_D2H_LATENCY,
        RF_H2D_PAGEABLE_BANDWIDTH,
        RF_H2D_PAGEABLE_LATENCY,
        RF_D2H_PAGEABLE_BANDWIDTH,
        RF_D2H_PAGEABLE_LATENCY,
        RF_LAUNCH_ROUND_TRIP,
        RF_QUEUED_LAUNCH_INTERVAL,
        RF_KERNEL_LOAD_TIME,
        RF_MODULE_LOAD_TIME,
        RF_CONTEXT_TIME,
        RF_ALLOCATION_TIME,
        RF_FREE_TIME,
        RF_PINNING_BANDWIDTH,
        RF_PAGE_FAULT_BANDWIDTH,
    };
    RF_TRY(rf_occupancy_need_device(device, error));
    if (!isfinite(device->sms * device->clock * device->memory_size))
        return rf_fail(error,
                       "%s lacks the SM count, clock or memory size that a dry run needs; name a "
                       "product, such as h100",
                       device->name);
    if (device->integrated)
        return rf_fail(error, "%s shares its memory with the host, which a dry run does not model",
                       device->name);
    for (size_t i = 0; i < RF_COUNT(needed); i++)
        if (!(device->ceilings[needed[i]].value > 0))
            return rf_fail(error, "%s lacks %s, which a dry run needs; give it in a device file",
                           device->name, rf_ceilings[needed[i]].key);
    return ROOF_OK;
}

roof_status rf_simulation_new(const rf_dry_run_setup *setup, rf_simulation **simulation,
                              roof_error *error) {
    *simulation = NULL;
    RF_TRY(rf_simulation_check(setup->device, error));
    rf_simulation *s = calloc(1, sizeof *s);
    if (!s)
        return rf_fail_memory(error);
    s->setup = *setup;
    s->device = setup->device;
    s->error = error;
    s->run.gpu.source = s->run.host.source = "the dry run";
    uint32_t first;
    roof_status status = rf_run_gpu(&s->run, 0, &first, error);
    if (status == ROOF_OK)
        status = rf_stream_index(s, 0, &first);
    if (status == ROOF_OK)
        *simulation = s;
    else
        rf_simulation_free(s);
    return status;
}

void rf_simulation_free(rf_simulation *s) {
    if (!s)
        return;
    for (size_t i = 0; i < s->predictions.count; i++)
        roof_report_free(s->predictions.items[i].report);
    free(s->predictions.items);
    free(s->launch_predictions.items);
    rf_map_free(&s->launches);
    rf_kernels_free(s);
    free(s->allocations.items);
    free(s->variable_addresses.items);
    rf_map_free(&s->variables);
    free(s->pages);
    free(s->incidents.items);
    rf_map_free(&s->incident_keys);
    rf_schedule_free(&s->schedule);
    rf_run_free(&s->run);
    rf_buffer_free(&s->answer);
    rf_arena_free(&s->arena);
    free(s);
}

static roof_status add_call(rf_simulation *s, int64_t start) {
    rf_call call = {{start, s->now}, s->correlation};
    s->uses_threads |= s->call.thread > 1;
    RF_TRY(rf_run_function(&s->run, rf_str_of(s->call.function), &call.function, s->error));
    RF_TRY(rf_run_thread(&s->run, (rf_thread){1, s->call.thread}, &call.thread, s->error));
    return rf_run_add_call(&s->run, &call, s->error);
}

static roof_status take_call(rf_simulation *s) {
    int64_t start = s->now = s->call.time > s->now ? s->call.time : s->now;
    if (start > LATEST || s->schedule.all_ready > LATEST)
        return rf_fail_limit(s->error, NULL, 0, "the simulated run takes more than 70 years");
    bool named = s->call.function[0] != '\0';
    /* Variables are registered before main(), without a context. */
    bool registers = s->call.ask == RF_ASK_ALLOCATE || s->call.ask == RF_ASK_FIRST_VALUE;
    if (!s->has_context && (named || !registers)) {
        rf_spend(s, rf_cost(s, RF_CONTEXT_TIME));
        s->has_context = true;
    }
    s->correlation++;
    RF_TRY(rf_stream_index(s, s->call.stream, &s->stream));
    size_t activities = s->run.gpu.activities.count;
    RF_TRY(handlers[s->call.ask](s));
    /* A timeline would take a launch without a kernel for a record that was lost. */
    bool idle_launch =
        s->call.ask == RF_ASK_LAUNCH &&
        (s->run.gpu.activities.count == activities ||
         s->run.gpu.activities.items[s->run.gpu.activities.count - 1].work != RF_WORK_KERNEL);
    return named && !idle_launch && s->call.ask != RF_ASK_UNSERVED ? add_call(s, start) : ROOF_OK;
}

roof_status rf_simulation_answer(rf_simulation *s, const void *message, size_t size,
                                 const void **reply, size_t *reply_size, roof_error *error) {
    if (size >= sizeof s->call)
        memcpy(&s->call, message, sizeof s->call);
    if (size < sizeof s->call || s->call.ask >= RF_ASK_COUNT)
        return rf_fail(error, "the program sent a message that is not the stand-in runtime's");
    s->call.function[sizeof s->call.function - 1] = '\0';
    s->payload = rf_str_skip((rf_str){message, size}, sizeof s->call);
    s->error = error;
    s->messages++;
    s->reply = (rf_reply_message){0};
    rf_buffer_truncate(&s->answer, 0);
    rf_buffer_add(&s->answer, RF_BYTES_OF(s->reply));
    RF_TRY(take_call(s));
    if (s->arena.failed || s->answer.failed)
        return rf_fail_memory(error);
    s->reply.time = s->now;
    *reply = memcpy(s->answer.data, &s->reply, sizeof s->reply);
    *reply_size = s->answer.length;
    return ROOF_OK;
}
