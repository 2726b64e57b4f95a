"""Triton kernels for the tests of roofcalc.triton."""
import triton
import triton.language as tl


@triton.heuristics({"EVEN": lambda args: args["n"] % args["BLOCK"] == 0})
@triton.jit
def scale(x, y, factor, n, stride, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.load(x + at * stride, None if EVEN else at < n) * factor, at < n)


@triton.jit
def normalise(x, BLOCK: tl.constexpr):
    at = x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    row = tl.load(at)
    tl.store(at, row * tl.rsqrt(tl.sum(row * row)))


@triton.jit
def double(source, target):
    corner = [tl.program_id(0) * 64, tl.program_id(1) * 64]
    target.store(corner, source.load(corner) * 2)
