#include "base/map.h"

enum { FIRST_SLOTS = 32 };

/* Eight bytes a step, since metric and kernel names are long. The multiplier is 2^64 over the
 * golden ratio. */
static size_t hash(rf_str key) {
    uint64_t state = key.length;
    for (size_t at = 0; at < key.length; at += 8) {
        uint64_t word = 0;
        if (key.length - at >= 8)
            memcpy(&word, key.data + at, 8);
        else
            memcpy(&word, key.data + at, key.length - at);
        state = (state ^ word) * 0x9E3779B97F4A7C15U;
        state ^= state >> 32;
    }
    return (size_t)((state * 0x9E3779B97F4A7C15U) >> 32);
}

/* A slot holds an index plus one, or 0 if it is free. */
static uint32_t *slot_of(const rf_map *map, rf_str key) {
    for (size_t at = hash(key);; at++) {
        uint32_t *slot = &map->slots[at & (map->slot_count - 1)];
        if (!*slot || rf_str_same(map->keys.items[*slot - 1], key))
            return slot;
    }
}

size_t rf_map_find(const rf_map *map, rf_str key) {
    uint32_t held = map->slots ? *slot_of(map, key) : 0;
    return held ? held - 1 : RF_NOT_FOUND;
}

static bool double_slots(rf_map *map) {
    size_t count = map->slots ? 2 * map->slot_count : FIRST_SLOTS;
    uint32_t *slots = count <= UINT32_MAX ? calloc(count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    free(map->slots);
    map->slots = slots;
    map->slot_count = count;
    for (uint32_t i = 0; i < map->keys.count; i++)
        *slot_of(map, map->keys.items[i]) = i + 1;
    return true;
}

size_t rf_map_add(rf_map *map, rf_str key) {
    if (2 * map->keys.count >= map->slot_count && !double_slots(map))
        return RF_NOT_FOUND;
    uint32_t *slot = slot_of(map, key);
    if (!*slot) {
        const char *copy = rf_arena_copy(&map->arena, key);
        rf_str *kept = map->arena.failed ? NULL : rf_push(&map->keys);
        if (!kept)
            return RF_NOT_FOUND;
        *kept = (rf_str){copy, key.length};
        *slot = (uint32_t)map->keys.count;
    }
    return *slot - 1;
}

void rf_map_free(rf_map *map) {
    free(map->keys.items);
    free(map->slots);
    rf_arena_free(&map->arena);
    *map = (rf_map){0};
}
