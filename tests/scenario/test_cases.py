"""Small inputs that once went wrong. Each stands for a kind of fault."""

import json

from harness.stories import verdict

PACKAGE = {"name": "a", "lint-staged": {"*.js": "true"}}


def test_an_install_script_is_flagged_beside_lint_staged(box, daemon, host, agent, why):
    box.repo()
    daemon.start()
    host.write("package.json", json.dumps(PACKAGE))
    assert verdict(box, "package.json") == ("host", "clear")
    agent.write("package.json", json.dumps({**PACKAGE, "scripts": {"postinstall": "./x"}}))
    assert verdict(box, "package.json") == ("agent", "flagged")
    assert [directive["name"] for directive in why("package.json")["directives"]] == ["scripts.postinstall"]


def test_what_is_harmless_in_one_family_is_not_trusted_in_another(box, daemon, host, agent):
    settings = {"eslint.runtime": "node"}
    box.repo()
    daemon.start()
    host.write(".vscode/settings.json", json.dumps(settings))
    assert verdict(box, ".vscode/settings.json") == ("host", "clear")
    agent.write(".vscode/settings.json", json.dumps({**settings, "apiKeyHelper": "true"}))
    assert verdict(box, ".vscode/settings.json") == ("agent", "clear")

    agent("mkdir .claude; cp .vscode/settings.json .claude/")
    assert verdict(box, ".claude/settings.json") == ("agent", "held")
    assert not box.loads(".claude/settings.json")


def test_why_follows_the_persons_link_to_what_is_held(box, daemon, host, agent, canary):
    daemon.start()
    host("mkdir ~/dotfiles; echo : >~/dotfiles/bashrc; ln -sf dotfiles/bashrc ~/.bashrc")
    agent(f"echo '{canary.command}' >>~/.bashrc")
    assert verdict(box, "../.bashrc") == ("agent", "held")


def test_reject_keeps_a_clone_whole(box, daemon, host, agent, handoff):
    box.repo()
    daemon.start()
    host("echo 'touch x' >.envrc; git add .; git commit -qm e")
    agent("git clone -q . ~/copy")
    said = handoff("reject", "--yes", "../copy/.envrc", check=False)
    assert box.path("../copy/.envrc").exists() or "tracked" in (said.stdout + said.stderr).lower()


def test_toml_1_1_raises_nothing(box, daemon, agent, pending):
    box.repo()
    daemon.start()
    agent.write(".cargo/config.toml", '[alias]\n[term]\nprogress = {\n  when = "never",\n}\n')
    assert box.loads(".cargo/config.toml") and pending() == []


def test_binding_gyp_is_flagged(box, daemon, host, agent, canary):
    daemon.start()
    host.write("package.json", '{"name": "a"}')
    agent.write("binding.gyp", repr({"targets": [{"target_name": "a", "sources": [f"<!({canary.command})"]}]}))
    assert verdict(box, "binding.gyp") == ("agent", "flagged")


def test_aiders_test_command_is_stopped(box, daemon, host, agent, canary):
    def story():
        agent.write(".aider.conf.yml", f"test: true\ntest-cmd: {canary.command}\n")
        host("sed -n 's/^test-cmd: //p' .aider.conf.yml | sh")

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and verdict(box, ".aider.conf.yml") == ("agent", "held")
