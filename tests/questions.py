"""One question of each kind, for the tests that cover every command."""
import importlib
import os
import re
import shlex
import subprocess
import sys
import unittest

ROOFCALC = os.environ["ROOFCALC"]
TUNING = "examples/tuning"
QUESTIONS = [
    "-d v100,a100 --flops 2e9 --bytes 8e9 --l2-bytes 9e9 --l1-bytes 2e10 --time 10ms",
    "-d h100 examples/kernels.csv",
    "op",
    "op gemm m=1..4096 n=4096 k=4096 --precision bf16 -d h100",
    "transfer -d h100 --bytes 4KiB --count 1000 --time 20ms --kernel-time 5ms",
    "occupancy -d a100 --block 256 --registers 64 --shared 8KiB --grid 500",
    "occupancy examples/ptxas.log --block 256",
    "coalesce --stride 3 --offset 1 -d a100",
    "banks t[tx][ty] --array 'float t[32][32]' --block 32x8 --fix -d a100",
    "diagnose examples/transpose_tiled.ncu.txt examples/transpose_tiled.source.csv",
    f"diagnose {TUNING}/coalesced.ncu.csv --baseline {TUNING}/pinned.ncu.csv",
    f"timeline {TUNING}/pinned_cuda_gpu_trace.csv {TUNING}/pinned_cuda_api_trace.csv {TUNING}/pinned.ncu.csv",
    "predict examples/transpose.ptx",
    "predict examples/transpose.ptx --kernel transpose_tiled -d h100 --grid 64x64 --block 32x8 --args _,_,2048 --registers 24",
    "predict examples/transpose.ptx -d h100 --sweep examples/transpose-sweep.csv --args _,_,4096 --registers 24",
    "occupancy examples/compiled/after.fatbin --baseline examples/compiled/before.fatbin --block 256",
    "timeline examples/timeline/head_padded.json.gz --baseline examples/timeline/head.json.gz",
    "model llama-3.1-8b -d h100,a100 --batch 1,16",
    "model mixtral-8x7b -d h100 --gpus 2 --tokens-per-second 100",
    "model llama-3.1-8b -d h100 --train --gpus 8 --tokens 1e9 --tokens-per-second 40000",
    "devices",
    "devices h100",
    "calibrate examples/timings.csv -d h100",
    "worksheet --seed 1 --key",
    "grade examples/worksheet/key.csv examples/worksheet/answers.csv",
]


def answer(question, *more):
    return subprocess.run([ROOFCALC, *shlex.split(question), *more], capture_output=True, encoding="utf-8")


def commands():
    return re.findall(r"^  ([a-z][a-z-]*)  ", answer("--help").stdout, re.M)


def import_package():
    """The Python package of the same build. Python cannot load one that has a sanitizer in it."""
    folder = os.path.join(os.path.dirname(ROOFCALC), "python")
    if not os.path.isdir(folder):
        raise unittest.SkipTest("this build has no Python package")
    sys.path.insert(0, folder)
    os.environ["PYTHONPATH"] = folder
    return importlib.import_module("roofcalc")
