/* The containers, names and errors of base/. */
#include "support/support.h"

#include "base/demangle.h"
#include "base/map.h"
#include "base/number.h"
#include "base/sized.h"

static void test_map_keeps_the_order_of_first_sight(void **state) {
    rf_map map = {0};
    char key[32];
    for (size_t i = 0; i < 3000; i++) {
        rf_format(key, sizeof key, "a_longer_key_%zu", i % 1000);
        assert_int_equal(rf_map_add(&map, rf_str_of(key)), i % 1000);
    }
    assert_int_equal(rf_map_find(&map, rf_str_of("a_longer_key_77")), 77);
    assert_int_equal(rf_map_find(&map, rf_str_of("")), RF_NOT_FOUND);
    rf_map_free(&map);
}

static int by_thousands(const void *a, const void *b) {
    return *(const int *)a / 1000 - *(const int *)b / 1000;
}

static void test_sort_is_stable(void **state) {
    int items[999];
    uint64_t seed = 2;
    for (int i = 0; i < 999; i++)
        items[i] = 1000 * (int)random_below(&seed, 10) + i;
    assert_true(rf_sort(items, RF_COUNT(items), sizeof items[0], by_thousands));
    for (size_t i = 1; i < RF_COUNT(items); i++)
        assert_true(items[i - 1] < items[i]);
}

static void test_names(void **state) {
    static const char *const names[] = {"bank-conflicts", "registers", NULL};
    roof_error error;
    size_t index = 9;
    assert_ok(roof_name_parse("Bank Conflicts", "id", names, &index, &error));
    assert_int_equal(index, 0);
    assert_refused(roof_name_parse("regsiters", "id", names, &index, &error),
                   "did you mean 'registers'?");
    assert_refused(roof_name_parse("\033[2J", "id", names, &index, &error),
                   "unknown id '?[2J'; choose from bank-conflicts, registers");
}

static void test_function_names(void **state) {
    static const char *const cases[][2] = {
        {"_Z4gemmIfLi4EEvPT_", "gemm"},
        {"void (anonymous namespace)::scan<a::b<int>, (c)2>(int (*)[4])", "scan"},
        {"ns::kernel", "kernel"},
        {"_Zbroken", "_Zbroken"},
        {"f", "f"},
    };
    rf_arena arena = {0};
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        const char *signature = rf_demangle(&arena, rf_str_of(cases[i][0]));
        assert_true(rf_str_equals(rf_function_name(rf_str_of(signature)), cases[i][1]));
    }
    rf_arena_free(&arena);
}

static void test_a_name_that_expands_without_end_stays_mangled(void **state) {
    static const char DIGITS[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    rf_arena arena = {0};
    const char *name = "_Z1f1AIiiE";
    for (size_t level = 0; DIGITS[level]; level++) {
        name = rf_arena_printf(&arena, "%sS_IS%c_S%c_E", name, DIGITS[level], DIGITS[level]);
        if (level == 0)
            assert_string_equal(rf_demangle(&arena, rf_str_of(name)),
                                "f(A<int, int>, A<A<int, int>, A<int, int> >)");
    }
    assert_string_equal(rf_demangle(&arena, rf_str_of(name)), name);
    rf_arena_free(&arena);
}

static void test_structs_of_other_releases(void **state) {
    struct {
        size_t size;
        double first;
    } older = {sizeof older, 1};
    struct {
        size_t size;
        double first, added;
    } newer = {sizeof newer, 0, 42};
    roof_error error;
    assert_ok(rf_sized_read(&newer, &older, &error));
    assert_near(newer.first, 1, 0);
    assert_near(newer.added, 42, 0);
    assert_refused(rf_sized_read(&older, &newer, &error), "does not have");
    newer.added = 0;
    assert_ok(rf_sized_read(&older, &newer, &error));
    newer.first = 2;
    assert_ok(rf_sized_write(&older, &newer, &error));
    assert_near(older.first, 2, 0);
    assert_int_equal(older.size, sizeof older);
    older.size = 0;
    assert_refused(rf_sized_read(&newer, &older, &error), "_init");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_map_keeps_the_order_of_first_sight),
        cmocka_unit_test(test_sort_is_stable),
        cmocka_unit_test(test_names),
        cmocka_unit_test(test_function_names),
        cmocka_unit_test(test_a_name_that_expands_without_end_stays_mangled),
        cmocka_unit_test(test_structs_of_other_releases),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
