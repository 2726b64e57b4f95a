/* The command that profiles one launch of a kernel with Nsight Compute. */
#include "base/demangle.h"
#include "timeline/sections.h"

/* With more instances of one template than this, none is searched for a word of its own. */
enum { MOST_NAMESAKES = 100, MOST_WORDS = 64 };

static bool is_word_character(char c) {
    return rf_is_letter(c) || rf_is_digit(c) || c == '_';
}

/* The profilers and PyTorch spell casts, truth values and the suffixes of numbers differently, so
 * only identifiers and digits are relied on. */
static bool take_word(rf_str *rest, rf_str *word) {
    while (rest->length > 0 && !is_word_character(rest->data[0]))
        *rest = rf_str_skip(*rest, 1);
    size_t length = 0;
    while (length < rest->length && is_word_character(rest->data[length]))
        length++;
    *word = rf_str_head(*rest, length);
    *rest = rf_str_skip(*rest, length);
    return length > 0;
}

static bool has_word(const char *name, rf_str word) {
    for (rf_str rest = rf_str_of(name), own; take_word(&rest, &own);)
        if (rf_str_same(own, word))
            return true;
    return false;
}

static bool is_own_word(const rf_kernel_usage *kernel, rf_str word) {
    size_t tried = 0;
    for (const rf_kernel_usage *other = kernel->namesake; other != kernel; other = other->namesake)
        if (tried++ == MOST_NAMESAKES || has_word(other->tally.name, word))
            return false;
    return rf_is_letter(word.data[0]) && !rf_str_is_one_of(word, "true|false");
}

static void add_word(rf_buffer *pattern, rf_str word) {
    size_t digits = rf_str_digits(word);
    rf_buffer_puts(pattern, pattern->length > strlen("regex:") ? ".*" : "");
    if (digits > 0)
        rf_buffer_printf(pattern, "\\b%.*s[ul]*\\b", RF_STR_ARGS(rf_str_head(word, digits)));
    else if (rf_str_is_one_of(word, "true|false"))
        rf_buffer_printf(pattern, "\\b(%.*s|%d)\\b", RF_STR_ARGS(word), word.data[0] == 't');
    else
        rf_buffer_printf(pattern, "\\b%.*s\\b", RF_STR_ARGS(word));
}

/* Matches this kernel's demangled name and no namesake's: by the function and a word that only it
 * has or, failing that, by all its words in their order. */
static void add_pattern(rf_buffer *pattern, const rf_kernel_usage *kernel, rf_str name) {
    rf_str rest = name, word, own = {"", 0};
    for (size_t i = 0; own.length == 0 && i < MOST_WORDS && take_word(&rest, &word); i++)
        own = is_own_word(kernel, word) ? word : own;
    rf_buffer_puts(pattern, "regex:");
    bool named = false;
    for (rest = name; take_word(&rest, &word);) {
        bool function = !named && rf_str_same(word, kernel->function);
        bool spelt_alike = !rf_str_is_one_of(word, "void|anonymous|namespace|unnamed");
        named |= function;
        if (own.length ? function || word.data == own.data : spelt_alike)
            add_word(pattern, word);
    }
}

static void add_argument(rf_buffer *line, const char *word) {
    rf_buffer_putc(line, ' ');
    rf_buffer_shell_word(line, word);
}

/* `--launch-skip` counts from the program's start, which only a whole trace tells. */
static bool can_count_launches(const rf_usage *usage) {
    return usage->gpu && !usage->from_torch && usage->host->run->window.start == INT64_MIN;
}

static void add_filter(const rf_page *page, const rf_kernel_usage *kernel, rf_buffer *line) {
    rf_arena *arena = rf_value_arena(page->section);
    rf_str name = rf_str_of(kernel->tally.name);
    rf_buffer pattern = {0};
    if (kernel->namesake && !kernel->cut && !can_count_launches(page->usage) && arena) {
        rf_buffer_puts(line, " --kernel-name-base demangled");
        add_pattern(&pattern, kernel,
                    rf_str_starts(name, "_Z") ? rf_str_of(rf_demangle(arena, name)) : name);
    } else {
        rf_buffer_printf(&pattern, "%s%.*s", kernel->cut ? "regex:^" : "",
                         RF_STR_ARGS(kernel->function));
    }
    rf_buffer_puts(line, " -k");
    add_argument(line, rf_buffer_text(&pattern));
    line->failed |= pattern.failed;
    rf_buffer_free(&pattern);
}

/* Instances of a template get files of their own, by their rank. */
static void add_output(const rf_usage *usage, const rf_kernel_usage *kernel, rf_buffer *line) {
    rf_buffer name = {0};
    rf_buffer_printf(&name, "%.*s", RF_STR_ARGS(kernel->function));
    if (kernel->namesake)
        rf_buffer_printf(&name, "-%zu", (size_t)(kernel - usage->kernels) + 1);
    add_argument(line, rf_buffer_text(&name));
    line->failed |= name.failed;
    rf_buffer_free(&name);
}

/* Where launches can be counted, it is the first with the shape that took the most time. */
const char *rf_page_ncu_command(const rf_page *page, const rf_kernel_usage *kernel) {
    const rf_usage *usage = page->usage;
    if (kernel->function.length == 0 || usage->host->run->torch.is_rocm)
        return NULL;
    rf_buffer line = {0};
    rf_buffer_puts(&line, "ncu --set full");
    add_filter(page, kernel, &line);
    if (usage->host->run->gpu.gpus.count > 1 && usage->gpu)
        rf_buffer_printf(&line, " --devices %u", usage->gpu->cuda_id);
    if (kernel->skip > 0 && can_count_launches(usage))
        rf_buffer_printf(&line, " -s %zu", kernel->skip);
    rf_buffer_puts(&line, " -c 1 -o");
    add_output(usage, kernel, &line);
    for (size_t i = 0; i < page->query->program_count; i++)
        add_argument(&line, page->query->program[i]);
    if (page->query->program_count == 0)
        add_argument(&line, "./PROGRAM");
    return rf_take_phrase(page->section, &line);
}
