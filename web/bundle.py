"""usage: bundle.py LIBRARY.wasm EXAMPLE... > PAGE.html; run from the project's root."""
import base64
import gzip
import hashlib
import json
import re
import sys
from pathlib import Path
from string import Template

STYLES = ("libroof/report/theme.css", "libroof/report/page.css", "web/app.css", "web/controls.css")
IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.M)


def read(path: str) -> str:
    return Path(path).read_text(encoding="utf-8")


def joined(name: str, seen: set[str]) -> str:
    """A module after those that it imports. They share one scope, so their names must differ."""
    if name in seen:
        return ""
    seen.add(name)
    source = read(f"web/src/{name}")
    imported = "".join(joined(other, seen) for other in IMPORT.findall(source))
    return imported + re.sub(r"^export ", "", IMPORT.sub("", source), flags=re.M)


def packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, mtime=0)).decode()


def allowed(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def main(library: str, *examples: str) -> None:
    script = joined("main.js", set())
    # A worksheet is shown in a frame, which takes on the page's policy.
    sheet_script = "\n" + read("libroof/worksheet/check.js")
    page = Template(read("web/page.html")).substitute(
        hashes=f"{allowed(script)} {allowed(sheet_script)}",
        style="".join(map(read, STYLES)),
        library=packed(Path(library).read_bytes()),
        examples=packed(json.dumps({path: Path(path).read_bytes().decode("latin-1") for path in examples}).encode()),
        worker=joined("worker.js", set()),
        script=script)
    sys.stdout.buffer.write(page.encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
