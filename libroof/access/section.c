#include "access/section.h"

#include <inttypes.h>

static roof_status check_devices(const rf_access_call *call) {
    for (size_t i = 0; i < call->device_count; i++) {
        if (!call->devices || !call->devices[i])
            return rf_fail_as(call->error, ROOF_ERROR_ARGUMENT, "one of the devices is NULL");
        const roof_device *device = call->devices[i];
        if (device->architecture[0] && !rf_str_starts(rf_str_of(device->architecture), "sm_"))
            return rf_fail(
                call->error,
                "sectors and banks are counted by NVIDIA's rules, which %s does not follow",
                device->name);
    }
    return ROOF_OK;
}

static void warn_of_slips(rf_access_call *call) {
    const rf_pattern *pattern = &call->pattern;
    uint32_t uses = 0;
    for (size_t i = 0; i < pattern->access_count; i++)
        uses |= rf_access_uses(pattern, &pattern->accesses[i]);
    for (size_t i = 0; i < pattern->scope.loop_count; i++)
        if (!(uses & RF_C_BIT(RF_C_FIRST_LOOP + i)))
            rf_warn(call->report, "nothing uses the loop variable %s",
                    pattern->scope.loops[i].name);
    for (size_t i = 0; i < pattern->scope.define_count; i++) {
        const rf_c_define *define = pattern->scope.defines[i];
        if (!define->used)
            rf_warn(call->report, "nothing uses the definition of %s", define->name);
        else if (define->had_prefix)
            rf_warn(call->report, "%s is read as %.*s; write a power of two in digits",
                    define->name, RF_STR_ARGS(define->body));
    }

    if (pattern->left_out)
        rf_warn(call->report, "left out, as in %s memory: %s",
                pattern->shared ? "global" : "shared", pattern->left_out);

    bool is_default_block = rf_shape_volume(pattern->query.block) == RF_WARP_SIZE &&
                            pattern->query.block.x == RF_WARP_SIZE;
    if (is_default_block && (uses & (RF_C_BIT(RF_C_THREAD_Y) | RF_C_BIT(RF_C_THREAD_Z))))
        rf_warn(call->report, "threadIdx.y and .z are always 0 in a block of 32; give the block's "
                              "shape, as in --block 32x8");
}

roof_status rf_access_report(rf_access_call *call, const roof_access_query *query, bool shared,
                             roof_status (*fill)(rf_access_call *call), roof_report **report) {
    if (!report)
        return rf_fail_null(call->error);
    roof_status status = rf_pattern_read(&call->pattern, query, shared, call->error);
    call->report = rf_report_new(shared ? "banks" : "coalesce");
    if (status == ROOF_OK)
        status = check_devices(call);
    if (status == ROOF_OK) {
        warn_of_slips(call);
        status = fill(call);
    }
    if (call->pattern.scope.arena.failed)
        rf_report_out_of_memory(call->report);
    rf_pattern_free(&call->pattern);
    return rf_report_finish(call->report, status, report, call->error);
}

roof_value *rf_access_result(rf_access_call *call, const rf_access *access,
                             const roof_device *device) {
    static const char *const verbs[] = {"Load of", "Store to", "ldmatrix from"};
    roof_value *result = rf_result(call->report);
    rf_title(result, "%s %s%s%s", verbs[access->kind],
             access->text ? access->text : "the listed addresses", device ? " on " : "",
             device ? device->name : "");
    rf_text(result, "expression", NULL, access->text);
    rf_vocabulary(rf_text(result, "access", NULL, rf_access_names[access->kind]), rf_access_names);
    rf_text(result, "device", NULL, device ? device->name : NULL);
    return result;
}

static void describe_type(const rf_pattern *pattern, roof_value *result, const rf_access *access) {
    bool is_default = !pattern->given_type && access->type == pattern->scope.default_type;
    roof_value *type = rf_text(result, "type", "Each lane moves", access->type->name);
    if (access->pieces > 1)
        rf_remark(type, "in %" PRIu32 " requests of %" PRIu32 " bytes a lane", access->pieces,
                  access->width);
    else if (!rf_is_digit(access->type->name[0]))
        rf_remark(type, "%" PRIu32 " byte%s%s", access->width, rf_plural(access->width),
                  is_default ? ", the default" : "");
    const rf_c_array *array = access->place.array;
    if (array && !array->declared && array->element->size != access->type->size)
        rf_remark(rf_text(result, NULL, "Elements", array->element->name), "%s",
                  pattern->given_type ? "from --type"
                                      : "the default; declare the array with --array");
    rf_number(result, "width", NULL, ROOF_UNIT_COUNT, access->width);
    rf_number(result, "pieces", NULL, ROOF_UNIT_COUNT, access->pieces);
}

/* ", 34 of 512 blocks" */
static const char *coverage(roof_value *result, double evaluated, double all, const char *what) {
    if (all == 1)
        return "";
    if (evaluated == all)
        return rf_phrase(result, ", all %s %s", RF_SHOW(all, COUNT), what);
    return rf_phrase(result, ", %s of %s %s", RF_SHOW(evaluated, COUNT), RF_SHOW(all, COUNT), what);
}

void rf_access_describe(rf_access_call *call, roof_value *result, const rf_sweep *sweep) {
    const rf_pattern *pattern = &call->pattern;
    describe_type(pattern, result, sweep->access);
    bool launched = pattern->form != RF_FORM_ADDRESSES;
    roof_value *block = rf_text(result, "block", "Block",
                                launched ? rf_shape_show(pattern->query.block).text : NULL);
    bool others_differ = rf_shape_volume(pattern->query.grid) == 1 &&
                         (rf_access_uses(pattern, sweep->access) & RF_C_BLOCK_INDEX);
    rf_remark(rf_optional(block), "threads, in a grid of %s%s",
              rf_shape_show(pattern->query.grid).text,
              others_differ ? "; give --grid to evaluate other blocks" : "");
    rf_text(result, "grid", NULL, launched ? rf_shape_show(pattern->query.grid).text : NULL);
    roof_value *requests =
        rf_number(result, "evaluated_requests", sweep->requests > 1 ? "Requests evaluated" : NULL,
                  ROOF_UNIT_COUNT, sweep->requests);
    rf_remark(requests, "every warp%s%s",
              coverage(result, sweep->evaluated_blocks, sweep->blocks, "distinct blocks"),
              coverage(result, sweep->evaluated_iterations, sweep->iterations, "iterations"));
    rf_boolean(result, "sampled", NULL,
               sweep->evaluated_blocks < sweep->blocks ||
                   sweep->evaluated_iterations < sweep->iterations);

    if (sweep->outcome.int_overflowed)
        rf_warn(call->report,
                "%s overflows a 32-bit int in some threads; it was counted as if with size_t",
                sweep->access->text);
    if (sweep->outcome.index_wrapped)
        rf_warn(call->report,
                "the unsigned index of %s wraps below 0 in some threads, and was counted as "
                "negative; the kernel must skip them (--if) or use an int",
                sweep->access->text);
}

const char *rf_request_name(roof_value *section, const rf_sweep *sweep,
                            const rf_warp_request *request) {
    if (sweep->requests == 1 || sweep->pattern->form == RF_FORM_ADDRESSES)
        return "the warp";
    return rf_phrase(section, "warp %" PRId64 "%s", request->variables.value[RF_C_WARP],
                     rf_launch_point_of(sweep->pattern, sweep->access, &request->variables).text);
}

const char *rf_picture_title(roof_value *section, const char *what, const rf_sweep *sweep,
                             const rf_warp_request *request) {
    const char *name = rf_request_name(section, sweep, request), *text = sweep->access->text;
    if (!text || sweep->requests == 1)
        return rf_phrase(section, "%s of %s", what, text ? text : name);
    return rf_phrase(section, "%s of %s in %s", what, text, name);
}
