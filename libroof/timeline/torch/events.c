/* A trace has tens of millions of tokens, so each costs a few comparisons and at most one copy. */
#include "timeline/torch/events.h"

typedef struct key {
    const char *name;
    size_t length;
    rf_trace_field field;
} key;

#define KEY(name, field) \
    { name, sizeof(name) - 1, RF_FIELD_##field }

static const key event_keys[] = {
    KEY("ph", PHASE),   KEY("cat", CATEGORY), KEY("name", NAME),    KEY("pid", PROCESS),
    KEY("tid", THREAD), KEY("ts", START),     KEY("dur", DURATION), {0},
};

static const key argument_keys[] = {
    KEY("correlation", CORRELATION),
    KEY("Input Dims", DIMS),
    KEY("Input dims", DIMS),
    KEY("Input type", TYPES),
    KEY("Input Strides", STRIDES),
    KEY("Concrete Inputs", VALUES),
    KEY("device", DEVICE),
    KEY("stream", STREAM),
    KEY("bytes", BYTES),
    KEY("registers per thread", REGISTERS),
    KEY("shared memory", SHARED),
    KEY("grid", GRID),
    KEY("block", BLOCK),
    {0},
};

static const key gpu_and_rank_keys[] = {
    KEY("id", ID),
    KEY("name", NAME),
    KEY("totalGlobalMem", MEMORY),
    KEY("computeMajor", MAJOR),
    KEY("computeMinor", MINOR),
    KEY("numSms", SMS),
    KEY("warpSize", WARP_SIZE),
    KEY("rank", RANK),
    KEY("world_size", WORLD_SIZE),
    {0},
};

static rf_trace_field field_named(const key *keys, rf_str name) {
    for (; keys->name; keys++)
        if (keys->length == name.length && keys->name[0] == name.data[0] &&
            memcmp(keys->name, name.data, name.length) == 0)
            return keys->field;
    return RF_FIELD_COUNT;
}

static void enter_part(rf_trace_parser *parser, rf_str name) {
    static const struct {
        const char *name;
        rf_trace_part part;
        size_t record_depth;
    } parts[] = {
        {"traceEvents", RF_PART_EVENTS, 2},
        {"deviceProperties", RF_PART_GPUS, 2},
        {"distributedInfo", RF_PART_RANK, 1},
    };
    parser->part = RF_PART_OTHER;
    parser->record_depth = 2;
    for (size_t i = 0; i < RF_COUNT(parts); i++) {
        if (rf_str_equals(name, parts[i].name)) {
            parser->part = parts[i].part;
            parser->record_depth = parts[i].record_depth;
        }
    }
    parser->saw_events |= parser->part == RF_PART_EVENTS;
}

static void read_key(rf_trace_parser *parser, const rf_json_token *token) {
    parser->field = RF_FIELD_COUNT;
    parser->field_depth = token->depth;
    if (token->depth == 1) {
        enter_part(parser, token->text);
    } else if (token->depth == parser->record_depth + 1) {
        bool event = parser->part == RF_PART_EVENTS;
        parser->field = field_named(event ? event_keys : gpu_and_rank_keys, token->text);
        parser->in_arguments =
            event && token->text.length == 4 && rf_str_equals(token->text, "args");
    } else if (token->depth == parser->record_depth + 2 && parser->in_arguments) {
        parser->field = field_named(argument_keys, token->text);
    }
    if (parser->field != RF_FIELD_COUNT)
        parser->texts[parser->field].length = 0;
}

/* Real numbers, such as an optimiser's step size, differ in each step and tell nothing of shapes.
 */
static bool is_real_value(const rf_trace_parser *parser, rf_str text) {
    return parser->field == RF_FIELD_VALUES && text.length && memchr(text.data, '.', text.length);
}

static roof_status read_value(rf_trace_parser *parser, const rf_json_token *token,
                              roof_error *error) {
    rf_buffer *text = &parser->texts[parser->field];
    if (token->depth == parser->field_depth) {
        if (token->kind == RF_JSON_ARRAY)
            return ROOF_OK;
        rf_buffer_add(text, token->text);
        parser->field = RF_FIELD_COUNT;
    } else if (token->kind == RF_JSON_ARRAY || token->kind == RF_JSON_END) {
        rf_buffer_putc(text, token->kind == RF_JSON_ARRAY ? '[' : ']');
    } else {
        if (!is_real_value(parser, token->text))
            rf_buffer_add(text, token->text);
        rf_buffer_putc(text, ';');
    }
    /* Nothing that the profiler writes comes near this. */
    enum { LONGEST_FIELD = 16 << 20 };
    if (text->length > LONGEST_FIELD)
        return rf_fail_as(error, ROOF_ERROR_LIMIT, "an event has a value of more than 16 MiB");
    return text->failed ? rf_fail_memory(error) : ROOF_OK;
}

roof_status rf_trace_token(void *context, const rf_json_token *token, roof_error *error) {
    rf_trace_parser *parser = context;
    parser->tokens++;
    if (token->depth == 0) {
        /* The format also allows a bare list of events. */
        bool bare = token->kind == RF_JSON_ARRAY;
        parser->part = bare ? RF_PART_EVENTS : RF_PART_OTHER;
        parser->record_depth = 1;
        parser->saw_events |= bare;
        parser->is_over = token->kind == RF_JSON_END;
        parser->field = RF_FIELD_COUNT;
    } else if (token->kind == RF_JSON_KEY) {
        read_key(parser, token);
    } else if (parser->field != RF_FIELD_COUNT) {
        return read_value(parser, token, error);
    } else if (token->depth == parser->record_depth && parser->part != RF_PART_OTHER) {
        if (token->kind == RF_JSON_END)
            return parser->visit(parser, error);
        for (size_t i = 0; i < RF_FIELD_COUNT; i++)
            parser->texts[i].length = 0;
    }
    return ROOF_OK;
}

void rf_trace_parser_free(rf_trace_parser *parser) {
    for (size_t i = 0; i < RF_FIELD_COUNT; i++)
        rf_buffer_free(&parser->texts[i]);
}
