"""A statement in LaTeX becomes Markdown. Its maths stays as it is, since GitHub draws that.

`pylatexenc` parses it, and knows the accents and symbols. This module gives the Markdown for the
subset that the format promises. Any other command stays in sight, as it was written.
"""

import logging
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pylatexenc import latex2text, latexwalker, macrospec

from harness.pages import markdown

Node = Any

# It would print a complaint about each command that it cannot convert, which stays in sight anyway.
logging.getLogger("pylatexenc").addHandler(logging.NullHandler())

# Each of these commands has its arguments as `pylatexenc` spells them, and its Markdown. That is
# filled with the arguments in braces.
_COMMANDS = {
    "section": ("*[{", "\n\n## {0}\n\n"),
    **dict.fromkeys(["subsection", "subsubsection", "paragraph"], ("*[{", "\n\n### {0}\n\n")),
    "textbf": ("{", "**{0}**"),
    **dict.fromkeys(["emph", "textit"], ("{", "*{0}*")),
    "sout": ("{", "~~{0}~~"),
    **dict.fromkeys(["underline", "textsc", "textrm", "mbox", "caption"], ("{", "{0}")),
    **dict.fromkeys(["multicolumn", "multirow"], ("{{{", "{2}")),
    "footnote": ("[{", " ({0})"),
    "epigraph": ("{{", "\n\n{0}\n\n— {1}\n\n"),
    **dict.fromkeys(["label", "vspace", "hspace", "cline"], ("*{", "")),
    "\\": ("*[", "  \n"),
    "par": ("", "\n\n"),
}
_OTHER_ARGUMENTS = {"problemname": "{", "illustration": "{{{", "href": "{{", "t": "{"}
_LAYOUT = re.compile(
    r"noindent|centering|(small|med|big)skip|hline|(top|mid|bottom)rule"
    r"|tiny|scriptsize|footnotesize|small|normalsize|large|Large|LARGE|huge|Huge"
)
_FONTS = {"bf": "**", "it": "*", "em": "*"}
_SECTIONS = ("Input", "Output", "Interaction")
_BULLETS = {"itemize": "- ", "enumerate": "1. ", "description": "- "}
_MATHS = re.compile(r"(equation|align|gather|multline|eqnarray|displaymath)\*?")
_ESCAPED = frozenset("%$&#_{}")

# The parser takes only `verbatim` as it stands, and would take a URL's `%` for a comment.
_LISTING = re.compile(r"\\(begin|end)\{lstlisting\}(\[[^][]*\])?")
_URL = re.compile(r"\\(url|href)\{[^{}]*\}")
_PICTURE_SCALE = re.compile(r"\\def\s*\\htmlPixelsInCm\s*\{[^{}]*\}")
# A group that follows an unknown command may be its argument, so it keeps its braces.
_OPEN_COMMAND = re.compile(r"\\[a-zA-Z]+(\{[^{}]*\})*\Z")
_PLAIN_NAME = re.compile(r"plainproblemname:(.*)")


def to_markdown(latex: str, folder: Path) -> tuple[str, str]:
    """Return the problem's name, if the statement gives one, and its text."""
    try:
        return _converted(latex, folder)
    except (AttributeError, LookupError, TypeError, RecursionError):
        # `pylatexenc` fails in these ways on broken LaTeX, which can still be read as it is.
        return "", markdown.code_block(latex)


def _converted(latex: str, folder: Path) -> tuple[str, str]:
    latex = _LISTING.sub(r"\\\1{verbatim}", latex)
    latex = _PICTURE_SCALE.sub("", latex)
    latex = _URL.sub(lambda found: re.sub(r"(?<!\\)%", r"\\%", found[0]), latex)
    context = latexwalker.get_default_latex_context_db()
    arguments = {name: spec for name, (spec, _) in _COMMANDS.items()} | _OTHER_ARGUMENTS
    context.add_context_category(
        "kattis",
        macros=[macrospec.MacroSpec(name, spec) for name, spec in arguments.items()],
        environments=[macrospec.EnvironmentSpec("wrapfigure", "[{[{")],
        prepend=True,
    )
    nodes, _, _ = latexwalker.LatexWalker(latex, context).get_latex_nodes()
    writer = _Writer(folder)
    text = writer.all(nodes).strip()
    if plain_name := _PLAIN_NAME.search(latex):
        return plain_name[1].strip(), text
    return writer.title, text


class _Writer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._plain = latex2text.LatexNodes2Text()
        self.title = ""

    def all(self, nodes: Sequence[Node]) -> str:
        """Join the nodes' Markdown, with no blank at a line's start and one empty line at most."""
        text = ""
        for node in nodes:
            piece = self._one(node)
            if isinstance(node, latexwalker.LatexGroupNode) and _OPEN_COMMAND.search(text[-80:]):
                piece = f"{{{piece}}}"
            if piece.startswith("\n\n"):
                text = text.rstrip()
            elif text.endswith("\n\n"):
                piece = piece.lstrip(" \n")
            elif text.endswith("  \n"):
                piece = piece.lstrip(" ").removeprefix("\n")
            elif text.endswith("\n"):
                piece = piece.lstrip(" ")
            text += piece
        return text

    def _one(self, node: Node) -> str:
        match node:
            case latexwalker.LatexCharsNode():
                # Markdown would take an indented line for code.
                return re.sub(r"\n[ \t]+", "\n", _as_text(node.chars))
            case latexwalker.LatexSpecialsNode() if node.specials_chars == "~":
                return " "
            case latexwalker.LatexSpecialsNode():
                return _as_text(self._plain.nodelist_to_text([node]))
            case latexwalker.LatexMathNode():
                opening, closing = node.delimiters
                maths = node.latex_verbatim().removeprefix(opening).removesuffix(closing)
                return _maths(maths, is_display=node.displaytype == "display")
            case latexwalker.LatexGroupNode():
                return self._group(node.nodelist)
            case latexwalker.LatexMacroNode():
                return self._command(node)
            case latexwalker.LatexEnvironmentNode():
                return f"\n\n{self._environment(node).strip()}\n\n"
        return ""  # It is a comment.

    def _group(self, nodes: Sequence[Node]) -> str:
        r"""A group may start with a change of font, as `{\bf word}` does."""
        if not nodes:
            return ""
        first = _command_name(nodes[0])
        if first == "tt":
            return self._code(nodes[1:])
        if first in _FONTS:
            return _FONTS[first] + self.all(nodes[1:]).strip() + _FONTS[first]
        return self.all(nodes)

    def _command(self, node: Node) -> str:
        name = node.macroname
        arguments = _arguments(node)
        if name in _ESCAPED:
            return f"\\{name}"
        if _LAYOUT.fullmatch(name) or name in _FONTS:
            return ""
        if name in _COMMANDS:
            spec, form = _COMMANDS[name]
            if len(arguments) == spec.count("{"):
                return form.format(*(self._one(each).strip() for each in arguments))
        match name, arguments:
            case "verb", _ if hasattr(node.nodeargd, "verbatim_text"):
                return _code_span(node.nodeargd.verbatim_text)
            case "texttt" | "t", [text]:
                return self._code(getattr(text, "nodelist", [text]))
            case "problemname", [title]:
                self.title = self._plain.nodelist_to_text([title]).strip()
                return ""
            case "url", [address]:
                return _address(address)
            case "href", [address, text]:
                return f"[{self._one(text)}]({_address(address)})"
            case "includegraphics", [file]:
                return f"\n\n{self._picture(file)}\n\n"
            case "illustration", [_, file, caption]:
                return f"\n\n{self._picture(file)}\n\n{self._one(caption).strip()}\n\n"
        return self._symbol(node)

    def _symbol(self, node: Node) -> str:
        """Return an accented letter or a symbol, or else the command as it was written."""
        if self._plain.latex_context.get_macro_spec(node.macroname):
            text = self._plain.nodelist_to_text([node])
            if text:
                return _as_text(text)
        return _as_text(node.latex_verbatim())

    def _environment(self, node: Node) -> str:
        name = node.environmentname
        if hasattr(node.nodeargd, "verbatim_text"):
            return markdown.code_block(node.nodeargd.verbatim_text.removeprefix("\n").rstrip())
        if _MATHS.fullmatch(name):
            return _maths(node.latex_verbatim(), is_display=True)
        if name in _BULLETS:
            return self._list(node.nodelist, _BULLETS[name])
        if name.startswith("tabular"):
            return self._table(node.nodelist)
        text = self.all(node.nodelist).strip()
        if name in _SECTIONS:
            return f"## {name}\n\n{text}"
        if name in ("quote", "quotation"):
            return re.sub(r"(?m)^", "> ", text)
        return text

    def _list(self, nodes: Sequence[Node], bullet: str) -> str:
        items: list[list[Node]] = [[]]
        for node in nodes:
            if _command_name(node) == "item":
                items.append(_given(node))  # An item may have a label.
            else:
                items[-1].append(node)
        before, *texts = (self.all(item).strip() for item in items)
        indent = "\n" + " " * len(bullet)
        return "\n".join([before, *(bullet + text.replace("\n", indent) for text in texts)])

    def _table(self, nodes: Sequence[Node]) -> str:
        cells: list[list[list[Node]]] = [[[]]]
        for node in nodes:
            if _command_name(node) == "\\":
                cells.append([[]])
            elif getattr(node, "specials_chars", "") == "&":
                cells[-1].append([])
            else:
                cells[-1][-1].append(node)
        texts = [[self._cell(cell) for cell in row] for row in cells]
        rows = [row for row in texts if any(row)]
        if not rows:
            return ""
        width = max(map(len, rows))
        rows = [row + [""] * (width - len(row)) for row in rows]
        rows.insert(1, ["---"] * width)
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _cell(self, nodes: Sequence[Node]) -> str:
        return " ".join(self.all(nodes).split()).replace("|", r"\|")

    def _code(self, nodes: Sequence[Node]) -> str:
        """In typewriter text, dashes and quotes stay as they were typed."""
        text = ""
        for node in nodes:
            if isinstance(node, latexwalker.LatexCharsNode):
                text += node.chars
            elif isinstance(node, latexwalker.LatexSpecialsNode):
                text += node.specials_chars.replace("~", " ")
            else:
                text += self._plain.nodelist_to_text([node])
        return _code_span(text)

    def _picture(self, file: Node) -> str:
        name = _address(file)
        for extension in ("", ".png", ".jpg", ".jpeg", ".pdf"):
            if os.path.isfile(self._folder / (name + extension)):
                name += extension
                break
        if name.endswith(".pdf"):
            return f"[Figure]({name})"
        return f"![]({name})"


def _command_name(node: Node) -> str:
    return getattr(node, "macroname", "")


def _given(command: Node) -> list[Node]:
    """Return all the arguments that a command was given, the optional ones too."""
    if command.nodeargd is None:
        return []
    return [each for each in command.nodeargd.argnlist if each is not None]


def _arguments(command: Node) -> list[Node]:
    """Return a command's mandatory arguments."""
    if command.nodeargd is None:
        return []
    pairs = zip(command.nodeargd.argspec, command.nodeargd.argnlist, strict=False)
    return [each for kind, each in pairs if kind == "{" and each is not None]


def _address(argument: Node) -> str:
    written = argument.latex_verbatim().strip("{} ").replace("\\", "")
    return re.sub(r"[\s<>()]", lambda found: f"%{ord(found[0]):02X}", written)


def _as_text(text: str) -> str:
    return text.replace("<", "&lt;").replace("*", r"\*").replace("`", "‘")


def _code_span(text: str) -> str:
    text = text.replace("\n", " ")
    if "`" not in text:
        return f"`{text}`"
    fence = "`" + max(re.findall("`+", text), key=len)
    return f"{fence} {text} {fence}"


def _maths(text: str, is_display: bool) -> str:
    text = re.sub(r"(?<!\\)%.*", "", text)  # On one line, a comment would take the rest with it.
    text = " ".join(text.replace("<", r"\lt ").split())
    if is_display:
        return f"\n\n$${text}$$\n\n"
    return f"${text}$"
