/* A fetch from a texture or a surface is an access to the buffer behind it, at the texel that its
 * coordinates name. Of the texels that a filter blends, the nearest stands for all. */
#include "predict/run/machine.h"

enum { CUBE_FACES = 6, TILE_BYTES = 64, TILE_ROWS = 8, ASSUMED_SIDE = 16384 };

typedef struct texel {
    uint64_t x, y, z; /* x counts bytes, and z slices or layers */
} texel;

/* For a handle that was given as a plain buffer. */
static rf_texture assumed_texture(const rf_execution *e) {
    const rf_instruction *fetch = e->instruction;
    uint32_t channels = 1;
    for (uint32_t i = 1; i < fetch->outputs && i < fetch->vector; i++)
        if (e->machine->flow->values[rf_output(e->machine->program, fetch, i)].readers > 0)
            channels = i == 1 ? 2 : 4;
    e->machine->doubts[e->index] |= RF_UNKNOWN_TEXTURE;
    uint32_t rows = fetch->m > 1 ? ASSUMED_SIDE : 1;
    return (rf_texture){{fetch->m > 1 ? ASSUMED_SIDE : INT32_MAX, rows, rows}, channels, 4};
}

static double coordinate(const rf_execution *e, uint32_t input, uint32_t lane, bool is_real) {
    uint64_t bits = rf_source(e, input)->of[lane];
    return is_real ? rf_real_of(bits, e->instruction->source_type)
                   : (double)rf_sign_extend(bits, 32);
}

/* Turns a direction into a place from 0 to 1 on a face, and returns the face. */
static double project(double at[3]) {
    size_t axis = 0;
    for (size_t i = 1; i < 3; i++)
        axis = fabs(at[i]) > fabs(at[axis]) ? i : axis;
    double major = at[axis], u = at[axis == 0 ? 2 : 0], v = at[axis == 1 ? 2 : 1];
    at[0] = (u / fabs(major) + 1) / 2;
    at[1] = (v / fabs(major) + 1) / 2;
    return 2 * (double)axis + (major < 0);
}

static uint64_t clamped(double at, double size) {
    return (uint64_t)fmin(fmax(at, 0), size - 1);
}

static texel texel_of(const rf_execution *e, const rf_texture *texture, uint32_t lane) {
    const rf_instruction *fetch = e->instruction;
    bool is_real = rf_is_real(fetch->source_type), is_cube = fetch->k;
    double at[3] = {0}, layer = fetch->n ? coordinate(e, 1, lane, false) : 0;
    for (uint32_t i = 0; i < fetch->m; i++)
        at[i] = coordinate(e, 1 + fetch->n + i, lane, is_real);
    if (is_cube)
        layer = CUBE_FACES * layer + project(at);
    for (size_t i = 0; is_real && (texture->normalized || is_cube) && i < 3; i++)
        at[i] = (texture->wraps ? at[i] - floor(at[i]) : at[i]) * texture->sizes[i];
    uint64_t bytes = rf_texel_bytes(texture), unit = RF_HAS(fetch, SURFACE) ? 1 : bytes;
    uint64_t units = texture->sizes[0] * bytes / unit;
    return (texel){clamped(at[0], (double)units) * unit, clamped(at[1], texture->sizes[1]),
                   clamped(fetch->n || is_cube ? layer : at[2], texture->sizes[2])};
}

static uint64_t offset_in_rows(const rf_texture *texture, texel at) {
    uint64_t pitch = texture->pitch ? texture->pitch : texture->sizes[0] * rf_texel_bytes(texture);
    return (at.z * texture->sizes[1] + at.y) * pitch + at.x;
}

/* A CUDA array lies in tiles of 64 bytes by 8 rows, where a sector is 16 bytes of two rows. */
static uint64_t offset_in_tiles(const rf_texture *texture, texel at) {
    uint64_t across = (texture->sizes[0] * rf_texel_bytes(texture) + TILE_BYTES - 1) / TILE_BYTES;
    uint64_t down = (texture->sizes[1] + TILE_ROWS - 1ULL) / TILE_ROWS;
    uint64_t tile = (at.z * down + at.y / TILE_ROWS) * across + at.x / TILE_BYTES;
    return tile * TILE_BYTES * TILE_ROWS + at.x % 64 / 32 * 256 + at.y % 8 / 2 * 64 +
           at.x % 32 / 16 * 32 + at.y % 2 * 16 + at.x % 16;
}

/* The cycles that a warp's fetch keeps the texture unit busy, as measured on Hopper. Real
 * coordinates go through the sampler at half the rate, and a filter blends 32 bits at a time. */
static double fetch_cycles(const rf_instruction *fetch, const rf_texture *texture) {
    double words = fmax((double)rf_texel_bytes(texture) / 4, 1);
    if (!rf_is_real(fetch->source_type))
        return RF_HAS(fetch, SURFACE) ? 0 : 2 * fmax(words, 2);
    return texture->filtered ? 8 * words * (fetch->m == 3 && !fetch->k ? 2 : 1)
                             : 4 * fmax(words, 2);
}

void rf_access_texture(const rf_execution *e) {
    const rf_instruction *fetch = e->instruction;
    const rf_arguments *arguments = e->machine->launch.arguments;
    const rf_lanes *handles = rf_source(e, 0);
    size_t which = rf_buffer_at(handles->of[__builtin_ctz(e->mask)]);
    bool described =
        which < arguments->buffers.count && arguments->buffers.items[which].texture.channels > 0;
    rf_texture texture = described ? arguments->buffers.items[which].texture : assumed_texture(e);
    bool tiled = texture.pitch == 0 && texture.sizes[1] > 1, surface = RF_HAS(fetch, SURFACE);
    /* Only whole words that are not blended come back as they are stored. */
    bool verbatim = described && (surface || (texture.channel_bytes == 4 && !texture.filtered));
    rf_lanes stored = {0}, placed = {0};
    for (uint32_t i = 0; i <= rf_coordinates(fetch); i++)
        stored.taint |= rf_source(e, i)->taint & rf_both_taints(e->mask);
    RF_EACH_LANE(lane, e->mask) {
        texel at = texel_of(e, &texture, lane);
        uint64_t offset = offset_in_rows(&texture, at);
        placed.of[lane] = handles->of[lane] + (tiled ? offset_in_tiles(&texture, at) : offset);
        stored.of[lane] = (verbatim ? handles->of[lane] : 0) + offset;
    }
    e->machine->work += 8;
    rf_note_taint(e, stored.taint, true);
    uint32_t width =
        surface ? e->machine->flow->lowered[e->index].width : (uint32_t)rf_texel_bytes(&texture);
    double weight;
    rf_counts *counts = rf_counts_of(e, &weight);
    double least = counts ? counts->l1_wavefronts + weight * fetch_cycles(fetch, &texture) : 0;
    rf_request_global(e, placed.of, width);
    if (counts)
        counts->l1_wavefronts = fmax(counts->l1_wavefronts, least);
    if (e->machine->flow->needs[e->index] >> rf_level_of(e->machine) & 1)
        rf_move_values(e, RF_GLOBAL, &stored);
}
