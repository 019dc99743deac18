"""The docs say what is so."""

import re
import subprocess
import sys
import tomllib

import pytest

from tests.support import PROJECT

ARCHITECTURE = (PROJECT / "docs/architecture.md").read_text(encoding="utf-8")
PAGES = [PROJECT / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")]
PAGES += sorted(PROJECT.glob("docs/*.md"))


def test_the_architecture_lists_the_folders_in_the_order_that_the_linter_holds_them_to():
    settings = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    layers = settings["tool"]["importlinter"]["contracts"][0]["layers"]
    folders = {path.parent.name for path in PROJECT.glob("harness/*/__init__.py")}
    enforced = [name for name in re.findall(r"\w+", " ".join(layers)) if name in folders]
    assert re.findall(r"^\| `(\w+)/` \|", ARCHITECTURE, re.MULTILINE) == enforced


def test_the_changelog_opens_with_this_version(repo):
    heading = re.search(r"^## (.*)", (PROJECT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)
    assert repo.golf("--version").stdout == f"golf {heading[1]}\n"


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
