"""Builds the wheel, as PEP 517 asks. It needs no Python package, so pip can build from a clone with no index."""

import base64
import hashlib
import json
import os
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
OPTIONS = ["-Dprogram=disabled", "-Dtests=disabled", "-Dupload=enabled", "-Dpython=enabled"]
METADATA = """Metadata-Version: 2.1
Name: tickline
Version: {version}
Summary: Durations and seekable timestamps of game matches
License: MIT
Requires-Python: >=3.10
Provides-Extra: arrays
Requires-Dist: numpy; extra == "arrays"
Description-Content-Type: text/markdown

{guide}"""


def platform_of(libraries: list[Path]) -> str:
    """A manylinux tag names the oldest glibc that will do, which is that of the newest symbol that they use."""
    needs = subprocess.check_output(["objdump", "-p", *libraries], text=True)
    minors = [int(minor) for minor in re.findall(r"GLIBC_2\.(\d+)", needs)]
    plain = sysconfig.get_platform().replace("-", "_").replace(".", "_")
    return plain.replace("linux", f"manylinux_2_{max(minors)}") if minors else plain


def build_package(folder: str) -> tuple[str, str, dict[str, bytes]]:
    """Gives the version, the platform, and the package's files by name."""
    # pip hides the system's Python packages with this variable, and meson is one.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(["meson", "setup", *OPTIONS, folder, ROOT], check=True, env=environment)
    subprocess.run(["ninja", "-C", folder, "python"], check=True, env=environment)
    version = json.loads(Path(folder, "meson-info/intro-projectinfo.json").read_text())["version"]
    # Every Linux has zlib, but not jansson. So that goes along, and the library looks for it in its own folder.
    libraries = subprocess.check_output(["pkg-config", "--variable=libdir", "jansson"], text=True).strip()
    paths = [*sorted(Path(folder, "bindings/python/tickline").iterdir()), Path(libraries, "libjansson.so.4")]
    platform = platform_of([path for path in paths if path.is_file() and ".so" in path.suffixes])
    return version, platform, {f"tickline/{path.name}": path.read_bytes() for path in paths if path.is_file()}


def record_of(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: Any = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        version, platform, files = build_package(folder)
    tag = f"py3-none-{platform}"
    info = f"tickline-{version}.dist-info"
    files[f"{info}/METADATA"] = METADATA.format(version=version, guide=(ROOT / "docs/python.md").read_text()).encode()
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: tickline\nRoot-Is-Purelib: false\nTag: {tag}\n".encode()
    files[f"{info}/LICENSE"] = (ROOT / "LICENSE").read_bytes() + (ROOT / "packaging/NOTICES").read_bytes()
    files[f"{info}/RECORD"] = ("".join(record_of(*file) for file in files.items()) + f"{info}/RECORD,,\n").encode()
    name = f"tickline-{version}-{tag}.whl"
    with zipfile.ZipFile(Path(wheel_directory, name), "w", zipfile.ZIP_DEFLATED) as wheel:
        for path, content in files.items():
            wheel.writestr(path, content)
    return name
