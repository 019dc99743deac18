"""The architecture and the docs say what is so."""

import ast
import re
import subprocess
import sys

import pytest

from tests.support import PROJECT

ARCHITECTURE = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8")
PAGES = [PROJECT / "README.md", PROJECT / "CONTRIBUTING.md", *PROJECT.glob("docs/*.md")]


def test_a_room_imports_only_from_those_below_it():
    rows = re.findall(r"^\| (`\w+(?:/|\.py)`.*?) \|", ARCHITECTURE, re.MULTILINE)
    floors = {room: -row for row, cell in enumerate(rows) for room in re.findall(r"`(\w+)", cell)}
    assert {path.parent.name for path in PROJECT.glob("harness/*/__init__.py")} <= set(floors)
    upward = []
    for file in PROJECT.glob("harness/**/*.py"):
        room = file.relative_to(PROJECT / "harness").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ImportFrom) and not room.startswith("__"):
                used = re.match(r"harness\.(\w+)", node.module or "")
                if used and used[1] != room and floors.get(used[1], -99) >= floors.get(room, -98):
                    upward.append((file.name, node.module))
    assert upward == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_api_example_runs(repo):
    repo.puzzle()
    repo.write("solutions/reverse/you.py", "lambda s:s[::-1]")
    reference = (PROJECT / "docs/reference.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```python\n(.*?)```", reference, re.DOTALL)
    printed = subprocess.check_output([sys.executable, "-c", example], cwd=repo.root, env=repo.env)
    assert b"solutions/reverse/you.py" in printed
