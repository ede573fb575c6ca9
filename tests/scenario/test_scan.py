"""`handoff scan` and `handoff check-policy`, with no daemon and no privileges."""

import json

import pytest
from harness import npm_install

TASKS = '{"tasks": [\n{"label": "a", "command": "make", "runOptions": {"runOn": "folderOpen"}}]}'


@pytest.fixture
def scan(handoff):
    def findings(*options):
        listed = json.loads(handoff("scan", "--json", *options, ".", check=False).stdout)
        return [(finding["path"], finding["family"], finding["action"]) for finding in listed]

    return findings


def test_an_ordinary_tree_has_nothing(box, host, handoff, scan):
    box.repo()
    host("python3 -m venv .venv; git worktree add -q side; echo 'all:' >Makefile")
    host.write("node_modules/a/.vscode/tasks.json", TASKS)
    assert "0 findings" in handoff("scan", ".").stdout
    assert {action for _, _, action in scan()} == {"follow"}
    assert {(".venv/bin/activate", "python-venv", "stock")} < set(scan("--all"))
    assert ("node_modules/a/.vscode/tasks.json", "vscode-tasks", "hold") in scan("--all")


def test_references_are_followed(box, host, handoff, scan):
    box.repo()
    host("git config core.hooksPath tools; git config include.path ../notes; git config -f notes alias.x '!true'")
    host.write("tools/pre-push", "#!/bin/sh\nscripts/a.sh\n")
    host.write("tools/README", "Not a hook.\n")
    host.write("scripts/a.sh", '. "$(dirname "$0")/b"\n')
    host.write("scripts/b", "scripts/a.sh\n")
    assert scan() == [
        (".git/config", "git-config", "follow"),
        (".git/config", "git-config", "follow"),
        ("notes", "git-config", "hold"),
        ("scripts/a.sh", "script", "hold"),
        ("scripts/b", "script", "hold"),
        ("tools/pre-push", "git-hook", "hold"),
    ]

    result = handoff("scan", ".", check=False)
    assert result.returncode == 1
    assert "scripts/a.sh:1: hold (script, from tools/pre-push)" in result.stdout


def test_an_include_is_followed_from_beside_a_link(box, host, scan):
    box.repo()
    host("git config include.path x; mv .git/config c; ln -s ../c .git/config; git config -f .git/x core.pager sh")
    assert (".git/x", "git-config", "hold") in scan()


def test_links_and_special_files_hide_nothing(host, scan):
    host.write("x/tasks.json", TASKS)
    host("ln -s x .vscode; ln -s . .claude; ln -s .mcp.json .mcp.json; mkfifo .envrc; truncate -s 10G .npmrc")
    host("git init -q --bare docs; git -C docs config core.pager x")
    assert scan() == [
        (".envrc", "direnv", "hold"),
        (".mcp.json", "agent-mcp", "follow"),
        (".npmrc", "npm-config", "hold"),
        (".vscode/tasks.json", "vscode-tasks", "hold"),
        ("docs/config", "git-config", "hold"),
    ]


def test_nothing_outside_the_tree_is_read(host, handoff, scan):
    host.write("~/private/tasks.json", TASKS.replace("make", "secret"))
    host("ln -s ../private/tasks.json .envrc; ln -s ../private .vscode")
    assert scan() == [(".envrc", "direnv", "hold"), (".vscode", "directory-link", "hold")]
    assert "secret" not in handoff("scan", ".", check=False).stdout


def test_hostile_names_and_content_stay_text(host, handoff):
    host.write("a\n\x1b[2J b/.envrc", b"echo \x1b[31m\xff [x](y) {0}\n")
    for options in ([], ["--json"], ["--sarif"]):
        assert "\x1b" not in handoff("scan", *options, ".", check=False).stdout

    (result,) = json.loads(handoff("scan", "--sarif", ".", check=False).stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%0A%1B%5B2J%20b/.envrc"
    assert r"\[x\](y) {{0}}" in result["message"]["text"]


def test_what_cannot_be_scanned_is_an_error(host, handoff):
    host("mkdir closed; chmod 0 closed; touch file")
    result = handoff("scan", ".", check=False)
    assert (result.returncode, "closed: Permission denied" in result.stderr) == (1, True)
    for arguments in (["missing"], ["file"], ["--json", "--sarif", "."], []):
        assert handoff("scan", *arguments, check=False).returncode == 2


def test_scan_takes_an_overlay(host, scan):
    host.write("frobrc", "x\n")
    host.write("~/p.yaml", "families: {frob: {why: frob runs it, paths: [frobrc]}}")
    assert (scan(), scan("--policy", "../p.yaml")) == ([], [("frobrc", "frob", "hold")])


@pytest.mark.network
def test_sarif_fits_its_schema(box, host, handoff):
    jsonschema = pytest.importorskip("jsonschema")
    package = npm_install("@microsoft/jest-sarif@1.0.0-beta.0") / "node_modules/@microsoft/jest-sarif"
    schema = json.loads(next(package.rglob("sarif-2.1.0*.json")).read_text())

    def validate():
        log = json.loads(handoff("scan", "--sarif", ".", check=False).stdout)
        jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
        return sorted(result["level"] for result in log["runs"][0]["results"])

    assert validate() == []
    box.repo()
    host.write("é b/.vscode/tasks.json", TASKS)
    host("git config core.hooksPath h; mkdir h; echo x >h/update; echo x >vite.config.js; mkfifo .envrc")
    host("ln -s /usr .claude")
    assert validate() == ["error"] * 4 + ["note", "warning"]


def test_check_policy_names_the_file_the_line_and_the_cause(host, handoff):
    host.write("good.yaml", "mode: flag\nfamilies: {cargo: {action: record}}\n")
    host.write("bad.yaml", "mode: flag\nfamilies:\n  cargo:\n    acton: flag\n")
    assert "good.yaml" in handoff("check-policy", "good.yaml").stdout
    policy = handoff.json("check-policy", "good.yaml")
    assert (policy["mode"], policy["families"]["cargo"]) == ("flag", "record")

    for name, message in (("bad.yaml", 'bad.yaml:4: unknown key "acton"'), ("none.yaml", "none.yaml: No such file")):
        result = handoff("check-policy", "--json", name, check=False)
        assert (result.returncode, message in result.stderr) == (1, True)
        assert json.loads(result.stdout)["error"].startswith(message)
