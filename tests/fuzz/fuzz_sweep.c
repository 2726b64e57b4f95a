/* predict's tables of launches, and the saved answers that it takes as baselines. */
#include "fuzz/fuzz.h"

#define PREDICT "predict\nk.ptx\n-d\nh100\n--budget\n2000\n"

void fuzz_one(const uint8_t *data, size_t size) {
    fuzz_command(size && data[0] == '{' ? PREDICT
                     "--kernel\npick\n--grid\n1\n--block\n32\n--args\n_,_\n--baseline\ninput"
                                        : PREDICT "--sweep\ninput",
                 data, size);
}
