#include "predict/ptx/module.h"

#include "base/quantity.h"

static const uint64_t LARGEST_VARIABLE = UINT64_C(1) << 40;

rf_str rf_scoped(rf_scoped_name *key, uint32_t scope, rf_str name) {
    /* The tail of a long mangled name is folded into a hash (FNV-1a). */
    rf_str head = rf_str_head(name, sizeof key->bytes - 12);
    uint64_t hash = 0xCBF29CE484222325U;
    for (size_t i = head.length; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.data[i]) * 0x100000001B3U;
    memcpy(key->bytes, &scope, 4);
    memcpy(key->bytes + 4, head.data, head.length);
    memcpy(key->bytes + 4 + head.length, &hash, 8);
    key->length = (uint32_t)head.length + (head.length < name.length ? 12 : 4);
    return (rf_str){key->bytes, key->length};
}

static roof_status read_directive(rf_lexer *lexer, rf_declaration *kind) {
    rf_str word = rf_str_skip(lexer->text, 1);
    rf_type type = rf_type_named(word);
    rf_space space = rf_space_named(word);
    rf_lex(lexer);
    if (type.kind != RF_NO_TYPE) {
        kind->type = type;
    } else if (space != RF_GENERIC && !kind->is_pointer) {
        kind->space = space;
    } else if (rf_str_equals(word, "ptr")) {
        kind->is_pointer = true;
    } else if (word.length == 2 && word.data[0] == 'v' && rf_is_digit(word.data[1])) {
        kind->bytes = (uint64_t)(word.data[1] - '0');
    } else if (rf_str_equals(word, "align")) {
        uint32_t alignment;
        RF_TRY(rf_lex_count(lexer, &alignment));
        if (!kind->is_pointer)
            kind->alignment = alignment;
    } else if (rf_lex_take(lexer, "(")) { /* .attribute(.managed) */
        rf_lex(lexer);
        return rf_lex_expect(lexer, ")");
    }
    return ROOF_OK;
}

roof_status rf_declaration_kind(rf_lexer *lexer, rf_declaration *kind) {
    *kind = (rf_declaration){.bytes = 1};
    while (lexer->kind == RF_TOKEN_DIRECTIVE)
        RF_TRY(read_directive(lexer, kind));
    if (kind->type.kind == RF_NO_TYPE)
        return rf_lex_unexpected(lexer, "a type such as .b32");
    kind->bytes *= rf_type_bytes(kind->type);
    if (kind->alignment == 0)
        kind->alignment = kind->bytes ? (uint32_t)kind->bytes : 1;
    return ROOF_OK;
}

static roof_status read_extents(rf_lexer *lexer, rf_declaration *declaration) {
    while (rf_lex_take(lexer, "[")) {
        rf_literal extent = {0};
        if (!rf_lex_is(lexer, "]"))
            RF_TRY(rf_lex_expression(lexer, &extent));
        if (extent.bits > 0 && declaration->bytes > LARGEST_VARIABLE / extent.bits)
            return rf_fail_limit(lexer->error, lexer->name, lexer->line,
                                 "an array may have at most 1 TiB");
        declaration->bytes *= extent.bits;
        declaration->is_array = true;
        RF_TRY(rf_lex_expect(lexer, "]"));
    }
    return ROOF_OK;
}

roof_status rf_declaration_name(rf_lexer *lexer, rf_declaration *declaration) {
    RF_TRY(rf_lex_word(lexer, &declaration->name));
    if (rf_lex_take(lexer, "<")) {
        RF_TRY(rf_lex_count(lexer, &declaration->registers));
        return rf_lex_expect(lexer, ">");
    }
    RF_TRY(read_extents(lexer, declaration));
    if (rf_lex_take(lexer, "=")) {
        const char *start = lexer->text.data;
        while (lexer->kind != RF_TOKEN_END && !rf_lex_is(lexer, ";"))
            rf_lex(lexer);
        declaration->initialiser = (rf_str){start, (size_t)(lexer->text.data - start)};
    }
    return ROOF_OK;
}

static uint32_t current_unit(const rf_module *module) {
    return (uint32_t)module->units.count - 1;
}

static roof_status check_room(const rf_module *module, const rf_lexer *lexer) {
    size_t count = module->declarations.count + module->functions.count + module->files.count +
                   module->units.count;
    if (count < RF_PTX_MAX_DECLARATIONS)
        return ROOF_OK;
    return rf_fail_limit(lexer->error, lexer->name, lexer->line,
                         "a file may have at most %d declarations", RF_PTX_MAX_DECLARATIONS);
}

static roof_status define(rf_module *module, rf_str name, size_t meaning, roof_error *error) {
    rf_scoped_name key;
    size_t index = rf_map_add(&module->names, rf_scoped(&key, current_unit(module), name));
    if (index == RF_NOT_FOUND || (index == module->meaning.count && !rf_push(&module->meaning)))
        return rf_fail_memory(error);
    module->meaning.items[index] = meaning;
    return ROOF_OK;
}

static roof_status add_declaration(rf_module *module, rf_lexer *lexer, rf_declaration kind) {
    RF_TRY(check_room(module, lexer));
    rf_declaration *declaration = rf_push(&module->declarations);
    if (!declaration)
        return rf_fail_memory(lexer->error);
    *declaration = kind;
    return rf_declaration_name(lexer, declaration);
}

static roof_status read_variables(rf_module *module, rf_lexer *lexer) {
    rf_declaration kind;
    RF_TRY(rf_declaration_kind(lexer, &kind));
    do {
        size_t index = module->declarations.count;
        RF_TRY(add_declaration(module, lexer, kind));
        RF_TRY(define(module, module->declarations.items[index].name, 2 * index, lexer->error));
    } while (rf_lex_take(lexer, ","));
    return rf_lex_expect(lexer, ";");
}

static roof_status read_parameters(rf_module *module, rf_lexer *lexer, size_t *count) {
    if (!rf_lex_take(lexer, "(") || rf_lex_take(lexer, ")"))
        return ROOF_OK;
    do {
        if (++*count > RF_PTX_MAX_PARAMETERS)
            return rf_fail_limit(lexer->error, lexer->name, lexer->line,
                                 "a function may have at most %d parameters",
                                 RF_PTX_MAX_PARAMETERS);
        rf_declaration kind;
        RF_TRY(rf_declaration_kind(lexer, &kind));
        RF_TRY(add_declaration(module, lexer, kind));
    } while (rf_lex_take(lexer, ","));
    return rf_lex_expect(lexer, ")");
}

/* .maxntid and the like. */
static roof_status read_tuning(rf_lexer *lexer, rf_function *function) {
    rf_str name = lexer->text;
    if (rf_lex_is(lexer, ".pragma"))
        return rf_lex_skip_statement(lexer);
    rf_lex(lexer);
    uint32_t values[3] = {1, 1, 1};
    for (size_t i = 0; i < 3 && lexer->kind == RF_TOKEN_NUMBER; i++) {
        RF_TRY(rf_lex_count(lexer, &values[i]));
        rf_lex_take(lexer, ",");
    }
    roof_shape shape = {values[0], values[1], values[2]};
    if (rf_str_equals(name, ".reqntid"))
        function->required_block = shape;
    if (rf_str_equals(name, ".reqnctapercluster") && rf_shape_volume(shape) > 0)
        function->cluster = shape;
    if (rf_str_equals(name, ".maxntid"))
        function->most_threads = (uint32_t)fmin((double)shape.x * shape.y * shape.z, INT32_MAX);
    if (rf_str_equals(name, ".maxnreg"))
        function->most_registers = shape.x;
    if (rf_str_equals(name, ".minnctapersm"))
        function->least_blocks = shape.x;
    return ROOF_OK;
}

static roof_status read_function(rf_module *module, rf_lexer *lexer) {
    rf_function function = {.unit = current_unit(module),
                            .is_kernel = rf_lex_is(lexer, ".entry"),
                            .cluster = {1, 1, 1},
                            .first = module->declarations.count};
    rf_lex(lexer);
    RF_TRY(read_parameters(module, lexer, &function.results));
    RF_TRY(rf_lex_word(lexer, &function.name));
    RF_TRY(read_parameters(module, lexer, &function.parameters));
    while (lexer->kind == RF_TOKEN_DIRECTIVE)
        RF_TRY(read_tuning(lexer, &function));
    if (rf_lex_take(lexer, ";"))
        return ROOF_OK;
    function.body = *lexer;
    RF_TRY(rf_lex_skip_braces(lexer));
    rf_function *stored = rf_push(&module->functions);
    if (!stored)
        return rf_fail_memory(lexer->error);
    *stored = function;
    return define(module, function.name, 2 * module->functions.count - 1, lexer->error);
}

static roof_status read_file(rf_module *module, rf_lexer *lexer) {
    rf_source_file *file = rf_push(&module->files);
    if (!file)
        return rf_fail_memory(lexer->error);
    file->unit = current_unit(module);
    RF_TRY(rf_lex_count(lexer, &file->number));
    if (lexer->kind != RF_TOKEN_STRING)
        return rf_lex_unexpected(lexer, "a file name in quotes");
    /* LLVM may write the folder and then the name. */
    for (; lexer->kind == RF_TOKEN_STRING; rf_lex(lexer))
        file->path = lexer->text;
    while (rf_lex_take(lexer, ","))
        rf_lex(lexer);
    return ROOF_OK;
}

static roof_status read_target(rf_module *module, rf_lexer *lexer) {
    rf_ptx_unit *unit = &module->units.items[current_unit(module)];
    do {
        rf_str word;
        RF_TRY(rf_lex_word(lexer, &word));
        if (!rf_str_starts(word, "sm_"))
            continue;
        unit->target = word;
        unit->capability = 0;
        for (size_t i = 3; i < word.length && i < 7 && rf_is_digit(word.data[i]); i++)
            unit->capability = 10 * unit->capability + (word.data[i] - '0');
    } while (rf_lex_take(lexer, ","));
    return ROOF_OK;
}

static bool is_any(const rf_lexer *lexer, const char *const *words) {
    while (*words && !rf_lex_is(lexer, *words))
        words++;
    return *words != NULL;
}

static roof_status read_item(rf_module *module, rf_lexer *lexer) {
    static const char *const linkage[] = {".visible", ".extern", ".weak", ".common", ";", NULL};
    static const char *const spaces[] = {".global", ".shared", ".const", ".local", ".tex", NULL};
    RF_TRY(check_room(module, lexer));
    if (is_any(lexer, linkage)) {
        rf_lex(lexer);
        return ROOF_OK;
    }
    if (is_any(lexer, spaces))
        return read_variables(module, lexer);
    if (rf_lex_is(lexer, ".entry") || rf_lex_is(lexer, ".func"))
        return read_function(module, lexer);
    if (rf_lex_take(lexer, ".file"))
        return read_file(module, lexer);
    if (rf_lex_take(lexer, ".target"))
        return read_target(module, lexer);
    if (rf_lex_take(lexer, ".address_size"))
        return rf_lex_expect(lexer, "64");
    if (rf_lex_is(lexer, ".pragma") || rf_lex_is(lexer, ".alias"))
        return rf_lex_skip_statement(lexer);
    if (rf_lex_take(lexer, ".section")) {
        rf_lex(lexer);
        return rf_lex_skip_braces(lexer);
    }
    return rf_lex_unexpected(lexer, "a declaration");
}

/* cuobjdump writes a heading that starts with one of these before each part of a binary. */
static bool ends_unit(const rf_lexer *lexer) {
    static const char *const words[] = {".version", "Fatbin", "member", NULL};
    return lexer->kind == RF_TOKEN_END || is_any(lexer, words);
}

static roof_status read_unit(rf_module *module, rf_lexer *lexer) {
    RF_TRY(check_room(module, lexer));
    if (!rf_push(&module->units))
        return rf_fail_memory(lexer->error);
    const char *start = lexer->text.data;
    rf_lex(lexer);
    if (lexer->kind != RF_TOKEN_NUMBER)
        return rf_lex_unexpected(lexer, "a version");
    rf_lex(lexer);
    while (!ends_unit(lexer))
        RF_TRY(read_item(module, lexer));
    module->units.items[current_unit(module)].text =
        (rf_str){start, (size_t)(lexer->text.data - start)};
    return ROOF_OK;
}

roof_status rf_module_read(const roof_input *input, rf_module *module, roof_error *error) {
    *module = (rf_module){.input = input};
    rf_lexer lexer = rf_lexer_of(input->name, input->text, error);
    while (lexer.kind != RF_TOKEN_END) {
        if (rf_lex_is(&lexer, ".version"))
            RF_TRY(read_unit(module, &lexer));
        else
            rf_lex_skip_line(&lexer);
    }
    if (module->units.count > 0)
        return ROOF_OK;
    if (rf_input_is(input, "cuda"))
        return rf_fail_at(error, input->name, 0,
                          "this is CUDA source; compile it with nvcc -ptx -lineinfo");
    return rf_input_refuse(input, "predict", "PTX, which starts with .version", error);
}

void rf_module_free(rf_module *module) {
    free(module->units.items);
    free(module->functions.items);
    free(module->declarations.items);
    free(module->files.items);
    free(module->meaning.items);
    rf_map_free(&module->names);
}

static size_t look_up(const rf_module *module, uint32_t unit, rf_str name, bool function) {
    rf_scoped_name key;
    size_t index = rf_map_find(&module->names, rf_scoped(&key, unit, name));
    if (index == RF_NOT_FOUND || module->meaning.items[index] % 2 != function)
        return RF_NOT_FOUND;
    return module->meaning.items[index] / 2;
}

const rf_function *rf_module_function(const rf_module *module, uint32_t unit, rf_str name) {
    size_t index = look_up(module, unit, name, true);
    return index == RF_NOT_FOUND ? NULL : &module->functions.items[index];
}

const rf_declaration *rf_module_variable(const rf_module *module, uint32_t unit, rf_str name) {
    size_t index = look_up(module, unit, name, false);
    return index == RF_NOT_FOUND ? NULL : &module->declarations.items[index];
}

rf_str rf_module_file(const rf_module *module, uint32_t unit, uint32_t number) {
    for (size_t i = 0; i < module->files.count; i++)
        if (module->files.items[i].unit == unit && module->files.items[i].number == number)
            return module->files.items[i].path;
    return rf_str_of("");
}
