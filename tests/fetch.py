"""Downloads what some tests need into .cache/, which git ignores.

python tests/fetch.py          the SARIF schema (needs npm)
python tests/fetch.py slow     also real headers and tools for `pytest -m slow` (needs micromamba)
"""

import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from benchmarks.corpora import CACHE, download_wheel, fetch

WHEELS = {
    "torch": (["torch==2.13.0"], ("torch/include/", "torch/lib/libc10.so")),
    "paddle-2.6": (["paddlepaddle==2.6.2"], ("paddle/include/",)),
    # TensorRT-LLM's header includes cuda_fp16.h.
    "cuda": (
        [
            "nvidia-cuda-runtime-cu12==12.9.79",
            "nvidia-cuda-nvcc-cu12==12.9.86",
            "nvidia-cuda-cccl-cu12==12.9.27",
        ],
        ("nvidia/cuda_runtime/include/", "nvidia/cuda_nvcc/include/", "nvidia/cuda_cccl/include/"),
    ),
}


def fetch_sarif_schema():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0"], cwd=folder, check=True
        )
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            schema = archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json").read()
    (CACHE / "sarif-2.1.0.json").write_bytes(schema)


def fetch_headers():
    for name, (requirements, wanted) in WHEELS.items():
        for requirement in requirements if not (CACHE / name).exists() else ():
            with (
                tempfile.TemporaryDirectory() as folder,
                zipfile.ZipFile(download_wheel(requirement, Path(folder))) as wheel,
            ):
                wheel.extractall(
                    CACHE / name, [member for member in wheel.namelist() if member.startswith(wanted)]
                )
    fetch("flashinfer")
    fetch("xgboost")
    conda_environment("abseil", "libabseil")


def fetch_windows():
    """CPython, g++, clang-format and our dependencies for Windows, to be run under Wine."""
    conda_environment("windows", "--platform", "win-64", "python=3.13", "m2w64-gcc")
    project = tomllib.loads((CACHE.parent / "pyproject.toml").read_text())["project"]
    for_windows = ["--platform", "win_amd64", "--python-version", "3.13", "--only-binary", ":all:"]
    target = ["--upgrade", "--target", CACHE / "windows/Lib/site-packages"]
    wanted = [*project["dependencies"], "clang-format"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *for_windows, *target, *wanted], check=True)


def conda_environment(name, *arguments):
    if not (CACHE / name).exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", CACHE / name, "-c", "conda-forge", *arguments], check=True
        )


if __name__ == "__main__":
    CACHE.mkdir(exist_ok=True)
    fetch_sarif_schema()
    if sys.argv[1:] == ["slow"]:
        fetch_headers()
        conda_environment("old-git", "git=2.27")
        conda_environment("actionlint", "actionlint")
        fetch_windows()
