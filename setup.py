"""Lists the packages. With MACROMIGRATE_COMPILE=1 it also compiles the hot modules with mypyc."""

import os
from pathlib import Path

from setuptools import find_namespace_packages, setup

# Nothing in these passes between processes: a compiled class cannot be pickled.
HOT_PACKAGES = ("cpp", "python", "wording")


def hot_modules():
    for package in HOT_PACKAGES:
        for path in sorted(Path("macromigrate", package).rglob("*.py")):
            # mypyc would compile a cached property as a plain one, which is worked out at every use.
            # It also drops docstrings, which hold the lints' examples.
            is_fit = "cached_property" not in path.read_text("utf-8") and path.parent.name != "lints"
            if is_fit and path.stem != "__init__":
                yield str(path)


def extensions():
    if os.environ.get("MACROMIGRATE_COMPILE") != "1":
        return []
    from mypyc.build import mypycify

    return mypycify(list(hot_modules()), opt_level="2", debug_level="0", group_name="macromigrate.compiled")


code = find_namespace_packages(include=["macromigrate*"], exclude=["*__pycache__"])
rules = find_namespace_packages(include=["rules*"], exclude=["*__pycache__"])
setup(packages=code + [f"macromigrate.{name}" for name in rules], ext_modules=extensions())
