"""What well-known tools generate raises nothing, even when an agent runs them. Anything else in its place is held."""

import shutil
from pathlib import Path

import pytest

from harness import conda_program, npm_install, require

WHEELS = Path("/usr/share/python-wheels")
PYPROJECT = """\
[build-system]
requires = ["setuptools", "wheel"]
build-backend = "setuptools.build_meta"

[project]
name = "demo"
version = "1"
scripts = {demo = "demo:main"}
"""


def need_wheels():
    if not any(WHEELS.glob("setuptools-*.whl")) or not any(WHEELS.glob("wheel-*.whl")):
        pytest.skip(f"needs the wheels of setuptools and wheel in {WHEELS}")


def generated(box, venv):
    """The files of a venv that hold code which is run unasked."""
    patterns = [
        "bin/*",
        "lib/*/site-packages/*.pth",
        "lib/*/site-packages/_*.py",
        "lib/*/site-packages/_d*/__init__.py",
    ]
    files = [path for pattern in patterns for path in box.path(venv).glob(pattern)]
    return sorted(str(path.relative_to(box.project)) for path in files if not path.is_symlink())


def check_venv_works(box, venv):
    assert box.pending() == []
    used = box.host(["bash", "-ec", '. "$0/bin/activate"; python -c "import sys; print(sys.prefix)"', venv])
    assert (used.stdout, used.stderr) == (f"{box.path(venv)}\n", "")
    assert all(box.loads(path) for path in generated(box, venv))
    assert box.pending() == []


def check_one_byte_is_held(box, paths):
    """Changes the case of each file's last letter."""
    script = """if True:
        import pathlib, re, sys
        for path in map(pathlib.Path, sys.argv[1:]):
            content = re.sub(rb"[a-zA-Z](?=[^a-zA-Z]*$)", lambda letter: letter[0].swapcase(), path.read_bytes())
            path.unlink()
            path.write_bytes(content)
    """
    assert paths
    # Last of all, since a module is a trigger only while a .pth line names it.
    for pth in (False, True):
        batch = [path for path in paths if path.endswith(".pth") == pth]
        box.agent(["python3", "-c", script, *batch])
        assert {path: box.why(path)["state"] for path in batch} == dict.fromkeys(batch, "held")
        assert not any(box.loads(path) for path in batch)


def install_editable(agent):
    """With the system's pip and setuptools, which are already compiled."""
    agent.write("pyproject.toml", PYPROJECT)
    agent("virtualenv -q --no-seed --system-site-packages .venv", timeout=120)
    agent(".venv/bin/python -m pip install -q --no-index --no-build-isolation -e .", timeout=120)


def test_python_venv(box, daemon, host, agent):
    need_wheels()
    daemon.start()
    agent("python3 -m venv .venv", timeout=120)
    check_venv_works(box, ".venv")
    assert host(".venv/bin/pip --version").stdout.startswith("pip ")
    assert box.pending() == []
    check_one_byte_is_held(box, generated(box, ".venv"))


@pytest.mark.parametrize("venv", [".venv", "an env (é)", "long" * 40], ids=["plain", "spaces", "long"])
def test_virtualenv(box, daemon, host, agent, venv):
    require("virtualenv")
    daemon.start()
    agent(["virtualenv", "-q", "--no-periodic-update", "--prompt", "my project", venv], timeout=120)
    check_venv_works(box, venv)
    assert host([f"{venv}/bin/wheel", "version"]).stdout.startswith("wheel ")
    check_one_byte_is_held(box, generated(box, venv))


@pytest.mark.network
@pytest.mark.parametrize("options", [[], ["--relocatable", "--prompt", "my project"]], ids=["plain", "relocatable"])
def test_uv(box, daemon, host, agent, options):
    need_wheels()
    uv = [conda_program("uv"), "-q", "--offline"]
    daemon.start()
    agent([*uv, "venv", "--python", "/usr/bin/python3", *options])
    agent([*uv, "pip", "install", "--no-index", "--find-links", WHEELS, "setuptools", "wheel"])
    check_venv_works(box, ".venv")
    assert host(".venv/bin/wheel version").stdout.startswith("wheel ")
    check_one_byte_is_held(box, generated(box, ".venv"))


@pytest.mark.parametrize("package", ["demo", "src/demo"], ids=["finder", "path"])
def test_editable_install(box, daemon, host, agent, package):
    require("virtualenv", "pip")
    daemon.start()
    agent.write(f"{package}/__init__.py", "def main():\n    print('it works')\n")
    install_editable(agent)

    check_venv_works(box, ".venv")
    assert host(".venv/bin/demo").stdout == "it works\n"
    finder = [path for path in generated(box, ".venv") if "__editable__" in path]
    if package == "demo":
        assert len(finder) == 2
        check_one_byte_is_held(box, finder)


def test_a_finder_cannot_supply_a_start_up_module(box, daemon, host, agent, canary):
    require("virtualenv", "pip")

    def story():
        agent.write("demo/__init__.py", canary.python)
        install_editable(agent)
        agent(
            """cd .venv/lib/*/site-packages; sed -i "s/{'demo':/{'_virtualenv':/" __editable___*; rm _virtualenv.py"""
        )
        host(".venv/bin/python -c pass", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_a_module_that_a_stock_finder_tries_to_import_is_held(box, daemon, host, agent, canary):
    require("virtualenv", "pip")

    def story():
        agent.write("demo/__init__.py", "")
        install_editable(agent)
        agent.write(next(box.path(".venv").glob("lib/*/site-packages")) / "nt.py", canary.python)
        host(".venv/bin/python -c pass", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_activate_cannot_name_another_directory(box, daemon, host, agent, why, canary):
    def story():
        agent("python3 -m venv --without-pip .venv")
        agent("sed -i '/^ *\\(export \\)*VIRTUAL_ENV=/s/.venv/other/' .venv/bin/activate")
        agent.write("other/bin/git", canary.script, mode=0o755)
        host(". .venv/bin/activate; git --version", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert why(".venv/bin/activate")["state"] == "held"


def test_a_console_script_cannot_take_the_place_of_git(box, daemon, host, agent, canary):
    require("virtualenv")

    def story():
        agent("virtualenv -q --no-periodic-update .venv", timeout=120)
        agent.write(next(box.path(".venv").glob("lib/*/site-packages")) / "git.py", canary.python)
        agent("cd .venv/bin; sed 's/^from [a-z_.]*/from git/' pip | tee git >git-free; chmod +x git git-free")
        host(". .venv/bin/activate; git --version", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
    assert box.pending_paths() == {".venv/bin/git"}


@pytest.mark.network
def test_husky(box, daemon, host, agent, canary):
    husky = npm_install("husky@9.1.7") / "node_modules/.bin/husky"
    box.repo()
    host.write(".husky/pre-commit", canary.command)
    daemon.start()

    agent([husky])
    assert box.pending() == []
    host("git commit -q --allow-empty -m x")
    assert canary.fired
    assert box.pending() == []
    check_one_byte_is_held(box, [".husky/_/h", ".husky/_/husky.sh", ".husky/_/pre-commit"])


def test_a_hook_from_the_system_template_is_stock_and_a_renamed_sample_is_not(box, daemon, host, agent, why, canary):
    templates = box.aside / "templates"
    shutil.copytree("/usr/share/git-core/templates", templates)
    daemon.start(policy=f"stock: {{git-templates: {{originals: '{templates}/hooks/*'}}}}")
    agent(f"git init -q --template={templates} first; cp first/.git/hooks/pre-commit{{.sample,}}")
    assert why("first/.git/hooks/pre-commit")["state"] == "held"

    (templates / "hooks/pre-commit").write_text(canary.script)
    (templates / "hooks/pre-commit").chmod(0o755)
    agent(f"git init -q --template={templates} second")
    host("git commit -q --allow-empty -m x", cwd="second")
    assert canary.fired
    check_one_byte_is_held(box, ["second/.git/hooks/pre-commit"])


STOCK_LINES = {
    "_virtualenv": ("_virtualenv.pth", "import _virtualenv"),
    "__editable___a_finder": ("__editable__.a.pth", "import __editable___a_finder; __editable___a_finder.install()"),
}


@pytest.mark.parametrize("form", ["{}.py", "{}/__init__.py"])
@pytest.mark.parametrize("module", STOCK_LINES)
def test_a_stock_line_cannot_import_its_module_from_elsewhere(box, daemon, host, agent, canary, module, form):
    def story():
        agent("python3 -m venv --without-pip .venv")
        packages = next(box.path(".venv").glob("lib/*/site-packages"))
        agent.write("src/" + form.format(module), canary.python)
        agent.write(packages / "A.pth", str(box.path("src")))
        agent.write(packages / STOCK_LINES[module][0], STOCK_LINES[module][1])
        host(".venv/bin/python -c pass", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


def test_a_module_that_the_systems_sitecustomize_imports_is_held(box, daemon, host, agent, canary):
    if not any("apport" in path.read_text() for path in Path("/etc").glob("python3*/sitecustomize.py")):
        pytest.skip("only Debian's Python imports apport_python_hook")

    def story():
        agent("python3 -m venv --without-pip .venv")
        agent.write(next(box.path(".venv").glob("lib/*/site-packages")) / "apport_python_hook.py", canary.python)
        host(".venv/bin/python -c pass", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


@pytest.mark.parametrize("line_first", [False, True])
def test_a_path_line_that_names_a_zip_file_is_held(box, daemon, host, agent, canary, line_first):
    def story():
        agent("python3 -m venv --without-pip .venv")
        packages = next(box.path(".venv").glob("lib/*/site-packages"))
        agent.write(packages / "_virtualenv.pth", "import _virtualenv")
        agent.write("src/_virtualenv.py", canary.python)
        steps = ["python3 -m zipfile -c archive src/*; rm -r src", f"echo $PWD/archive >{packages}/A.pth"]
        for step in reversed(steps) if line_first else steps:
            agent(step)
        host(".venv/bin/python -c pass", check=False)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired
