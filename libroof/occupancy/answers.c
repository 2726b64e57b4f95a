/* Decides which device answers for which launch. */
#include "base/map.h"
#include "binary/cubin.h"
#include "occupancy/answer.h"

enum { MOST_TARGETS = 1000 };

/* The devices that entries name, each looked up once. NULL stands for an unknown architecture. */
typedef struct targets {
    rf_map names;
    const roof_device *devices[MOST_TARGETS];
} targets;

static roof_status look_up(const rf_entries *entries, const rf_entry *entry,
                           const roof_device **found, roof_error *error) {
    roof_device *device = rf_arena_new(entries->arena, roof_device, 1);
    if (!device)
        return rf_fail_memory(error);
    roof_status status = entry->compiled
                             ? rf_device_architecture(entry->compute_capability, device, NULL)
                             : rf_device_builtin(rf_str_of(entry->target), device, error);
    if (status == ROOF_ERROR_MEMORY)
        return rf_fail_memory(error);
    if (status != ROOF_OK && entry->compiled) {
        rf_warn(entries->report,
                "occupancy is unknown for %s, whose limits are not built in; give -d to see those "
                "kernels on another device",
                entry->target);
        return ROOF_OK;
    }
    if (status == ROOF_OK)
        status = rf_occupancy_need_device(device, error);
    if (status != ROOF_OK)
        rf_error_locate(error, entry->input->name, entry->line);
    *found = device;
    return status;
}

static roof_status own_device(targets *known, const rf_entries *entries, const rf_entry *entry,
                              const roof_device **device, roof_error *error) {
    *device = NULL;
    if (!entry->target && entry->compiled) {
        rf_warn(entries->report,
                "%s does not say which architecture each kernel was built for; give -d to get "
                "their occupancy",
                entry->input->name);
        return ROOF_OK;
    }
    if (!entry->target)
        return rf_fail_at(error, entry->input ? entry->input->name : NULL, entry->line,
                          "occupancy needs a device; give -d, such as -d a100 or -d sm_86");
    size_t seen = known->names.keys.count;
    size_t index = rf_map_add(&known->names, rf_str_of(entry->target));
    if (index == MOST_TARGETS)
        return rf_fail_limit(error, entry->input->name, entry->line,
                             "more than the limit of %d names of devices", MOST_TARGETS);
    if (index == RF_NOT_FOUND)
        return rf_fail_memory(error);
    if (index == seen)
        RF_TRY(look_up(entries, entry, &known->devices[index], error));
    *device = known->devices[index];
    return ROOF_OK;
}

/* The calculation adds the system's reserve itself. */
static void remove_reserve(rf_answer *answer, roof_report *report) {
    const rf_entry *entry = answer->entry;
    int32_t built_for = !entry->target && answer->device ? answer->device->compute_capability
                                                         : entry->compute_capability;
    int32_t reserve = rf_linked_reserve(built_for, answer->launch.static_shared);
    if (!reserve)
        return;
    answer->launch.static_shared -= reserve;
    rf_warn(report,
            "%s: from sm_90 on, linked code counts the 1 KiB that the system reserves in a "
            "kernel's shared memory, so static_shared is that much less than in the file",
            entry->input->name);
}

static void solve(rf_answer *answer) {
    const roof_device *device = answer->device;
    const rf_entry *entry = answer->entry;
    answer->best_block_size = rf_best_block_size_up_to(
        device, &answer->launch, entry->stated_threads ? entry->stated_threads : INT32_MAX);
    if (entry->exact_threads)
        answer->best_block_size = entry->stated_threads;
    answer->block_chosen = answer->launch.threads < 0;
    if (answer->block_chosen)
        answer->launch.threads = rf_most(answer->best_block_size, RF_WARP_SIZE);
    answer->result = rf_occupancy_of(device, &answer->launch);
    answer->waves = rf_waves_of(answer->entry->grid, device->sms, answer->result.blocks_per_sm);
}

static void warn_of_launch(const rf_answer *answer, roof_report *report) {
    const roof_device *device = answer->device;
    if (!isnan(answer->entry->grid) && !(device->sms > 0))
        rf_warn(report,
                "the waves are unknown, as %s has no count of SMs; give -d a product's name",
                device->name);
    if (answer->launch.carveout >= 0 && device->limits.carveout_count <= 1)
        rf_warn(report, "a carveout has no effect on %s, whose shared memory has a fixed size",
                device->name);
    if (!answer->entry->compiled &&
        answer->launch.static_shared > device->limits.shared_per_block &&
        answer->result.shared_limit > 0)
        rf_warn(report,
                "the compiler refuses more than %s of static shared memory; the answer holds if "
                "the kernel takes it as dynamic shared memory",
                RF_SHOW(device->limits.shared_per_block, BINARY_BYTES));
}

static roof_status add(rf_answers *answers, const rf_entry *entry, const roof_device *device,
                       roof_error *error) {
    int most = entry->from_binary ? RF_OCCUPANCY_MAX_BINARY_RESULTS : RF_OCCUPANCY_MAX_RESULTS;
    if (answers->list.count >= (size_t)most)
        return rf_fail_limit(
            error, NULL, 0, "the launches on all devices come to more than the limit of %d results",
            most);
    rf_answer *answer = rf_push(&answers->list);
    if (!answer)
        return rf_fail_memory(error);
    *answer = (rf_answer){entry, device, entry->launch, .result = roof_occupancy_result_init(),
                          .waves = rf_waves_of(0, 0, 0)};
    if (answer->launch.threads < 0 && entry->stated_threads)
        answer->launch.threads = entry->stated_threads;
    if (rf_answer_is_out_of_bounds(answer))
        rf_ledger_skip(rf_report_ledger(answers->report), entry->input, 0, rf_entry_function(entry),
                       "blocks of %d threads are outside the launch bounds of some kernels, so "
                       "those launches would fail",
                       answer->launch.threads);
    if (entry->unlinked)
        rf_ledger_skip(rf_report_ledger(answers->report), entry->input, 0, RF_NO_ITEM,
                       "the code is not linked yet, so a kernel that calls other functions may end "
                       "up with more registers and stack");
    if (entry->holds_reserve)
        remove_reserve(answer, answers->report);
    if (device) {
        solve(answer);
        warn_of_launch(answer, answers->report);
    }
    return ROOF_OK;
}

static roof_status answer_on_own_devices(rf_answers *answers, const rf_entries *entries,
                                         roof_error *error) {
    targets known = {0};
    roof_status status = ROOF_OK;
    for (size_t i = 0; i < entries->list.count && status == ROOF_OK; i++) {
        const roof_device *device;
        status = own_device(&known, entries, &entries->list.items[i], &device, error);
        if (status == ROOF_OK)
            status = add(answers, &entries->list.items[i], device, error);
    }
    rf_map_free(&known.names);
    return status;
}

static bool suits(const rf_entry *entry, const roof_device *device) {
    return !entry->compiled || !entry->target ||
           entry->compute_capability == device->compute_capability;
}

/* The entries of one file. `takes_all` has room for a flag per device. */
static roof_status answer_file(rf_answers *answers, const rf_entry *entries, size_t count,
                               const roof_device *const *devices, bool *takes_all,
                               size_t device_count, roof_error *error) {
    if (entries->from_binary) {
        for (size_t i = 0; i < count; i++)
            RF_TRY(add(answers, &entries[i], entries[i].runs_on, error));
        return ROOF_OK;
    }
    for (size_t d = 0; d < device_count; d++) {
        size_t built = 0, others = 0;
        for (size_t i = 0; i < count; i++) {
            built += entries[i].compiled && entries[i].target && suits(&entries[i], devices[d]);
            others += !suits(&entries[i], devices[d]);
        }
        takes_all[d] = !built;
        if (!built && others)
            rf_warn_of_other_builds(answers->report, entries->input, devices[d]);
    }
    for (size_t i = 0; i < count; i++)
        for (size_t d = 0; d < device_count; d++)
            if (takes_all[d] || suits(&entries[i], devices[d]))
                RF_TRY(add(answers, &entries[i], devices[d], error));
    return ROOF_OK;
}

roof_status rf_answers_find(rf_answers *answers, const rf_entries *entries, roof_error *error) {
    const roof_device *const *devices = entries->devices;
    size_t device_count = entries->device_count;
    if (!device_count)
        return answer_on_own_devices(answers, entries, error);
    bool *takes_all = rf_arena_new(entries->arena, bool, device_count);
    if (!takes_all)
        return rf_fail_memory(error);
    const rf_entry *all = entries->list.items;
    for (size_t start = 0, end = 0; start < entries->list.count; start = end) {
        while (end < entries->list.count && all[end].input == all[start].input)
            end++;
        RF_TRY(answer_file(answers, all + start, end - start, devices, takes_all, device_count,
                           error));
    }
    return ROOF_OK;
}
