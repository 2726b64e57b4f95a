#include "base/demangle.h"

/* The demangler gives up on longer names, and recurses on the stack for each character. A short
 * name can still expand exponentially, through substitutions that each repeat the one before. */
enum { LONGEST_MANGLED = 1024, LONGEST_DEMANGLED = 32768 };

/* libsupc++'s form of __cxa_demangle that streams its text and allocates nothing, so it can be left
 * halfway. NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl*) */
int __gcclibcxx_demangle_callback(const char *mangled, void (*write)(const char *, size_t, void *),
                                  void *context);

/* attempt() gives what `work` does, or false if that calls abandon(). WebAssembly has no setjmp,
 * so there the host supplies the two, as a try and a throw. */
#ifdef __wasm__
typedef int escape;
__attribute__((import_module("host"), import_name("attempt"))) bool
attempt(escape *way_out, bool (*work)(void *), void *context);
__attribute__((import_module("host"), import_name("abandon"))) _Noreturn void
abandon(escape *way_out);
#else
#include <setjmp.h>
typedef jmp_buf escape;

static bool attempt(escape *way_out, bool (*work)(void *), void *context) {
    if (setjmp(*way_out))
        return false;
    return work(context);
}

static _Noreturn void abandon(escape *way_out) {
    longjmp(*way_out, 1);
}
#endif

typedef struct sink {
    escape too_long;
    const char *mangled;
    size_t length;
    char text[LONGEST_DEMANGLED];
} sink;

static void collect(const char *piece, size_t length, void *context) {
    sink *out = context;
    if (length > sizeof out->text - out->length)
        abandon(&out->too_long);
    memcpy(out->text + out->length, piece, length);
    out->length += length;
}

static bool demangle(void *context) {
    sink *out = context;
    return __gcclibcxx_demangle_callback(out->mangled, collect, out) == 0;
}

static bool demangle_into(sink *out, const char *mangled) {
    out->mangled = mangled;
    out->length = 0;
    return attempt(&out->too_long, demangle, out);
}

const char *rf_demangle(rf_arena *arena, rf_str name) {
    const char *copy = rf_arena_copy(arena, name);
    sink out;
    if (!rf_str_starts(name, "_Z") || name.length > LONGEST_MANGLED || !demangle_into(&out, copy))
        return copy;
    return rf_arena_copy(arena, (rf_str){out.text, out.length});
}

rf_str rf_function_name(rf_str signature) {
    rf_str name = rf_str_head(signature, 0), rest = rf_str_trim(signature);
    const char *start = rest.data;
    int depth = 0;
    while (rest.length) {
        if (depth == 0 && rf_str_take(&rest, "(anonymous namespace)"))
            continue;
        char c = rest.data[0];
        if (depth == 0 && c == '(' && name.length)
            break;
        rest = rf_str_skip(rest, 1);
        if (c == '<' || c == '(')
            depth++;
        else if ((c == '>' || c == ')') && depth > 0)
            depth--;
        else if (depth == 0 && (c == ' ' || c == ':'))
            start = rest.data;
        else if (depth == 0)
            name = (rf_str){start, (size_t)(rest.data - start)};
    }
    return name.length ? name : signature;
}
