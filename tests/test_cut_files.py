"""A file cut at any byte gives the whole file's answer, or is refused, or passes no requirement that it should not.

CUTS=2000 tries more places than the usual few.
"""
import json
import os
import random
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOFCALC = os.environ["ROOFCALC"]
CUTS = int(os.environ.get("CUTS", 12))

# A sample; its command; a requirement that the whole file meets; and whether whole lines make a shorter file of the kind.
SAMPLES = [
    ("examples/kernels.csv", "-d h100 {}", "min_time>0s", True),
    ("examples/launches.csv", "occupancy -d a100 {}", "occupancy>=0", True),
    ("examples/ptxas.log", "occupancy --block 256 {}", "occupancy>=0", True),
    ("tests/data/occupancy/cuobjdump.log", "occupancy --block 256 -d h100 {}", "occupancy>=0", True),
    ("tests/data/occupancy/nvlink.log", "occupancy --block 256 -d h100 {}", "occupancy>=0", True),
    ("examples/transpose_tiled.ncu.txt", "diagnose {}", "time>0s", True),
    ("examples/transpose_tiled.source.csv", "diagnose {}", "findings!~uncoalesced-access", False),
    ("examples/tuning/pinned.ncu.csv", "diagnose {}", "time>0s", True),
    ("tests/data/diagnose/recorded.ncu-repz", "diagnose {}", "time>0s", False),
    ("tests/data/diagnose/details.csv", "diagnose {}", "time>0s", True),
    ("tests/data/diagnose/raw.csv", "diagnose {}", "time>0s", True),
    ("tests/data/diagnose/summary.txt", "diagnose {}", "time>0s", True),
    ("examples/timeline/serial_cuda_gpu_trace.csv", "timeline {}", "kernel_time>0s", True),
    ("examples/timeline/serial_cuda_api_trace.csv", "timeline examples/timeline/serial_cuda_gpu_trace.csv {}", "kernel_time>0s", True),
    ("tests/data/timeline/trace.txt", "timeline {}", "kernel_time>0s", True),
    ("tests/data/timeline/stats_2020.txt", "timeline {}", "kernel_time>0s", True),
    ("examples/timeline/head.json.gz", "timeline {}", "kernel_time>0s", False),
    ("examples/transpose.ptx", "predict {} -d h100 --kernel transpose_tiled --grid 4x4 --block 32x8 --args _,_,128 --registers 24", "likely_time>0s", False),
    ("examples/devicequery.txt", "devices --import {}", "sms>0", True),
    ("examples/timings.csv", "calibrate -d h100 {}", "points>0", True),
    ("examples/probe-h100.csv", "calibrate {}", "points>0", True),
    ("examples/worksheet/answers.csv", "grade examples/worksheet/key.csv {}", "line>0", True),
    ("examples/worksheet/key.csv", "grade {} examples/worksheet/answers.csv", "line>0", True),
]

# People save these without a last newline, so a cut in a row's last cell also leaves a table that could have been typed.
TYPED = {"examples/kernels.csv", "examples/launches.csv", "examples/timings.csv", "examples/worksheet/answers.csv"}


def run(command, path, requirement):
    """The results, or None if the file is refused, and whether the requirement is met."""
    words = [word.replace("{}", str(path)) for word in shlex.split(command)]
    done = subprocess.run([ROOFCALC, *words, "--json", "--require", requirement], capture_output=True, encoding="utf-8")
    assert done.returncode in (0, 1, 2), done.stderr
    return json.loads(done.stdout)["results"] if done.stdout else None, done.returncode == 0


class CutFiles(unittest.TestCase):
    def test_a_cut_file_proves_nothing(self):
        for name, command, requirement, by_lines in SAMPLES:
            data = Path(name).read_bytes()
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                path = Path(folder, Path(name).name)
                path.write_bytes(data)
                whole, met = run(command, path, requirement)
                self.assertTrue(met)
                places = range(1, len(data))
                passed = []
                for end in sorted(random.Random(name).sample(places, min(CUTS, len(places)))):
                    if by_lines and not (data[:end].rpartition(b"\n")[2].strip() and data[end:].partition(b"\n")[0].strip()):
                        continue
                    if name in TYPED and b"," not in data[end:].partition(b"\n")[0]:
                        continue
                    path.write_bytes(data[:end])
                    cut, met = run(command, path, requirement)
                    if met and cut != whole:
                        passed.append(data[:end][-40:])
                self.assertEqual(len(passed), 0, f"these endings pass with another answer: {passed[:4]}")
