"""Lists the packages. All else is in pyproject.toml.

The name `kernels` is taken on PyPI, so that folder installs inside our package. The symlink to it
is only for tools that read the source, and a checkout on Windows may not have it.
"""

from setuptools import find_packages, setup

own = find_packages(include=["dicesearch*"], exclude=["dicesearch.kernels*"])
kernels = [f"dicesearch.{name}" for name in find_packages(include=["kernels*"])]
setup(
    packages=[*own, "dicesearch.coaching.script", *kernels],
    package_dir={"dicesearch.kernels": "kernels"},
)
