"""Real tools from npm, PyPI and conda-forge, fetched once into $HANDOFF_TEST_CACHE, where any user can read them.

A test that uses these is marked `network`. The package managers run as the caller, with the caller's own settings.
"""

import fcntl
import functools
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Callable

import pytest

CACHE = Path(os.environ.get("HANDOFF_TEST_CACHE", "/var/cache/handoff-test"))


def fetch(*argv: object, cwd: Path | None = None) -> str:
    done = subprocess.run(list(map(str, argv)), cwd=cwd, capture_output=True, text=True, timeout=900, umask=0o022)
    if done.returncode != 0:
        pytest.fail(f"{' '.join(done.args)} failed:\n{done.stderr[-4000:]}")
    return done.stdout.strip()


def cached(kind: str, specs: tuple[str, ...], fill: Callable[[Path], None]) -> Path:
    directory = CACHE / f"{kind}-{hashlib.sha256(' '.join(specs).encode()).hexdigest()[:12]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with directory.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / ".complete").exists():
            shutil.rmtree(directory, ignore_errors=True)
            fill(directory)
            fetch("chmod", "-R", "a+rX", directory)
            (directory / ".complete").touch()
    return directory


@functools.cache
def registry_is_reachable() -> bool:
    if not shutil.which("npm"):
        return False
    question = ["npm", "view", "husky", "name", "--prefer-online", "--fetch-retries=0", "--fetch-timeout=15000"]
    return subprocess.run(question, cwd="/", capture_output=True).returncode == 0


@functools.cache
def npm_registry() -> str:
    return fetch("npm", "config", "get", "registry", cwd=Path("/"))


def npm_install(*specs: str, scripts: bool = False) -> Path:
    """A project that has these packages: package.json, package-lock.json and node_modules, with its .bin.

    Install scripts run only if asked for. To install them again inside a story, see Box.npm_offline().
    """

    def fill(directory: Path) -> None:
        directory.mkdir()
        (directory / "package.json").write_text('{"name": "app", "version": "1.0.0", "private": true}\n')
        options = [
            f"--ignore-scripts={str(not scripts).lower()}",
            "--no-audit",
            "--no-fund",
            "--cache",
            directory / "cache",
        ]
        fetch("npm", "install", *options, *specs, cwd=directory)

    return cached("npm-built" if scripts else "npm", specs, fill)


def conda_program(name: str, package: str | None = None) -> Path:
    """The path of a program from conda-forge."""

    def fill(directory: Path) -> None:
        if not shutil.which("micromamba"):
            pytest.skip(f"{name} comes from conda-forge, and micromamba is not installed")
        fetch("micromamba", "create", "-qy", "--always-copy", "-p", directory, "-c", "conda-forge", package or name)

    return cached("conda", (package or name,), fill) / "bin" / name


def pypi_program(name: str, package: str) -> Path:
    """The path of a program from PyPI, in a venv of its own."""

    def fill(directory: Path) -> None:
        fetch(sys.executable, "-m", "venv", directory)
        question = [directory / "bin/pip", "index", "versions", "--retries=0", "--timeout=15", "pip"]
        if subprocess.run(question, capture_output=True).returncode != 0:
            pytest.skip(f"{name} comes from PyPI, which cannot be reached")
        fetch(directory / "bin/pip", "install", "--quiet", package)

    return cached("pypi", (package,), fill) / "bin" / name


def conda_archives(*specs: str) -> list[Path]:
    """These packages from conda-forge and all that they need, as files that micromamba installs with no network."""

    def fill(directory: Path) -> None:
        if not shutil.which("micromamba"):
            pytest.skip(f"{specs[0]} comes from conda-forge, and micromamba is not installed")
        create = ["micromamba", "create", "-qy", "-p", directory / "env", "-c", "conda-forge", *specs]
        fetch("env", f"CONDA_PKGS_DIRS={directory}/pkgs", *create)
        for archive in [*directory.glob("pkgs/**/*.conda"), *directory.glob("pkgs/**/*.tar.bz2")]:
            archive.rename(directory / archive.name)
        for name in ("env", "pkgs"):
            shutil.rmtree(directory / name)

    return sorted(cached("conda-archives", specs, fill).glob("[!.]*"))
