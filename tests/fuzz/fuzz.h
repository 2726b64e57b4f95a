/* Each tests/fuzz/fuzz_NAME.c is a libFuzzer target. tests/fuzz/NAME.seeds lists its starting
 * files, a path or pattern a line, from the project's root. The files under libroof/ in that list
 * are the parser's sources, whose strings make its dictionary. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <roof/device.h>
#include <roof/input.h>
#include <roof/report.h>

#include <stdbool.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Each target defines this. */
void fuzz_one(const uint8_t *data, size_t size);

/* NULL if the bytes are refused. The caller frees both. */
roof_input *fuzz_input(const uint8_t *data, size_t size);
char *fuzz_text(const uint8_t *data, size_t size);

/* h100, t4, b200 and sm_70, which are opened once. */
const roof_device *const *fuzz_devices(void);

/* Whether to take a step that costs far more than parsing. With $FUZZ_QUICKLY set, as it is during
 * a search, that holds for one input in `period`; otherwise for all. */
bool fuzz_takes_turn(unsigned period);

/* Renders a report, which may be NULL, and frees it. The formats take turns. */
void fuzz_render(roof_report *report);

/* Aborts unless a failure has a message that is safe for a terminal. */
void fuzz_check(roof_status status, const roof_error *error);

/* Answers a command line, a word to a line, on a host with no tools and no real files. The file
 * called "input" has the given bytes, and "k.ptx" has two small kernels. */
void fuzz_command(const char *lines, const uint8_t *input, size_t input_size);

/* pick(int *index, int *out) and scale(float *data, int n, float factor). */
extern const char FUZZ_PTX[];

#endif
