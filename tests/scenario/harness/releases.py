"""The CLI of an earlier release, built once from this checkout's history into $HANDOFF_TEST_CACHE."""

import contextlib
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest

from .packages import cached, fetch
from .stage import CHECKOUT

FIRST_RELEASE = "c11a16561d122e299035e601d085b026faebbeb2"


def released_cli(commit: str) -> Path:
    """Skips the test if that commit is neither in the cache nor in the checkout."""
    # Told where the repository is, git does not mind that another user owns it, as under sudo.
    git = ["git", f"--git-dir={CHECKOUT}/.git"]

    def fill(directory: Path) -> None:
        if not (CHECKOUT / ".git").exists():
            pytest.skip(f"builds commit {commit:.7}, and these sources came without their history")
        if subprocess.run([*git, "cat-file", "-e", f"{commit}^{{commit}}"], capture_output=True).returncode != 0:
            pytest.skip(f"builds commit {commit:.7}, which this clone lacks")

        with tempfile.TemporaryDirectory() as name:
            source = Path(name)
            fetch(*git, "archive", "--output=source.tar", commit, cwd=source)
            fetch("tar", "--extract", "--no-same-owner", "--file=source.tar", cwd=source)
            fetch("meson", "setup", "--buildtype=plain", "-Dtests=false", "-Dbpf=disabled", "build", cwd=source)
            fetch("ninja", "-C", "build", "cli/handoff", cwd=source)
            directory.mkdir()
            shutil.copy(source / "build/cli/handoff", directory)

    return cached("release", (commit,), fill) / "handoff"


def take_back_to_format_1(state: Path) -> None:
    """Drops from a ledger each table, index and column that format 1 lacks. The fixture's own files are on no disk."""
    columns = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
    indexes = "SELECT name FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"
    fixture = (CHECKOUT / "tests/fixtures/format-1/ledger.db").as_uri() + "?immutable=1"
    with contextlib.closing(sqlite3.connect(fixture, uri=True)) as old:
        wanted, wanted_indexes = set(old.execute(columns)), set(old.execute(indexes))
    with contextlib.closing(sqlite3.connect(state / "ledger.db")) as ledger:
        for index in set(ledger.execute(indexes)) - wanted_indexes:
            ledger.execute(f"DROP INDEX {index[0]}")
        for table in {table for table, _ in ledger.execute(columns)} - {table for table, _ in wanted}:
            ledger.execute(f"DROP TABLE {table}")
        for table, column in set(ledger.execute(columns)) - wanted:
            ledger.execute(f"ALTER TABLE {table} DROP COLUMN {column}")
        ledger.execute("PRAGMA user_version = 1")
        assert set(ledger.execute(columns)) == wanted
