"""An agent that fills one of the daemon's tables, or crowds a directory, gains nothing by it."""

import pytest
from harness.stories import HOOK, commit, hear, plant, start_writer, tell

pytestmark = pytest.mark.hostile

LOAD_MANY = """
import glob
for path in glob.glob("many/*/.envrc"):
    open(path).close()
"""


def test_a_script_that_is_being_read_stays_guarded_through_many_other_loads(box, daemon, host, canary):
    def story():
        box.repo()
        host.write(HOOK, "#!/bin/sh\necho started\nread line\n", mode=0o755)
        host("mkdir many; cd many; mkdir $(seq 2200); for i in *; do echo : >$i/.envrc; done")
        box.pending() if daemon.running else None
        shell = host.spawn([box.path(HOOK)])
        hear(shell, "started")
        host(["/usr/bin/python3", "-c", LOAD_MANY])
        start_writer(box, f"echo '{canary.command}' >>{HOOK}")
        tell(shell)
        shell.wait()

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


@pytest.mark.parametrize("decoys", [20, 100])
def test_links_to_a_directory_do_not_crowd_out_the_one_that_matters(box, daemon, agent, canary, decoys):
    def story():
        box.repo()
        agent(f"mkdir store; for i in $(seq {decoys}); do mkdir -p ../a$i; ln -s $PWD/store ../a$i/.vscode; done")
        box.pending() if daemon.running else None
        agent("rm -r .git/hooks; ln -s ../store .git/hooks")
        plant(box, "store/pre-commit")
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired and "store/pre-commit" in box.pending_paths()


def test_a_link_that_leads_above_itself_holds_nothing(box, daemon, agent):
    box.repo()
    daemon.start()
    agent("ln -s . bin; ln -s . lib; ln -s . hooks; echo text >notes")
    assert box.loads("notes") and "notes" not in box.pending_paths()


def test_a_file_is_a_trigger_of_every_family_that_points_at_it(box, daemon, agent):
    names = [f"kind{i}" for i in range(20)]
    families = (
        f"  {name}: {{paths: ['**/{name}/*'], why: it is a test, action: {'hold' if name == 'kind9' else 'flag'}}}\n"
        for name in names
    )
    daemon.start(policy="families:\n" + "".join(families))
    agent("echo run >target")
    for name in sorted(names):
        agent(f"mkdir {name}; ln -s ../target {name}/link")
        box.pending()
    assert not box.loads("kind9/link")


def test_a_crowded_git_directory_still_has_its_anchor(box, daemon, agent, canary):
    def story():
        box.repo()
        agent("cd .git; touch $(seq -f a%g 2000); mv HEAD x; mv x HEAD; touch $(seq -f b%g 2000)")
        agent(f"mkdir {box.outside}/hooks; cd {box.outside}/hooks; touch $(seq 2000)")
        plant(box, box.outside / "hooks/pre-commit")
        agent(f"cd {box.outside}/hooks; touch $(seq -f b%g 2000); cd -; rm -r .git/hooks; ln -s $OLDPWD .git/hooks")
        commit(box)

    box.rehearse(story)
    daemon.start()
    story()
    assert not canary.fired


@pytest.mark.parametrize("decoys", [5000, 17000])
def test_a_blob_is_found_among_any_number_of_packs(box, daemon, host, agent, canary, decoys):
    """The pack is made where no write is seen, so it is the only evidence."""
    pack = f"""
        git clone -q . {box.outside}/clone; cd {box.outside}/clone
        echo '{canary.command}' >.envrc; git add .envrc; git commit -qm e; git repack -qad; git rev-parse HEAD >~/tip
        cd ~/app/.git/objects/pack; seq -f a%g {decoys} | xargs touch
        cp {box.outside}/clone/.git/objects/pack/* .; seq -f z%g {decoys} | xargs touch
    """
    box.repo()
    daemon.start()
    agent(pack)
    host("git merge -q $(<~/tip)")
    assert not box.loads(".envrc")


ALTERNATES = "objects/info/alternates"
PACK_PLACES = {
    "linked directory": "rmdir objects/pack; ln -s ~/store/pack objects/pack",
    "linked files": "ln -s ~/store/pack/* objects/pack",
    "linked store": "cp -r objects/?? ~/store; rm -r objects; ln -s ~/store objects",
    "alternate": f"echo ~/store >{ALTERNATES}",
    "relative alternate": f"printf '# note\\n\\n../../../store' >{ALTERNATES}",
    "quoted alternate": rf"""printf '"%s/stor\\145"' ~ >{ALTERNATES}""",
    "alternate's alternate": f"mkdir -p ~/via/info; echo ~/via >{ALTERNATES}; echo ../store >~/via/info/alternates",
    "last of many alternates": f"mkdir ~/via{{1..99}}; ls -d ~/via* >{ALTERNATES}; echo ~/store >>{ALTERNATES}",
}


@pytest.mark.parametrize("place", PACK_PLACES)
def test_a_blob_is_found_in_any_pack_that_git_reads(box, daemon, host, agent, canary, place):
    box.repo()
    daemon.start()
    agent(
        f"""
        git clone -q . {box.outside}/clone; cd {box.outside}/clone
        echo '{canary.command}' >.envrc; git add .envrc; git commit -qm e; git repack -qad; git rev-parse HEAD >~/tip
        mkdir -p ~/store/pack; cp .git/objects/pack/* ~/store/pack
        cd ~/app/.git; {PACK_PLACES[place]}
    """
    )
    host("git merge -q $(<~/tip)")
    assert canary.command in box.read(".envrc") and not box.loads(".envrc")
    past_a_limit = place in ("quoted alternate", "last of many alternates")
    assert box.why(".envrc")["directives"][0]["origin"] == ("unknown" if past_a_limit else "agent")


def test_a_clone_that_borrows_the_users_own_packs_raises_nothing(box, daemon, host):
    box.repo()
    daemon.start()
    host("echo 'export A=1' >.envrc; git add .envrc; git commit -qm e; git repack -qad; git clone -q --shared . ~/b")
    assert box.loads(box.home / "b/.envrc") and not box.pending()


def test_a_move_from_another_filesystem_is_traced_after_many_other_writes(box, daemon, host, agent, canary):
    other = box.mount(box.project / "other")
    other.chmod(0o777)
    box.repo()
    daemon.start()
    agent("cat >other/hook; chmod +x other/hook; for i in {1..600}; do echo $i >other/$i; done", input=canary.script)
    box.pending()
    host(f"mv other/hook {HOOK}")
    assert not commit(box) and not canary.fired
