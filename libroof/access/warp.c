#include "access/warp.h"

#include "base/integer.h"
#include "base/number.h"

#include <inttypes.h>

static bool is_separator(char c) {
    return rf_is_space(c) || strchr(",;[]{}", c) != NULL;
}

static bool read_address(rf_str word, uint64_t *address) {
    unsigned radix = rf_str_starts_nocase(word, "0x") ? 16 : 10; /* a padded 0128 is not octal */
    word = rf_str_skip(word, radix == 16 ? 2 : 0);
    return rf_digits_take(&word, radix, address) && !word.length;
}

/* Whether it reads like "512 1,024": digits meet at a comma, and elsewhere at a space alone. */
static bool groups_digits(const char *text) {
    bool at_comma = false, at_space = false;
    for (; text[0] && text[1]; text++) {
        bool between_digits = rf_is_digit(text[0]) && rf_is_digit(text[2]);
        at_comma |= between_digits && text[1] == ',';
        at_space |= between_digits && text[1] == ' ';
    }
    return at_comma && at_space;
}

roof_status rf_read_addresses(const char *text, roof_warp_access *warp, roof_error *error) {
    if (groups_digits(text))
        return rf_fail(error, "the addresses are separated by both spaces and commas; use one of "
                              "them, and write 1024 without a comma");
    warp->active = 0;
    for (uint32_t lane = 0;; lane++) {
        while (*text && is_separator(*text))
            text++;
        rf_str word = {text, 0};
        for (; *text && !is_separator(*text); text++)
            word.length++;
        if (!word.length)
            return ROOF_OK;
        if (lane == RF_WARP_SIZE)
            return rf_fail(error, "there are more than 32 addresses; give those of one warp");
        if (rf_str_equals(word, "-"))
            continue;
        if (!read_address(word, &warp->addresses[lane]))
            return rf_fail(error,
                           "lane %" PRIu32 " has '%.*s', which is not an address; give bytes, as "
                           "in 128 or 0x80, or - for an idle lane",
                           lane, RF_STR_ARGS(rf_str_fit(word, 40)));
        warp->active |= UINT32_C(1) << lane;
    }
}

int64_t rf_lane_step(const roof_warp_access *warp) {
    int64_t steps[RF_WARP_SIZE], commonest = 0;
    size_t count = 0, most = 0;
    uint64_t previous = warp->addresses[__builtin_ctz(warp->active)];
    RF_EACH_LANE(lane, warp->active) {
        if (warp->addresses[lane] != previous)
            steps[count++] = (int64_t)(warp->addresses[lane] - previous);
        previous = warp->addresses[lane];
    }
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = i; j < count; j++)
            same += steps[j] == steps[i];
        if (same > most) {
            most = same;
            commonest = steps[i];
        }
    }
    return 2 * most > count && commonest != INT64_MIN ? commonest : 0;
}

bool rf_lanes_are_even(const roof_warp_access *warp) {
    uint64_t step = (uint64_t)rf_lane_step(warp);
    uint64_t previous = warp->addresses[__builtin_ctz(warp->active)];
    RF_EACH_LANE(lane, warp->active) {
        if (warp->addresses[lane] != previous && warp->addresses[lane] - previous != step)
            return false;
        previous = warp->addresses[lane];
    }
    return true;
}

uint32_t rf_lanes_within(const roof_warp_access *warp, uint64_t start, uint64_t bytes) {
    uint32_t lanes = 0;
    RF_EACH_LANE(lane, warp->active) {
        lanes |= (uint32_t)(warp->addresses[lane] - start < bytes) << lane;
    }
    return lanes;
}

size_t rf_touched_blocks(const roof_warp_access *warp, uint32_t bytes, int64_t *starts) {
    size_t count = 0;
    for (uint32_t left = warp->active; left; count++) {
        int64_t least = INT64_MAX;
        RF_EACH_LANE(lane, left) {
            int64_t start = (int64_t)(warp->addresses[lane] & ~(uint64_t)(bytes - 1));
            least = start < least ? start : least;
        }
        starts[count] = least;
        left &= ~rf_lanes_within(warp, (uint64_t)least, bytes);
    }
    return count;
}

/* Each wavefront serves, in every bank, the word of the first lane that still waits there. */
static void serve(const roof_warp_access *warp, rf_phase *phase) {
    for (uint32_t waiting = phase->lanes; waiting; phase->wavefronts++) {
        uint32_t busy = 0, *served = &phase->served[phase->wavefronts];
        RF_EACH_LANE(lane, waiting) {
            uint32_t bank = rf_bank_of(warp->addresses[lane]);
            uint64_t word = warp->addresses[lane] & ~(uint64_t)(RF_BANK_BYTES - 1);
            if (!rf_lane_active(busy, bank))
                *served |= rf_lanes_within(warp, word, RF_BANK_BYTES) & waiting;
            busy |= UINT32_C(1) << bank;
        }
        phase->busiest_bank = (uint32_t)__builtin_ctz(busy);
        waiting &= ~*served;
    }
    RF_EACH_LANE(lane, phase->lanes) {
        if (rf_bank_of(warp->addresses[lane]) == phase->busiest_bank)
            phase->busiest_lanes |= UINT32_C(1) << lane;
    }
}

size_t rf_schedule(const roof_warp_access *warp, rf_phase *phases) {
    uint32_t lanes =
        rf_phase_lanes(warp->addresses, warp->active, warp->width, (roof_access_kind)warp->access);
    size_t count = 0;
    for (uint32_t first = 0; first < RF_WARP_SIZE; first += lanes) {
        uint32_t active = warp->active & UINT32_MAX >> (RF_WARP_SIZE - lanes) << first;
        if (!active)
            continue;
        phases[count] = (rf_phase){.lanes = active};
        serve(warp, &phases[count++]);
    }
    return count;
}

/* The even distance between five or more lanes, or 0. */
static int even_distance(uint32_t lanes) {
    if (__builtin_popcount(lanes) < 5)
        return 0;
    uint32_t from_first = lanes >> __builtin_ctz(lanes);
    int distance = __builtin_ctz(from_first & ~UINT32_C(1));
    return from_first >> distance == (from_first & UINT32_MAX >> 1 >> __builtin_clz(from_first))
               ? distance
               : 0;
}

rf_lane_list rf_lanes_show(uint32_t lanes) {
    rf_lane_list list;
    int first = __builtin_ctz(lanes), distance = even_distance(lanes);
    if (distance > 1) {
        rf_format(list.text, sizeof list.text, "lanes %d, %d, ..., %d", first, first + distance,
                  RF_WARP_SIZE - 1 - __builtin_clz(lanes));
        return list;
    }
    size_t length =
        rf_format(list.text, sizeof list.text, "lane%s", lanes & (lanes - 1) ? "s" : "");
    for (uint64_t rest = lanes; rest;) {
        int start = __builtin_ctzll(rest), run = __builtin_ctzll(~(rest >> start));
        length += rf_format(list.text + length, sizeof list.text - length, "%s %d",
                            start == first ? "" : ",", start);
        if (run > 1)
            length +=
                rf_format(list.text + length, sizeof list.text - length, "-%d", start + run - 1);
        rest = rest >> (start + run) << (start + run);
    }
    return list;
}
