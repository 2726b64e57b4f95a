"""Predictions against launches recorded on an H100 and an H200.

`python3 tests/test_predict_accuracy.py --table` prints the tables of docs/predict.md, and `--all` every launch.
"""
import csv
import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests/data/predict"
ROOFCALC = os.environ.get("ROOFCALC", "build/roofcalc")
SETS = ("first", "second", "third")
PREFIXES = {"H100": "", "H200": "h200_"}
COUNTS = ("global_load_requests", "global_load_sectors", "global_store_sectors", "shared_excess_wavefronts",
          "fp32_flops", "fp64_flops", "tensor_flops")
Row = dict[str, Any]


@functools.cache
def launches(name: str) -> list[Row]:
    """The recorded rows, each with its predictions under the GPUs' names."""
    rows: list[Row] = list(csv.DictReader((DATA / f"{name}.csv").read_text().splitlines()))
    for row in rows:
        options = [f"--{key.replace('_', '-')}={row[key]}"
                   for key in ("kernel", "grid", "block", "args", "registers", "dynamic_shared")]
        answer = subprocess.run([ROOFCALC, "predict", DATA / row["ptx"], "-d", ",".join(PREFIXES), "--json", *options],
                                capture_output=True, check=True, env={})  # with no ptxas to ask
        row.update(zip(PREFIXES, json.loads(answer.stdout)["results"]))
    return rows


def dram_bytes(row: Row) -> int:
    return int(row["dram_read_bytes"]) + int(row["dram_write_bytes"])


def plain_roofline(row: Row, gpu: str) -> float:
    """With the measured DRAM bytes and FLOPs."""
    roof = row[gpu]["roofline"]
    flops = max(int(row[key]) for key in COUNTS[-3:])
    return float(max(dram_bytes(row) / roof["peak_bandwidth"], flops / roof["peak_flops"]))


def errors(name: str, gpu: str, source: str) -> dict[str, float]:
    found = {}
    for row in launches(name):
        seconds = row.get(PREFIXES[gpu] + "seconds")
        time = row[gpu]["likely_time"] if source == "now" else plain_roofline(row, gpu)
        if seconds and time:
            found[row["case"]] = float(time) / float(seconds) - 1
    return found


def mean_error(found: dict[str, float]) -> float:
    return statistics.mean(map(abs, found.values()))


def counts_near(name: str) -> list[bool]:
    return [abs(row["H100"][key] - int(row[key])) <= 0.02 * int(row[key])
            for row in launches(name) for key in COUNTS if int(row[key]) or row["H100"][key]]


def dram_error(name: str) -> float:
    return float(statistics.median(abs(row["H100"]["dram_bytes"] / dram_bytes(row) - 1) for row in launches(name)))


def in_range(name: str) -> list[bool]:
    return [row[gpu]["likely_time_low"] <= float(row[prefix + "seconds"]) <= row[gpu]["likely_time_high"]
            for row in launches(name) for gpu, prefix in PREFIXES.items() if row.get(prefix + "seconds")]


def time_rows() -> Iterator[str]:
    for name in SETS:
        for gpu in PREFIXES:
            now = errors(name, gpu, "now")
            if now:
                worst = ", ".join(f"`{case}` {now[case]:+.0%}" for case in sorted(now, key=lambda case: -abs(now[case]))[:3])
                yield (f"| {name} | {gpu} | {len(now)} | "
                       f"{mean_error(now):.1%} | {mean_error(errors(name, gpu, 'roofline')):.0%} | {worst} |")


def count_rows() -> Iterator[str]:
    for name in SETS:
        near, inside = counts_near(name), in_range(name)
        yield f"| {name} | {sum(near)} of {len(near)} | {dram_error(name):.1%} | {sum(inside)} of {len(inside)} |"


class Accuracy(unittest.TestCase):
    def test_targets(self) -> None:
        for name in SETS:
            with self.subTest(name):
                self.assertGreaterEqual(statistics.mean(counts_near(name)), 0.9)
                self.assertLessEqual(dram_error(name), 0.1)
                for gpu in PREFIXES:
                    found = errors(name, gpu, "now")
                    self.assertLessEqual(mean_error(found) if found else 0, 0.15 if name == "third" else 0.1)

    @unittest.skipUnless(shutil.which("ptxas"), "needs ptxas")
    def test_the_cubin_gives_the_machine_instructions(self) -> None:
        """From the PTX alone, the count for this kernel is 18% low."""
        row = next(row for row in launches("first") if row["case"] == "copy_stride_1")
        options = [f"--{key}={row[key]}" for key in ("kernel", "grid", "block", "args")]
        answer = subprocess.run([ROOFCALC, "predict", DATA / row["ptx"], "-d", "h100", "--json", *options],
                                capture_output=True, check=True)
        result = json.loads(answer.stdout)["results"][0]
        self.assertEqual(result["instructions_from"], "cubin")
        self.assertAlmostEqual(result["warp_instructions"] / int(row["warp_instructions"]), 1, delta=0.07)

    @unittest.skipUnless(shutil.which("ptxas"), "needs ptxas")
    def test_spills_are_as_wide_as_the_cubins_and_overlap(self) -> None:
        """Most of 120 doubles are loaded back on each trip, well before their turn in a chain of FMAs."""
        def each(text: str) -> str:
            return "".join(text.format(i=i, at=8 * i) for i in range(120))
        ptx = (".version 8.0\n.target sm_90\n.address_size 64\n.entry k(.param .u64 a, .param .u32 n) .maxnreg 64 {\n"
               ".reg .b64 %a; .reg .b32 %n; .reg .f64 %v<120>, %s; .reg .pred %p;\nld.param.u64 %a, [a];\nld.param.u32 %n, [n];\n"
               + each("ld.volatile.global.f64 %v{i}, [%a+{at}];\n") + 'L: .pragma "nounroll";\nld.volatile.global.f64 %s, [%a];\n'
               + each("fma.rn.f64 %s, %s, %s, %v{i};\n")
               + "st.volatile.global.f64 [%a], %s;\nsub.s32 %n, %n, 1;\nsetp.gt.s32 %p, %n, 0;\n@%p bra L;\nret;\n}\n")
        with tempfile.NamedTemporaryFile("w", suffix=".ptx") as file:
            file.write(ptx)
            file.flush()
            answer = subprocess.run([ROOFCALC, "predict", file.name, "-d", "h100", "--grid=1", "--block=32", "--args=_,1000", "--json"],
                                    capture_output=True, check=True)
        result = json.loads(answer.stdout)["results"][0]
        self.assertGreater(result["spill_loads"], 500)
        self.assertLess(result["local_requests"] / 1000, 120)
        self.assertLess(result["likely_time"] / 1000, 1e-6)  # the FMAs alone take 0.5 µs

    def test_the_docs_have_these_figures(self) -> None:
        page = (ROOT / "docs/predict.md").read_text().splitlines()
        self.assertEqual([row for row in (*time_rows(), *count_rows()) if row not in page], [])


if __name__ == "__main__":
    if "--table" in sys.argv:
        print(*time_rows(), "", *count_rows(), sep="\n")
    elif "--all" in sys.argv:
        for each in ((name, gpu) for name in SETS for gpu in PREFIXES):
            print(*(f"{' '.join(each)} {case} {error:+.1%}\n" for case, error in errors(*each, "now").items()), sep="", end="")
    else:
        unittest.main()
