"""Ranks the configurations of a Triton kernel with no GPU. On a GPU, `prune` has the autotuner time only the best."""
import triton
import triton.language as tl

from roofcalc.triton import Tensor, prune, rank

CONFIGS = [triton.Config({"TILE": tile, "DEPTH": 64}, num_warps=4, num_stages=stages)
           for tile, stages in ((16, 2), (64, 3), (128, 3), (128, 8))]


@prune(keep=2)
@triton.autotune(CONFIGS, key=["n"])
@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, c: tl.tensor, n: tl.tensor, TILE: tl.constexpr, DEPTH: tl.constexpr) -> None:
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, n, DEPTH):
        k = start + tl.arange(0, DEPTH)
        total = tl.dot(tl.load(a + rows * n + k[None, :]), tl.load(b + k[:, None] * n + columns), total)
    tl.store(c + rows * n + columns, total.to(tl.bfloat16))


def grid(meta: dict[str, int]) -> tuple[int, int]:
    return meta["n"] // meta["TILE"], meta["n"] // meta["TILE"]


if __name__ == "__main__":
    matrix = Tensor((4096, 4096), "bfloat16")
    for entry in rank(matmul, device="h100")[grid](matrix, matrix, matrix, 4096):
        print(entry)
