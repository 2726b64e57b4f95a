#include "occupancy/launch.h"

#include "base/quantity.h"

#include "base/sized.h"

bool rf_has_occupancy(const roof_device *device) {
    return device->has_limits && device->tables.usable;
}

roof_status rf_occupancy_need_device(const roof_device *device, roof_error *error) {
    if (!device)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "occupancy: the device is NULL");
    RF_TRY(rf_device_need_limits(device, error));
    if (!device->tables.usable)
        return rf_fail(error,
                       "the limits of %s are not those of a CUDA SM: occupancy needs warps of %d "
                       "threads, at most %d warps a block and %d an SM, at most %d registers a "
                       "thread, %d to %d registers and shared bytes an SM, and allocation units "
                       "and sub-partitions that are powers of two",
                       device->name, RF_WARP_SIZE, RF_SM_MAX_BLOCK_WARPS, RF_SM_MAX_WARPS,
                       RF_SM_MAX_REGISTERS, RF_SM_MIN_CAPACITY, RF_SM_MAX_CAPACITY);
    return ROOF_OK;
}

roof_status rf_launch_check(const roof_launch *launch, roof_error *error) {
    const struct {
        int32_t value, low, high;
        const char *rule;
    } fields[] = {
        {launch->threads == -1 ? 1 : launch->threads, 1, INT32_MAX, "threads must be 1 or more"},
        {launch->registers, -1, INT32_MAX, "registers must be 0 or more"},
        {launch->static_shared, 0, INT32_MAX, "static_shared must be 0 or more"},
        {launch->dynamic_shared, 0, INT32_MAX, "dynamic_shared must be 0 or more"},
        {launch->barriers, 0, RF_SM_MAX_BARRIERS, "barriers must be from 0 to 16"},
        {launch->carveout, -1, 100, "carveout must be a percentage from 0 to 100, or -1 for none"},
        {launch->opt_in, 0, 1, "opt_in must be 0 or 1"},
        {launch->rules, ROOF_RULES_HARDWARE, ROOF_RULES_TEXTBOOK, "rules must be a roof_rules"},
    };
    for (size_t i = 0; i < RF_COUNT(fields); i++)
        if (fields[i].value < fields[i].low || fields[i].value > fields[i].high)
            return rf_fail(error, "%s, not %d", fields[i].rule, fields[i].value);
    return ROOF_OK;
}

roof_status rf_launch_read(const roof_device *device, const roof_launch *theirs, roof_launch *ours,
                           roof_error *error) {
    *ours = roof_launch_init();
    RF_TRY(rf_sized_read(ours, theirs, error));
    RF_TRY(rf_occupancy_need_device(device, error));
    return rf_launch_check(ours, error);
}

roof_status roof_launch_check_shapes(roof_shape grid, roof_shape block, roof_error *error) {
    enum { MOST_BLOCK_Z = 64, MOST_GRID_YZ = 65535 };
    if (block.z > MOST_BLOCK_Z)
        return rf_fail(error, "the launch cannot run: a block is at most %d along z, not %s",
                       MOST_BLOCK_Z, rf_shape_show(block).text);
    if (grid.x > INT32_MAX || grid.y > MOST_GRID_YZ || grid.z > MOST_GRID_YZ)
        return rf_fail(error, "the launch cannot run: a grid is at most %dx%dx%d, not %s",
                       INT32_MAX, MOST_GRID_YZ, MOST_GRID_YZ, rf_shape_show(grid).text);
    return ROOF_OK;
}
