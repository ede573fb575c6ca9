"""tools/layers, on a small checkout that breaks one rule at a time."""

import subprocess

import pytest
from harness.stage import CHECKOUT

CLEAN = {
    "lib/base/io.h": "#include <stdio.h>\n",
    "lib/ledger/ledger.h": '#include "base/io.h"\n',
    "daemon/fs/mounts.h": '#include "ledger/ledger.h"\n',
    "daemon/fs/mounts.c": '#include "mounts.h"\n#include "fs/mounts.h"\n#include "generated.h"\n',
    "daemon/api/calls.h": '#include "fs/mounts.h"\n',
    "daemon/manager.h": '#include "api/calls.h"\n',
    "daemon/main.c": '#include "manager.h"\n',
    "cli/ui/output.h": '#include "base/io.h"\n',
    "cli/reject/plan.h": '#include "ui/output.h"\n',
    "cli/help.h": '#include "reject/plan.h"\n',
}


@pytest.fixture
def problems(tmp_path):
    def check(added, base=CLEAN):
        for name, text in (base | added).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        done = subprocess.run([CHECKOUT / "tools/layers", tmp_path], capture_output=True, text=True)
        assert done.returncode == (1 if done.stderr else 0)
        return done.stderr.splitlines()

    return check


def test_includes_of_lower_layers_pass(problems):
    assert problems({}) == []


@pytest.mark.parametrize(
    "folder, written, header",
    [
        ("lib/base", '"ledger/ledger.h"', "lib/ledger/ledger.h"),
        ("lib/ledger", '"fs/mounts.h"', "daemon/fs/mounts.h"),
        ("lib/ledger", '"../../cli/ui/output.h"', "cli/ui/output.h"),
        ("daemon/fs", '"api/calls.h"', "daemon/api/calls.h"),
        ("daemon/fs", "<api/calls.h>", "daemon/api/calls.h"),
        ("daemon/fs", '"../api/calls.h"', "daemon/api/calls.h"),
        ("daemon/api", '"manager.h"', "daemon/manager.h"),
        ("daemon", '"ui/output.h"', "cli/ui/output.h"),
        ("cli/ui", '"reject/plan.h"', "cli/reject/plan.h"),
        ("cli/verbs", '"help.h"', "cli/help.h"),
        ("cli", '"daemon/fs/mounts.h"', "daemon/fs/mounts.h"),
    ],
)
def test_an_include_that_goes_the_wrong_way_fails(problems, folder, written, header):
    found = problems({f"{folder}/new.c": f"/* Two\n * lines. */\n#include {written}\n"})
    assert found == [f"{folder}/new.c:3: {folder}/ may not include {header}"]


@pytest.mark.parametrize("folder", ["daemon/misc", "daemon/fs/deeper", "cli/misc", "lib"])
def test_a_folder_that_is_not_in_the_order_fails(problems, folder):
    assert problems({f"{folder}/new.h": ""}) == [f"{folder}/: has sources, and is not in the order in tools/layers"]


@pytest.mark.parametrize("folder", ["lib/base", "cli/verbs", "cli"])
def test_a_folder_may_have_25_sources(problems, folder):
    assert problems({f"{folder}/{i}.{suffix}": "" for i in range(25) for suffix in "ch"}) == []
    assert problems({f"{folder}/25.c": ""}) == [f"{folder}/: has 26 .c files, and may have 25"]


def test_five_files_may_name_the_manager(problems):
    assert problems({f"daemon/{i}.c": "Manager *manager;\n" for i in range(5)}) == []
    (found,) = problems({"daemon/fs/new.h": "typedef struct Manager Manager;\n"})
    assert found.startswith("daemon/: 6 files name Manager") and "daemon/fs/new.h" in found


@pytest.mark.parametrize("function", ["clock_monotonic", "clock_wall"])
@pytest.mark.parametrize("folder", ["track", "watch", "check", "park", "enforce", "api"])
def test_the_core_may_not_read_the_clock(problems, folder, function):
    call = f"usec_t now = {function}();\n"
    assert problems({"daemon/gate/new.c": call, "daemon/loop.c": call}) == []
    (found,) = problems({f"daemon/{folder}/new.c": call})
    assert found.startswith(f"daemon/{folder}/new.c:1: uses {function}()")


def test_comments_and_strings_are_not_code(problems):
    prose = '/*\n#include "manager.h"\nManager */\nconst char *text = "clock_wall() /*"; // clock_wall()\n'
    assert problems({f"daemon/api/{i}.c": prose for i in range(6)}) == []
    assert len(problems({"daemon/api/0.c": prose + "usec_t now = clock_wall(); /* now */\n"})) == 1


def test_a_tree_with_no_sources_fails(problems):
    assert problems({"lib/base/io.c": "", "cli/main.c": ""}, base={}) == ["daemon/: has no sources"]
