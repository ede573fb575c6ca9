"""The git config and TOML readers against git and tomllib, on seeded files that are odd and sometimes damaged.

A reader agrees with the real one or refuses the file, and it may refuse under 1% of the valid ones.
"""

import datetime
import json
import random
import re
import subprocess
import tomllib

import pytest

from harness import require, scaled
from harness.stage import BUILD

FILES = 10_000
BATCH = 200


def to_bytes(text):
    """Undoes lib/base/json.h's way of putting bytes into JSON."""
    return b"".join(bytes([ord(c) - 0xEF00]) if "\uef00" <= c <= "\uefff" else c.encode() for c in text)


def read_all(syntax, directory, generate):
    files = [generate(random.Random(seed)) for seed in range(FILES)]
    for number, content in enumerate(files):
        (directory / str(number)).write_bytes(content)
    argv = [BUILD / "tests/scenario/list-entries", syntax, str(FILES)]
    lines = subprocess.run(argv, cwd=directory, stdout=subprocess.PIPE, check=True, timeout=scaled(120)).stdout
    return files, [json.loads(line) for line in lines.splitlines()]


def compare(files, ours, theirs, agree):
    for content, entries, truth in zip(files, ours, theirs, strict=True):
        assert entries is None or (truth is not None and agree(entries, truth)), (content, entries, truth)
    valid = sum(truth is not None for truth in theirs)
    refused = sum(entries is None and truth is not None for entries, truth in zip(ours, theirs))
    print(f"{valid} of {FILES} files are valid, and {refused} of those were refused")
    assert FILES * 0.5 < valid < FILES * 0.95
    assert refused < valid / 100


def some(rng, choices, most, least=0):
    return "".join(rng.choices(choices, k=rng.randint(least, most)))


def damage(rng, content, junk):
    while content and rng.random() < 0.2:
        at = rng.randrange(len(content))
        content = content[:at] + rng.choice([b"", bytes([rng.choice(junk)])]) + content[at + rng.randint(0, 1) :]
    return content


def git_header(rng):
    name = rng.choice(["core", "Core", "REMOTE", "a-1", "a.B", "a..b", "x.", ".y", "9"])
    if rng.random() < 0.5:
        return f"[{name}]"
    subsection = some(rng, ["a", "B", ".", " ", "\t", "]", "#", "é", "\r", '\\"', "\\\\", "\\t", "\0"], 4)
    return "[" + name + some(rng, " \t\r", 2, 1) + f'"{subsection}"]'


def git_variable(rng, newline):
    name = rng.choice(["k", "hooksPath", "URL", "a-b", "z9"]) + some(rng, " \t", 2)
    if rng.random() < 0.15:
        return name
    anywhere = ["a", "B c", " ", "\t", "\r", "\f", "=", "[", "é", "\\n", "\\t", "\\b", "\\\\", '\\"', "\\" + newline]
    pieces = [some(rng, anywhere, 3), '"' + some(rng, anywhere + [";", "#"], 3) + '"', '""', some(rng, "xxxxx\0", 1)]
    return name + "=" + some(rng, pieces, 4) + rng.choice(["", "", ' ; "note', "#\\"])


def git_file(rng):
    newline = rng.choice(["\n", "\n", "\r\n"])
    lines = []
    for _ in range(rng.randint(1, 8)):
        header = some(rng, [git_header(rng), "", ""], 2) + some(rng, " \t\r", 2)
        lines.append(header + rng.choice([git_variable(rng, newline)] * 4 + ["", "# k = v", ";[s] \\"]))
    text = rng.choice(["", "", "\ufeff"]) + newline.join(lines) + rng.choice(["", newline])
    return damage(rng, text.encode(), b'[]"\\=;# \t\r\n\0._\xef\xff')


def ask_git(directory):
    """Each file's variables, or None. One git reads many files as includes, up to the first that it refuses."""
    results = []
    while len(results) < FILES:
        batch = range(len(results), min(len(results) + BATCH, FILES))
        (directory / "index").write_text("[include]\n" + "".join(f"path={number}\n" for number in batch))
        argv = ["git", "config", "--file", "index", "--includes", "--list", "-z"]
        environment = {"PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
        done = subprocess.run(argv, cwd=directory, env=environment, capture_output=True, timeout=scaled(60))
        for record in done.stdout.split(b"\0")[:-1]:
            if record.startswith(b"include.path\n"):
                results.append([])
            else:
                results[-1].append(record)
        if done.returncode != 0:
            assert re.search(rb"bad config line \d+ in file (\./)?%d\n" % (len(results) - 1), done.stderr), done.stderr
            results[-1] = None
    return results


def agrees_with_git(entries, records):
    """A value that versions of git read differently comes twice. The first is the older one's."""
    older, newer = {}, {}
    for key, kind, value, offset in entries:
        newer[offset] = to_bytes(".".join(key) + ("" if kind == "null" else "\n" + value))
        older.setdefault(offset, newer[offset])
    return records in (list(older.values()), list(newer.values()))


@pytest.mark.realtime
def test_git_config_is_read_as_git_reads_it(tmp_path):
    require("git")
    files, ours = read_all("gitconfig", tmp_path, git_file)
    compare(files, ours, ask_git(tmp_path), agrees_with_git)


TOML_NAMES = ["a", "b", "c", "'a'", '"\\u0062"', '"a.b"', "''", "1", "x-y_Z", '"é"', "true", '"\\u0000"', *"defghijk"]
TOML_WORDS = """true false 0 -0 +17 1_000 0xdead_BEEF 0o17 0b1_0 1.5 -0.0 1e06 6.6E-3_4 inf -inf +nan 07:32:00
    23:59:59.1234567 2000-02-29 1979-05-27T07:32:00Z 1979-05-27t07:32:00.5-07:30 0001-12-31T00:00:00 14:15
    1979-05-27T07:32 1979-05-27T07:32+01:00""".split()


def toml_key(rng):
    return (some(rng, " \t", 1) + "." + some(rng, " ", 1)).join(rng.choices(TOML_NAMES, k=rng.choice([1, 1, 2, 3])))


def toml_string(rng, newline):
    plain = ["a", " ", "\t", "#", "é", "😀", "[x]", "="]
    escapes = [
        "\\n",
        "\\t",
        "\\b",
        "\\f",
        "\\r",
        '\\"',
        "\\\\",
        "\\u00e9",
        "\\U0001F600",
        "\\u0000",
        "'",
        "\\e",
        "\\xe9",
    ]
    quote, pieces = rng.choice(
        [
            ('"', plain + escapes),
            ("'", plain + ["\\", '"']),
            ('"""', plain + escapes + [newline, '"', "\\ " + newline, "\\" + newline * 2]),
            ("'''", plain + ["\\", newline, "'"]),
        ]
    )
    return quote + some(rng, pieces, 5) + quote


def toml_value(rng, newline, depth=0):
    kind = rng.random() * (1 if depth < 3 else 0.75)
    if kind < 0.4:
        return toml_string(rng, newline)
    if kind < 0.75:
        return rng.choice(TOML_WORDS + ["1979-05-27 07:32:00"])
    items = [toml_value(rng, newline, depth + 1) for _ in range(rng.randint(0, 3))]
    opener, closer = "{}" if kind < 0.87 else "[]"
    items = [f"{toml_key(rng)} = {item}" for item in items] if opener == "{" else items
    gap = rng.choice(["", " ", newline, f" # {closer}{newline}"])
    return opener + gap + (gap + "," + gap).join(items) + (some(rng, ",", 1) if items else "") + gap + closer


def toml_file(rng):
    newline = rng.choice(["\n", "\n", "\r\n"])
    tables = [rng.choice("abc") + some(rng, [".a", ".b"], 2) for _ in range(2)] + [toml_key(rng)]
    lines = []
    for _ in range(rng.randint(1, 8)):
        kind = rng.random()
        if kind < 0.3:
            line = rng.choice(["[{}]", "[ {} ]", "[[{}]]"]).format(rng.choice(tables))
        else:
            line = toml_key(rng) + rng.choice(["=", " = "]) + toml_value(rng, newline) if kind < 0.9 else ""
        lines.append(some(rng, " \t", 1) + line + rng.choice(["", "", " ", ' # "é']))
    text = newline.join(lines) + rng.choice(["", newline])
    return damage(rng, text.encode(), b"[]{}\"'\\=#,._-+:09e \r\n\0\x7f\xff")


TOML_TOKEN = re.compile(
    r""" "{3}(?:\\.|[^\\])*?"{3,5} | '{3}.*?'{3,5} | "(?:\\.|[^\\"])*" | '[^']*'
    | (?P<gap>(?:[ \t]|\r?\n|\#[^\0-\x08\n-\x1f\x7f]*)+) | [\w:.+-]+ | . """,
    re.VERBOSE | re.DOTALL,
)


def respell(token):
    """As TOML 1.0 has it. Python has no leap second either."""
    if token[0] == '"':
        escapes = {"e": r"\u001b", "x": r"\u00"}
        return re.sub(r"\\(x(?=[0-9a-fA-F]{2})|.)", lambda escape: escapes.get(escape[1], escape[0]), token)
    if token[0].isdigit():
        token = re.sub(r"(?<![\d:+-])(\d\d:\d\d)(?![\d:.])", r"\1:00", token)
        return re.sub(r"(?<=\d\d:\d\d:)60", "59", token)
    return token


def in_toml_1_0(text):
    """tomllib may know only 1.0. This changes just what 1.1 adds, so a text that is wrong stays wrong."""
    tokens, written, brackets = list(TOML_TOKEN.finditer(text)), [], []
    for token, following in zip(tokens, [token[0] for token in tokens[1:]] + [""]):
        in_table = brackets[-1:] == ["{"]
        if in_table and token["gap"] and (written[-1] in ("{", ",") or following in (",", "}")):
            continue
        if in_table and token[0] == "}" and written[-1] == "," and written[-2] not in ("{", ","):
            written.pop()
        if token[0] in ("[", "{"):
            brackets.append(token[0])
        elif token[0] in ("]", "}") and brackets:
            brackets.pop()
        written.append(respell(token[0]))
    return "".join(written)


def ask_tomllib(content):
    try:
        return tomllib.loads(in_toml_1_0(content.decode()))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError):
        return None


def leaves(value, key=()):
    if isinstance(value, dict | list) and value:
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, key + (name,))
    elif isinstance(value, dict | list):
        yield key, ("empty", "")
    elif isinstance(value, bool):
        yield key, ("boolean", str(value).lower())
    elif isinstance(value, int | float | datetime.date | datetime.time):
        yield key, ("number", repr(value))
    else:
        yield key, ("string", value)


def agrees_with_tomllib(entries, document):
    found = {}
    for key, kind, value, _ in entries:
        key = tuple(to_bytes(n).replace(b"\xc0\x80", b"\0").decode() if isinstance(n, str) else n for n in key)
        if key in found:
            return False
        found[key] = (
            kind,
            repr(ask_tomllib(f"n = {value}".encode())["n"]) if kind == "number" else to_bytes(value).decode(),
        )
    # A header with no key under it is reported as empty, even if a later one puts a table into it.
    parents = {key[:length] for key in found for length in range(len(key))}
    found = {key: leaf for key, leaf in found.items() if key not in parents or leaf[0] != "empty"}
    return found == (dict(leaves(document)) if document else {})


@pytest.mark.realtime
def test_toml_is_read_as_tomllib_reads_it(tmp_path):
    files, ours = read_all("toml", tmp_path, toml_file)
    compare(files, ours, [ask_tomllib(content) for content in files], agrees_with_tomllib)
