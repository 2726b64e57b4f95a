/* One argument as it is typed: a number, a buffer, a tensor map or a struct. */
#include "predict/run/literals.h"

#include "base/quantity.h"

enum { LONGEST_BOX = 256 }; /* as cuTensorMapEncodeTiled demands */
static const double LARGEST_BUFFER = 0x1p46;

/* Takes what comes before the next comma outside brackets. */
rf_str rf_take_item(rf_str *rest) {
    size_t length = 0;
    for (int depth = 0; length < rest->length && (depth > 0 || rest->data[length] != ',');) {
        char c = rest->data[length++];
        depth += (c == '[' || c == '{' || c == '(') - (c == ']' || c == '}' || c == ')');
    }
    rf_str item = rf_str_trim(rf_str_head(*rest, length));
    *rest = rf_str_trim(rf_str_skip(*rest, length + 1));
    return item;
}

static roof_status read_type(rf_argument_reader *r, rf_str name, rf_type *type) {
    /* Each name of C's is followed by PTX's. */
    static const char *const names[] = {
        "f32",      "f32", "f64",  "f64", "f16",     "f16", "bf16",  "bf16", "f8",     "e4m3",
        "i8",       "s8",  "i16",  "s16", "i32",     "s32", "i64",   "s64",  "u8",     "u8",
        "u16",      "u16", "u32",  "u32", "u64",     "u64", "index", "s32",  "float",  "f32",
        "half",     "f16", "int",  "s32", "char",    "s8",  "bool",  "u8",   "double", "f64",
        "unsigned", "u32", "long", "s64", "index64", "s64",
    };
    name = rf_str_trim(name);
    *type = rf_type_named(name);
    for (size_t i = 0; i < RF_COUNT(names); i += 2)
        if (rf_str_equals_nocase(name, names[i]))
            *type = rf_type_named(rf_str_of(names[i + 1]));
    if (type->bits >= 8 && type->bits <= 64)
        return ROOF_OK;
    return rf_fail(r->error,
                   "unknown type '%.*s'; the types are f16, bf16, f32, f64, i8 to i64, u8 to u64 "
                   "and index",
                   RF_STR_ARGS(name));
}

static bool looks_real(rf_str text) {
    return rf_str_contains(text, ".") || rf_str_contains(text, "e-") ||
           rf_str_find_nocase(text, "inf") != RF_NOT_FOUND;
}

static bool read_hexadecimal(rf_str text, uint64_t *bits) {
    rf_literal literal;
    rf_lexer lexer = rf_lexer_of("", text, NULL);
    if (!rf_str_starts_nocase(text, "0x") || rf_lex_literal(&lexer, &literal) != ROOF_OK)
        return false;
    *bits = literal.bits;
    return lexer.kind == RF_TOKEN_END;
}

static roof_status read_number(rf_argument_reader *r, rf_str text, double *value) {
    text = rf_str_trim(text);
    bool negative = rf_str_starts(text, "-");
    if (rf_str_equals_nocase(rf_str_skip(text, negative), "inf")) {
        *value = negative ? -INFINITY : INFINITY;
        return ROOF_OK;
    }
    if (rf_str_equals_nocase(text, "true") || rf_str_equals_nocase(text, "false")) {
        *value = text.length == 4;
        return ROOF_OK;
    }
    uint64_t bits;
    if (read_hexadecimal(text, &bits)) {
        *value = (double)bits;
        return ROOF_OK;
    }
    if (looks_real(text) && rf_str_ends(text, "f"))
        text.length--;
    return rf_quantity_parse(text, ROOF_UNIT_NUMBER, '.', NULL, value, r->error);
}

void rf_put_bits(uint8_t *to, uint64_t bits, uint64_t bytes) {
    for (uint64_t i = 0; i < bytes && i < 8; i++)
        to[i] = (uint8_t)(bits >> 8 * i);
}

static roof_status read_scalar(rf_argument_reader *r, rf_str text, rf_type type, uint8_t *to) {
    uint64_t bits;
    /* A double cannot hold every 64-bit integer. */
    if (type.bits == 64 && !rf_is_real(type) && read_hexadecimal(text, &bits)) {
        rf_put_bits(to, bits, 8);
        return ROOF_OK;
    }
    double value;
    RF_TRY(read_number(r, text, &value));
    if (type.kind == RF_BITS && type.bits >= 16 && looks_real(text))
        type.kind = RF_FLOAT;
    if (rf_is_real(type)) {
        rf_put_bits(to, rf_real_bits(value, type), rf_type_bytes(type));
        return ROOF_OK;
    }
    double limit = ldexp(1, type.bits > 64 ? 64 : type.bits);
    if (value != floor(value) || value >= limit || value < -limit / 2)
        return rf_fail(r->error, "'%.*s' is not an integer of %u bits", RF_STR_ARGS(text),
                       type.bits);
    rf_put_bits(to, value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value, rf_type_bytes(type));
    return ROOF_OK;
}

/* "7", or "16i" for 0, 16, 32 and so on. */
static roof_status read_contents(rf_argument_reader *r, rf_str text, rf_device_buffer *buffer) {
    if (!rf_str_take(&text, "="))
        return rf_fail(r->error, "unexpected '%.*s' after the buffer", RF_STR_ARGS(text));
    buffer->filled = true;
    text = rf_str_trim(text);
    if (!rf_str_ends(text, "i"))
        return read_number(r, text, &buffer->start);
    text.length -= rf_str_ends(text, "*i") ? 2 : 1;
    buffer->step = 1;
    return text.length > 0 ? read_number(r, text, &buffer->step) : ROOF_OK;
}

/* Splits "f32[64]..." into the buffer's type, what is in the brackets and what follows. */
static roof_status read_brackets(rf_argument_reader *r, rf_str *text, rf_device_buffer *buffer,
                                 rf_str *inside) {
    size_t open = rf_str_find(*text, "[");
    size_t close = rf_str_find(*text, "]");
    if (close == RF_NOT_FOUND || close < open)
        return rf_fail(r->error, "'%.*s' lacks its ']'", RF_STR_ARGS(*text));
    if (!rf_str_equals(rf_str_trim(rf_str_head(*text, open)), "bytes"))
        RF_TRY(read_type(r, rf_str_head(*text, open), &buffer->element));
    *inside = rf_str_trim(rf_str_skip(rf_str_head(*text, close), open + 1));
    *text = rf_str_trim(rf_str_skip(*text, close + 1));
    return ROOF_OK;
}

static roof_status set_length(rf_argument_reader *r, rf_device_buffer *buffer, double count) {
    if (count * rf_type_bytes(buffer->element) > LARGEST_BUFFER || count == 0)
        return rf_fail(r->error, "a buffer has from 1 element to 64 TiB");
    rf_size_buffer(r->arguments, buffer, (uint64_t)count * rf_type_bytes(buffer->element));
    return ROOF_OK;
}

void rf_size_buffer(rf_arguments *arguments, rf_device_buffer *buffer, uint64_t bytes) {
    uint64_t count =
        bytes / (buffer->element.kind == RF_NO_TYPE ? 4 : rf_type_bytes(buffer->element));
    buffer->bytes = bytes;
    if (count > arguments->most_elements)
        arguments->most_elements = count;
}

static bool is_buffer(rf_str text) {
    return rf_str_equals(text, "_") || rf_str_starts(text, "buffer") ||
           (rf_str_contains(text, "[") && text.data[0] != '{');
}

static roof_status add_buffer(rf_argument_reader *r, rf_device_buffer **buffer, uint64_t *base) {
    rf_arguments *arguments = r->arguments;
    *base = rf_buffer_base(arguments->buffers.count);
    *buffer = rf_push(&arguments->buffers);
    if (!*buffer)
        return rf_fail_memory(r->error);
    (*buffer)->name = rf_arena_printf(&arguments->arena, "argument %zu", r->position);
    return ROOF_OK;
}

/* "buffer2" is the second buffer of the list again. */
static roof_status read_repeat(rf_argument_reader *r, rf_str *text, rf_device_buffer **buffer,
                               uint64_t *base) {
    size_t variables = r->program->globals.count, number = 0;
    for (; text->length > 0 && rf_is_digit(text->data[0]) && number < RF_PTX_MAX_BUFFERS;
         *text = rf_str_skip(*text, 1))
        number = 10 * number + (size_t)(text->data[0] - '0');
    if (number == 0 || variables + number > r->arguments->buffers.count)
        return rf_fail(r->error,
                       "buffer1, buffer2 and so on repeat a buffer of an earlier argument");
    *buffer = &r->arguments->buffers.items[variables + number - 1];
    *base = rf_buffer_base(variables + number - 1);
    *text = rf_str_trim(*text);
    return ROOF_OK;
}

static roof_status read_texture(rf_argument_reader *r, rf_str text, uint8_t *to);

static roof_status read_buffer(rf_argument_reader *r, rf_str text, uint8_t *to) {
    if (rf_str_take(&text, "texture("))
        return read_texture(r, text, to);
    rf_device_buffer *buffer;
    uint64_t base;
    rf_str size = {"", 0};
    double count, skipped = 0;
    if (rf_str_take(&text, "buffer")) {
        RF_TRY(read_repeat(r, &text, &buffer, &base));
    } else {
        RF_TRY(add_buffer(r, &buffer, &base));
        if (rf_str_equals(text, "_"))
            text.length = 0;
        else
            RF_TRY(read_brackets(r, &text, buffer, &size));
    }
    if (size.length > 0) {
        RF_TRY(rf_quantity_parse(size, ROOF_UNIT_COUNT, '.', NULL, &count, r->error));
        RF_TRY(set_length(r, buffer, count));
    }
    if (rf_str_take(&text, "+")) {
        size = rf_str_head(text, rf_str_find(text, "="));
        text = rf_str_skip(text, size.length);
        RF_TRY(rf_quantity_parse(size, ROOF_UNIT_COUNT, '.', NULL, &skipped, r->error));
        skipped *= rf_type_bytes(buffer->element);
        if (skipped > (buffer->bytes ? (double)buffer->bytes : LARGEST_BUFFER))
            return rf_fail(r->error, "the offset is past the end of the buffer");
    }
    rf_put_bits(to, base + (uint64_t)skipped, 8);
    return text.length > 0 ? read_contents(r, text, buffer) : ROOF_OK;
}

/* "4096x64", outermost first, into `lengths`, innermost first. */
static roof_status read_lengths(rf_argument_reader *r, rf_str text, double *lengths,
                                uint32_t *count) {
    rf_str part;
    for (*count = 0; rf_str_split(&text, 'x', &part); ++*count) {
        if (*count == RF_TENSOR_MAP_RANK)
            return rf_fail(r->error, "there are at most %d dimensions", RF_TENSOR_MAP_RANK);
        memmove(lengths + 1, lengths, *count * sizeof *lengths);
        RF_TRY(rf_quantity_parse(part, ROOF_UNIT_COUNT, '.', NULL, lengths, r->error));
        if (!(lengths[0] >= 1 && lengths[0] <= UINT32_MAX))
            return rf_fail(r->error, "lengths run from 1 to 2^32 - 1");
    }
    return ROOF_OK;
}

static bool read_texture_option(rf_str word, rf_texture *texture) {
    if (rf_str_take(&word, "channels=")) {
        texture->channels = word.length == 1 ? (uint32_t)(word.data[0] - '0') : 0;
        return texture->channels == 1 || texture->channels == 2 || texture->channels == 4;
    }
    if (rf_str_equals(word, "pitched"))
        return (texture->pitch = 1);
    bool *flag = rf_str_equals(word, "normalized") ? &texture->normalized
                 : rf_str_equals(word, "wrap")     ? &texture->wraps
                 : rf_str_equals(word, "linear")   ? &texture->filtered
                                                   : NULL;
    return flag && (*flag = true);
}

/* What follows "texture(". */
static roof_status read_texture(rf_argument_reader *r, rf_str text, uint8_t *to) {
    rf_device_buffer *buffer;
    uint64_t base;
    double sizes[RF_TENSOR_MAP_RANK] = {1, 1, 1};
    uint32_t rank;
    bool valid = rf_str_ends(text, ")");
    text.length -= valid;
    rf_str item = rf_take_item(&text), lengths;
    RF_TRY(add_buffer(r, &buffer, &base));
    RF_TRY(read_brackets(r, &item, buffer, &lengths));
    RF_TRY(read_lengths(r, lengths, sizes, &rank));
    rf_texture texture = {{(uint32_t)sizes[0], (uint32_t)sizes[1], (uint32_t)sizes[2]},
                          1,
                          rf_type_bytes(buffer->element)};
    while (valid && text.length > 0)
        valid = read_texture_option(rf_take_item(&text), &texture);
    if (!valid || item.length > 0 || rank == 0 || rank > 3 || texture.channel_bytes > 4)
        return rf_fail(r->error, "write a texture as texture(f32[512x512]), with any of "
                                 "channels=4, pitched, normalized, wrap and linear after a comma");
    texture.pitch *= texture.sizes[0] * rf_texel_bytes(&texture);
    buffer->texture = texture;
    rf_put_bits(to, base, 8);
    return set_length(r, buffer, sizes[0] * sizes[1] * sizes[2] * texture.channels);
}

typedef struct map_text {
    double sizes[RF_TENSOR_MAP_RANK], box[RF_TENSOR_MAP_RANK], strides[RF_TENSOR_MAP_RANK];
    uint32_t rank, box_rank, stride_count;
} map_text;

static roof_status read_map_text(rf_argument_reader *r, rf_str text, rf_device_buffer *buffer,
                                 map_text *map) {
    static const char form[] = "write a tensor map as tensormap(bf16[4096x4096],box=128x64)";
    if (!rf_str_take(&text, "tensormap(") || !rf_str_ends(text, ")") || !rf_str_contains(text, "["))
        return rf_fail(r->error, form);
    text.length--;
    rf_str item = rf_take_item(&text), sizes;
    RF_TRY(read_brackets(r, &item, buffer, &sizes));
    RF_TRY(read_lengths(r, sizes, map->sizes, &map->rank));
    while (item.length == 0 && text.length > 0) {
        item = rf_take_item(&text);
        if (rf_str_take(&item, "box="))
            RF_TRY(read_lengths(r, item, map->box, &map->box_rank));
        else if (rf_str_take(&item, "strides="))
            RF_TRY(read_lengths(r, item, map->strides, &map->stride_count));
        else
            return rf_fail(r->error, "a tensor map takes box= and strides=, not '%.*s'",
                           RF_STR_ARGS(item));
        item.length = 0;
    }
    if (item.length > 0 || map->rank == 0 || map->box_rank == 0)
        return rf_fail(r->error, form);
    if (map->box_rank != map->rank || (map->stride_count > 0 && map->stride_count != map->rank))
        return rf_fail(r->error,
                       "the tensor has %u dimensions, and so must its box and its strides",
                       map->rank);
    return ROOF_OK;
}

static roof_status read_tensor_map(rf_argument_reader *r, rf_str text, rf_tensor_map *map) {
    rf_device_buffer *buffer;
    map_text typed = {0};
    *map = (rf_tensor_map){.mark = RF_TENSOR_MAP_MARK};
    RF_TRY(add_buffer(r, &buffer, &map->address));
    RF_TRY(read_map_text(r, text, buffer, &typed));
    double dense = 1, elements = 1;
    for (; map->rank < typed.rank; map->rank++) {
        uint32_t i = map->rank;
        double stride = typed.stride_count > 0 ? typed.strides[i] : dense;
        if (typed.box[i] > LONGEST_BOX || (i == 0 && stride != 1))
            return rf_fail(r->error, "a box is at most %d elements long, and the last stride is 1",
                           LONGEST_BOX);
        map->sizes[i] = (uint32_t)typed.sizes[i];
        map->box[i] = (uint32_t)typed.box[i];
        map->strides[i] = (uint64_t)fmin(stride, LARGEST_BUFFER) * rf_type_bytes(buffer->element);
        elements += (typed.sizes[i] - 1) * stride;
        dense *= typed.sizes[i];
    }
    return set_length(r, buffer, elements);
}

/* Where a kernel takes a pointer to the map, it gets a buffer of its own. */
static roof_status place_tensor_map(rf_argument_reader *r, rf_str text, uint8_t *to,
                                    uint64_t room) {
    rf_tensor_map *map = rf_arena_new(&r->arguments->arena, rf_tensor_map, 1);
    if (!map)
        return rf_fail_memory(r->error);
    if (room != 8 && room < RF_TENSOR_MAP_BYTES)
        return rf_fail(r->error, "a tensor map takes %d bytes, or a pointer", RF_TENSOR_MAP_BYTES);
    RF_TRY(read_tensor_map(r, text, map));
    if (room != 8) {
        memcpy(to, map, sizeof *map);
        return ROOF_OK;
    }
    rf_device_buffer *holder;
    uint64_t base;
    RF_TRY(add_buffer(r, &holder, &base));
    holder->bytes = RF_TENSOR_MAP_BYTES;
    holder->map = map;
    rf_put_bits(to, base, 8);
    return ROOF_OK;
}

/* A member is a buffer, a tensor map, TYPE:NUMBER, or a bare number, which is an i32 or an f32. */
static roof_status read_member(rf_argument_reader *r, rf_str text, uint8_t *to, uint64_t size,
                               uint64_t *used) {
    rf_type type = {looks_real(text) ? RF_FLOAT : RF_SIGNED, 32, 1};
    size_t colon = rf_str_find(text, ":");
    if (!is_buffer(text) && colon != RF_NOT_FOUND) {
        RF_TRY(read_type(r, rf_str_head(text, colon), &type));
        text = rf_str_skip(text, colon + 1);
    }
    bool is_map = rf_str_starts(text, "tensormap");
    uint64_t bytes = is_map ? RF_TENSOR_MAP_BYTES : is_buffer(text) ? 8 : rf_type_bytes(type);
    uint64_t alignment = is_map ? RF_TENSOR_MAP_ALIGNMENT : bytes;
    uint64_t offset = (*used + alignment - 1) / alignment * alignment;
    *used = offset + bytes;
    if (*used > size)
        return rf_fail(r->error, "the members take more than the struct's %llu bytes",
                       (unsigned long long)size);
    if (is_map)
        return place_tensor_map(r, text, to + offset, bytes);
    return is_buffer(text) ? read_buffer(r, text, to + offset)
                           : read_scalar(r, text, type, to + offset);
}

static roof_status read_struct(rf_argument_reader *r, rf_str text, const rf_declaration *parameter,
                               uint8_t *to) {
    if (!rf_str_ends(text, "}"))
        return rf_fail(r->error, "'%.*s' lacks its '}'", RF_STR_ARGS(text));
    rf_str rest = rf_str_trim(rf_str_head(rf_str_skip(text, 1), text.length - 2));
    uint64_t used = 0;
    while (rest.length > 0)
        RF_TRY(read_member(r, rf_take_item(&rest), to, parameter->bytes, &used));
    if (used > 0 && used + parameter->alignment <= parameter->bytes)
        return rf_fail(r->error,
                       "the members fill %llu of the struct's %llu bytes; write a wide one as "
                       "i64:5 or f64:0.5",
                       (unsigned long long)used, (unsigned long long)parameter->bytes);
    return ROOF_OK;
}

roof_status rf_read_argument(rf_argument_reader *r, rf_str text, rf_parameter_use use) {
    const rf_program *program = r->program;
    const rf_declaration *parameter =
        rf_parameter(program->module, program->kernel, r->position - 1);
    uint8_t *to = r->arguments->parameters + program->parameter_offsets[r->position - 1];
    if (text.length == 0)
        return rf_fail(r->error, "it is missing");
    if (text.data[0] == '{')
        return read_struct(r, text, parameter, to);
    if (rf_str_starts(text, "tensormap"))
        return place_tensor_map(r, text, to, parameter->bytes);
    if (is_buffer(text) && parameter->bytes == 8 && !rf_is_real(parameter->type))
        return read_buffer(r, text, to);
    if (rf_str_equals(text, "_") && use == RF_PARAMETER_UNUSED)
        return ROOF_OK;
    if (parameter->is_array && (parameter->bytes > 8 || parameter->bytes % 2 || is_buffer(text)))
        return rf_fail(r->error, "it is a struct; list its members, as in {f32[64],3,f64:0.5}");
    if (is_buffer(text))
        return rf_fail(r->error, "it is a number, not a buffer");
    if (parameter->is_pointer && !rf_str_equals(text, "0"))
        return rf_fail(r->error, "it is a pointer; write _ or f32[N] for a buffer, or 0 for NULL");
    uint64_t used = 0;
    if (rf_str_contains(text, ":"))
        return read_member(r, text, to, parameter->bytes, &used);
    rf_type whole = {RF_BITS, (uint8_t)(8 * parameter->bytes), 1};
    return read_scalar(r, text, parameter->is_array ? whole : parameter->type, to);
}
