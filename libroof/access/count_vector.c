/* The counters of count.c with AVX2, chosen at run time. Every lane is compared with every other,
 * in registers, so no branch depends on the pattern. Lane i meets lane i ^ r for each r. */
#include "access/count.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,popcnt")))
#define INLINE static inline __attribute__((always_inline)) AVX2
#define UNROLLED _Pragma("GCC unroll 16")

/* A warp is four vectors of eight keys. A key is below 2^31, or all ones for an idle lane. */
enum { GROUPS = 4, GROUP_LANES = 8, HALF_RANGE = 1 << 30 };

#define SWAP_1(v) _mm256_shuffle_epi32(v, 0xb1)
#define SWAP_2(v) _mm256_shuffle_epi32(v, 0x4e)
#define SWAP_4(v) _mm256_permute2x128_si256(v, v, 1)
#define HALVES(a, b, which) \
    _mm256_permute4x64_epi64(_mm256_castps_si256(_mm256_shuffle_ps( \
                                 _mm256_castsi256_ps(a), _mm256_castsi256_ps(b), which)), \
                             0xd8)

/* Makes keys by moving the addresses by whole lines. False if they are too far apart for that. */
INLINE bool narrow(const uint64_t *addresses, uint32_t active, __m256i *keys) {
    uint64_t line = addresses[__builtin_ctz(active)] & ~(uint64_t)(RF_LINE_BYTES - 1);
    __m256i base = _mm256_set1_epi64x((long long)(line - HALF_RANGE));
    __m256i bits = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128), far = _mm256_setzero_si256();
    UNROLLED
    for (size_t g = 0; g < GROUPS; g++) {
        const __m256i *from = (const void *)(addresses + g * GROUP_LANES);
        __m256i a = _mm256_sub_epi64(_mm256_loadu_si256(from), base);
        __m256i b = _mm256_sub_epi64(_mm256_loadu_si256(from + 1), base);
        __m256i low = HALVES(a, b, 0x88), high = HALVES(a, b, 0xdd);
        __m256i idle = _mm256_cmpeq_epi32(
            _mm256_set1_epi32((int)(active >> g * GROUP_LANES)) & bits, _mm256_setzero_si256());
        far |= ~idle & (high | _mm256_srli_epi32(low, 31));
        keys[g] = low | idle;
    }
    return _mm256_testz_si256(far, far);
}

/* Each key's least XOR with the four keys of `other` in its own half. */
INLINE __m256i nearest_of_four(__m256i own, __m256i other) {
    __m256i swapped = SWAP_2(other);
    return _mm256_min_epu32(_mm256_min_epu32(own ^ other, own ^ SWAP_1(other)),
                            _mm256_min_epu32(own ^ swapped, own ^ SWAP_1(swapped)));
}

/* Each key's least XOR with an earlier lane, from group `first` on; 0 for an idle lane. */
INLINE __m256i nearest_earlier(const __m256i *keys, size_t first, size_t g) {
    const __m256i later_1 = _mm256_setr_epi32(-1, 0, -1, 0, -1, 0, -1, 0);
    const __m256i later_2 = _mm256_setr_epi32(-1, -1, 0, 0, -1, -1, 0, 0);
    const __m256i later_4 = _mm256_setr_epi32(-1, -1, -1, -1, 0, 0, 0, 0);
    __m256i own = keys[g], swapped = SWAP_2(own);
    __m256i nearest = (own ^ SWAP_1(own)) | later_1;
    nearest =
        _mm256_min_epu32(nearest, _mm256_min_epu32(own ^ swapped, own ^ SWAP_1(swapped)) | later_2);
    nearest = _mm256_min_epu32(nearest, nearest_of_four(own, SWAP_4(own)) | later_4);
    UNROLLED
    for (size_t e = first; e < g; e++) {
        nearest = _mm256_min_epu32(nearest, nearest_of_four(own, keys[e]));
        nearest = _mm256_min_epu32(nearest, nearest_of_four(own, SWAP_4(keys[e])));
    }
    return nearest & ~_mm256_srai_epi32(own, 31);
}

/* The lanes as bytes, in order. Values above 255 become 255. */
INLINE __m256i to_bytes(const __m256i *groups) {
    __m256i small[GROUPS];
    UNROLLED
    for (size_t g = 0; g < GROUPS; g++) {
        small[g] = _mm256_min_epu32(groups[g], _mm256_set1_epi32(UINT8_MAX));
    }
    __m256i packed = _mm256_packus_epi16(_mm256_packs_epi32(small[0], small[1]),
                                         _mm256_packs_epi32(small[2], small[3]));
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

INLINE uint32_t count_at_least(__m256i bytes, uint32_t least) {
    __m256i raised = _mm256_max_epu8(bytes, _mm256_set1_epi8((char)least));
    return (uint32_t)__builtin_popcount(
        (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(raised, bytes)));
}

/* A lane opens a new block of 2^k bytes if its XOR with every earlier lane is at least 2^k. */
AVX2 static rf_sector_count count_sectors(const uint64_t *addresses, uint32_t active,
                                          uint32_t width) {
    __m256i keys[GROUPS], nearest[GROUPS];
    if (!active || !narrow(addresses, active, keys))
        return rf_count_sectors_portable(addresses, active, width);
    UNROLLED
    for (size_t g = 0; g < GROUPS; g++) {
        nearest[g] = nearest_earlier(keys, 0, g);
    }
    __m256i apart = to_bytes(nearest);
    uint32_t bytes = count_at_least(apart, width) * width;
    return (rf_sector_count){.sectors = count_at_least(apart, RF_SECTOR_BYTES),
                             .ideal_sectors = rf_ideal_sectors(bytes),
                             .lines = count_at_least(apart, RF_LINE_BYTES),
                             .bytes = bytes};
}

/* As in rf_phase_lanes(). The XOR of two keys is positive only if both are active and differ. */
INLINE bool paired(const __m256i *keys) {
    __m256i zero = _mm256_setzero_si256(), by_1 = zero, by_2 = zero;
    UNROLLED
    for (size_t g = 0; g < GROUPS; g++) {
        by_1 = _mm256_max_epi32(by_1, keys[g] ^ SWAP_1(keys[g]));
        by_2 = _mm256_max_epi32(by_2, keys[g] ^ SWAP_2(keys[g]));
    }
    return _mm256_testz_si256(by_1, by_1) | _mm256_testz_si256(by_2, by_2);
}

/* For each lane, the lanes of its phase with the same byte in `banks`. */
INLINE __m256i queue_lengths(__m256i banks, size_t phase_lanes) {
    const __m256i lanes = _mm256_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 0,
                                           1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    __m256i own = _mm256_setzero_si256(), across = own, other_half = SWAP_4(banks);
    size_t partners = phase_lanes == 8 ? 8 : 16;
    UNROLLED
    for (size_t r = 0; r < partners; r++) {
        __m256i met = _mm256_shuffle_epi8(banks, lanes ^ _mm256_set1_epi8((char)r));
        own = _mm256_sub_epi8(own, _mm256_cmpeq_epi8(banks, met));
        across = _mm256_sub_epi8(across, _mm256_cmpeq_epi8(other_half, met));
    }
    return phase_lanes == RF_WARP_SIZE ? _mm256_add_epi8(own, SWAP_4(across)) : own;
}

/* A lane queues at its first bank unless an earlier lane of its phase has its word. */
INLINE rf_bank_count count_phases(const __m256i *keys, uint32_t width, size_t phase_lanes) {
    uint32_t unit = width < RF_BANK_BYTES ? RF_BANK_BYTES : width;
    size_t phase_groups = phase_lanes / GROUP_LANES;
    __m256i banks[GROUPS];
    UNROLLED
    for (size_t g = 0; g < GROUPS; g++) {
        __m256i nearest = nearest_earlier(keys, g - g % phase_groups, g);
        __m256i served =
            _mm256_cmpeq_epi32(nearest & _mm256_set1_epi32(-(int)unit), _mm256_setzero_si256());
        banks[g] = (keys[g] & _mm256_set1_epi32(RF_LINE_BYTES - (int)unit)) | served;
    }
    __m256i bytes = to_bytes(banks);
    __m256i longest =
        queue_lengths(bytes, phase_lanes) & ~_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(-1));
    longest = _mm256_max_epu8(longest, _mm256_srli_epi64(longest, 32));
    longest = _mm256_max_epu8(longest, _mm256_srli_epi64(longest, 16));
    longest = _mm256_max_epu8(longest, _mm256_srli_epi64(longest, 8));
    if (phase_groups > 1)
        longest = _mm256_max_epu8(longest, SWAP_2(longest));
    if (phase_groups > 2)
        longest = _mm256_max_epu8(longest, SWAP_4(longest));

    uint8_t cost[RF_WARP_SIZE];
    _mm256_storeu_si256((void *)cost, longest);
    rf_bank_count count = {0};
    UNROLLED
    for (size_t first = 0; first < RF_WARP_SIZE; first += phase_lanes) {
        count.wavefronts += cost[first];
        count.ideal_wavefronts += cost[first] != 0;
    }
    return count;
}

AVX2 static rf_bank_count count_banks(const uint64_t *addresses, uint32_t active, uint32_t width,
                                      roof_access_kind access) {
    __m256i keys[GROUPS];
    if (!active || !narrow(addresses, active, keys))
        return rf_count_banks_portable(addresses, active, width, access);
    bool doubled = width > RF_BANK_BYTES && access == ROOF_ACCESS_LOAD && paired(keys);
    uint32_t lane_bytes = doubled ? width / 2 : width;
    if (lane_bytes <= RF_BANK_BYTES)
        return count_phases(keys, width, RF_WARP_SIZE);
    return lane_bytes == 8 ? count_phases(keys, width, 16) : count_phases(keys, width, 8);
}
#endif

rf_sector_count rf_count_sectors(const uint64_t *addresses, uint32_t active, uint32_t width) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return count_sectors(addresses, active, width);
#endif
    return rf_count_sectors_portable(addresses, active, width);
}

rf_bank_count rf_count_banks(const uint64_t *addresses, uint32_t active, uint32_t width,
                             roof_access_kind access) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return count_banks(addresses, active, width, access);
#endif
    return rf_count_banks_portable(addresses, active, width, access);
}
