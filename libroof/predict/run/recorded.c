/* The arguments of a launch that a running program makes, and the text that repeats them. */
#include "base/demangle.h"
#include "base/number.h"
#include "predict/run/literals.h"

/* A buffer is searched this far for pointers to others, if the kernel follows any. */
enum { SEARCHED_BYTES = 4096 };

/* The pointers whose buffers get a type: C++'s name, that of --args, and PTX's. */
static const char *const element_types[][3] = {
    {"float", "f32", "f32"},     {"double", "f64", "f64"},
    {"int", "i32", "s32"},       {"unsigned int", "u32", "u32"},
    {"long", "i64", "s64"},      {"unsigned long", "u64", "u64"},
    {"long long", "i64", "s64"}, {"unsigned long long", "u64", "u64"},
    {"__half", "f16", "f16"},    {"__nv_bfloat16", "bf16", "bf16"},
    {"short", "i16", "s16"},     {"unsigned short", "u16", "u16"},
    {"char", "i8", "s8"},        {"unsigned char", "u8", "u8"},
};

static uint64_t bits_at(const uint8_t *bytes, uint64_t width) {
    uint64_t bits = 0;
    while (width-- > 0)
        bits = bits << 8 | bytes[width];
    return bits;
}

static size_t find_buffer(const rf_arguments *arguments, uint64_t address) {
    for (size_t i = 0; i < arguments->buffers.count; i++)
        if (arguments->buffers.items[i].recorded.address == address)
            return i;
    return RF_NOT_FOUND;
}

typedef struct recorder {
    rf_arguments *arguments;
    const char *name; /* for new buffers */
    rf_type element;
    bool stored, indirect;
} recorder;

/* Turns a word that points into the program's device memory into an address of the interpreter. */
static void adopt(const recorder *r, uint8_t *word) {
    rf_arguments *arguments = r->arguments;
    rf_recorded_memory memory;
    uint64_t address = bits_at(word, 8);
    if (!arguments->recording->allocation(arguments->recording->context, address, &memory))
        return;
    size_t index = find_buffer(arguments, memory.address);
    if (index == RF_NOT_FOUND) {
        index = arguments->buffers.count;
        rf_device_buffer *added = index < RF_PTX_MAX_BUFFERS ? rf_push(&arguments->buffers) : NULL;
        arguments->arena.failed |= !added && index < RF_PTX_MAX_BUFFERS;
        if (!added)
            return;
        bool whole = (memory.bytes | (address - memory.address)) % rf_type_bytes(r->element) == 0;
        *added = (rf_device_buffer){r->name, .element = whole ? r->element : (rf_type){0},
                                    .texture = memory.texture, .recorded = memory,
                                    .indirect = r->indirect};
        rf_size_buffer(arguments, added, memory.bytes);
    }
    arguments->buffers.items[index].stored |= r->stored;
    rf_put_bits(word, rf_buffer_base(index) + address - memory.address, 8);
}

static rf_type pointed_type(rf_str type) {
    for (size_t i = 0; i < RF_COUNT(element_types); i++) {
        rf_str rest = type;
        if (rf_str_take(&rest, element_types[i][0]) &&
            (rf_str_equals(rest, "*") || rf_str_equals(rest, " const*")))
            return rf_type_named(rf_str_of(element_types[i][2]));
    }
    return (rf_type){0};
}

static void record_parameters(const rf_program *program, const rf_str *names,
                              const rf_effects *effects, rf_arguments *arguments) {
    rf_arena *arena = &arguments->arena;
    rf_str types = rf_parameter_types(rf_demangle(arena, program->kernel->name));
    for (size_t i = 0; i < program->kernel->parameters; i++) {
        uint64_t start = program->parameter_offsets[i];
        const rf_declaration *parameter = rf_parameter(program->module, program->kernel, i);
        uint64_t end = start + parameter->bytes;
        /* Padding holds whatever was on the stack. */
        for (uint64_t at = start; at < end; at++)
            if (effects->parameters[at] || !parameter->is_array)
                arguments->parameters[at] = arguments->recording->parameters[at];
        const char *name = names[i].length > 0 ? rf_arena_copy(arena, names[i])
                                               : rf_arena_printf(arena, "argument %zu", i + 1);
        recorder r = {arguments, name, pointed_type(rf_take_parameter_type(&types))};
        for (uint64_t at = (start + 7) / 8 * 8; at + 8 <= end; at += 8) {
            r.stored = effects->stores_anywhere || effects->parameters[at] & RF_BYTE_STORED;
            adopt(&r, arguments->parameters + at);
        }
    }
}

static void record_constant(const rf_placed *variable, const rf_effects *effects,
                            rf_arguments *arguments) {
    const rf_recording *recording = arguments->recording;
    const rf_declaration *declaration = variable->declaration;
    rf_recorded_memory memory;
    if (variable->address + declaration->bytes > arguments->constant_bytes ||
        !recording->variable(recording->context, declaration->name, &memory) ||
        memory.known_to <= memory.known_from || memory.known_to > declaration->bytes)
        return;
    uint64_t start = variable->address + memory.known_from,
             end = variable->address + memory.known_to;
    if (!recording->read(recording->context, memory.address + memory.known_from,
                         arguments->constants + start, (size_t)(end - start)))
        return;
    memset(arguments->constants_known + start, 1, (size_t)(end - start));
    recorder r = {arguments, rf_demangle(&arguments->arena, declaration->name),
                  .stored = effects->stores_indirectly, .indirect = true};
    for (uint64_t at = (start + 7) / 8 * 8; at + 8 <= end; at += 8)
        adopt(&r, arguments->constants + at);
}

/* The buffers that this finds are searched in their turn. */
static void record_pointed_to(const rf_effects *effects, rf_arguments *arguments) {
    const rf_recording *recording = arguments->recording;
    for (size_t i = 0; i < arguments->buffers.count; i++) {
        rf_device_buffer buffer = arguments->buffers.items[i];
        recorder r = {arguments, "a buffer that another points to",
                      .stored = effects->stores_indirectly, .indirect = true};
        uint64_t start = (buffer.recorded.known_from + 7) / 8 * 8;
        uint8_t word[8];
        for (uint64_t at = start; buffer.element.kind == RF_NO_TYPE &&
                                  at < start + SEARCHED_BYTES && at + 8 <= buffer.recorded.known_to;
             at += 8)
            if (recording->read(recording->context, buffer.recorded.address + at, word, 8))
                adopt(&r, word);
    }
}

bool rf_arguments_record(const rf_program *program, const rf_effects *effects,
                         const roof_input *source, const rf_recording *recording,
                         rf_arguments *arguments) {
    const rf_str *names = rf_parameter_names(program, source, &arguments->arena);
    if (!names)
        return false;
    arguments->recording = recording;
    for (size_t i = 0; i < program->globals.count; i++) {
        rf_device_buffer *buffer = &arguments->buffers.items[i];
        recording->variable(recording->context, program->globals.items[i].declaration->name,
                            &buffer->recorded);
        buffer->table = buffer->recorded.written ? NULL : buffer->table;
    }
    record_parameters(program, names, effects, arguments);
    for (size_t i = 0; i < program->constants.count; i++)
        record_constant(&program->constants.items[i], effects, arguments);
    if (effects->follows_pointers)
        record_pointed_to(effects, arguments);
    return !arguments->arena.failed;
}

bool rf_known_bits(const rf_arguments *arguments, const rf_device_buffer *buffer, uint64_t offset,
                   uint32_t width, uint64_t *bits) {
    const rf_recording *recording = arguments->recording;
    const rf_recorded_memory *known = &buffer->recorded;
    rf_recorded_memory target;
    uint8_t bytes[8];
    if (buffer->table && offset < buffer->bytes && width <= buffer->bytes - offset) {
        *bits = bits_at(buffer->table + offset, width);
        return true;
    }
    if (offset < known->known_from || offset >= known->known_to ||
        known->known_to - offset < width || width > sizeof bytes ||
        !recording->read(recording->context, known->address + offset, bytes, width))
        return false;
    uint64_t word = bits_at(bytes, width);
    if (width == 8 && recording->allocation(recording->context, word, &target)) {
        size_t index = find_buffer(arguments, target.address);
        if (index == RF_NOT_FOUND)
            return false;
        word = rf_buffer_base(index) + word - target.address;
    }
    *bits = word;
    return true;
}

typedef struct writer {
    const rf_program *program;
    const rf_arguments *arguments;
    rf_buffer *out;
    size_t written;                       /* buffers in the text */
    uint16_t numbers[RF_PTX_MAX_BUFFERS]; /* by buffer: its number in the text, or 0 */
} writer;

static bool is_address(const writer *w, uint64_t word) {
    size_t index = rf_buffer_at(word);
    return index < w->arguments->buffers.count && index < RF_PTX_MAX_BUFFERS &&
           word - rf_buffer_base(index) <= w->arguments->buffers.items[index].bytes;
}

static bool uses_textures(const rf_program *program) {
    for (size_t i = 0; i < program->code.count; i++)
        if (RF_HAS(&program->code.items[i], TEXTURE))
            return true;
    return false;
}

static void write_texture(writer *w, const rf_texture *texture) {
    rf_buffer_printf(w->out, "texture(%c%u[", texture->channel_bytes == 4 ? 'f' : 'u',
                     8 * texture->channel_bytes);
    for (size_t i = texture->sizes[2] > 1 ? 2 : texture->sizes[1] > 1; i > 0; i--)
        rf_buffer_printf(w->out, "%ux", texture->sizes[i]);
    rf_buffer_printf(w->out, "%u]", texture->sizes[0]);
    if (texture->channels > 1)
        rf_buffer_printf(w->out, ",channels=%u", texture->channels);
    rf_buffer_printf(w->out, "%s%s%s%s)", texture->pitch ? ",pitched" : "",
                     texture->normalized ? ",normalized" : "", texture->wraps ? ",wrap" : "",
                     texture->filtered ? ",linear" : "");
}

static void write_buffer(writer *w, uint64_t address) {
    size_t index = rf_buffer_at(address);
    const rf_device_buffer *buffer = &w->arguments->buffers.items[index];
    unsigned long long size = rf_type_bytes(buffer->element),
                       offset = address - rf_buffer_base(index);
    const char *type = "bytes";
    for (size_t i = 0; i < RF_COUNT(element_types); i++) {
        rf_type named = rf_type_named(rf_str_of(element_types[i][2]));
        if (named.kind == buffer->element.kind && named.bits == buffer->element.bits)
            type = element_types[i][1];
    }
    if (w->numbers[index]) {
        rf_buffer_printf(w->out, "buffer%u", w->numbers[index]);
    } else if (buffer->texture.channels > 0 && offset == 0 && uses_textures(w->program)) {
        write_texture(w, &buffer->texture);
    } else {
        rf_buffer_printf(w->out, "%s[%llu]", type, buffer->bytes / size);
    }
    if (!w->numbers[index])
        w->numbers[index] = (uint16_t)++w->written;
    if (offset > 0)
        rf_buffer_printf(w->out, "+%llu", offset / size);
}

static void write_tensor_map(writer *w, const rf_tensor_map *map) {
    static const char *const starts[] = {"[", "],box=", ",strides="};
    unsigned long long size = map->strides[0] ? map->strides[0] : 1;
    bool dense = true;
    for (uint32_t i = 1; i < map->rank; i++)
        dense &= map->strides[i] == map->strides[i - 1] * map->sizes[i - 1];
    rf_buffer_printf(w->out, "tensormap(%s%llu", size > 1 ? "f" : "u", 8 * size);
    for (size_t part = 0; part < RF_COUNT(starts) - dense; part++)
        for (uint32_t i = map->rank; i-- > 0;)
            rf_buffer_printf(w->out, "%s%llu", i + 1 == map->rank ? starts[part] : "x",
                             part == 2 ? map->strides[i] / size
                                       : (part ? map->box : map->sizes)[i]);
    rf_buffer_putc(w->out, ')');
    w->written++;
}

/* A real gets the fewest digits that read back as the same, or else is written as its bits. */
static void write_number(writer *w, uint64_t bits, rf_type type) {
    int64_t whole = rf_sign_extend(bits, type.bits);
    double real = rf_is_real(type) ? rf_real_of(bits, type) : NAN;
    for (int digits = 1; isfinite(real) && digits <= 17; digits++) {
        rf_short_text text;
        rf_format(text.text, sizeof text.text, "%.*g", digits, real);
        double back;
        if (rf_number_read(rf_str_of(text.text), '.', &back) && rf_real_bits(back, type) == bits) {
            rf_buffer_puts(w->out, text.text);
            return;
        }
    }
    if (rf_is_real(type))
        rf_buffer_printf(w->out, "u%u:0x%llx", type.bits, (unsigned long long)bits);
    else if (fabs((double)whole) < 0x1p53)
        rf_buffer_printf(w->out, "%lld", (long long)whole);
    else
        rf_buffer_printf(w->out, "0x%llx", (unsigned long long)bits);
}

/* Writes what starts at `at` in a struct that ends at `end`, and returns its size. */
static uint64_t write_member(writer *w, uint64_t at, uint64_t start, uint64_t end) {
    const uint8_t *bytes = w->arguments->parameters + at;
    rf_tensor_map map;
    if ((at - start) % RF_TENSOR_MAP_ALIGNMENT == 0 && at + RF_TENSOR_MAP_BYTES <= end &&
        rf_tensor_map_at(w->arguments, RF_PARAMETER, at, &map)) {
        write_tensor_map(w, &map);
        return RF_TENSOR_MAP_BYTES;
    }
    if ((at - start) % 8 == 0 && at + 8 <= end && is_address(w, bits_at(bytes, 8))) {
        write_buffer(w, bits_at(bytes, 8));
        return 8;
    }
    uint8_t size = at + 4 <= end ? 4 : 1;
    rf_buffer_puts(w->out, size == 1 ? "i8:" : "");
    write_number(w, bits_at(bytes, size), (rf_type){RF_SIGNED, (uint8_t)(8 * size), 1});
    return size;
}

static void write_parameter(writer *w, const rf_declaration *parameter, uint64_t start) {
    const uint8_t *bytes = w->arguments->parameters + start;
    uint64_t end = start + parameter->bytes;
    rf_tensor_map map;
    if (parameter->bytes == RF_TENSOR_MAP_BYTES &&
        rf_tensor_map_at(w->arguments, RF_PARAMETER, start, &map)) {
        write_tensor_map(w, &map);
    } else if (parameter->bytes == 8 && is_address(w, bits_at(bytes, 8))) {
        write_buffer(w, bits_at(bytes, 8));
    } else if (!parameter->is_array && parameter->bytes <= 8) {
        write_number(w, bits_at(bytes, parameter->bytes), parameter->type);
    } else {
        rf_buffer_putc(w->out, '{');
        for (uint64_t at = start; at < end; at += write_member(w, at, start, end))
            rf_buffer_puts(w->out, at > start ? "," : "");
        rf_buffer_putc(w->out, '}');
    }
}

void rf_arguments_write(const rf_program *program, const rf_arguments *arguments, rf_buffer *out) {
    writer w = {program, arguments, out};
    for (size_t i = 0; i < program->kernel->parameters; i++) {
        rf_buffer_puts(out, i > 0 ? "," : "");
        write_parameter(&w, rf_parameter(program->module, program->kernel, i),
                        program->parameter_offsets[i]);
    }
}
