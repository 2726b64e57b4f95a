"""A gate for CI: pytest fails if a change costs a kernel its occupancy, or brings back a bank conflict."""
from pathlib import Path

import roofcalc

EXAMPLES = Path(__file__).parent.parent


def test_every_kernel_keeps_its_occupancy() -> None:
    roofcalc.occupancy(EXAMPLES / "ptxas.log", block=256, require="occupancy>=25%")


def test_the_transpose_has_no_bank_conflicts() -> None:
    answer = roofcalc.predict(EXAMPLES / "transpose.ptx", device="h100", kernel="transpose_padded", grid=(64, 64),
                              block=(32, 8), args=["_", "_", 2048], registers=26, require="findings!~bank-conflicts")
    assert answer.shared_excess_wavefronts == 0
