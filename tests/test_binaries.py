"""roofcalc reads from a library what cuobjdump does.

It takes cuRAND from under CUDA_HOME, or the files that BINARIES lists with colons between them.
"""
import collections
import csv
import io
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

CURAND = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "lib64").glob("libcurand.so*")
LIBRARIES = [path for path in os.environ.get("BINARIES", "").split(":") if path] or sorted(CURAND)[:1]
RESERVE = 1024


def output(*words):
    return subprocess.run(words, capture_output=True, check=True, encoding="utf-8").stdout


def theirs(path):
    """Only a kernel has a bank of parameters. From sm_90, linked code counts the reserved shared memory."""
    found = collections.Counter()
    for line in output("cuobjdump", "-res-usage", path).splitlines():
        if target := re.match(r"arch = (sm_(\d+)\w*)", line):
            built_for, reserved = target[1], int(target[2]) >= 90
        elif usage := re.search(r"REG:(\d+) STACK:(\w+) SHARED:(\d+).*CONSTANT\[0\]", line):
            shared = int(usage[3])
            found[built_for, usage[1], usage[2], str(shared - RESERVE if reserved and shared >= RESERVE else shared)] += 1
    return found


def ours(path):
    rows = csv.DictReader(io.StringIO(output(os.environ["ROOFCALC"], "occupancy", path, "--format", "csv")))
    return collections.Counter((row["built_for"], row["registers"], row["stack_bytes"] or "UNKNOWN", row["static_shared"]) for row in rows)


@unittest.skipUnless(shutil.which("cuobjdump") and LIBRARIES, "needs cuobjdump and a CUDA library")
class Libraries(unittest.TestCase):
    def test_every_kernel_has_the_same_figures(self):
        for path in LIBRARIES:
            with self.subTest(path):
                wanted = theirs(path)
                self.assertTrue(wanted)
                self.assertEqual(ours(path), wanted)
