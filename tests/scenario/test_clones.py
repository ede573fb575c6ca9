"""An agent's clone costs at most one decision. `./dev clones DIR` tries that on each repository in DIR."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from harness.system import system

REPOSITORIES = os.environ.get("HANDOFF_REPOSITORIES")
WORKFLOW = "jobs: {a: {steps: [{run: make}]}}\n"
SAMPLES = {
    "nothing-runs": {
        ".github/workflows/test.yml": WORKFLOW,
        ".vscode/settings.json": json.dumps({"python.testing.pytestArgs": ["tests"]}),
        ".pre-commit-config.yaml": "repos: [{repo: local, hooks: [{id: a, entry: make}]}]\n",
    },
    "two-things-run": {
        ".github/workflows/test.yml": WORKFLOW,
        ".envrc": "use flake\n",
        ".mcp.json": json.dumps({"mcpServers": {"a": {"command": "a"}}}),
    },
}


class Cost(NamedTuple):
    decisions: int
    held: list[str]
    flagged: list[str]


def make_samples(box):
    for name, files in SAMPLES.items():
        for path, text in files.items():
            box.host.write(box.outside / name / path, text)
        box.host("git init -q; git add .; git commit -qm first", cwd=box.outside / name)
    return box.outside


def clone(box, source):
    """From a copy that is not watched, and by git's network protocol, as from a server."""
    remote, name = box.aside / "remote.git", source.name.removesuffix(".git")
    system("cp", "-RL", source / ".git" if (source / ".git").is_dir() else source, remote)
    system("chown", "-R", str(box.alice.uid), remote)
    box.agent(["git", "clone", "-q", "--single-branch", f"file://{remote}", name], timeout=600)
    box.host("git status", cwd=name)

    items = box.handoff.json("pending", "--under", name)
    paths = {"held": set(), "flagged": set()}
    for file in (file for item in items for file in item.get("members") or [item]):
        paths[file["state"]].add(os.path.relpath(file["path"], box.path(name)))
    system("rm", "-r", remote)
    return Cost(sum(item["state"] == "held" for item in items), sorted(paths["held"]), sorted(paths["flagged"]))


def test_a_clone_is_at_most_one_decision(box, daemon):
    directory = Path(REPOSITORIES) if REPOSITORIES else make_samples(box)
    sources = sorted(path for path in directory.iterdir() if (path / ".git").is_dir() or (path / "HEAD").is_file())
    assert sources, f"there is no git repository in {directory}"
    daemon.start()

    costs = {}
    print(f"\n{'repository':<28}decisions  flagged  held")
    for source in sources:
        cost = costs[source.name] = clone(box, source)
        print(f"{source.name:<28}{cost.decisions:>9}{len(cost.flagged):>9}  {' '.join(cost.held)}")
    decisions, held, flagged = zip(*costs.values())
    print(f"{f'all {len(costs)}':<28}{sum(decisions):>9}{sum(map(len, flagged)):>9}  {sum(map(len, held))}")

    assert max(decisions) <= 1
    assert sum(item["state"] == "held" for item in box.pending()) == sum(decisions)
    if not REPOSITORIES:
        assert costs == {
            "nothing-runs": (0, [], [".github/workflows/test.yml", ".pre-commit-config.yaml"]),
            "two-things-run": (1, [".envrc", ".mcp.json"], [".github/workflows/test.yml"]),
        }
