"""Fetches the pinned real projects into .cache/, which git ignores."""

import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import urlopen, urlretrieve

CACHE = Path(__file__).parent.parent / ".cache"
DEBIAN = {"ceres": "ceres-solver=2.1.0+really2.1.0+dfsg-1", "colmap": "colmap=3.8-1"}
SDISTS = {"xgboost": "3.2.0", "lightgbm": "4.7.0", "lark": "1.3.1", "ecdsa": "0.19.2", "grpcio": "1.74.0"}
# Each entry has a requirement, and a pattern for the members of its wheel to keep.
WHEELS = {
    "paddle-python": ("paddlepaddle==3.3.1", r"paddle/.*\.py"),
    "paddle-headers": ("paddlepaddle==3.3.1", r"paddle/include/.*"),
    "flashinfer": ("flashinfer-python==0.7.8.post1", r".*"),
    "torch-headers": ("torch==2.13.0", r"torch/include/.*"),
    "torch-python": ("torch==2.13.0", r"torch/.*\.py"),
}
# This corpus is like a monorepo, with some projects that have checks among many files that have none.
LARGE = ("ceres", "colmap", "xgboost", "paddle-headers", "torch-headers")


def _pip(*words: str | Path) -> str:
    return subprocess.run(
        [sys.executable, "-m", "pip", *words], capture_output=True, text=True, check=True
    ).stdout


def download_wheel(requirement: str, folder: Path) -> Path:
    _pip("download", "--no-deps", "--only-binary=:all:", "--dest", folder, requirement)
    return next(folder.glob("*.whl"))


def _wheel(name: str, scratch: Path) -> Path:
    requirement, wanted = WHEELS[name]
    with zipfile.ZipFile(download_wheel(requirement, scratch)) as wheel:
        wheel.extractall(
            scratch / name, [member for member in wheel.namelist() if re.fullmatch(wanted, member)]
        )
    return scratch / name


def _sdist(name: str, scratch: Path) -> Path:
    # `pip download` would build the package just to read its metadata, so ask pip only where its index is.
    index = re.findall(
        r"default\s+(https://\S+?)\)",
        " ".join(_pip("download", "--help").split()).replace("default: ", "default "),
    )[0]
    page, stem = f"{index}/{name}/", f"{name}-{SDISTS[name]}"
    with urlopen(page) as listing:
        link = re.findall(rf'href="([^"]*{re.escape(stem)}\.tar\.gz)', listing.read().decode())[0]
    shutil.unpack_archive(
        urlretrieve(urljoin(page, link), scratch / "source.tar.gz")[0], scratch, filter="data"
    )
    return scratch / stem


def _debian(name: str, scratch: Path) -> Path:
    """Fetches a source package on Debian 12, with a private source list that leaves the system's as it is."""
    listing = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE)"]
    lines = subprocess.run(listing, capture_output=True, text=True, check=True).stdout.splitlines()
    mirror = next(line for line in lines if line.endswith(" bookworm"))
    (scratch / "lists/partial").mkdir(parents=True)
    keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
    (scratch / "sources.list").write_text(f"deb-src [signed-by={keyring}] {mirror} main\n")
    options = [
        f"-oDir::Etc::sourcelist={scratch}/sources.list",
        "-oDir::Etc::sourceparts=-",
        f"-oDir::State::lists={scratch}/lists",
    ]
    for step in (["update"], ["source", DEBIAN[name]]):
        subprocess.run(["apt-get", *options, *step], cwd=scratch, capture_output=True, check=True)
    folder = next(path for path in scratch.glob(f"{name}*") if path.is_dir())
    shutil.rmtree(folder / ".pc", ignore_errors=True)
    return folder


def _large(name: str, scratch: Path) -> Path:
    for part in LARGE:
        shutil.copytree(fetch(part), scratch / name / part, symlinks=True)
    return scratch / name


def fetch(name: str) -> Path:
    if not (CACHE / name).exists():
        print(f"Fetching {name}", file=sys.stderr)
        CACHE.mkdir(exist_ok=True)
        getter = (
            _debian if name in DEBIAN else _sdist if name in SDISTS else _wheel if name in WHEELS else _large
        )
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            getter(name, Path(scratch)).rename(CACHE / name)
    return CACHE / name
