"""The roofline's SVG, read back with an XML parser."""
import csv
import itertools
import math
import os
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

SVG = "{http://www.w3.org/2000/svg}"


def chart(*arguments: str) -> ElementTree.Element:
    command = [os.environ["ROOFCALC"], *arguments, "--format", "svg"]
    return ElementTree.fromstring(subprocess.run(command, capture_output=True, check=True).stdout)


def labels(root: ElementTree.Element) -> list[ElementTree.Element]:
    """The texts inside the plot, which are those with a halo."""
    return [text for text in root.iter(f"{SVG}text") if text.get("aria-hidden")]


def pixels(label: ElementTree.Element) -> set[tuple[int, int]]:
    """What a label covers, at Helvetica's usual 0.52 em a character."""
    size = float(label.attrib["font-size"])
    width = 0.52 * size * len(label.text or "")
    start = -width * {"start": 0, "middle": 0.5, "end": 1}[label.get("text-anchor", "start")]
    angle = math.radians(float(label.get("transform", "(0 ").split("(")[1].split()[0]))
    x, y, cos, sin = float(label.attrib["x"]), float(label.attrib["y"]), math.cos(angle), math.sin(angle)
    return {(round(x + (start + along) * cos + up * sin), round(y + (start + along) * sin - up * cos))
            for along in range(round(width)) for up in range(round(0.75 * size))}


def marked_pixels(root: ElementTree.Element) -> set[tuple[int, int]]:
    """What the solid lines and the dots cover."""
    covered = set()
    for line in root.iter(f"{SVG}polyline"):
        if float(line.attrib["stroke-width"]) > 2:
            points = [tuple(map(float, point.split(","))) for point in line.attrib["points"].split()]
            covered |= {(round(x0 + (x1 - x0) * i / 999), round(y0 + (y1 - y0) * i / 999))
                        for (x0, y0), (x1, y1) in itertools.pairwise(points) for i in range(1000)}
    for dot in root.iter(f"{SVG}circle"):
        x, y, radius = (float(dot.attrib[name]) for name in ("cx", "cy", "r"))
        covered |= {(round(x + i), round(y + j)) for i in range(-20, 21) for j in range(-20, 21) if math.hypot(i, j) <= radius}
    return covered


class Chart(unittest.TestCase):
    def shows_apart(self, root: ElementTree.Element, texts: list[str]) -> None:
        """Each text is in the plot, or has a letter there and stands in the legend."""
        every = [text.text for text in root.iter(f"{SVG}text")]
        inside = {label.text for label in labels(root)}
        for text in set(texts) - inside:
            self.assertIn(every[every.index(text) + 1], inside, text)
        marks = marked_pixels(root)
        for label in labels(root):
            self.assertFalse(pixels(label) & marks, f"{label.text} covers a roof or a dot")
        for (one, a), (other, b) in itertools.combinations([(each.text, pixels(each)) for each in labels(root)], 2):
            self.assertFalse(a & b, f"{one} covers {other}")

    def test_a_dozen_kernels(self) -> None:
        rows = csv.DictReader(Path("examples/kernels.csv").read_text().splitlines()[2:])
        names = [row["name"] for row in rows if row["flops"] != "0"]
        self.shows_apart(chart("-d", "h100", "examples/kernels.csv"),
                         [*names, "DRAM 3352 GB/s", "FP16 tensor 989 TFLOP/s", "FP64 33.5 TFLOP/s", "ridge 295"])
        self.shows_apart(chart("-d", "a100,h100,b200", "examples/kernels.csv"), names)
        self.shows_apart(chart("-d", "v100,a100,h100", "examples/kernels.csv"), [*names, "FP32 15.7 TFLOP/s", "FP64 9.7 TFLOP/s"])

    def test_equal_occupancies_all_show(self) -> None:
        root = chart("occupancy", "-d", "v100,a100,h100", "--block", "256", "--registers", "64")
        figure = root.findall(f"{SVG}g")[1]
        lines = {line.attrib["points"] for line in figure.iter(f"{SVG}polyline") if line.attrib["points"].count(" ") > 1}
        self.assertEqual(len(lines), 3)
        self.assertEqual([dot.attrib["r"] for dot in figure.iter(f"{SVG}circle")], ["11", "8", "5"])

    def test_pointing_gives_values(self) -> None:
        def tooltips(*arguments: str) -> list[str]:
            return [title.text or "" for title in chart(*arguments).iter(f"{SVG}title")]
        self.assertIn("registers per thread: over 48 and up to 64\noccupancy: 50%",
                      tooltips("occupancy", "-d", "a100", "--block", "256", "--registers", "64"))
        self.assertIn("lane 17\nbank 2, for byte 136\nwaits for wavefront 2", tooltips("banks", "--stride", "2"))
        self.assertIn("lane 21, at byte 168\nsector 1 of the line at byte 128\n16 of its 32 bytes are used",
                      tooltips("coalesce", "--stride", "2"))

    def test_three_devices(self) -> None:
        self.shows_apart(chart("-d", "v100,a100,h100", "--flops", "2G", "--bytes", "8GB"),
                         ["DRAM 900 GB/s", "FP32 19.5 TFLOP/s", "ridge 17.4", "ridge 12.5", "ridge 20", "838 GFLOP/s"])

    def test_a_sweep(self) -> None:
        self.shows_apart(chart("op", "gemm", "m=1..4096", "n=k=8192", "--precision", "bf16", "-d", "h100"),
                         [f"m={2 ** power}" for power in range(13)])

    def test_a_memory_bound_point_lies_on_the_slope(self) -> None:
        root = chart("-d", "a100", "--flops", "2G", "--bytes", "8GB")
        slope = next(line for line in root.iter(f"{SVG}polyline") if float(line.attrib["stroke-width"]) > 2)
        x0, y0, x1, y1 = map(float, slope.attrib["points"].replace(",", " ").split())
        dot = next(root.iter(f"{SVG}circle"))
        share = math.log(0.25 / 0.1) / math.log(19500 / 1555 / 0.1)  # the slope runs from 0.1 to the ridge
        self.assertAlmostEqual(float(dot.attrib["cx"]), x0 + share * (x1 - x0), delta=0.2)
        self.assertAlmostEqual(float(dot.attrib["cy"]), y0 + share * (y1 - y0), delta=0.2)
