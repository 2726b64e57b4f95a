/* The words of any command, one to a line. What follows a line "---" is the file called "input". */
#include "fuzz/fuzz.h"

#include <stdlib.h>

void fuzz_one(const uint8_t *data, size_t size) {
    static const char RULE[] = "\n---\n";
    char *words = fuzz_text(data, size), *rule = words ? strstr(words, RULE) : NULL;
    size_t start = rule ? (size_t)(rule - words) + strlen(RULE) : size;
    if (rule)
        *rule = '\0';
    if (words)
        fuzz_command(words, data + start, size - start);
    free(words);
}
