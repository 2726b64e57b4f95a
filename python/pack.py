"""Packs a built tree into a wheel: `pack.py BUILD`. It is also pip's build backend, and needs no other package."""
import base64
import hashlib
import io
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r'ROOF_VERSION "(.*)"', (ROOT / "libroof/include/roof/core.h").read_text())[0]
NAME = f"roofcalc-{VERSION}"
# The native code is loaded by ctypes, so it is tied to the system but to no version of Python.
TAG = "py3-none-" + re.sub(r"\W", "_", sysconfig.get_platform())

METADATA = f"""Metadata-Version: 2.1
Name: roofcalc
Version: {VERSION}
Summary: What limits a GPU kernel, what to do about it, and how much it can gain
Requires-Python: >=3.10
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

"""


def metadata() -> bytes:
    return METADATA.encode() + (ROOT / "docs/python.md").read_bytes()


def stripped(path: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["strip", "-o", f"{folder}/file", path], check=True)
        return Path(folder, "file").read_bytes()


def contents(build: Path) -> dict[str, bytes]:
    package = build / "python/roofcalc"
    files = {f"roofcalc/{path.name}": path.read_bytes() for path in sorted(package.iterdir()) if path.is_file()}
    files[f"{NAME}.data/scripts/roofcalc"] = stripped(build / "roofcalc")
    # The command looks for dry-run's stand-in CUDA runtime from its own place.
    files[f"{NAME}.data/data/lib/roofcalc/stand-in.so"] = files["roofcalc/stand-in.so"]
    files[f"{NAME}.dist-info/METADATA"] = metadata()
    files[f"{NAME}.dist-info/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode()
    return files


def record(files: dict[str, bytes], own_path: str) -> bytes:
    def digest(data: bytes) -> str:
        return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")

    rows = [f"{path},sha256={digest(data)},{len(data)}\n" for path, data in files.items()]
    return ("".join(rows) + f"{own_path},,\n").encode()


def pack(build: Path, folder: Path) -> Path:
    files = contents(build)
    files[f"{NAME}.dist-info/RECORD"] = record(files, f"{NAME}.dist-info/RECORD")
    whole = io.BytesIO()
    with zipfile.ZipFile(whole, "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if data.startswith(b"\x7fELF") else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    result = folder / f"{NAME}-{TAG}.whl"
    result.write_bytes(whole.getvalue())
    return result


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    subprocess.run(["make", "-s", "wheel", "BUILD=build", f"PYTHON={sys.executable}"], cwd=ROOT, check=True)
    return pack(ROOT / "build", Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["make", "-s", "dist", f"BUILD={folder}"], cwd=ROOT, check=True)
        with tarfile.open(f"{folder}/libroof-{VERSION}.tar.gz") as source, \
                tarfile.open(f"{sdist_directory}/{NAME}.tar.gz", "w:gz") as sdist:
            for member in source:
                data = source.extractfile(member) if member.isfile() else None
                member.name = member.name.replace(f"libroof-{VERSION}", NAME, 1)
                sdist.addfile(member, data)
            about = tarfile.TarInfo(f"{NAME}/PKG-INFO")
            about.size = len(metadata())
            sdist.addfile(about, io.BytesIO(metadata()))
    return f"{NAME}.tar.gz"


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), Path(sys.argv[1])))
