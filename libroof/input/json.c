#include "input/json.h"

#include "base/number.h"

#include <yajl/yajl_parse.h>

struct rf_json_stream {
    yajl_handle parser;
    const char *name;
    rf_json_handler *handler;
    void *context;
    size_t depth;
    size_t line, column; /* after the bytes that were parsed, from 1 and from 0 */
    rf_json_kind last;   /* the latest token */
    roof_status status;  /* of the handler */
    roof_error *error;
};

static int emit(void *context, rf_json_kind kind, const void *text, size_t length) {
    rf_json_stream *stream = context;
    stream->depth -= kind == RF_JSON_END;
    rf_json_token token = {kind, stream->depth, {text, length}};
    stream->depth += kind == RF_JSON_ARRAY || kind == RF_JSON_OBJECT;
    stream->last = kind;
    if (stream->depth > RF_JSON_MAX_DEPTH)
        stream->status = rf_fail_limit(stream->error, stream->name, 0,
                                       "the JSON is nested more than %d deep", RF_JSON_MAX_DEPTH);
    else
        stream->status = stream->handler(stream->context, &token, stream->error);
    return stream->status == ROOF_OK;
}

static int on_null(void *stream) {
    return emit(stream, RF_JSON_NULL, "", 0);
}

static int on_boolean(void *stream, int truth) {
    const char *text = truth ? "true" : "false";
    return emit(stream, RF_JSON_BOOLEAN, text, strlen(text));
}

static int on_number(void *stream, const char *text, size_t length) {
    return emit(stream, RF_JSON_NUMBER, text, length);
}

static int on_string(void *stream, const unsigned char *text, size_t length) {
    return emit(stream, RF_JSON_STRING, text, length);
}

static int on_key(void *stream, const unsigned char *text, size_t length) {
    return emit(stream, RF_JSON_KEY, text, length);
}

static int on_object(void *stream) {
    return emit(stream, RF_JSON_OBJECT, "", 0);
}

static int on_array(void *stream) {
    return emit(stream, RF_JSON_ARRAY, "", 0);
}

static int on_end(void *stream) {
    return emit(stream, RF_JSON_END, "", 0);
}

static const yajl_callbacks CALLBACKS = {
    .yajl_null = on_null,
    .yajl_boolean = on_boolean,
    .yajl_number = on_number,
    .yajl_string = on_string,
    .yajl_start_map = on_object,
    .yajl_map_key = on_key,
    .yajl_end_map = on_end,
    .yajl_start_array = on_array,
    .yajl_end_array = on_end,
};

rf_json_stream *rf_json_stream_new(const char *name, rf_json_handler *handler, void *context) {
    rf_json_stream *stream = malloc(sizeof *stream);
    if (!stream)
        return NULL;
    *stream =
        (rf_json_stream){yajl_alloc(&CALLBACKS, NULL, stream), name, handler, context, .line = 1};
    yajl_config(stream->parser, yajl_dont_validate_strings, 1);
    yajl_config(stream->parser, yajl_allow_comments, 1);
    return stream;
}

void rf_json_stream_free(rf_json_stream *stream) {
    if (stream)
        yajl_free(stream->parser);
    free(stream);
}

static void advance(rf_json_stream *stream, rf_str bytes) {
    const char *newline;
    while (bytes.length && (newline = memchr(bytes.data, '\n', bytes.length))) {
        stream->line++;
        stream->column = 0;
        bytes = rf_str_skip(bytes, (size_t)(newline - bytes.data) + 1);
    }
    stream->column += bytes.length;
}

/* What is usually behind yajl's complaint. `seen` is the byte at which it stopped. */
static const char *likely_cause(const rf_json_stream *stream, const char *complaint, char seen) {
    static const struct {
        const char *complaint, *cause;
    } causes[] = {
        {"inside a string, '\\'", "a backslash in a string is not doubled"},
        {"non-hex", "a backslash in a string is not doubled"},
        {"invalid character inside string",
         "a string holds a raw line break or tab, or lacks its closing quote"},
        {"trailing garbage", "more text follows the end of the JSON"},
        {"must be followed by a colon", "a colon is missing after a key"},
        {"malformed number", "a number is malformed"},
    };
    for (size_t i = 0; i < RF_COUNT(causes); i++)
        if (strstr(complaint, causes[i].complaint))
            return causes[i].cause;
    if (seen == '\'')
        return "strings need double quotes; this may be a printed Python dict";
    if (seen == '}' || seen == ']')
        return "a comma comes before a closing bracket, or the brackets do not match";
    if (strstr(complaint, "lexical") && stream->last != RF_JSON_STRING)
        return "a word is not in quotes; JSON has only true, false and null, in lower case";
    return "a comma is missing, or a quote inside a string is not escaped";
}

roof_status rf_json_stream_feed(rf_json_stream *stream, rf_str bytes, roof_error *error) {
    stream->error = error;
    yajl_status status =
        yajl_parse(stream->parser, (const unsigned char *)bytes.data, bytes.length);
    if (status == yajl_status_client_canceled)
        return stream->status;
    if (status == yajl_status_ok) {
        advance(stream, bytes);
        return ROOF_OK;
    }
    rf_str read = rf_str_head(bytes, yajl_get_bytes_consumed(stream->parser));
    advance(stream, read);
    unsigned char *complaint = yajl_get_error(stream->parser, 0, NULL, 0);
    const char *cause = likely_cause(stream, complaint ? (const char *)complaint : "",
                                     (char)(read.length ? read.data[read.length - 1] : ' '));
    yajl_free_error(stream->parser, complaint);
    return rf_fail_at(error, stream->name, stream->line, "invalid JSON at column %zu: %s",
                      stream->column ? stream->column : 1, cause);
}

roof_status rf_json_stream_finish(rf_json_stream *stream, roof_error *error) {
    stream->error = error;
    yajl_status status = yajl_complete_parse(stream->parser);
    if (status == yajl_status_error)
        return rf_fail_at(error, stream->name, stream->line,
                          "the JSON stops before its end; the file is cut off");
    return stream->status;
}

typedef struct builder {
    rf_arena *arena;
    const char *key;
    rf_json top; /* holds the root */
    struct {
        rf_json *parent, *last;
    } levels[RF_JSON_MAX_DEPTH + 2];
} builder;

static roof_status build(void *context, const rf_json_token *token, roof_error *error) {
    builder *tree = context;
    if (token->kind == RF_JSON_KEY)
        tree->key = rf_arena_copy(tree->arena, token->text);
    if (token->kind == RF_JSON_KEY || token->kind == RF_JSON_END)
        return ROOF_OK;
    rf_json *node = rf_arena_new(tree->arena, rf_json, 1);
    const char *text = token->text.length ? rf_arena_copy(tree->arena, token->text) : "";
    if (tree->arena->failed)
        return rf_fail_memory(error);
    *node = (rf_json){token->kind, tree->key, text, ROOF_UNKNOWN};
    tree->key = "";
    rf_str digits = token->text;
    if (token->kind == RF_JSON_BOOLEAN)
        node->number = text[0] == 't';
    else if (token->kind == RF_JSON_NUMBER && !rf_number_take(&digits, &node->number))
        node->number = ROOF_UNKNOWN;

    rf_json *parent = tree->levels[token->depth].parent, *last = tree->levels[token->depth].last;
    *(parent->count++ ? &last->next : &parent->first) = node;
    tree->levels[token->depth].last = node;
    tree->levels[token->depth + 1].parent = node;
    return ROOF_OK;
}

/* Python's json module writes these words where a number is not finite. */
static roof_status feed_python(rf_json_stream *stream, rf_str text, roof_error *error) {
    size_t fed = 0;
    bool quoted = false;
    for (size_t i = 0; i < text.length; i++) {
        rf_str rest = rf_str_skip(text, i);
        char c = text.data[i];
        quoted ^= c == '"';
        i += quoted && c == '\\';
        if (quoted || !(c == '-' || c == 'I' || c == 'N'))
            continue;
        if (rf_str_take(&rest, "Infinity") || rf_str_take(&rest, "-Infinity") ||
            rf_str_take(&rest, "NaN")) {
            RF_TRY(rf_json_stream_feed(stream, (rf_str){text.data + fed, i - fed}, error));
            RF_TRY(rf_json_stream_feed(stream, rf_str_of("null"), error));
            fed = text.length - rest.length;
            i = fed - 1;
        }
    }
    RF_TRY(rf_json_stream_feed(stream, rf_str_skip(text, fed), error));
    return rf_json_stream_finish(stream, error);
}

roof_status rf_json_parse(const char *name, rf_str text, rf_arena *arena, const rf_json **root,
                          roof_error *error) {
    if (text.length > (size_t)RF_JSON_MAX_TREE_MIB << 20)
        return rf_fail_limit(error, name, 0, "the JSON is larger than the limit of %d MiB",
                             RF_JSON_MAX_TREE_MIB);
    builder tree = {arena, ""};
    tree.levels[0].parent = &tree.top;
    rf_json_stream *stream = rf_json_stream_new(name, build, &tree);
    roof_status status = stream ? feed_python(stream, text, error) : rf_fail_memory(error);
    rf_json_stream_free(stream);
    *root = tree.top.first;
    return status;
}

const rf_json *rf_json_get(const rf_json *object, const char *key) {
    const rf_json *found = NULL;
    if (object && object->kind == RF_JSON_OBJECT)
        for (const rf_json *member = object->first; member; member = member->next)
            if (member->key[0] == key[0] && strcmp(member->key, key) == 0)
                found = member;
    return found;
}

double rf_json_number(const rf_json *object, const char *key) {
    const rf_json *member = rf_json_get(object, key);
    return member && member->kind == RF_JSON_NUMBER ? member->number : ROOF_UNKNOWN;
}

const char *rf_json_string(const rf_json *object, const char *key) {
    const rf_json *member = rf_json_get(object, key);
    return member && member->kind == RF_JSON_STRING ? member->text : NULL;
}

bool rf_json_is_true(const rf_json *object, const char *key) {
    const rf_json *member = rf_json_get(object, key);
    return member && member->kind == RF_JSON_BOOLEAN && member->number == 1;
}
