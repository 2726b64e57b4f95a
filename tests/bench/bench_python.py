"""A call from Python, and the import, as rows of `make bench`. Usage: bench_python.py PACKAGE_FOLDER"""
import os
import subprocess
import sys
import timeit

sys.path.insert(0, sys.argv[1])
import roofcalc  # noqa: E402

IMPORT = "import time; start = time.perf_counter(); import roofcalc; print(time.perf_counter() - start)"


def import_seconds():
    return float(subprocess.check_output([sys.executable, "-c", IMPORT], env=os.environ | {"PYTHONPATH": sys.argv[1]}))


def call():
    assert roofcalc.roofline(device="a100", flops=2e9, bytes=8e9).bound == "memory"


rows = [("python_call", min(timeit.repeat(call, number=500, repeat=10)) / 500, 200e-6),
        ("python_import", min(import_seconds() for _ in range(10)), 30e-3)]
for name, seconds, budget in rows:
    print(f"{name},{seconds * 1e9:.4g},{budget * 1e9:.4g},{budget / seconds:.3g}")
sys.exit(any(seconds > budget for _, seconds, budget in rows))
