"""The sample reports that come with Nsight Compute give the same answer as the pages that `ncu --import` prints of them."""
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOFCALC = os.environ["ROOFCALC"]
NCU = shutil.which("ncu")


def samples():
    for folder in list(Path(NCU).resolve().parents)[:3] if NCU else []:
        for pattern in ("extras/samples/*/*.ncu-rep", "nsight-compute*/extras/samples/*/*.ncu-rep"):
            if found := sorted(folder.glob(pattern)):
                return found
    return []


def diagnose(*files):
    done = subprocess.run([ROOFCALC, "diagnose", *files, "--json"], capture_output=True, check=True, env={})
    answer = json.loads(done.stdout)
    return answer["results"][0], answer["warnings"]


@unittest.skipUnless(samples(), "needs Nsight Compute with its samples")
class Samples(unittest.TestCase):
    def test_a_report_equals_its_pages(self):
        for report in samples():
            with self.subTest(report.name), tempfile.TemporaryDirectory() as folder:
                pages = {Path(folder, "raw.csv"): ["raw", "--print-units", "base"],
                         Path(folder, "source.csv"): ["source", "--print-source", "cuda,sass"]}
                for path, options in pages.items():
                    path.write_bytes(subprocess.check_output([NCU, "--import", report, "--csv", "--page", *options]))
                (ours, warnings), (theirs, _) = diagnose(report), diagnose(*pages)
                self.assertEqual(warnings, [])
                for key, value in theirs.items():
                    if isinstance(value, (int, float)):  # the pages round to two decimals
                        self.assertAlmostEqual(ours[key], value, delta=0.01 * value + 1e-4, msg=key)
                    elif not isinstance(value, (list, dict)):
                        self.assertEqual(ours[key], value, key)
                self.assertEqual(*([finding["id"] for finding in result["findings"]] for result in (ours, theirs)))
                self.assertEqual(*([(line["line"], line["source"]) for line in result["source_lines"][:3]]
                                   for result in (ours, theirs)))
