/* PTX numbers a kernel's parameters. Their names are in its source, or in its debug information. */
#include "base/demangle.h"
#include "predict/run/arguments.h"

enum { LONGEST_NAME = 255 };

static bool in_identifier(char c) {
    return rf_is_letter(c) || rf_is_digit(c) || c == '_';
}

/* A copy with spaces in place of comments. */
static rf_str without_comments(rf_str text, bool python, rf_arena *arena) {
    char *copy = rf_arena_new(arena, char, text.length + 1);
    for (size_t i = 0; copy && i < text.length;) {
        rf_str rest = rf_str_skip(text, i);
        size_t length = 0;
        if (rf_str_starts(rest, python ? "#" : "//"))
            length = rf_str_head(rest, rf_str_find(rest, "\n")).length;
        else if (!python && rf_str_starts(rest, "/*"))
            length =
                rf_str_head(rest, rf_str_head(rest, rf_str_find(rest, "*/")).length + 2).length;
        memset(copy + i, length ? ' ' : text.data[i], length ? length : 1);
        i += length ? length : 1;
    }
    return copy ? (rf_str){copy, text.length} : rf_str_of("");
}

/* Takes a declaration from a list of parameters; false at its closing bracket. */
static bool take_declaration(rf_str *rest, rf_str *declaration) {
    size_t length = 0;
    for (int depth = 0; length < rest->length; length++) {
        char c = rest->data[length];
        if (depth == 0 && (c == ',' || c == ')'))
            break;
        depth += (c == '(' || c == '[' || c == '<') - (c == ')' || c == ']' || c == '>');
    }
    *declaration = rf_str_trim(rf_str_head(*rest, length));
    *rest = rf_str_skip(*rest, length);
    rf_str_take(rest, ",");
    return declaration->length > 0;
}

/* "x" of "const float x[][4] = 0" or of "x: tl.int32"; empty for "float *". */
static rf_str declared_name(rf_str declaration, bool python) {
    declaration = rf_str_head(declaration, rf_str_find(declaration, "="));
    declaration =
        rf_str_trim(rf_str_head(declaration, rf_str_find(declaration, python ? ":" : "[")));
    size_t start = declaration.length;
    while (start > 0 && in_identifier(declaration.data[start - 1]))
        start--;
    return rf_str_skip(declaration, start > 0 || python ? start : declaration.length);
}

/* Whether the list has the kernel's parameters. Triton leaves out its constants, and adds up to two
 * pointers of its own. */
static bool read_declarations(rf_str list, bool python, size_t count, rf_str *names) {
    size_t found = 0;
    for (rf_str declaration; take_declaration(&list, &declaration);) {
        if (python && rf_str_contains(declaration, "constexpr"))
            continue;
        if (found == count)
            return false;
        names[found++] = declared_name(declaration, python);
    }
    return found == count || (python && found + 2 == count);
}

/* Whether the text around a name declares a kernel. A macro may hide the __global__ of a
 * definition. */
static bool declares_kernel(rf_str before, rf_str list, bool python) {
    if (python)
        return rf_str_ends(rf_str_trim(before), "def");
    for (rf_str declaration; take_declaration(&list, &declaration);)
        continue;
    if (rf_str_take(&list, ")") && rf_str_starts(rf_str_trim(list), "{"))
        return true;
    size_t start = before.length;
    while (start > 0 && !strchr(";{}", before.data[start - 1]))
        start--;
    return rf_str_contains(rf_str_skip(before, start), "__global__");
}

/* Overloads that name their parameters differently give no names, since either may be meant. */
static void names_from_source(const rf_program *program, const roof_input *source, rf_str *names,
                              rf_arena *arena) {
    size_t count = program->kernel->parameters;
    bool python = rf_str_ends(rf_str_of(source->name), ".py");
    const char *demangled = rf_demangle(arena, program->kernel->name);
    const char *name = rf_arena_copy(arena, rf_function_name(rf_str_of(demangled)));
    rf_str text = without_comments(source->text, python, arena);
    rf_str *found = rf_arena_new(arena, rf_str, count + 1);
    bool first = true;
    for (const char *at = text.data; found && name[0] && (at = strstr(at, name)); at++) {
        size_t start = (size_t)(at - text.data);
        rf_str list = rf_str_trim(rf_str_skip(text, start + strlen(name)));
        memset(found, 0, count * sizeof *found);
        if ((start > 0 && in_identifier(at[-1])) || !rf_str_take(&list, "(") ||
            !declares_kernel(rf_str_head(text, start), list, python) ||
            !read_declarations(list, python, count, found))
            continue;
        for (size_t i = 0; i < count; i++) {
            if (found[i].length == 0)
                continue;
            bool agrees = found[i].length == names[i].length &&
                          memcmp(found[i].data, names[i].data, found[i].length) == 0;
            names[i] = first || agrees || !names[i].data ? found[i] : rf_str_of("");
        }
        first = false;
    }
}

/* In the DWARF of nvcc -G, a parameter's location ends in its symbol, and a byte for its address
 * space lies between that and its name. */
static rf_str name_from_dwarf(rf_str dwarf, rf_str symbol, rf_arena *arena) {
    const char *location = rf_arena_printf(arena, ".b64 %.*s\n", RF_STR_ARGS(symbol));
    size_t at = rf_str_find(dwarf, location);
    char name[LONGEST_NAME];
    size_t length = 0;
    rf_lexer lexer = rf_lexer_of("", rf_str_skip(rf_str_skip(dwarf, at), strlen(location)), NULL);
    rf_literal byte;
    for (bool space = true; (rf_lex_take(&lexer, ".b8") || rf_lex_take(&lexer, ",")) &&
                            rf_lex_literal(&lexer, &byte) == ROOF_OK && length < sizeof name;
         space = false) {
        if (!space && (byte.bits > 'z' || !in_identifier((char)byte.bits)))
            return rf_str_of(byte.bits == 0 ? rf_arena_copy(arena, (rf_str){name, length}) : "");
        if (!space)
            name[length++] = (char)byte.bits;
    }
    return rf_str_of("");
}

const rf_str *rf_parameter_names(const rf_program *program, const roof_input *source,
                                 rf_arena *arena) {
    size_t count = program->kernel->parameters;
    rf_str *names = rf_arena_new(arena, rf_str, count + 1);
    if (names && source)
        names_from_source(program, source, names, arena);
    rf_str text = program->module->units.items[program->kernel->unit].text;
    rf_str dwarf = rf_str_skip(text, rf_str_find(text, ".debug_info"));
    for (size_t i = 0; names && i < count; i++)
        if (names[i].length == 0)
            names[i] = name_from_dwarf(
                dwarf, rf_parameter(program->module, program->kernel, i)->name, arena);
    return arena->failed ? NULL : names;
}

rf_str rf_parameter_types(const char *demangled) {
    size_t end = strlen(demangled), start = end;
    for (int depth = 0; start > 0 && (depth > 0 || start == end);) {
        start--;
        depth += (demangled[start] == ')') - (demangled[start] == '(');
    }
    return end > start + 1 ? (rf_str){demangled + start + 1, end - start - 2} : rf_str_of("");
}

rf_str rf_take_parameter_type(rf_str *types) {
    rf_str type;
    take_declaration(types, &type);
    return type;
}
