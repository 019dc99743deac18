"""These tests cover opening a round, and making and reading seals."""

import codecs
import stat
import subprocess
import tomllib
from datetime import UTC, datetime
from itertools import count

import pytest

from harness import FileError, GolfError, Judge, Options, Repository
from harness.entry.seal import bytes_inside, ciphertext_of, new_key, public_key_of, seal
from harness.features.rounds.opening import open_round
from harness.features.rounds.sealing import seal_file
from tests.git_support import commit, git
from tests.review_support import SHORT, WRONG, entry
from tests.round_support import KEY, ROUND, round_file, sealed, sealed_path, snapshot
from tests.support import needs

PUBLIC = public_key_of(KEY)
[ARMOUR] = sealed("you", SHORT).values()


def run(*command, given=b""):
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


@needs("age")
def test_keys_and_seals_pass_both_ways_between_golf_and_age(repo, tmp_path):
    repo.puzzle(rules="complete = true")
    commit(repo)
    key_file = tmp_path / "spring.key"
    opening = "round", "open", "spring", "reverse", "--key-file", key_file
    told = repo.golf(*opening, "--deadline", "2999-03-01").stdout
    public = run("age-keygen", "-y", key_file).decode().strip()
    assert "gh secret set GOLF_ROUND_KEYS" in told
    assert "AGE-SECRET" not in told
    assert stat.S_IMODE(key_file.stat().st_mode) == 0o600
    assert tomllib.loads(repo.read(ROUND)) == {
        "puzzles": ["reverse"],
        "deadline": datetime(2999, 3, 1, tzinfo=UTC),
        "public_key": public,
    }
    commit(repo)

    repo.write(entry("you"), SHORT + "\r\n")
    repo.golf("seal", entry("you"))
    opened = run("age", "--decrypt", "-i", key_file, repo.root / sealed_path("you"))
    assert opened == f"reverse/you\n{SHORT}\r\n".encode()
    assert git(repo, "status", "--porcelain") == f"?? {sealed_path('you')}"

    theirs = run("age", "--armor", "-r", public, given=f"reverse/anna\n{SHORT}".encode())
    repo.write(sealed_path("anna"), theirs)
    anna = Repository(repo.root, key_file.read_text()).entries()[0]
    assert (anna.source, anna.score, anna.fault) == (SHORT.encode(), 16, None)


def test_a_seal_opens_as_people_save_it_or_is_invalid_with_the_cause(repo):
    repo.puzzle(rules="[limits]\nsource_kib = 1")
    repo.puzzle("free")
    repo.write(ROUND, codecs.BOM_UTF8 + round_file().replace("\n", "\r\n").encode())
    lines = ARMOUR.splitlines(keepends=True)
    flipped = lines[-2][:1].swapcase() if lines[-2][:1].isalpha() else b"A"
    files = {  # The file, then what is wrong with it without the key, and with it.
        "you.marked": (codecs.BOM_UTF8 + b"\r\n \n" + ARMOUR.replace(b"\n", b" \r\n"), "", ""),
        "YOU.capitals": (ARMOUR + b"\n\n", "", ""),
        "you.full": (seal("reverse", "you", b"#" * 1024 + b"\r\n", PUBLIC), "", ""),
        "you.windows": (seal("\ufeffreverse", "you\r", b"1", PUBLIC), "", ""),
        "copier": (ARMOUR, "", "first line is not reverse/copier"),
        "you.moved": (seal("free", "you", b"1", PUBLIC), "", "first line is not reverse/you"),
        "you.other": (seal("reverse", "you", b"1", public_key_of(new_key())), "", "another key"),
        "you.bit": (b"".join([*lines[:-2], flipped + lines[-2][1:], lines[-1]]), None, "damaged"),
        "you.cut": (ARMOUR[:-50], "damaged", "damaged"),
        "you.hollow": (b"".join([*lines[:2], lines[-1]]), "damaged", "damaged"),
        "you.smudged": (ARMOUR.replace(b"\n", b"\n!", 1), "not base64", "not base64"),
        "you.wide": (ARMOUR.decode().encode("utf-16"), "in UTF-8", "in UTF-8"),
        "you.binary": (ciphertext_of(ARMOUR), "not an ASCII-armoured", "not an ASCII-armoured"),
        "you.plain": (SHORT, "not an ASCII-armoured", "not an ASCII-armoured"),
        "you.long": (seal("reverse", "you", b"#" * 1025, PUBLIC), "", "limit of 1 KiB"),
        "you.longer": (seal("reverse", "you", b"#" * 2500, PUBLIC), "1 KiB", "limit of 1 KiB"),
        "you.huge": (b"#" * (1 << 20), "limit of 1 KiB", "limit of 1 KiB"),
    }
    for name, (data, *_) in files.items():
        repo.write(sealed_path(name), data)
    repo.write(sealed_path("you", "free"), ARMOUR)

    for column, keys in enumerate(["", f"{new_key()}\n\t{KEY.lower()} "], 1):
        stray, *entries = Repository(repo.root, keys).entries()
        assert "in no round" in stray.fault
        for each in entries:
            cause = files[each.path.split("/")[2].removesuffix(".py.age")][column]
            if cause is not None:
                assert cause in each.fault if cause else not each.fault, each.path
            assert keys or (each.score, each.source) == (None, b"")


@pytest.mark.parametrize("size", [12, 65_535, 65_536, 65_537, 131_072, 131_073])
def test_the_size_inside_a_seal_is_known_without_the_key(size):
    armour = seal("reverse", "you", b"#" * (size - len("reverse/you\n")), PUBLIC)
    assert bytes_inside(ciphertext_of(armour)) == size


def test_a_round_is_refused_with_nothing_written(repo, tmp_path):
    for name in ("reverse", "played", "free"):
        repo.puzzle(name, rules="complete = true")
    commit(repo, {ROUND: round_file(), entry("house", "played"): SHORT})
    (tmp_path / "link").symlink_to(repo.root)
    (tmp_path / "old.key").write_text("an older key")
    before = snapshot(tmp_path)
    for name, puzzle, key_file, cause in [
        ("new", "played", "k", "house.py: is a public entry"),
        ("new", "reverse", "k", "spring.toml: is open"),
        ("new", "frea", "k", "did you mean 'free'"),
        ("Spring", "free", "k", "exists already"),
        ("../new", "free", "k", "cannot name a round"),
        ("new", "free", "repo/k", "inside the repository"),
        ("new", "free", "link/k", "inside the repository"),
        ("new", "free", "old.key", "File exists"),
        ("new", "free", "no/k", "cannot be made"),
    ]:
        judge = Judge(Repository(repo.root), Options(cache=False))
        with judge, pytest.raises(GolfError, match=cause):
            open_round(judge, name, [puzzle], tmp_path / key_file)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (round_file("revers"), "did you mean 'reverse'"),
        (round_file(), "also in the open round a"),
        (round_file("other"), "has the key of rounds/a.toml"),
        (round_file().replace("age1", "age2"), "not an age public key"),
        (round_file() + f'secret_key = "{new_key()}"', "not the key that belongs"),
        (round_file() + "dedline = 2027-03-01", "did you mean 'deadline'"),
    ],
    ids=count(),  # The keys are random, and every test process must find the same names.
)
def test_a_broken_round_is_named(repo, text, cause):
    repo.puzzle()
    repo.puzzle("other")
    repo.write("rounds/a.toml", round_file(deadline="2027-03-01"))
    repo.write(ROUND, text)
    with pytest.raises(FileError, match=f"spring.toml: .*{cause}") as raised:
        Repository(repo.root).rounds  # noqa: B018
    assert "AGE-SECRET" not in str(raised.value)


def test_only_a_passing_entry_is_sealed_and_git_overlooks_its_plain_file(repo, caplog):
    for name in ("reverse", "free", "late"):
        repo.puzzle(name)
    late = round_file("late", key=new_key(), deadline="2020-01-01T01:00:00+01:00")
    commit(repo, {ROUND: round_file(), "rounds/late.toml": late, "tracked.py": SHORT})
    draft, wrong = repo.write("my [1] draft.v2.py", SHORT), repo.write(entry("bad"), WRONG)

    with Judge(Repository(repo.root), Options(cache=False)) as judge:
        assert seal_file(judge, wrong)[1] is None
        for puzzle, golfer, cause in [
            ("free", "you", "in no open round"),
            ("late", "you", r"deadline 2020-01-01T01:00:00\+01:00 has passed"),
            ("reverse", None, "say --golfer"),
            ("reverse", "../you", "cannot name a golfer"),
        ]:
            with pytest.raises(GolfError, match=cause):
                seal_file(judge, draft, puzzle, golfer)
        assert not list(repo.root.rglob("*.age"))
        assert seal_file(judge, draft, "reverse", "you")[1] == sealed_path("you.v2")
        seal_file(judge, repo.root / "tracked.py", "reverse")

    assert "git tracks the plain" in caplog.text
    assert "draft" not in git(repo, "status", "--porcelain")
    assert "nothing was written" in repo.golf("seal", wrong, status=1).stderr
