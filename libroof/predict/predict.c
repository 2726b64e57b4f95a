#include "predict/predict.h"

#include "base/sized.h"
#include "occupancy/entries.h"
#include "predict/compiled.h"

enum { MOST_DEVICES = 256, THINNING = 5 };
static const double MOST_BUDGET = 1e12;

/* The roofline counts some bytes that the model does not, such as each lane's of a broadcast. */
static void keep_above_floor(const rf_prediction *prediction, rf_forecast *forecast) {
    roof_kernel kernel = rf_predicted_kernel(prediction, forecast);
    roof_roofline_result roofline = roof_roofline_result_init();
    rf_launch_timing *timing = &forecast->timing;
    if (roof_roofline_compute(forecast->device, &kernel, &roofline, NULL) == ROOF_OK)
        timing->time = fmax(timing->time, roofline.min_time + timing->limits[RF_LIMIT_LAUNCH]);
    kernel.l1_bytes = kernel.l2_bytes = ROOF_UNKNOWN;
    if (roof_roofline_compute(forecast->device, &kernel, &roofline, NULL) == ROOF_OK)
        forecast->floor = roofline.min_time;
}

/* Times a sample, which has one kind of contents in the buffers, on each device. */
static roof_status forecast_all(rf_prediction *prediction, rf_sample *sample,
                                rf_forecast *forecasts, size_t count, roof_error *error) {
    bool likely = sample == prediction->sample;
    for (rf_forecast *forecast = forecasts; forecast < forecasts + count; forecast++) {
        rf_arena scratch = {0};
        rf_forecast made = *forecast;
        made.placement.sample = sample;
        rf_model_traffic(&made.placement, &made.traffic, &scratch);
        roof_status status =
            scratch.failed ? rf_fail_memory(error)
                           : rf_model_time(&made.placement, &made.traffic, &made.timing, error);
        if (status == ROOF_OK && likely && forecast == forecasts)
            rf_add_repeated_stores(prediction, &made.traffic);
        rf_arena_free(&scratch);
        RF_TRY(status);
        made.traffic.beyond = NULL;
        if (likely) {
            keep_above_floor(prediction, &made);
            *forecast = made;
        }
        forecast->fastest = likely ? made.timing.time : fmin(forecast->fastest, made.timing.time);
        forecast->slowest = likely ? made.timing.time : fmax(forecast->slowest, made.timing.time);
    }
    return ROOF_OK;
}

/* Other contents of the buffers give the range around the time. They are sampled more thinly, and
 * one that spends its part of the budget leaves the range open. */
static roof_status try_other_fills(rf_prediction *prediction, rf_forecast *forecasts, size_t count,
                                   roof_error *error) {
    rf_launch_setup setup = prediction->setup;
    setup.budget /= THINNING;
    for (setup.fill = RF_FILL_SCATTERED + 1; setup.fill < RF_FILL_COUNT; setup.fill++) {
        rf_sample sample;
        roof_status status = rf_sample_take(&setup, &sample, NULL);
        if (status == ROOF_OK)
            status = forecast_all(prediction, &sample, forecasts, count, NULL);

        rf_sample_free(&sample);
        if (status == ROOF_ERROR_MEMORY)
            return rf_fail_memory(error);
        prediction->unbounded |= status != ROOF_OK;
    }
    return ROOF_OK;
}

/* In a stream, a kernel starts while the one before it ends. */
static double time_in_stream(const rf_prediction *prediction, const rf_forecast *forecast) {
    double time = forecast->timing.time - forecast->timing.limits[RF_LIMIT_LAUNCH];
    return rf_if_known(prediction, RF_ON_ALL,
                       time + rf_ceiling_of(&forecast->placement, RF_EMPTY_KERNEL_TIME));
}

/* The devices of one call, and those among them that are being worked on. */
typedef struct device_group {
    rf_forecast *all, *first;
    size_t all_count, count;
} device_group;

static roof_status answer(rf_prediction *prediction, device_group group, roof_error *error) {
    rf_add_up(prediction);
    rf_weigh_doubts(prediction);
    if (prediction->arena->failed)
        return rf_fail_memory(error);
    RF_TRY(forecast_all(prediction, prediction->sample, group.first, group.count, error));
    if (prediction->rests_on_data)
        RF_TRY(try_other_fills(prediction, group.first, group.count, error));
    for (size_t i = 0; i < group.count; i++)
        rf_write_result(prediction, &group.first[i], group.all_count == 1);
    if (prediction->in_stream)
        prediction->in_stream->time = time_in_stream(prediction, group.first);
    if (group.all_count > 1 && group.first + group.count == group.all + group.all_count)
        rf_write_comparison(prediction, group.all, group.all_count);
    return ROOF_OK;
}

static roof_status run_launch(rf_prediction *prediction, device_group group, roof_error *error) {
    RF_TRY(rf_check_shapes(prediction, error));
    for (size_t i = 0; i < group.count; i++)
        RF_TRY(rf_place_launch(prediction, &group.first[i], error));
    rf_sample sample;
    prediction->sample = &sample;
    roof_status status = rf_sample_take(&prediction->setup, &sample, error);
    if (status == ROOF_OK)
        status = answer(prediction, group, error);
    prediction->sample = NULL;
    rf_sample_free(&sample);
    free(prediction->assumptions.items);
    free(prediction->unmodelled.items);
    return status;
}

static roof_status analyse(rf_program *program, const rf_forecast *forecast, rf_flow *flow,
                           roof_error *error) {
    program->machine_code = &forecast->machine_code;
    RF_TRY(rf_flow_analyse(program, flow, error));
    if (forecast->spills.stores + forecast->spills.loads == 0)
        return ROOF_OK;
    if (!rf_add_spills(program, flow, forecast->spills))
        return rf_fail_memory(error);
    rf_flow_free(flow);
    return rf_flow_analyse(program, flow, error);
}

static roof_status predict_group(const rf_module *module, const rf_function *kernel,
                                 rf_prediction prediction, device_group group, roof_error *error) {
    const roof_predict_query *query = prediction.query;
    rf_program program;
    rf_flow flow = {0};
    rf_arguments arguments = {0};
    prediction.flow = &flow;
    prediction.setup = (rf_launch_setup){&flow,
                                         &arguments,
                                         query->grid,
                                         query->block,
                                         (uint32_t)query->dynamic_shared,
                                         RF_FILL_SCATTERED,
                                         query->budget};
    roof_status status = rf_program_decode(module, kernel, &program, error);
    if (status == ROOF_OK)
        status = analyse(&program, group.first, &flow, error);
    if (status == ROOF_OK)
        status = rf_arguments_of(&flow, query,
                                 prediction.in_stream ? prediction.in_stream->recording : NULL,
                                 &arguments, error);
    if (status == ROOF_OK)
        status = run_launch(&prediction, group, error);
    rf_arguments_free(&arguments);
    rf_flow_free(&flow);
    rf_program_free(&program);
    return status;
}

static bool run_alike(const rf_forecast *a, const rf_forecast *b) {
    bool compiled = a->machine_code.count + b->machine_code.count > 0;
    return a->spills.stores == b->spills.stores && a->spills.loads == b->spills.loads &&
           (!compiled || a->device->compute_capability == b->device->compute_capability);
}

roof_status rf_predict_kernel(const rf_module *module, const rf_function *kernel,
                              const roof_device *const *devices, size_t count,
                              const roof_predict_query *query, rf_stream_launch *in_stream,
                              roof_report *report, roof_error *error) {
    rf_arena *arena = rf_value_arena(rf_summary(report));
    rf_prediction prediction = {query, report, arena, .name = rf_kernel_name(arena, kernel->name),
                                .in_stream = in_stream};
    rf_forecast *forecasts = rf_arena_new(arena, rf_forecast, count);
    if (!forecasts)
        return rf_fail_memory(error);
    roof_status status = ROOF_OK;
    for (size_t i = 0; status == ROOF_OK && i < count; i++) {
        forecasts[i].device = devices[i];
        status = rf_read_compiler(&prediction, kernel, &forecasts[i], error);
    }
    for (size_t first = 0, end = 0; status == ROOF_OK && first < count; first = end) {
        while (end < count && run_alike(&forecasts[first], &forecasts[end]))
            end++;
        status =
            predict_group(module, kernel, prediction,
                          (device_group){forecasts, &forecasts[first], count, end - first}, error);
    }
    for (size_t i = 0; i < count; i++)
        free(forecasts[i].machine_code.items);
    return status;
}

static roof_status predict(const rf_module *module, const roof_device *const *devices, size_t count,
                           const roof_predict_query *query, roof_report *report,
                           roof_error *error) {
    const rf_function *kernel;
    RF_TRY(rf_choose_kernel(module, query->kernel, devices[0]->compute_capability, &kernel, error));
    return rf_predict_kernel(module, kernel, devices, count, query, NULL, report, error);
}

/* A binary tells of its registers as a compiler's log does. False if memory ran out. */
static bool add_to_logs(roof_predict_query *query, const roof_input *binary, rf_arena *arena) {
    const roof_input **logs =
        rf_arena_new(arena, const roof_input *, query->compiler_log_count + 1);
    if (!logs)
        return false;
    for (size_t i = 0; i < query->compiler_log_count; i++)
        logs[i] = query->compiler_logs[i];
    logs[query->compiler_log_count++] = binary;
    query->compiler_logs = logs;
    return true;
}

static roof_status check_query(const roof_device *const *devices, size_t count,
                               const roof_predict_query *query, roof_error *error) {
    bool missing = !query->ptx || (count > 0 && !devices) ||
                   (query->compiler_log_count > 0 && !query->compiler_logs) ||
                   (query->cubin_count > 0 && !query->cubins);
    for (size_t i = 0; !missing && i < query->cubin_count; i++)
        missing = !query->cubins[i];
    for (size_t i = 0; !missing && i < count; i++)
        missing = !devices[i];
    for (size_t i = 0; !missing && i < query->compiler_log_count; i++)
        missing = !query->compiler_logs[i];
    if (missing)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT,
                          "roof_predict_report: a required argument is NULL");
    if (count > MOST_DEVICES)
        return rf_fail_limit(error, NULL, 0, "at most %d devices can be compared", MOST_DEVICES);
    if (count == 0 && query->grid.x > 0)
        return rf_fail(error, "a prediction needs a device, such as h100");
    if (query->dynamic_shared < 0 || query->registers < -1 || query->registers == 0)
        return rf_fail(error, "registers start at 1, and dynamic shared memory at 0");
    if (!(query->budget >= 1 && query->budget <= MOST_BUDGET))
        return rf_fail(error, "the budget must be from 1 to 1e12 steps");
    return ROOF_OK;
}

roof_status roof_predict_report(const roof_device *const *devices, size_t device_count,
                                const roof_predict_query *query, roof_report **report,
                                roof_error *error) {
    if (!report)
        return rf_fail_null(error);
    *report = NULL;
    roof_predict_query ours = roof_predict_query_init();
    RF_TRY(rf_sized_read(&ours, query, error));
    RF_TRY(check_query(devices, device_count, &ours, error));
    const roof_input *binary = rf_input_is(ours.ptx, "binary") ? ours.ptx : NULL;
    roof_input *embedded = NULL;
    if (binary) {
        RF_TRY(rf_binary_ptx(binary, device_count ? devices[0]->compute_capability : -1,
                             ours.kernel, &embedded, error));
        ours.ptx = embedded;
    }
    roof_report *made = rf_report_new("predict");
    if (!rf_summary(made) ||
        (binary && !add_to_logs(&ours, binary, rf_value_arena(rf_summary(made))))) {
        roof_input_free(embedded);
        return rf_report_finish(made, rf_fail_memory(error), report, error);
    }
    rf_module module;
    roof_status status = rf_module_read(ours.ptx, &module, error);
    bool lists = ours.grid.x == 0 && ours.grid.y == 0 && ours.grid.z == 0;
    if (status == ROOF_OK && lists)
        status = rf_list_kernels(&module, &ours, device_count ? devices[0] : NULL, made, error);
    else if (status == ROOF_OK)
        status = predict(&module, devices, device_count, &ours, made, error);
    if (status == ROOF_OK && !binary && !rf_str_ends(ours.ptx->text, "\n"))
        rf_ledger_doubt(rf_report_ledger(made), ours.ptx, 0,
                        "the last line has no end, so the file may be cut short");
    rf_module_free(&module);
    roof_input_free(embedded);
    return rf_report_finish(made, status, report, error);
}
