/* The program's allocations, what they cost, and what is known of their contents. */
#include "dryrun/simulation.h"

/* The driver maps memory in blocks of this size, and serves smaller requests from those it has. */
static const double DRIVER_BLOCK = 2 << 20;
static const uint64_t HIGHEST_ADDRESS = UINT64_C(1) << 57;

/* The first allocation that starts at or below the address. */
static size_t place_of(const rf_simulation *s, uint64_t address) {
    size_t low = 0, high = s->allocations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (s->allocations.items[middle].memory.address > address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

rf_allocation *rf_allocation_at(const rf_simulation *s, uint64_t address) {
    size_t place = place_of(s, address);
    rf_allocation *found = place < s->allocations.count ? &s->allocations.items[place] : NULL;
    return found && address - found->memory.address <= found->memory.bytes ? found : NULL;
}

rf_allocation *rf_variable_named(const rf_simulation *s, rf_str symbol) {
    size_t index = rf_map_find(&s->variables, symbol);
    return index < s->variable_addresses.count
               ? rf_allocation_at(s, s->variable_addresses.items[index])
               : NULL;
}

void rf_contents_known(rf_simulation *s, rf_allocation *allocation, uint64_t address,
                       uint64_t bytes) {
    rf_recorded_memory *memory = &allocation->memory;
    uint64_t from = address - memory->address, to = from + bytes;
    memory->written = true;
    /* One range is kept. It spans a gap only where nothing has been computed that could lie in it.
     */
    bool apart = allocation->computed && (from > memory->known_to || to < memory->known_from);
    bool first = allocation->version == 0 || apart;
    if (apart && bytes < memory->known_to - memory->known_from)
        return;
    memory->known_from = first || from < memory->known_from ? from : memory->known_from;
    memory->known_to = first || to > memory->known_to ? to : memory->known_to;
    allocation->version = ++s->versions;
}

void rf_contents_unknown(rf_allocation *allocation) {
    allocation->computed = allocation->memory.written = true;
    allocation->version = allocation->memory.known_from = allocation->memory.known_to = 0;
}

/* A cached page holds only what lies in one allocation, so it goes by its first byte there. */
static const char *cached(rf_simulation *s, const rf_recorded_memory *memory, uint64_t address,
                          size_t *size) {
    uint64_t start = address - (address - memory->address) % RF_CACHED_PAGE_BYTES;
    uint64_t left = memory->address + memory->bytes - start;
    size_t length = left < RF_CACHED_PAGE_BYTES ? (size_t)left : RF_CACHED_PAGE_BYTES;
    size_t slot = (size_t)(start / RF_CACHED_PAGE_BYTES % RF_CACHED_PAGES);
    char *page = s->pages + slot * RF_CACHED_PAGE_BYTES;
    if (s->page_addresses[slot] != start && !s->setup.read(s->setup.context, start, page, length))
        return NULL;
    s->page_addresses[slot] = start;
    *size = length - (size_t)(address - start);
    return page + (address - start);
}

bool rf_read_contents(rf_simulation *s, uint64_t address, void *to, size_t size) {
    const rf_allocation *allocation = rf_allocation_at(s, address);
    if (!s->pages)
        s->pages = rf_checked(s, malloc((size_t)RF_CACHED_PAGES * RF_CACHED_PAGE_BYTES));
    if (!allocation || !s->pages ||
        size > allocation->memory.address + allocation->memory.bytes - address)
        return false;
    for (size_t done = 0, length; done < size; done += length) {
        const char *from = cached(s, &allocation->memory, address + done, &length);
        if (!from)
            return false;
        length = length < size - done ? length : size - done;
        memcpy((char *)to + done, from, length);
    }
    return true;
}

static bool is_on_device(rf_memory_kind kind) {
    return kind == RF_MEMORY_DEVICE || kind == RF_MEMORY_POOLED || kind == RF_MEMORY_VARIABLE;
}

static bool is_pinned(rf_memory_kind kind) {
    return kind == RF_MEMORY_PINNED || kind == RF_MEMORY_REGISTERED;
}

/* Counts bytes that are taken or, if negative, given back. Returns whether a block is mapped or
 * unmapped for them; a pool keeps its memory. */
static bool account(rf_simulation *s, rf_memory_kind kind, double bytes) {
    s->device_bytes += is_on_device(kind) ? bytes : 0;
    if (kind == RF_MEMORY_POOLED) {
        bool grows = (s->pooled_bytes += bytes) > s->pool_bytes;
        s->pool_bytes = fmax(s->pool_bytes, DRIVER_BLOCK * ceil(s->pooled_bytes / DRIVER_BLOCK));
        return grows;
    }
    if (kind == RF_MEMORY_VARIABLE || fabs(bytes) > DRIVER_BLOCK / 2)
        return kind != RF_MEMORY_VARIABLE;
    double blocks = ceil(s->small_bytes / DRIVER_BLOCK);
    s->small_bytes += bytes;
    return ceil(s->small_bytes / DRIVER_BLOCK) != blocks;
}

static void add_variable(rf_simulation *s, uint64_t address) {
    size_t index = rf_map_add(&s->variables, s->payload);
    if (index == s->variable_addresses.count)
        rf_checked(s, rf_push(&s->variable_addresses));
    if (index < s->variable_addresses.count)
        s->variable_addresses.items[index] = address;
    s->arena.failed |= index == RF_NOT_FOUND;
}

roof_status rf_on_allocate(rf_simulation *s) {
    uint64_t address = s->call.values[0], bytes = s->call.values[1];
    rf_memory_kind kind = (rf_memory_kind)(s->call.values[2] % RF_MEMORY_KIND_COUNT);
    double available = s->device->memory_size - s->device_bytes;
    if (is_on_device(kind) && (double)bytes > available)
        return rf_refuse(s, RF_CUDA_OUT_OF_MEMORY, "it asks for %s, and %s has %s free",
                         RF_SHOW(bytes, BYTES), s->device->name, RF_SHOW(available, BYTES));
    if (address == 0 || address > HIGHEST_ADDRESS || bytes > HIGHEST_ADDRESS)
        return rf_refuse(s, RF_CUDA_OUT_OF_MEMORY, "this machine cannot map %s",
                         RF_SHOW(bytes, BYTES));
    size_t place = place_of(s, address);
    if (!rf_push(&s->allocations))
        return rf_fail_memory(s->error);
    rf_allocation *added = &s->allocations.items[place];
    memmove(added + 1, added, (s->allocations.count - 1 - place) * sizeof *added);
    *added = (rf_allocation){{address, bytes},
                             kind,
                             .of_node = strstr(s->call.function, "Node") != NULL,
                             .used_at = NAN};
    /* The host writes these without a call. */
    if (!is_on_device(kind))
        rf_contents_known(s, added, address, bytes);
    if (s->payload.length > 0)
        add_variable(s, address);
    bool maps = account(s, kind, (double)bytes);
    if (s->call.function[0])
        rf_spend(s, rf_cost(s, maps ? RF_ALLOCATION_TIME : RF_LAUNCH_INTERVAL) +
                        (is_pinned(kind) ? (double)bytes / rf_cost(s, RF_PINNING_BANDWIDTH) : 0));
    return ROOF_OK;
}

static bool frees(rf_memory_kind function, rf_memory_kind memory) {
    bool either =
        memory == RF_MEMORY_DEVICE || memory == RF_MEMORY_POOLED || memory == RF_MEMORY_MANAGED;
    return function == memory ||
           (either && (function == RF_MEMORY_DEVICE || function == RF_MEMORY_POOLED));
}

roof_status rf_on_free(rf_simulation *s) {
    uint64_t address = s->call.values[0];
    rf_memory_kind function = (rf_memory_kind)(s->call.values[1] % RF_MEMORY_KIND_COUNT);
    rf_allocation *freed = rf_allocation_at(s, address);
    if (address == 0)
        return ROOF_OK;
    if (!freed || freed->memory.address != address || !frees(function, freed->kind))
        return rf_refuse(s, RF_CUDA_INVALID_VALUE,
                         "its pointer is not one that it can free, or is freed already");
    /* A graph will use the memory later. */
    if (freed->of_node || s->schedule.streams.items[s->stream].graph)
        return ROOF_OK;
    s->reply.values[0] = freed->memory.bytes;
    if (function != RF_MEMORY_POOLED && s->schedule.all_ready > s->now)
        rf_wait_until(s, s->schedule.all_ready);
    bool unmaps = account(s, freed->kind, -(double)freed->memory.bytes);
    rf_spend(s, rf_cost(s, unmaps ? RF_FREE_TIME : RF_LAUNCH_INTERVAL));
    size_t after = --s->allocations.count - (size_t)(freed - s->allocations.items);
    memmove(freed, freed + 1, after * sizeof *freed);
    return ROOF_OK;
}

roof_status rf_on_reset(rf_simulation *s) {
    rf_wait_until(s, s->schedule.all_ready);
    size_t kept = 0;
    for (size_t i = 0; i < s->allocations.count; i++) {
        rf_allocation allocation = s->allocations.items[i];
        if (allocation.kind == RF_MEMORY_VARIABLE)
            s->allocations.items[kept++] = allocation;
        else
            account(s, allocation.kind, -(double)allocation.memory.bytes);
    }
    s->allocations.count = kept;
    s->has_context = false;
    return ROOF_OK;
}

roof_status rf_on_texture(rf_simulation *s) {
    const uint64_t *values = s->call.values;
    rf_allocation *behind = rf_allocation_at(s, values[0]);
    uint64_t channels = values[4], bytes = values[5];
    if (!behind)
        return rf_refuse(s, RF_CUDA_INVALID_VALUE, "its resource is not device memory");
    if (channels == 0 || channels == 3 || channels > 4 || bytes == 0 || bytes == 3 || bytes > 4)
        return rf_refuse(s, RF_CUDA_INVALID_VALUE,
                         "a texel has 1, 2 or 4 channels, of 8, 16 or 32 bits");
    rf_texture texture = {{0},       (uint32_t)channels, (uint32_t)bytes, values[7],
                          values[8], values[9],          values[6]};
    for (size_t i = 0; i < 3; i++)
        texture.sizes[i] = (uint32_t)fmin(fmax((double)values[1 + i], 1), INT32_MAX);
    /* A surface has no modes, so it leaves those of a texture on the same array. */
    if (!strstr(s->call.function, "Surface") || behind->memory.texture.channels == 0)
        behind->memory.texture = texture;
    return ROOF_OK;
}

roof_status rf_on_pointer(rf_simulation *s) {
    const rf_allocation *found = rf_allocation_at(s, s->call.values[0]);
    s->reply.values[0] = found ? found->kind : RF_MEMORY_PAGEABLE;
    return ROOF_OK;
}
