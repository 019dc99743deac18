"""A package's statement, samples and credits become the puzzle's README."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from harness import files
from harness.extra import need
from harness.features.create.draft import verbatim
from harness.features.create.kattis.metadata import Problem, contents_of, name_of
from harness.features.create.sources import inside, read_text
from harness.pages import markdown
from harness.puzzle.cases import MOST_FILE_MIB
from harness.puzzle.documents import MOST_SETTINGS_MIB
from harness.puzzle.puzzle import STATEMENT_FILE
from harness.text import clip, visible

_LICENCES = {
    "public domain": "in the public domain",
    "cc0": "[CC0](https://creativecommons.org/publicdomain/zero/1.0/)",
    "cc by": "[CC BY](https://creativecommons.org/licenses/by/4.0/)",
    "cc by-sa": "[CC BY-SA](https://creativecommons.org/licenses/by-sa/4.0/)",
    "educational": "free for educational use",
    "permission": "used with permission, which each further use needs again",
}
_RULES = "An entry must pass every case of every test group, under [puzzle.toml](puzzle.toml)."
_OWN_VALIDATOR = (
    "\nThe original has a validator of its own. Here [checker.py](checker.py) decides. Until that"
    "\nis rewritten, it passes the package's own answers, and leaves any other unjudged."
)
_FORMS = ("md", "tex", "pdf")  # The first is preferred.
_FILE = re.compile(r"problem(?:\.(?P<language>[a-z-]+))?\.(?P<form>md|tex|pdf)", re.IGNORECASE)
_PICTURE = re.compile(r"(?<![\w./-])\w[\w./-]*\.(?:png|jpe?g|svg|pdf)\b", re.IGNORECASE)
_SAMPLE_MARK = re.compile(r"(\{\{|\\)(nextsample|remainingsamples)\b(\}\}|\{\})?")
# A sample may have files that are for showing, in place of those that are for judging.
_SAMPLE_FILES = {"Input": (".in.statement", ".in"), "Output": (".out", ".ans.statement", ".ans")}
_SAMPLE_LINES = 40
_SAMPLE_WIDTH = 1000

# This finds a formula between two lines of `$$`. It has no blank line, `$$` or fence of code.
_MATHS_BLOCK = re.compile(r"^\$\$ *\n(?:(?! *$|.*\$\$| *```| *~~~).*\n)*+\$\$ *$", re.MULTILINE)
# In a paragraph, this finds the start of an HTML tag. The other choices are passed over.
_TAG = re.compile(
    r"\\."  # An escaped character.
    r"|(?P<ticks>`++)(?:.*?(?<!`)(?P=ticks)(?!`))?"  # Code.
    r"|\$\$.*?\$\$|\$[^$]+\$"  # Maths.
    r"|<https?://[^\s<>]*>"  # A link.
    r"|(?P<tag><)(?=[a-zA-Z/!?])",
    re.DOTALL,
)


class ImportedStatement(Struct):
    title: str
    files: dict[str, str | bytes]
    has_text: bool


def read_statement(
    package: Path, problem: Problem, name: str, samples: list[Path], has_validator: bool
) -> ImportedStatement:
    """Take the English statement if there is one. An original in LaTeX or PDF is kept too."""
    path, language = _choose(package)
    statement = ImportedStatement("", {}, has_text=path is not None)
    body = ""
    if path:
        body = _read_body(path, package, problem, statement)
        body = visible(body, keep="\n\t").strip("\n").rstrip()
        statement.files |= _pictures(body, path.parent, package)
    statement.title = name_of(_stated_title(problem, language) or statement.title or name)
    rules = _RULES
    if has_validator:
        rules += _OWN_VALIDATOR
    parts = [
        f"# {markdown.text(statement.title)}",
        body,
        *_samples(package, samples),
        f"## Rules\n\n{rules}",
        "## Source\n\n" + "\n".join(_credits(problem, language)),
    ]
    statement.files[STATEMENT_FILE] = "\n\n".join(filter(None, parts)) + "\n"
    return statement


def is_link(url: str) -> bool:
    return bool(re.fullmatch(r"https?://[^\s<>\\]+", url)) and url.isprintable()


def _choose(package: Path) -> tuple[Path | None, str]:
    """Return the best of the statement's files, and its language."""
    offers = []
    for folder in ("statement", "problem_statement"):
        for path in contents_of(package / folder, package):
            if found := _FILE.fullmatch(path.name):
                language = found["language"] or "en"
                is_foreign = language.split("-")[0] != "en"
                offers.append((is_foreign, _FORMS.index(found["form"].lower()), path, language))
    if not offers:
        return None, "en"
    *_, path, language = min(offers)
    return path, language


def _read_body(path: Path, package: Path, problem: Problem, statement: ImportedStatement) -> str:
    """Return the text as Markdown. A LaTeX original, and its title, go into `statement`."""
    if path.suffix.lower() == ".pdf":
        return f"The statement is in [{path.name}]({path.name})."
    original = files.decode(path, files.read_bytes(inside(path, package), MOST_SETTINGS_MIB))
    text = _SAMPLE_MARK.sub("", problem.with_constants(original))
    if path.suffix.lower() == ".md":
        return _without_html(text)
    need("pylatexenc")
    from harness.features.create.kattis import latex

    statement.title, body = latex.to_markdown(text, path.parent)
    statement.files[path.name] = original
    return f"{body}\n\nThis was converted from [{path.name}]({path.name})."


def _stated_title(problem: Problem, language: str) -> object:
    if isinstance(problem.name, dict):
        return problem.name.get(language) or problem.name.get("en")
    return problem.name


def _pictures(body: str, folder: Path, package: Path) -> dict[str, bytes]:
    found = {}
    for name in _PICTURE.findall(body):
        if ".." not in name and os.path.isfile(folder / name):
            found[name] = files.read_bytes(inside(folder / name, package), MOST_FILE_MIB)
    return found


def _samples(package: Path, questions: list[Path]) -> Iterator[str]:
    for number, question in enumerate(questions, 1):
        yield f"## Sample {number}"
        for label, endings in _SAMPLE_FILES.items():
            found = (files.find(question.parent, question.stem + ending) for ending in endings)
            text = read_text(next(filter(None, found)), package).removesuffix("\n")
            lines = text.split("\n", _SAMPLE_LINES)
            if len(lines) > _SAMPLE_LINES:
                lines[-1] = "…"
            if text:
                yield f"{label}:\n\n{verbatim(clip(line, _SAMPLE_WIDTH) for line in lines)}"


def _credits(problem: Problem, language: str) -> Iterator[str]:
    for source, url in problem.sources():
        if is_link(url):
            yield f"- From: [{markdown.text(source)}](<{url}>)"
        else:
            yield f"- From: {markdown.text(source)}"
    for role, names in problem.people(language):
        yield f"- {markdown.text(role.capitalize())}: {markdown.text(', '.join(names))}"
    if problem.rights_owner:
        yield f"- Rights owner: {markdown.text(name_of(problem.rights_owner))}"
    yield f"- Licence: {_LICENCES.get(problem.license.lower(), markdown.text(problem.license))}"


def _without_html(text: str) -> str:
    """Make HTML in Markdown plain text. Code and maths stay as they are."""
    text = text.replace("\r", "\n")
    lines = text.split("\n")
    parser = need("markdown_it").MarkdownIt("commonmark", {"html": False}).disable("inline")
    # Markdown would end a paragraph inside a formula, as at a line that starts with `+`.
    without_maths = _MATHS_BLOCK.sub(lambda found: "\n" * found[0].count("\n"), text)
    # Only paragraphs and headings are `inline`, so no block of code is touched.
    for token in parser.parse(without_maths):
        if token.type == "inline":
            start, end = token.map
            lines[start:end] = _TAG.sub(_escaped, "\n".join(lines[start:end])).split("\n")
    return "\n".join(lines)


def _escaped(found: re.Match[str]) -> str:
    if found["tag"]:
        return "&lt;"
    return found[0]
