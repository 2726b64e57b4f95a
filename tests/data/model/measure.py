"""Records operators and whole steps of language models on a GPU: python3 measure.py FOLDER."""
import itertools
import statistics
import sys
import time

import torch
import torch.nn.functional as F
import triton
import triton.language as tl
from torch.nn.attention import SDPBackend, sdpa_kernel

BACKENDS = (SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION)
TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}
# layers, width, heads, key and value heads, head size, MLP width, vocabulary
MODELS = {"qwen2.5-1.5b": (28, 1536, 12, 2, 128, 8960, 151936), "llama-3.2-1b": (16, 2048, 32, 8, 64, 8192, 128256),
          "llama-3.2-3b": (28, 3072, 24, 8, 128, 8192, 128256), "qwen2.5-7b": (28, 3584, 28, 4, 128, 18944, 152064),
          "phi-4": (40, 5120, 40, 10, 128, 17920, 100352)}
STEPS = [("decode", 1, 1024), ("decode", 4, 8192), ("decode", 16, 1024), ("decode", 48, 768), ("decode", 192, 384),
         ("prefill", 1, 256), ("prefill", 1, 1024), ("prefill", 4, 1536), ("prefill", 1, 8192)]


@triton.jit
def add_norm(x, residual, scale, out, width, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    at = tl.program_id(0).to(tl.int64) * width + i
    total = tl.load(x + at, i < width, 0.0).to(tl.float32) + tl.load(residual + at, i < width, 0.0).to(tl.float32)
    tl.store(residual + at, total.to(tl.bfloat16), i < width)
    normed = total * tl.rsqrt(tl.sum(total * total) / width + 1e-6) * tl.load(scale + i, i < width, 0.0)
    tl.store(out + at, normed.to(tl.bfloat16), i < width)


@triton.jit
def gate(x, out, width, BLOCK: tl.constexpr):
    row, i = tl.program_id(0).to(tl.int64), tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    a = tl.load(x + 2 * row * width + i, i < width).to(tl.float32)
    b = tl.load(x + (2 * row + 1) * width + i, i < width).to(tl.float32)
    tl.store(out + row * width + i, (a * tl.sigmoid(a) * b).to(tl.bfloat16), i < width)


@triton.jit(do_not_specialize=["heads", "kv", "seq", "context"])
def rotate(qkv, angles, q, cache, heads, kv, seq, context, DIM: tl.constexpr):
    token, head = tl.program_id(0).to(tl.int64), tl.program_id(1) * 8 + tl.arange(0, 8)[:, None]
    i, place, live = tl.arange(0, DIM // 2)[None, :], context - seq + token % seq, head < heads + 2 * kv
    at = qkv + (token * (heads + 2 * kv) + head) * DIM + i
    a, b = tl.load(at, live).to(tl.float32), tl.load(at + DIM // 2, live).to(tl.float32)
    cos = tl.where(head < heads + kv, tl.load(angles + place * DIM + i), 1.0)
    sin = tl.where(head < heads + kv, tl.load(angles + place * DIM + DIM // 2 + i), 0.0)
    a, b = (a * cos - b * sin).to(tl.bfloat16), (a * sin + b * cos).to(tl.bfloat16)
    to = q + (token * heads + head) * DIM + i
    tl.store(to, a, head < heads)
    tl.store(to + DIM // 2, b, head < heads)
    to = cache + ((token // seq * 2 * kv + head - heads) * context + place) * DIM + i
    tl.store(to, a, live & (head >= heads))
    tl.store(to + DIM // 2, b, live & (head >= heads))


def normal(*shape, scale=1.0, dtype=torch.bfloat16):
    return torch.empty(shape, device="cuda", dtype=dtype).normal_(0, scale)


def timed(call):
    start, end = torch.cuda.Event(True), torch.cuda.Event(True)
    start.record(), call(), end.record(), end.synchronize()
    return start.elapsed_time(end) / 1e3


def replayed(call, seconds):
    """The median time of a CUDA graph that is replayed for this long."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        call(), stream.synchronize()
        graph.capture_begin()
        try:
            call()
        finally:
            graph.capture_end()
    times, until = [], time.time() + seconds
    while time.time() < until or len(times) < 3:
        times.append(timed(graph.replay))
    del graph
    torch.cuda.empty_cache()
    return statistics.median(times)


def cold(call):
    """The median of 15 runs between events, after evicting L2 by reading."""
    call()
    return statistics.median((EVICT.sum(), timed(call))[1] for _ in range(15))


def attend(q, cache, backend):
    with sdpa_kernel(backend):
        return F.scaled_dot_product_attention(q, *cache.chunk(2, 1), is_causal=q.shape[2] > 1, enable_gqa=True)


def best_attention(batch, heads, kv, dim, seq, context):
    """The time of one call in a graph, and the faster backend."""
    copies = min(16, 2 + int(3e8 / (batch * kv * context * dim * 4)))
    q, caches = normal(batch, seq, heads, dim).transpose(1, 2), normal(copies, batch, 2 * kv, context, dim)
    times = []
    for backend in BACKENDS:
        try:
            times.append(replayed(lambda: [attend(q, cache, backend) for cache in caches], 0.004) / copies)
        except RuntimeError as failure:
            print(backend, "failed:", repr(failure)[:100], flush=True)
            times.append(float("inf"))
    return min(times), BACKENDS[times.index(min(times))]


def step_time(sizes, weights, head, phase, batch, context):
    layers, width, heads, kv, dim, mlp, vocabulary = sizes
    seq = context if phase == "prefill" else 1
    tokens, backend = batch * seq, best_attention(batch, heads, kv, dim, seq, context)[1]
    ids, caches = torch.randint(vocabulary, (tokens,), device="cuda"), normal(layers, batch, 2 * kv, context, dim)
    angles, scale = normal(context, dim, scale=0.7, dtype=torch.float32), torch.ones_like(head[0])
    residual, x, q, gated = (normal(tokens, each) for each in (width, width, heads * dim, mlp))

    def norm(y):
        add_norm[(tokens,)](y, residual, scale, x, width, triton.next_power_of_2(width), num_warps=8)
        return x

    def step():
        y = F.embedding(ids, head)
        for (qkv, out, up, down), cache in zip(weights, caches):
            rotate[(tokens, triton.cdiv(heads + 2 * kv, 8))](F.linear(norm(y), qkv), angles, q, cache, heads, kv, seq, context, dim)
            mixed = attend(q.view(batch, seq, heads, dim).transpose(1, 2), cache, backend)
            y = F.linear(mixed.transpose(1, 2).reshape(tokens, -1), out)
            gate[(tokens, triton.cdiv(mlp, 1024))](F.linear(norm(y), up), gated, mlp, 1024)
            y = F.linear(gated, down)
        return F.linear(norm(y).view(batch, seq, width)[:, -1], head).argmax(-1)

    return replayed(step, 0.4 if phase == "prefill" else 0.15)


def steps():
    yield "model,phase,batch,context,seconds"
    for name, sizes in MODELS.items():
        layers, width, heads, kv, dim, mlp, vocabulary = sizes
        shapes = ((heads + 2 * kv) * dim, width), (width, heads * dim), (2 * mlp, width), (width, mlp)
        weights = [[normal(*shape, scale=0.02) for shape in shapes] for _ in range(layers)]
        head = normal(vocabulary, width, scale=0.02)
        for phase, batch, context in STEPS:
            yield f"{name},{phase},{batch},{context},{step_time(sizes, weights, head, phase, batch, context):.4g}"


def in_graph():
    yield "operator,precision,shape,seconds"
    a, b = normal(8192, 8192), normal(8192, 8192, scale=0.02)
    yield f"gemm,bf16,m=8192 n=8192 k=8192,{replayed(lambda: [F.linear(a, b) for _ in range(8)], 1.5) / 8:.4g}"
    for n, k in (1024, 2048), (4096, 1024), (4096, 4096), (6144, 4096), (4096, 14336), (28672, 4096), (5120, 25600), (128256, 4096):
        weights = normal(min(64, 4 + int(2e8 / (n * k))), n, k, scale=0.02)
        for m in 1, 8, 64, 128, 256, 512, 2048:
            x = normal(m, k)
            yield f"gemm,bf16,m={m} n={n} k={k},{replayed(lambda: [F.linear(x, w) for w in weights], 0.01) / len(weights):.4g}"
    for batch, seq, context in (1, 1, 512), (1, 1, 16384), (8, 1, 2048), (64, 1, 512), (256, 1, 256), (1, 128, 128), (1, 512, 512), (1, 2048, 2048), (8, 1024, 1024):
        seconds = best_attention(batch, 32, 8, 128, seq, context)[0]
        yield f"attention,bf16,batch={batch} heads=32 kv_heads=8 seq={seq} cache={context} dim=128 causal=1,{seconds:.4g}"


def gradient(function, *inputs):
    out = function(*(each.requires_grad_() for each in inputs))
    seed = torch.randn_like(out)
    return lambda: torch.autograd.grad(out, inputs, seed, retain_graph=True)


def rows(widths):
    yield "operator,precision,shape,seconds"
    for (i, cols), precision in itertools.product(enumerate(widths), ("fp32", "bf16")):
        count = (3 + i % 3) * 2 ** 23 // cols
        x, w = normal(count, cols, dtype=TYPES[precision]), normal(cols, dtype=TYPES[precision])
        calls = {"softmax": lambda: x.softmax(-1), "layernorm": lambda: F.layer_norm(x, (cols,), w, w),
                 "rmsnorm": lambda: F.rms_norm(x, (cols,), w), "transpose": lambda: x.t().contiguous()}
        for name, call in calls.items():
            yield f"{name},{precision},rows={count} cols={cols},{cold(call):.4g}"


def backward():
    yield "operator,precision,shape,seconds"
    def row(name, shape, function, *inputs):
        return f"{name},bf16,{shape} backward=1,{replayed_eagerly(gradient(function, *inputs)):.4g}"
    def replayed_eagerly(call):
        call()
        return statistics.median((torch.cuda._sleep(2000000), EVICT.sum(), timed(call))[2] for _ in range(7))
    for m, n, k in (8192, 4096, 4096), (2048, 11008, 4096), (16384, 768, 3072):
        yield row("gemm", f"m={m} n={n} k={k}", F.linear, normal(m, k), normal(n, k))
    for batch, seq, dim, causal in (4, 2048, 128, 1), (8, 1024, 64, 1), (2, 4096, 128, 0):
        yield row("attention", f"batch={batch} heads=32 seq={seq} dim={dim} causal={causal}",
                  lambda *qkv: F.scaled_dot_product_attention(*qkv, is_causal=bool(causal)), *(normal(batch, 32, seq, dim) for _ in range(3)))
    for count, cols in (16384, 1024), (8192, 4096):
        yield row("softmax", f"rows={count} cols={cols}", lambda x: x.softmax(-1), normal(count, cols))
        yield row("layernorm", f"rows={count} cols={cols}", lambda x, w, b: F.layer_norm(x, (cols,), w, b), normal(count, cols), normal(cols), normal(cols))
        yield row("rmsnorm", f"rows={count} cols={cols}", lambda x, w: F.rms_norm(x, (cols,), w), normal(count, cols), normal(cols))


if __name__ == "__main__":
    EVICT = normal(2 ** 27, dtype=torch.float32)
    parts = {"rows-fitted": rows((128, 512, 1024, 2048, 4096, 8192, 16384, 50304)),
             "rows-unseen": rows((256, 896, 1536, 3072, 6144, 12288, 128256)),
             "in-graph": in_graph(), "steps-unseen": steps(), "backward": backward()}
    for name, lines in parts.items():
        with open(f"{sys.argv[1]}/{name}.csv", "w", buffering=1) as file:
            try:
                file.writelines(line + "\n" for line in lines)
            except Exception as failure:
                print(name, "failed:", repr(failure)[:600], flush=True)
        print(name, "done at", time.process_time(), flush=True)
