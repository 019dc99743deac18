"""A scratch repository, driven through the real command."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import rich

from harness.run.sandbox.support import detect

PROJECT = Path(__file__).parent.parent
FIXTURES = Path(__file__).parent / "fixtures"
GOLF = [sys.executable, "-m", "harness"]

needs_sandbox = pytest.mark.skipif(not detect().landlock, reason="needs Landlock and seccomp")

# A byte of a file's name that is not UTF-8, and how it is shown. macOS allows no such name.
ODD_LETTER, ODD_SHOWN = ("ÿ", "ÿ") if sys.platform == "darwin" else ("\udcff", "\\xff")

REVERSE_CASES = [("ab", "ba"), ("golf", "flog"), ("a―ツ", "ツ―a")]
REVERSE_REFERENCE = """\
def solve(text):
    return text[::-1]


def generate(rng):
    return "".join(rng.choice("abcxyz") for _ in range(rng.randint(1, 9)))
"""


class Repo:
    command, identity = GOLF, {}

    def __init__(self, root, home):
        self.root = root
        self.temp = home / "tmp"
        self.cache = home / "cache"
        for folder in (root / "cases", self.temp):
            folder.mkdir(parents=True, exist_ok=True)
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GIT_", "GITHUB_", "GOLF_ROUND"))
            # Without bytecode, each of a thousand commands would compile the harness anew.
            and name not in ("NO_COLOR", "FORCE_COLOR", "PYTHONDONTWRITEBYTECODE")
        }
        self.env = inherited | {
            "GOLF_CACHE_DIR": str(self.cache),
            "TMPDIR": str(self.temp),
            "PYTHONPATH": str(PROJECT),
        }

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def puzzle(self, name="reverse", cases=REVERSE_CASES, rules=None, reference=None):
        """`cases` are (input, output) pairs, or objects as a case file holds them."""
        objects = [c if isinstance(c, dict) else {"input": c[0], "output": c[1]} for c in cases]
        self.write(f"cases/{name}/cases.json", json.dumps(objects))
        if rules is not None:
            self.write(f"cases/{name}/puzzle.toml", rules)
        if reference is not None:
            self.write(f"cases/{name}/reference.py", reference)

    def golf(self, *arguments, status=0, env=None, before=None):
        """Run the command, and insist on its exit status unless that is None.

        `before` is called in its process first.
        """
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            cwd=self.root,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
            preexec_fn=before,
            **self.identity,
        )
        assert status is None or done.returncode == status, done.stdout + done.stderr
        assert "harness/cli/app.py" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.golf(*arguments, "--json", **options).stdout)

    def judge(self, sources, *flags, puzzle="reverse", extension=".py", **options):
        """Enter each source under its key as the golfer's name; the JSON entries by that name."""
        for golfer, source in sources.items():
            self.write(f"solutions/{puzzle}/{golfer}{extension}", source)
        entries = self.json("score", puzzle, *flags, **options)["entries"]
        return {entry["golfer"]: entry for entry in entries}

    def verdicts(self, sources, *flags, **options):
        judged = self.judge(sources, *flags, **options)
        return {golfer: entry["verdict"] for golfer, entry in judged.items()}


class Stranger(Repo):
    """The repository of an ordinary user, who has no name, no home and no other process."""

    def __init__(self, home):
        """The user needs a Python that it can read, which root's own may not be."""
        python, packages, user = "/usr/bin/python3", Path(rich.__file__).parent.parent, os.getpid()
        self.identity = {"user": user + (1 << 22), "group": user + (1 << 22), "extra_groups": []}
        release = sys.version_info[:2]
        suits = f"import sys;open({rich.__file__!r});assert sys.version_info[:2]=={release}"
        if os.geteuid() or subprocess.run([python, "-c", suits], **self.identity).returncode:
            pytest.skip(f"needs root, and that another user can run the harness on {python}")
        super().__init__(home / "repo", home)
        shutil.copytree(PROJECT / "harness", home / "code/harness")
        self.command = [python, *GOLF[1:]]
        self.env["PYTHONPATH"] = f"{home / 'code'}:{packages}"

    def golf(self, *arguments, **options):
        for path in [self.root.parent, *self.root.parent.rglob("*")]:
            os.chown(path, self.identity["user"], self.identity["group"])
        return super().golf(*arguments, **options)


def needs(program):
    """CI installs every program that the tests use, so there a missing one is a failure."""
    is_missing = not shutil.which(program) and not os.environ.get("GOLF_TEST_EVERYTHING")
    return pytest.mark.skipif(is_missing, reason=f"needs {program}")
