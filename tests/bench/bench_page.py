"""usage: bench_page.py PAGE.html; prints rows as bench.h describes them, in elapsed time."""
import statistics
import sys
from pathlib import Path

import browser

OPENINGS = 3
FIRST_ANSWER_MS, UPDATE_MS = 1000, 50

DRAWN = "const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"

# Each calculator in turn: the time from an edit of a main field to its answer, laid out.
UPDATES = DRAWN + """
const answered = () => new Promise((done) => new MutationObserver((_, observer) => {
    if (document.querySelector("[aria-busy]")) return;
    observer.disconnect();
    done(document.body.offsetHeight);
}).observe(document.body, { subtree: true, attributeFilter: ["aria-busy"] }));
return (async () => {
    const all = [];
    for (const address of [...document.querySelectorAll("#tabs a")].map((link) => link.hash)) {
        location.hash = address;
        await answered();
        const slider = document.querySelector("form > .field [type=range]");
        const field = slider ?? document.querySelector("#field-block");
        const values = slider ? [slider.value - 1, slider.value] : ["16x16", field?.value];
        const times = [];
        for (let edit = 0; field && edit < 20; edit++) {
            await drawn();
            const start = performance.now();
            field.value = values[edit % 2];
            field.dispatchEvent(new Event("input"));
            await answered();
            times.push(performance.now() - start);
        }
        if (field) all.push(times);
    }
    return all;
})();
"""


def row(name: str, milliseconds: float, budget: float) -> bool:
    print(f"{name},{milliseconds * 1e6:.0f},{budget * 1e6:.0f},{budget / milliseconds:.3g}")
    return milliseconds <= budget


def main(page: Path) -> int:
    if not (browser.BROWSER and browser.DRIVER):
        print("page_first_answer and page_update are skipped: they need Chromium and ChromeDriver", file=sys.stderr)
        return 0
    openings, updates = [], []
    for opening in range(OPENINGS):
        with browser.start() as chromium:
            chromium.emulate(1280)
            chromium.open(page)
            openings.append(chromium.wait("return performance.getEntriesByName('first screen')[0]?.startTime"))
            if opening == 0:
                chromium.send("/timeouts", script=110_000)
                updates = [statistics.median(times) for times in chromium.evaluate(UPDATES)]
    held = [row("page_first_answer", min(openings), FIRST_ANSWER_MS), row("page_update", max(updates), UPDATE_MS)]
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
