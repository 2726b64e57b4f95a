/* predict's arguments, for kernels with every kind of parameter. The first line is the arguments;
 * the rest is the CUDA source that names them. */
#include <roof/predict.h>

#include "fuzz/fuzz.h"

#include <stdlib.h>

static const char PTX[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".global .u32 limit;\n.const .align 4 .b8 weights[16];\n"
    ".entry _Z1kPii4pairdh(.param .u64 a, .param .u32 n, .param .align 8 .b8 s[16],\n"
    "                      .param .f64 x, .param .u8 c) {\n"
    ".reg .b32 %r<6>; .reg .b64 %rd<6>;\n"
    "ld.param.u64 %rd1, [a]; ld.param.u32 %r1, [n]; ld.param.u64 %rd2, [s];\n"
    "mul.wide.s32 %rd3, %r1, 4; add.s64 %rd4, %rd1, %rd3; ld.global.u32 %r2, [%rd4];\n"
    "ld.global.u32 %r3, [limit]; ld.const.u32 %r4, [weights];\n"
    "mad.lo.s32 %r5, %r3, %r4, %r2; mad.wide.s32 %rd5, %r5, 4, %rd2;\n"
    "st.global.u32 [%rd5], %r1; ret; }\n"
    ".entry tma(.param .align 64 .b8 map[128]) {\n"
    ".reg .b32 %r<2>; .reg .b64 %rd<3>; .shared .align 128 .b8 tile[16384];\n"
    "mov.b64 %rd1, map; cvta.param.u64 %rd2, %rd1; mov.u32 %r1, 0;\n"
    "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%rd2, {%r1, %r1}], [tile]; ret; }\n";

void fuzz_one(const uint8_t *data, size_t size) {
    static roof_input *ptx;
    if (!ptx)
        ptx = fuzz_input((const uint8_t *)PTX, sizeof PTX - 1);
    char *args = fuzz_text(data, size);
    if (!args)
        return;
    size_t length = strcspn(args, "\n");
    args[length] = '\0';
    roof_input *source = length < size ? fuzz_input(data + length, size - length) : NULL;
    roof_predict_query query = roof_predict_query_init();
    query.ptx = ptx;
    query.source = source;
    query.kernel = strncmp(args, "tensormap", 9) == 0 ? "tma" : "k";
    query.args = args;
    query.grid = query.block = (roof_shape){1, 1, 1};
    roof_report *report;
    roof_error error;
    fuzz_check(roof_predict_report(fuzz_devices(), 1, &query, &report, &error), &error);
    fuzz_render(report);
    roof_input_free(source);
    free(args);
}
