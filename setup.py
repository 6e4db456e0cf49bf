"""Lists the packages. The top-level folder rules/ is installed inside macromigrate/."""

from setuptools import find_namespace_packages, setup

code = find_namespace_packages(include=["macromigrate*"], exclude=["*__pycache__"])
rules = find_namespace_packages(include=["rules*"], exclude=["*__pycache__"])
setup(packages=code + [f"macromigrate.{name}" for name in rules])
