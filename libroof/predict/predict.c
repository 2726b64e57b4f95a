#include "predict/predict.h"

#include "base/demangle.h"
#include "base/sized.h"

enum { MOST_DEVICES = 256, THINNING = 5 };
static const double MOST_BUDGET = 1e12;

/* Takes a sample with one kind of contents in the buffers, and times it on each device. */
static roof_status forecast_all(const rf_prediction *prediction, const rf_sample *sample,
                                rf_forecast *forecasts, size_t count, roof_error *error) {
    bool likely = sample == prediction->sample;
    for (rf_forecast *forecast = forecasts; forecast < forecasts + count; forecast++) {
        rf_arena scratch = {0};
        rf_forecast made = *forecast;
        made.placement.sample = sample;
        rf_model_traffic(&made.placement, &made.traffic, &scratch);
        if (!scratch.failed)
            rf_model_time(&made.placement, &made.traffic, &made.timing, &scratch);
        bool failed = scratch.failed;
        rf_arena_free(&scratch);
        if (failed)
            return rf_fail_memory(error);
        made.traffic.misses = NULL;
        if (likely)
            *forecast = made;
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

static roof_status answer(rf_prediction *prediction, rf_forecast *forecasts, size_t count,
                          roof_error *error) {
    rf_add_up(prediction);
    rf_weigh_doubts(prediction);
    if (prediction->arena->failed)
        return rf_fail_memory(error);
    RF_TRY(forecast_all(prediction, prediction->sample, forecasts, count, error));
    if (prediction->rests_on_data)
        RF_TRY(try_other_fills(prediction, forecasts, count, error));
    for (size_t i = 0; i < count; i++)
        rf_write_result(prediction, &forecasts[i], count == 1);
    if (prediction->in_stream)
        prediction->in_stream->time = rf_if_known(prediction, RF_ON_ALL, forecasts->timing.time);
    if (count > 1)
        rf_write_comparison(prediction, forecasts, count);
    return ROOF_OK;
}

static roof_status run_launch(rf_prediction *prediction, const roof_device *const *devices,
                              size_t count, roof_error *error) {
    rf_forecast *forecasts = rf_arena_new(prediction->arena, rf_forecast, count);
    if (!forecasts)
        return rf_fail_memory(error);
    RF_TRY(rf_check_shapes(prediction, error));
    for (size_t i = 0; i < count; i++) {
        forecasts[i].device = devices[i];
        RF_TRY(rf_place_launch(prediction, &forecasts[i], error));
    }
    rf_sample sample;
    prediction->sample = &sample;
    roof_status status = rf_sample_take(&prediction->setup, &sample, error);
    if (status == ROOF_OK)
        status = answer(prediction, forecasts, count, error);
    prediction->sample = NULL;
    rf_sample_free(&sample);
    free(prediction->assumptions.items);
    free(prediction->unmodelled.items);
    return status;
}

roof_status rf_predict_kernel(const rf_module *module, const rf_function *kernel,
                              const roof_device *const *devices, size_t count,
                              const roof_predict_query *query, rf_stream_launch *in_stream,
                              roof_report *report, roof_error *error) {
    rf_program program;
    rf_flow flow = {0};
    rf_arguments arguments = {0};
    rf_arena *arena = rf_value_arena(rf_summary(report));
    rf_prediction prediction = {query,
                                report,
                                arena,
                                &flow,
                                rf_demangle(arena, kernel->name),
                                (rf_launch_setup){&flow, &arguments, query->grid, query->block,
                                                  (uint32_t)query->dynamic_shared,
                                                  RF_FILL_SCATTERED, query->budget}};
    prediction.in_stream = in_stream;
    roof_status status = rf_program_decode(module, kernel, &program, error);
    if (status == ROOF_OK)
        status = rf_flow_analyse(&program, &flow, error);
    if (status == ROOF_OK)
        status = rf_arguments_of(&flow, query, in_stream ? in_stream->recording : NULL, &arguments,
                                 error);
    if (status == ROOF_OK)
        status = run_launch(&prediction, devices, count, error);
    rf_arguments_free(&arguments);
    rf_flow_free(&flow);
    rf_program_free(&program);
    return status;
}

static roof_status predict(const rf_module *module, const roof_device *const *devices, size_t count,
                           const roof_predict_query *query, roof_report *report,
                           roof_error *error) {
    const rf_function *kernel;
    RF_TRY(rf_choose_kernel(module, query->kernel, devices[0]->compute_capability, &kernel, error));
    return rf_predict_kernel(module, kernel, devices, count, query, NULL, report, error);
}

static roof_status check_query(const roof_device *const *devices, size_t count,
                               const roof_predict_query *query, roof_error *error) {
    bool missing = !query->ptx || (count > 0 && !devices) ||
                   (query->compiler_log_count > 0 && !query->compiler_logs);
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
    roof_report *made = rf_report_new("predict");
    if (!rf_summary(made))
        return rf_report_finish(made, rf_fail_memory(error), report, error);
    rf_module module;
    roof_status status = rf_module_read(ours.ptx, &module, error);
    bool lists = ours.grid.x == 0 && ours.grid.y == 0 && ours.grid.z == 0;
    if (status == ROOF_OK && lists)
        status = rf_list_kernels(&module, &ours, device_count ? devices[0] : NULL, made, error);
    else if (status == ROOF_OK)
        status = predict(&module, devices, device_count, &ours, made, error);
    rf_module_free(&module);
    return rf_report_finish(made, status, report, error);
}
