#include "base/buffer.h"
#include "input/json.h"
#include "support/support.h"

static void a_tree_keeps_values_and_order(void **state) {
    rf_arena arena = {0};
    roof_error error;
    const rf_json *root;
    const char *text = "{\"a\": 1, \"list\": [true, -Infinity, {\"x\": \"NaN \\\" NaN\"}, []],"
                       " \"a\": 2.5e3, \"huge\": 1e999, \"none\": NaN}";
    assert_ok(rf_json_parse("test", rf_str_of(text), &arena, &root, &error));
    assert_near(rf_json_number(root, "a"), 2500, 0);
    assert_true(isnan(rf_json_number(root, "huge")));
    assert_int_equal(rf_json_get(root, "none")->kind, RF_JSON_NULL);
    assert_null(rf_json_get(root, "missing"));
    const rf_json *list = rf_json_get(root, "list");
    assert_int_equal(list->count, 4);
    assert_near(list->first->number, 1, 0);
    assert_int_equal(list->first->next->kind, RF_JSON_NULL);
    assert_string_equal(rf_json_string(list->first->next->next, "x"), "NaN \" NaN");
    rf_arena_free(&arena);
}

static roof_status echo(void *out, const rf_json_token *token, roof_error *error) {
    rf_buffer_printf(out, "%zu%c%.*s ", token->depth, "nb#s[{k)"[token->kind],
                     RF_STR_ARGS(token->text));
    return ROOF_OK;
}

static void a_stream_may_be_cut_anywhere(void **state) {
    rf_str text = rf_str_of("{\"ts\": 1712345678901234.567, \"args\": [\"\xff\", null]}");
    for (size_t cut = 0; cut <= text.length; cut++) {
        rf_buffer out = {0};
        roof_error error;
        rf_json_stream *stream = rf_json_stream_new("test", echo, &out);
        assert_ok(rf_json_stream_feed(stream, rf_str_head(text, cut), &error));
        assert_ok(rf_json_stream_feed(stream, rf_str_skip(text, cut), &error));
        assert_ok(rf_json_stream_finish(stream, &error));
        assert_string_equal(rf_buffer_text(&out),
                            "0{ 1kts 1#1712345678901234.567 1kargs 1[ 2s\xff 2n 1) 0) ");
        rf_json_stream_free(stream);
        rf_buffer_free(&out);
    }
}

static void invalid_json_is_placed_and_explained(void **state) {
    static const char *const cases[][2] = {
        {"{\n \"a\": 1,\n}", "test:3: invalid JSON at column 1: a comma comes before"},
        {"[1,]", "a comma comes before"},
        {"{'a': 1}", "double quotes"},
        {"{\"a\": True}", "lower case"},
        {"{\"a\": 1\n \"b\": 2}", "test:2:"},
        {"{\"name\": \"say \"hi\" twice\"}", "a quote inside a string"},
        {"{\"path\": \"C:\\Users\"}", "backslash"},
        {"{\"name\": \"two\nlines\"}", "line break"},
        {"{} {}", "more text follows"},
        {"{\"a\": [1, 2", "cut off"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        rf_arena arena = {0};
        roof_error error;
        const rf_json *root;
        assert_refused(rf_json_parse("test", rf_str_of(cases[i][0]), &arena, &root, &error),
                       cases[i][1]);
        rf_arena_free(&arena);
    }
}

static void nesting_is_limited(void **state) {
    char text[RF_JSON_MAX_DEPTH + 1];
    memset(text, '[', sizeof text);
    rf_arena arena = {0};
    roof_error error;
    const rf_json *root;
    assert_refused(rf_json_parse("test", (rf_str){text, sizeof text}, &arena, &root, &error),
                   "nested more than 100 deep");
    rf_arena_free(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tree_keeps_values_and_order),
        cmocka_unit_test(a_stream_may_be_cut_anywhere),
        cmocka_unit_test(invalid_json_is_placed_and_explained),
        cmocka_unit_test(nesting_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
