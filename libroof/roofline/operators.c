/* A new operator is a row here. Bytes are compulsory: each array is read or written once. */
#include "roofline/operators.h"

#define ELEMENTS \
    { "n", "elements", .aliases = "elements" }
#define ROWS \
    { "rows", "rows", .aliases = "m" }
#define COLS \
    { "cols", "elements in a row", .aliases = "columns|n" }
#define WEIGHTS(of) \
    { "weights", "precision of " of ", such as fp8 or int4", "size", RF_FORMAT }

#define BACKWARD \
    { "backward", "1 for the backward pass alone", "0", RF_SWITCH }

#define SEVERAL \
    { "gpus >= 2", "it takes at least 2 GPUs" }

#define FUSE "Fuse it with the kernels before and after it."
#define OVERLAP "Overlap it with computation on another stream, or send fewer bytes."

/* One block of 1,024 threads sums four elements each. More blocks leave partial sums to add. */
#define SECOND_STAGE \
    { "launches", "2", "n > 4096" }

/* A row's statistics must be complete before its first result can be. A short row waits in
 * registers or L1. From 16 KiB, the rows that are resident together overflow L2. PyTorch's
 * backward pass is two kernels, which move about three arrays more than they must. */
#define SECOND_PASS \
    {"refetched", "3 * rows * cols * size", "backward"}, {"launches", "2", "backward"}, \
        {"refetched", "rows * cols * size", "cols * size >= 16384"}, { \
        "reread", "rows * cols * size", "floor(cols * size / 8192) == 1" \
    }

/* Narrow weights are widened in registers before they are multiplied. */
#define WIDENING(elements) \
    { "instructions", "2 * " elements, "weights < size" }

#define GPUS \
    { "gpus", "GPUs that take part", "8" }

/* clang-format off */
const rf_operator rf_operators[] = {
    {"copy", "y = x", "n=1e8", {ELEMENTS},
     {{"flops", "0"}, {"read", "n * size"}, {"written", "n * size"}},
     .advice = "Avoid the copy: work in place, or let the next kernel read the source."},

    {"add", "z = x + y", "n=1e8", {ELEMENTS},
     {{"flops", "n"}, {"read", "2 * n * size"}, {"written", "n * size"}},
     .advice = FUSE},

    {"saxpy", "y = a x + y", "n=1e8", {ELEMENTS},
     {{"flops", "2 * n"}, {"read", "2 * n * size"}, {"written", "n * size"}},
     .advice = FUSE, .aliases = "axpy"},

    {"elementwise", "any function, element by element", "n=1e8 inputs=3 flops=10",
     {ELEMENTS,
      {"inputs", "arrays read", "1", RF_TALLY},
      {"outputs", "arrays written", "1", RF_TALLY},
      {"flops_each", "FLOPs for each element", "1", RF_TALLY, "flops"}},
     {{"flops", "flops_each * n"}, {"read", "inputs * n * size"},
      {"written", "outputs * n * size"}},
     .advice = FUSE},

    {"dot", "the sum of x y", "n=1e8", {ELEMENTS},
     {{"flops", "2 * n"}, {"read", "2 * n * size"}, {"written", "size"}, SECOND_STAGE},
     .advice = FUSE},

    {"reduce", "the sum of x", "n=1e8",
     {ELEMENTS, {"outputs", "sums, such as one for each row", "1"}},
     {{"flops", "n"}, {"read", "n * size"}, {"written", "outputs * size"},
      {"launches", "2", "n > 4096 * outputs * outputs"}},
     .advice = FUSE, .aliases = "sum"},

    /* Maximum, subtract, exponential, sum, divide. Backward: y (dy - the sum of y dy).
     * Here and in the norms, `instructions` are the issue slots that PyTorch's kernels take: a warp
     * to a short row, then a block that holds the row in registers, then a block that loops. */
    {"softmax", "softmax of each row", "rows=16384 cols=4096", {ROWS, COLS, BACKWARD},
     {{"flops", "(5 - backward) * rows * cols"}, {"read", "(1 + backward) * rows * cols * size"},
      {"written", "rows * cols * size"}, SECOND_PASS,
      {"instructions", "52 * rows * cols", "cols <= 2048"},
      {"instructions", "108 * rows * cols", "cols <= 9216"},
      {"instructions", "70 * rows * cols"}},
     .advice = FUSE},

    /* One for the mean, three for the variance, four to normalise, scale and shift. Backward reads
     * x and dy, and writes dx and the gradients of the scale and the shift. */
    {"layernorm", "layer norm of each row", "rows=16384 cols=4096", {ROWS, COLS, BACKWARD},
     {{"flops", "(8 + 5 * backward) * rows * cols"},
      {"read", "(2 * rows + 1) * cols * size", "backward"}, {"read", "(rows + 2) * cols * size"},
      {"written", "(rows + 2 * backward) * cols * size"}, SECOND_PASS,
      {"instructions", "rows * (36 * cols + 36000)"}},
     .advice = FUSE},

    /* Square, sum, normalise, scale. */
    {"rmsnorm", "RMS norm of each row", "rows=16384 cols=4096", {ROWS, COLS, BACKWARD},
     {{"flops", "(4 + 5 * backward) * rows * cols"},
      {"read", "((1 + backward) * rows + 1) * cols * size"},
      {"written", "(rows + backward) * cols * size"}, SECOND_PASS,
      {"instructions", "rows * (24 * cols + 18000)"}},
     .advice = FUSE},

    {"gemv", "y = A x", "m=8192 n=8192",
     {{"m", "rows of A", .aliases = "rows"},
      {"n", "columns of A", .aliases = "cols|k"},
      {"batch", "independent products", "1"},
      WEIGHTS("A")},
     {{"flops", "2 * batch * m * n"}, {"read", "batch * (m * n * weights + n * size)"},
      {"written", "batch * m * size"}},
     .advice = "Multiply many vectors at once, as a gemm.", .narrower = "the matrix"},

    /* Libraries prefer tiles of about 128 x 128, cut no piece smaller than about 64 x 64 x 512,
     * and pad the edges to fit. A few rows or columns go to kernels that treat them as vectors. */
    {"gemm", "C = A B", "m=16 n=8192 k=8192",
     {{"m", "rows of A and C, such as tokens"},
      {"n", "columns of B and C"},
      {"k", "columns of A, rows of B"},
      {"batch", "independent products", "1"},
      WEIGHTS("B"),
      {"tile", "count the loads of a kernel with tile x tile blocks", "0", RF_OPTION},
      BACKWARD},
     {{"flops", "4 * batch * m * n * k", "backward"},
      {"flops", "2 * batch * m * n * k"},
      {"read", "batch * (m * (k + n) * size + k * n * weights)", "backward"},
      {"read", "batch * k * (m * ceil(n / tile) * size + n * ceil(m / tile) * weights)", "tile"},
      {"read", "batch * (m * k * size + k * n * weights)"},
      {"written", "batch * (m + n) * k * size", "backward"},
      {"written", "batch * m * n * size"},
      {"launches", "2", "backward"},
      {"working_set", "batch * (m * k * size + k * n * weights) + written", "tile"},
      {"padded_flops", "flops", "backward"},
      {"padded_flops", "2 * batch * 64 * ceil(m / 64) * 64 * ceil(n / 64) * k", "min(m, n) > 4"},
      WIDENING("batch * n * k"),
      {"tiles", "0", "backward"},
      {"tiles", "batch * ceil(m / 128) * ceil(n / 128)", "min(m, n) > 4"},
      {"pieces", "batch * ceil(m / 64) * ceil(n / 64) * ceil(k / 512)", "min(m, n) > 4"}},
     {{"tile * backward == 0", "tile is for the forward pass"}},
     .advice = "Raise the smallest of m, n and k, for example by batching more tokens.",
     .narrower = "B", .matrix = true, .round_trips = 9, .aliases = "matmul"},

    /* A stride longer than the kernel skips input. */
    {"conv2d", "2-D convolution", "batch=32 c=64 k=64 height=56 kernel=3",
     {{"batch", "images", "1", .aliases = "n"},
      {"in_channels", "channels of the input, or c", .aliases = "c|cin|channels"},
      {"out_channels", "channels of the output, or k", .aliases = "k|cout|filters"},
      {"height", "of the input", .aliases = "h"},
      {"width", "of the input", "height", .aliases = "w"},
      {"kernel", "side of the filter", .aliases = "r|filter|kernel_size"},
      {"stride", "step of the filter", "1"},
      {"padding", "zeros on each side", "floor(kernel / 2)", RF_TALLY, "pad"},
      {"groups", "groups of channels; in_channels for depthwise", "1"},
      WEIGHTS("the filters"),
      {"kernel_width", "for a filter that is not square", "kernel"},
      {"out_height", "of the output", "floor((height + 2 * padding - kernel) / stride) + 1"},
      {"out_width", "of the output", "floor((width + 2 * padding - kernel_width) / stride) + 1"},
      BACKWARD},
     {{"taps", "kernel * kernel_width * in_channels / groups"},
      {"pixels", "min(height, out_height * kernel) * min(width, out_width * kernel_width)"},
      {"in_bytes", "batch * pixels * in_channels * size + out_channels * taps * weights"},
      {"out_bytes", "batch * out_height * out_width * out_channels * size"},
      {"flops", "2 * (1 + backward) * batch * out_height * out_width * out_channels * taps"},
      {"read", "in_bytes + out_bytes", "backward"},
      {"read", "in_bytes"},
      {"written", "in_bytes", "backward"},
      {"written", "out_bytes"},
      {"launches", "2", "backward"}},
     {{"min(out_height, out_width) >= 1", "the kernel is larger than the padded input"},
      {"in_channels % groups + out_channels % groups == 0",
       "groups must divide in_channels and out_channels"}},
     .advice = "Fuse it with the normalisation and activation after it.",
     .matrix = true, .round_trips = 9, .aliases = "conv"},

    /* FLOPs are those of the two products, as attention papers count them. Unfused, all scores are
     * computed whatever the mask, then written and read before the softmax and again after it.
     * Under a mask the `early` queries see fewer than `span` keys. Backward has four products, and
     * a fused kernel computes the scores again. A mask costs each query about two more tiles of
     * keys, since the tiles that it crosses are computed whole and blocks end unevenly. */
    {"attention", "softmax(Q K') V", "batch=4 heads=32 seq=2048 dim=128",
     {{"batch", "sequences", "1"},
      {"heads", "query heads"},
      {"seq", "queries in a sequence; 1 for decoding"},
      {"dim", "elements in a head", .aliases = "head_dim"},
      {"cache", "keys and values attended to, the new ones included", "seq", .aliases = "kv_seq"},
      {"kv_heads", "key and value heads, for grouped queries", "heads"},
      {"kv_precision", "precision of the keys and values", "size", RF_FORMAT},
      {"causal", "1 to mask later keys", "0", RF_SWITCH},
      {"fused", "0 to keep the scores in DRAM", "1", RF_SWITCH},
      {"value_dim", "elements in a head of the values", "dim"},
      {"window", "the latest keys that a query sees; implies causal", "0", RF_OPTION},
      BACKWARD},
     {{"span", "min(window, cache)", "window"},
      {"span", "cache"},
      {"early", "max(0, span - (cache - seq) - 1)", "(causal + window) * fused"},
      {"scores", "batch * heads * (seq * span - early * (early + 1) / 2)",
       "(causal + window) * fused"},
      {"scores", "batch * heads * seq * cache"},
      {"q_bytes", "batch * heads * seq * dim * size"},
      {"out_bytes", "batch * heads * seq * value_dim * size"},
      {"kv_bytes",
       "batch * kv_heads * min(cache, span + seq - 1) * (dim + value_dim) * kv_precision"},
      {"score_bytes", "(1 - fused) * scores * size"},
      {"flops", "2 * scores * ((2 + fused) * dim + 2 * value_dim)", "backward"},
      {"flops", "2 * scores * (dim + value_dim)"},
      {"read", "q_bytes + kv_bytes + 2 * out_bytes + 5 * score_bytes", "backward"},
      {"read", "q_bytes + kv_bytes + 2 * score_bytes"},
      {"written", "q_bytes + kv_bytes + 2 * score_bytes", "backward"},
      {"written", "out_bytes + 2 * score_bytes"},
      {"working_set", "(1 + backward) * (q_bytes + kv_bytes + out_bytes + score_bytes)"},
      {"launches", "3 + 2 * backward", "fused == 0"},
      {"launches", "3", "backward"},
      {"padding", "batch * heads * seq * min(256, seq - 1)", "(causal + window) * fused"},
      {"padding", "0"},
      {"padded_flops", "flops * (1 + padding / scores)"},
      {"instructions", "(5 + 15 * backward) * (scores + padding)"}},
     {{"heads % kv_heads == 0", "kv_heads must divide heads"},
      {"min(1, causal + window) * seq <= cache", "causal attention needs a cache of at least seq"}},
     .advice = "Keep it fused, and share keys and values between heads (kv_heads).",
     .narrower = "the keys and values", .matrix = true, .contiguous = true, .round_trips = 17},

    /* The way up from the latent vector is folded into the queries and the output, so every head
     * scores the same cache, and reads it as its values too. Heads are padded to a tile. */
    {"latent_attention", "decoding against a compressed cache", "batch=64 heads=128 cache=4096",
     {{"batch", "sequences, each with one new token", "1"},
      {"heads", "query heads"},
      {"cache", "tokens attended to", .aliases = "kv_seq"},
      {"rank", "elements of the latent vector", "512", .aliases = "kv_lora_rank"},
      {"rope", "elements of the key that holds the position", "64", RF_TALLY},
      {"kv_precision", "precision of the cache", "size", RF_FORMAT}},
     {{"flops", "2 * batch * heads * cache * (2 * rank + rope)"},
      {"read", "batch * (rank + rope) * (heads * size + cache * kv_precision)"},
      {"written", "batch * heads * rank * size"},
      {"padded_flops", "flops * 64 * ceil(heads / 64) / heads"},
      {"instructions", "5 * batch * heads * cache"}},
     .advice = "Keep all the heads of a sequence on one GPU, so that its cache is read once.",
     .narrower = "the cache", .matrix = true, .contiguous = true, .round_trips = 17, .aliases = "mla"},

    /* With even routing, an expert is missed by all the tokens with a chance of (1 - active /
     * experts) ^ tokens. Each expert's rows are padded to a tile of 64. */
    {"experts", "each token times its experts' matrices", "tokens=32 experts=128 active=8 n=k=2048",
     {{"tokens", "rows of the input", .aliases = "m"},
      {"experts", "matrices"},
      {"active", "matrices that each token goes through", .aliases = "top_k"},
      {"n", "columns of a matrix"},
      {"k", "rows of a matrix"},
      WEIGHTS("the matrices"),
      {"touched", "matrices that any token goes through",
       "experts * (1 - pow(1 - active / experts, tokens))"},
      BACKWARD},
     {{"rows", "tokens * active"},
      {"flops", "2 * (1 + backward) * rows * n * k"},
      {"read", "touched * n * k * weights + (tokens * k + backward * rows * n) * size"},
      {"written", "(touched * n + tokens) * k * size", "backward"},
      {"written", "rows * n * size"},
      {"launches", "2", "backward"},
      {"padded_flops", "flops * max(rows + 32 * touched, 64 * touched) / rows"},
      WIDENING("touched * n * k")},
     {{"active <= experts", "active is more than experts"},
      {"touched <= experts", "touched is more than experts"}},
     .advice = "Batch more tokens, so that each expert that is read serves more of them.",
     .narrower = "the matrices", .matrix = true, .round_trips = 9, .aliases = "moe"},

    /* Each token decays the state, adds to it and reads it out. Over a sequence, libraries do that
     * with matrix products on chunks of about 128 tokens, and pass each chunk's state through DRAM. */
    {"scan", "Mamba or linear attention", "batch=64 seq=1 width=4096 state=524288",
     {{"batch", "sequences", "1"},
      {"seq", "new tokens in a sequence; 1 for decoding"},
      {"width", "elements that a token writes"},
      {"state", "elements of a sequence's state"},
      {"inputs", "elements that a token reads", "width"},
      {"state_precision", "precision of the state", "size", RF_FORMAT}},
     {{"flops", "4 * batch * seq * state"},
      {"read", "batch * (seq * inputs * size + state * state_precision)"},
      {"written", "batch * (seq * width * size + state * state_precision)"},
      {"refetched", "2 * read + batch * ceil(seq / 128) * 12 * state", "seq > 1"},
      {"launches", "5", "seq > 1"}},
     .advice = "Fuse it with the convolution before it and the norm after it.",
     .narrower = "the state", .matrix = true, .contiguous = true, .round_trips = 4},

    {"stencil", "a weighted sum of neighbouring cells", "n=512^3 points=7",
     {{"n", "cells in the grid", .aliases = "cells"},
      {"points", "cells read for each: 5 in 2-D, 7 or 27 in 3-D", "5"}},
     {{"flops", "(2 * points - 1) * n"}, {"read", "n * size"}, {"written", "n * size"}},
     .advice = "Take several time steps on a tile before writing it."},

    /* PyTorch's copy walks the output, so each lane reads a sector of its own from L2. */
    {"transpose", "B = A'", "rows=8192 cols=8192",
     {ROWS, COLS, {"tiled", "1 for a kernel that goes through shared memory", "0", RF_SWITCH}},
     {{"flops", "0"}, {"read", "rows * cols * size"}, {"written", "rows * cols * size"},
      {"scattered", "rows * cols * min(32, min(rows, cols) * size)", "tiled == 0"}},
     .advice = "Let the next kernel read the matrix as it lies, or transpose tiles in shared "
               "memory (tiled=1)."},

    {"spmv", "y = A x, with A sparse (CSR)", "rows=1e7 nnz=27e7",
     {{"rows", "rows of A", .aliases = "m"},
      {"nnz", "entries of A that are not 0", .aliases = "nonzeros"},
      {"cols", "columns of A", "rows", .aliases = "n"},
      {"index_bytes", "bytes of an index", "4"}},
     {{"flops", "2 * nnz"},
      {"read", "nnz * (size + index_bytes) + (rows + 1) * index_bytes + min(cols, nnz) * size"},
      {"written", "rows * size"}},
     {{"nnz <= rows * cols", "nnz is more than rows times cols"}},
     .advice = "Multiply many vectors at once, or use a blocked format with fewer indices."},

    /* `n` is the whole array. In a ring each GPU sends `sent` bytes in `hops` steps. A switch that
     * sums can lower that to `least_sent`. */
    {"allreduce", "the sum over GPUs, to each of them", "n=1e8 gpus=8",
     {ELEMENTS, GPUS,
      {"direct", "1 for an engine's kernel that reads all GPUs at once", "0", RF_SWITCH}},
     {{"flops", "n * (gpus - 1) / gpus"}, {"read", "n * size"}, {"written", "n * size"},
      {"sent", "2 * n * size * (gpus - 1) / gpus"}, {"least_sent", "n * size"},
      {"hops", "2", "direct"}, {"hops", "2 * (gpus - 1)"}},
     {SEVERAL}, .advice = OVERLAP, .collective = true},

    {"allgather", "each GPU's part, to all of them", "n=1e8 gpus=8", {ELEMENTS, GPUS},
     {{"flops", "0"}, {"read", "n * size / gpus"}, {"written", "n * size * (gpus - 1) / gpus"},
      {"sent", "written"}, {"hops", "gpus - 1"}},
     {SEVERAL}, .advice = OVERLAP, .collective = true},

    {"reducescatter", "the sum over GPUs, a part to each", "n=1e8 gpus=8", {ELEMENTS, GPUS},
     {{"flops", "n * (gpus - 1) / gpus"}, {"read", "n * size"}, {"written", "n * size / gpus"},
      {"sent", "n * size * (gpus - 1) / gpus"}, {"hops", "gpus - 1"}},
     {SEVERAL}, .advice = OVERLAP, .collective = true},

    {"alltoall", "a part from each GPU to each other", "n=1e8 gpus=8", {ELEMENTS, GPUS},
     {{"flops", "0"}, {"read", "n * size"}, {"written", "n * size"},
      {"sent", "n * size * (gpus - 1) / gpus"}, {"hops", "2"}},
     {SEVERAL}, .advice = OVERLAP, .collective = true},

    {"broadcast", "one GPU's array, to all the others", "n=1e8 gpus=8", {ELEMENTS, GPUS},
     {{"flops", "0"}, {"read", "n * size"}, {"written", "0"}, {"sent", "n * size"},
      {"hops", "gpus - 1"}},
     {SEVERAL}, .advice = OVERLAP, .collective = true},

    {0},
};
/* clang-format on */
