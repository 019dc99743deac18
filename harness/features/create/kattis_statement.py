"""A Kattis problem's statement, samples, credit and licence, as a puzzle's README."""

import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import Struct

from harness import files
from harness.features.create import latex
from harness.features.create.draft import verbatim
from harness.features.create.sources import inside, read_text
from harness.pages import markdown
from harness.puzzle.cases import MOST_FILE_MIB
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
    "\nThe original has a validator of its own. Here [checker.py](checker.py) decides, which as"
    "\nimported accepts only the package's own answers, so it may refuse another right one."
)
_FILE = re.compile(r"problem(?:\.([a-z-]+))?\.(md|tex|pdf)", re.IGNORECASE)
_PICTURE = re.compile(r"(?<![\w./-])\w[\w./-]*\.(?:png|jpe?g|svg|pdf)\b", re.IGNORECASE)
_SAMPLE_MARK = re.compile(r"(\{\{|\\)(nextsample|remainingsamples)\b(\}\}|\{\})?")
_SAMPLE_LINES = 40


class Credit(Struct):
    """What `problem.yaml` says of the statement and its makers. Its versions differ in shape."""

    name: Any = None
    author: Any = None
    credits: Any = None
    source: Any = None
    source_url: Any = None
    license: str = "unknown"
    rights_owner: Any = None
    embargo_until: Any = None
    constants: dict[str, Any] = {}

    def sources(self) -> list[tuple[str, str]]:
        """Each one's name, and its URL or nothing."""
        return [
            (_name(each), str(each.get("url", "") if isinstance(each, dict) else self.source_url))
            for each in _listed(self.source or self.source_url)
        ]

    def people(self, language: str) -> Iterator[tuple[str, list[str]]]:
        credits = self.credits if isinstance(self.credits, dict) else {"authors": self.credits}
        for role, people in (credits | ({"authors": self.author} if self.author else {})).items():
            if role == "translators" and isinstance(people, dict):
                people = people.get(language)
            if names := list(map(_name, _listed(people))):
                yield str(role), names

    def with_constants(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            name, _, variant = (found[1] or found[2]).partition(".")
            stated = self.constants.get(name)
            variants = stated if isinstance(stated, dict) else {"value": stated}
            return found[0] if (known := variants.get(variant or "value")) is None else str(known)

        return re.sub(r"\{\{([\w.]+)\}\}|\\constant\{([\w.]+)\}", value, text)

    def warnings(self) -> Iterator[str]:
        if self.license.lower() in ("permission", "unknown"):
            yield f"its licence is '{self.license}', so ask its owner before you publish it."
        if str(self.embargo_until or "") > datetime.now(UTC).isoformat(" "):
            yield f"it is not to be published until {self.embargo_until}."


class Statement(Struct):
    title: str
    files: dict[str, str | bytes]
    has_text: bool


def read_statement(
    package: Path, credit: Credit, name: str, samples: list[Path], validator: str
) -> Statement:
    """In English if there is one. A LaTeX or PDF original is kept beside the README."""
    path, language = _choose(package)
    body, title = "", ""
    contents: dict[str, str | bytes] = {}
    if path and path.suffix.lower() == ".pdf":
        body = f"The statement is in [{path.name}]({path.name})."
    elif path and path.suffix.lower() == ".md":
        body = _from_markdown(credit.with_constants(read_text(path, package)))
    elif path:
        contents[path.name] = original = read_text(path, package)
        title = latex.problem_name(original)
        body = latex.to_markdown(credit.with_constants(original), path.parent)
        body += f"\n\nThis was converted from [{path.name}]({path.name})."
    body = visible(_SAMPLE_MARK.sub("", body), keep="\n\t\N{NO-BREAK SPACE}").strip()
    for picture in _PICTURE.findall(body):
        if path and ".." not in picture and os.path.isfile(file := path.parent / picture):
            contents[picture] = files.read_bytes(inside(file, package), MOST_FILE_MIB)
    names = credit.name if isinstance(credit.name, dict) else {language: credit.name}
    title = _name(names.get(language) or names.get("en") or title or name)
    parts = [f"# {markdown.text(title)}", body, *_samples(package, samples)]
    parts += ["## Rules", _RULES + _OWN_VALIDATOR * bool(validator)]
    readme = "\n\n".join(filter(None, [*parts, "## Source", "\n".join(_credits(credit, language))]))
    return Statement(title, contents | {STATEMENT_FILE: f"{readme}\n"}, bool(path))


def is_link(url: str) -> bool:
    return bool(re.fullmatch(r"https?://[^\s<>\\]+", url)) and url.isprintable()


def _choose(package: Path) -> tuple[Path | None, str]:
    offers = []
    for folder in filter(Path.is_dir, (package / "statement", package / "problem_statement")):
        for item in files.listing(inside(folder, package)):
            if found := _FILE.fullmatch(item.name):
                language, form = found[1] or "en", ["md", "tex", "pdf"].index(found[2].lower())
                offers.append((language.split("-")[0] != "en", form, Path(item), language))
    return min(offers)[2:] if offers else (None, "en")


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [value] if value else []


def _name(value: object) -> str:
    """Of a person, without an e-mail address, or of a source."""
    name = str(value.get("name", "") if isinstance(value, dict) else value)
    return " ".join(re.sub(r"<[^<>@]*@[^<>]*>", "", name).split())


def _samples(package: Path, questions: list[Path]) -> Iterator[str]:
    """A sample may have files that are for showing, in place of those that are for judging."""
    shown_from = {"Input": (".in.statement", ".in"), "Output": (".out", ".ans.statement", ".ans")}
    for number, question in enumerate(questions, 1):
        yield f"## Sample {number}"
        for label, endings in shown_from.items():
            found = (files.find(question.parent, question.stem + ending) for ending in endings)
            if text := read_text(next(filter(None, found)), package).removesuffix("\n"):
                lines = text.split("\n", _SAMPLE_LINES)
                lines[_SAMPLE_LINES:] = ["…" for _ in lines[_SAMPLE_LINES:]]
                yield f"{label}:\n\n{verbatim(clip(line, 1000) for line in lines)}"


def _credits(credit: Credit, language: str) -> Iterator[str]:
    for source, url in credit.sources():
        label = markdown.text(source)
        yield f"- From: [{label}](<{url}>)" if is_link(url) else f"- From: {label}"
    for role, names in credit.people(language):
        yield f"- {markdown.text(role.capitalize())}: {markdown.text(', '.join(names))}"
    if credit.rights_owner:
        yield f"- Rights owner: {markdown.text(_name(credit.rights_owner))}"
    yield f"- Licence: {_LICENCES.get(credit.license.lower(), markdown.text(credit.license))}"


def _from_markdown(text: str) -> str:
    """As it is, but that HTML outside code and maths stays text."""
    literal = r"^(```+|~~~+).*?(?:^\1|\Z)|`[^`\n]+`|\$[^$\n]+\$|^    [^\n]*"
    tag = r"(<)(?=[a-zA-Z/!?])(?!https?:)"
    return re.sub(f"(?ms){literal}|{tag}", lambda found: "&lt;" if found[2] else found[0], text)
