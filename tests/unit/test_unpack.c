/* Reading gzip and zstd in order: several members, a cut, damage and a limit. */
#include "support/support.h"

#include "input/unpack.h"

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { PART = 150000, WHOLE = 2 * PART };

static char plain[WHOLE], packed[2 * WHOLE], unpacked[WHOLE + 4096];

static size_t gzip_part(const char *from, void *into) {
    z_stream gzip = {
        .next_in = (const Bytef *)from, .avail_in = PART, .next_out = into, .avail_out = WHOLE};
    assert_int_equal(deflateInit2(&gzip, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY), 0);
    assert_int_equal(deflate(&gzip, Z_FINISH), Z_STREAM_END);
    deflateEnd(&gzip);
    return gzip.total_out;
}

/* In two members or frames, and longer than one chunk of input. */
static size_t pack(rf_packing packing) {
    uint64_t seed = 1;
    for (size_t i = 0; i < WHOLE; i++)
        plain[i] = (char)('a' + random_below(&seed, 16));
    size_t length = 0;
    for (char *part = plain; part < plain + WHOLE; part += PART)
        length += packing == RF_GZIP ? gzip_part(part, packed + length)
                                     : ZSTD_compress(packed + length, WHOLE, part, PART, 1);
    return length;
}

static roof_status read_all(rf_str bytes, uint64_t most, size_t *length, bool *cut,
                            roof_error *error) {
    enum { STEP = 1021 };
    rf_source source = rf_source_of("test", bytes);
    rf_stream *stream;
    RF_TRY(rf_stream_open(&source, most, &stream, error));
    roof_status status = ROOF_OK;
    *length = 0;
    for (size_t got = STEP; status == ROOF_OK && got == STEP; *length += got)
        status = rf_stream_read(stream, unpacked + *length, STEP, &got, error);
    *cut = rf_stream_is_cut(stream);
    rf_stream_close(stream);
    return status;
}

static void every_packing_gives_the_same_bytes(void **state) {
    for (rf_packing packing = RF_PLAIN; packing <= RF_ZSTD; packing++) {
        roof_error error;
        size_t size = pack(packing), length = 0;
        bool cut = true;
        rf_str bytes = packing == RF_PLAIN ? (rf_str){plain, WHOLE} : (rf_str){packed, size};
        assert_ok(read_all(bytes, WHOLE, &length, &cut, &error));
        assert_false(cut);
        assert_int_equal(length, WHOLE);
        assert_memory_equal(unpacked, plain, WHOLE);
        assert_int_equal(read_all(bytes, PART, &length, &cut, &error), ROOF_ERROR_LIMIT);
    }
}

static void a_cut_keeps_what_came_before_and_damage_is_refused(void **state) {
    for (rf_packing packing = RF_GZIP; packing <= RF_ZSTD; packing++) {
        roof_error error;
        size_t size = pack(packing), length = 0;
        bool cut = false;
        assert_ok(read_all((rf_str){packed, size - 100}, WHOLE, &length, &cut, &error));
        assert_true(cut && length >= PART && length < WHOLE);
        assert_memory_equal(unpacked, plain, length);
        memset(packed + size, 'x', 16);
        assert_refused(read_all((rf_str){packed, size + 16}, WHOLE, &length, &cut, &error),
                       "damaged");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_packing_gives_the_same_bytes),
        cmocka_unit_test(a_cut_keeps_what_came_before_and_damage_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
