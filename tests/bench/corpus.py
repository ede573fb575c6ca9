"""What the work is done on. All but npm's packages is generated from a seed, and so is the same everywhere."""

import functools
import hashlib
import io
import json
import random
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from harness import npm_install, registry_is_reachable
from harness.packages import CACHE as PACKAGE_CACHE
from harness.packages import npm_registry
from harness.stage import CHECKOUT
from harness.system import system
from lab import CACHE, Lab, Skipped

FILES_PER_DIRECTORY = 10
WORDS = "buffer count entry error flags index length name node offset parse queue result size state value".split()
NPM_PACKAGES = ("express@4.19.2",)


def source_tree(files: int) -> dict[str, bytes]:
    """Three levels of directories, and files whose sizes are log-normal around 3 KB."""
    chance = random.Random(1)
    text = "".join(" ".join(chance.choices(WORDS, k=chance.randint(2, 10))) + ";\n" for _ in range(4000)).encode()
    tree = {}
    for number in range(files):
        directory = number // FILES_PER_DIRECTORY
        path = f"part{directory // 64}/module{directory // 8 % 8}/unit{directory % 8}/{chance.choice(WORDS)}{number}.c"
        size = min(int(chance.lognormvariate(8, 1.1)), len(text) // 2)
        start = chance.randrange(len(text) // 2)
        tree[path] = b"/* needle %d */\n" % number + text[start : start + size]
    return tree


def tarball(lab: Lab, files: int) -> Path:
    path = lab.stage.top / f"tree-{files}.tar"
    if not path.exists():
        with tarfile.open(path, "w", format=tarfile.GNU_FORMAT) as archive:
            for name, content in source_tree(files).items():
                member = tarfile.TarInfo(name)
                member.size, member.mtime = len(content), 1_700_000_000
                archive.addfile(member, io.BytesIO(content))
    return path


@functools.cache
def history(files: int) -> bytes:
    """For git fast-import: the branch `empty`, and `main` with the tree."""
    commit = b"commit refs/heads/%s\ncommitter Test <test@example.invalid> 1700000000 +0000\ndata 0\n"
    tree = source_tree(files).items()
    blobs = (b"M 644 inline %s\ndata %d\n%s\n" % (name.encode(), len(content), content) for name, content in tree)
    return commit % b"empty" + commit % b"main" + b"".join(blobs)


def repository(lab: Lab, directory: str, files: int) -> None:
    script = "git init -q -b empty; git -c pack.compression=1 fast-import --quiet --depth=0; git checkout -q main"
    lab.host(script, cwd=directory, input=history(files))


def settle_index(lab: Lab, directory: str) -> None:
    """Git reads again each file that is no older than its index."""
    lab.host("git ls-files -z | xargs -0 touch -d 2020-01-01; git status", cwd=directory)


def c_project(lab: Lab, directory: str, units: int) -> None:
    """Each unit includes twenty of the project's headers and two of libc's."""
    files = {f"include/h{n}.h": f"static inline int h{n}(int x) {{ return x * {n} + 1; }}\n" for n in range(20)}
    includes = "#include <stdio.h>\n#include <string.h>\n" + "".join(f'#include "h{n}.h"\n' for n in range(20))
    body = "".join(f'if (h{n}(x) % 3) printf("%d", x += h{n}((int) strlen(s)));\n' for n in range(20))
    for unit in range(units):
        files[f"src/u{unit}.c"] = f"{includes}int {f'u{unit}' if unit else 'main'}(void) {{\n"
        files[f"src/u{unit}.c"] += f"char s[9]; int x = !fgets(s, 9, stdin);\n{body}return x;\n}}\n"
    files["build.ninja"] = (
        "builddir = out\nrule cc\n command = cc -O2 -Iinclude -c $in -o $out\nrule link\n command = cc $in -o $out\n"
        + "".join(f"build out/u{unit}.o: cc src/u{unit}.c\n" for unit in range(units))
        + f"build out/program: link {' '.join(f'out/u{unit}.o' for unit in range(units))}\n"
    )
    for name, text in files.items():
        path = lab.path(directory) / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    system("chown", "-R", f"{lab.alice.uid}:{lab.alice.uid}", lab.path(directory))


def npm_project() -> Path:
    """Needs the registry only the first time."""
    if not shutil.which("npm"):
        raise Skipped("npm is not installed")
    known = any(PACKAGE_CACHE.glob("npm-*/node_modules/express/package.json"))
    if not known and not registry_is_reachable():
        raise Skipped("npm's registry does not answer, and its packages are not cached yet")
    try:
        return npm_install(*NPM_PACKAGES)
    except pytest.fail.Exception as error:
        raise Skipped(f"npm's packages cannot be fetched: {str(error).splitlines()[-1]}") from error


def npm_lock(project: Path) -> str:
    """Its lock file, with every package's address: without one, `npm ci` asks the registry, whatever is cached."""
    lock = json.loads((project / "package-lock.json").read_text())
    for path, package in lock["packages"].items():
        if name := path.rpartition("node_modules/")[2]:
            archive = f"{name.rpartition('/')[2]}-{package['version']}.tgz"
            package.setdefault("resolved", f"{npm_registry().rstrip('/')}/{name}/-/{archive}")
    return json.dumps(lock, indent=2)


def filled_ledger(lab: Lab, files: int) -> Path:
    """Kept until the code that decides its bytes changes."""
    sources = [CHECKOUT / "lib/ledger" / f"{name}.c" for name in ("schema", "authors", "runs", "file-id")]
    sources.append(CHECKOUT / "tests/bench/fill-ledger.c")
    version = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:12]
    ledger = CACHE / f"ledger-{files}-{version}"
    if not ledger.exists():
        print(f"bench: filling a ledger with {files:,} files, once", file=sys.stderr)
        for stale in CACHE.glob(f"ledger-{files}-*"):
            shutil.rmtree(stale)
        lab.daemon.state.mkdir(mode=0o700)
        system(lab.stage.program("fill-ledger"), lab.daemon.state, files)
        lab.daemon.state.rename(ledger)
    return ledger
