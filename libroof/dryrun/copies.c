/* Copies, memsets, migrations and tensor maps. */
#include "dryrun/simulation.h"

#include "roofline/transfer.h"

enum { STAGING_BYTES = 1 << 20, LONGEST_BOX = 256, MAP_ALIGNMENT = 16 };

/* Of cudaMemcpyKind. */
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, DEVICE_TO_DEVICE = 3 };

static bool on_device(const rf_allocation *a) {
    return a && a->kind != RF_MEMORY_PINNED && a->kind != RF_MEMORY_REGISTERED &&
           (a->kind != RF_MEMORY_MANAGED || a->migrated);
}

/* Refuses the call unless the bytes lie in their allocation, which `needed` says there must be. */
static bool fits(rf_simulation *s, const rf_allocation *a, uint64_t address, uint64_t span,
                 bool needed, const char *end) {
    if (address == 0 || (!a && needed))
        rf_refuse(s, RF_CUDA_INVALID_VALUE, "its %s is not %s", end,
                  needed ? "device memory" : "a valid pointer");
    else if (a && span > a->memory.address + a->memory.bytes - address)
        rf_refuse(s, RF_CUDA_INVALID_VALUE, "its %s ends at byte %llu of a buffer of %llu", end,
                  (unsigned long long)(address - a->memory.address) + span,
                  (unsigned long long)a->memory.bytes);
    return s->reply.status == 0;
}

static void pass_through_l2(rf_simulation *s, rf_allocation *a, uint64_t address, double bytes) {
    if (!on_device(a))
        return;
    a->used_at = s->bytes_through_l2;
    a->last_pointer = address;
    s->bytes_through_l2 += bytes;
}

static rf_task transfer_of(const rf_simulation *s, rf_work work, double bytes, double bandwidth) {
    return (rf_task){.activity = {.bytes = bytes, .work = (uint8_t)work},
                     .duration = rf_cost(s, RF_EMPTY_KERNEL_TIME) + bytes / bandwidth,
                     .share = rf_works[work].crosses_link || work == RF_WORK_H2H
                                  ? 0
                                  : fmin(1, bytes / rf_cost(s, RF_L2_USABLE_SIZE))};
}

/* On an idle GPU a blocking copy takes just what `transfer` says. Pageable memory goes through a
 * staging buffer: a copy that fits in it is staged on the host before or after its time on the
 * link, and a longer one holds the link throughout. */
static roof_status copy_over_link(rf_simulation *s, roof_direction direction, bool pageable,
                                  double bytes, bool asynchronous) {
    rf_path path = rf_path_of(s->device, direction, pageable);
    bool inward = direction == ROOF_HOST_TO_DEVICE;
    double moving =
        rf_path_time(path, bytes) - path.latency + (pageable ? (double)s->call.values[7] / 1e9 : 0);
    double on_link =
        bytes <= STAGING_BYTES ? bytes / rf_path_of(s->device, direction, false).bandwidth : moving;
    rf_task task = transfer_of(s, inward ? RF_WORK_H2D : RF_WORK_D2H, bytes, bytes / on_link);
    task.activity.host_memory = pageable ? RF_HOST_PAGEABLE : RF_HOST_PINNED;
    rf_spend(s, inward ? moving - on_link : 0);
    RF_TRY(rf_submit(s, task));
    const rf_stream_state *stream = &s->schedule.streams.items[s->stream];
    if (stream->graph || (asynchronous && (!pageable || (inward && bytes <= STAGING_BYTES))))
        return ROOF_OK;
    s->now = stream->ready;
    rf_spend(s, inward ? 0 : moving - on_link);
    rf_spend(s, path.latency - rf_cost(s, RF_EMPTY_KERNEL_TIME) - rf_cost(s, RF_LAUNCH_INTERVAL) -
                    rf_signal_time(s));
    return ROOF_OK;
}

roof_status rf_on_copy(rf_simulation *s) {
    const uint64_t *values = s->call.values, kind = values[6];
    rf_allocation *to = rf_allocation_at(s, values[0]), *from = rf_allocation_at(s, values[1]);
    double bytes = (double)values[2];
    if (!fits(s, to, values[0], values[3], kind == HOST_TO_DEVICE || kind == DEVICE_TO_DEVICE,
              "destination") ||
        !fits(s, from, values[1], values[4], kind == DEVICE_TO_HOST || kind == DEVICE_TO_DEVICE,
              "source"))
        return ROOF_OK;
    if (to && to->kind == RF_MEMORY_MANAGED && (kind == HOST_TO_DEVICE || kind == DEVICE_TO_DEVICE))
        to->migrated = true;
    if (bytes == 0)
        return ROOF_OK;
    bool known = !from || from->version > 0;
    s->reply.values[0] = known || !on_device(to);
    if (to && known)
        rf_contents_known(s, to, values[0], values[3]);
    else if (to)
        rf_contents_unknown(to);
    pass_through_l2(s, from, values[1], bytes);
    pass_through_l2(s, to, values[0], bytes);
    if (on_device(to) != on_device(from)) {
        const rf_allocation *host = on_device(to) ? from : to;
        return copy_over_link(s, on_device(to) ? ROOF_HOST_TO_DEVICE : ROOF_DEVICE_TO_HOST,
                              !host || host->kind == RF_MEMORY_MANAGED, bytes, values[5]);
    }
    if (on_device(to))
        return rf_submit(
            s, transfer_of(s, RF_WORK_D2D, bytes, rf_cost(s, RF_DRAM_COPY_BANDWIDTH) / 2));
    /* Staging a pageable copy is a copy on the host, so that has the same rate. */
    rf_spend(s, bytes / rf_cost(s, RF_H2D_PAGEABLE_BANDWIDTH));
    return ROOF_OK;
}

roof_status rf_on_set(rf_simulation *s) {
    const uint64_t *values = s->call.values;
    rf_allocation *to = rf_allocation_at(s, values[0]);
    if (!fits(s, to, values[0], values[2], true, "destination"))
        return ROOF_OK;
    to->migrated = true;
    s->reply.values[0] = on_device(to);
    rf_contents_known(s, to, values[0], values[2]);
    pass_through_l2(s, to, values[0], (double)values[1]);
    return rf_submit(
        s, transfer_of(s, RF_WORK_MEMSET, (double)values[1], rf_cost(s, RF_DRAM_WRITE_BANDWIDTH)));
}

roof_status rf_on_prefetch(rf_simulation *s) {
    const uint64_t *values = s->call.values;
    rf_allocation *a = rf_allocation_at(s, values[0]);
    bool inward = !values[2];
    if (!a || a->kind != RF_MEMORY_MANAGED)
        return ROOF_OK;
    /* Where a buffer is fetched in parts, the first has marked it as moved. */
    bool moves = a->migrated != inward || values[0] != a->memory.address;
    a->migrated = inward;
    s->has_migrations = true;
    rf_path path = rf_path_of(s->device, inward ? ROOF_HOST_TO_DEVICE : ROOF_DEVICE_TO_HOST, false);
    rf_task task = transfer_of(s, inward ? RF_WORK_MANAGED_H2D : RF_WORK_MANAGED_D2H,
                               (double)values[1], path.bandwidth);
    task.activity.host_memory = RF_HOST_PREFETCHED;
    return moves ? rf_submit(s, task) : ROOF_OK;
}

roof_status rf_migrate(rf_simulation *s, rf_allocation *a) {
    if (a->kind != RF_MEMORY_MANAGED || a->migrated || s->schedule.streams.items[s->stream].graph)
        return ROOF_OK;
    a->migrated = s->has_migrations = true;
    rf_task task = transfer_of(s, RF_WORK_MANAGED_H2D, (double)a->memory.bytes,
                               rf_cost(s, RF_PAGE_FAULT_BANDWIDTH));
    task.activity.host_memory = RF_HOST_FAULTED;
    return rf_submit(s, task);
}

roof_status rf_on_tensor_map(rf_simulation *s) {
    uint64_t lengths[3][RF_TENSOR_MAP_RANK];
    rf_tensor_map map = {s->call.values[0], .rank = (uint32_t)s->call.values[1],
                         .mark = RF_TENSOR_MAP_MARK};
    if (s->payload.length != sizeof lengths || map.rank > RF_TENSOR_MAP_RANK)
        return rf_refuse(s, RF_CUDA_INVALID_VALUE, "it has too many dimensions");
    memcpy(lengths, s->payload.data, sizeof lengths);
    for (uint32_t i = 0; i < map.rank; i++) {
        if (lengths[2][i] == 0 || lengths[2][i] > LONGEST_BOX)
            return rf_refuse(s, RF_CUDA_INVALID_VALUE, "a box is from 1 to %d elements long",
                             LONGEST_BOX);
        if ((i > 0 ? lengths[1][i] : map.address) % MAP_ALIGNMENT != 0)
            return rf_refuse(s, RF_CUDA_INVALID_VALUE,
                             "the address and the strides must be multiples of %d bytes",
                             MAP_ALIGNMENT);
        map.sizes[i] = (uint32_t)lengths[0][i];
        map.strides[i] = lengths[1][i];
        map.box[i] = (uint32_t)lengths[2][i];
    }
    char whole[RF_TENSOR_MAP_BYTES] = {0};
    memcpy(whole, &map, sizeof map);
    rf_buffer_add(&s->answer, (rf_str){whole, sizeof whole});
    return ROOF_OK;
}
