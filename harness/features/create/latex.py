"""A problem statement in LaTeX, as Markdown. GitHub draws the maths as it is."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from harness.pages import markdown

_ARGUMENT = r"\s*\{((?:[^{}]|\{[^{}]*\})*)\}"


def _command(names: str, arguments: int = 1) -> str:
    """A LaTeX command, with a group for each argument."""
    return rf"\\(?:{names})\*?(?:\[[^][]*\])?" + _ARGUMENT * arguments


def _table(found: re.Match[str]) -> str:
    lines = re.sub(r"\\(hline|(top|mid|bottom)rule|cline\{[\d-]*\})", "", found[2]).split("\\\\")
    rows = [[" ".join(c.split()) for c in line.split("&")] for line in lines if line.strip()]
    rule = ["---"] * max(map(len, rows), default=0)
    rows[:1] = [[*row, *[""] * (len(rule) - len(row))] for row in rows[:1]] + [rule]
    return "\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows) + "\n"


# What is not for the rules below: a listing, maths, typewriter text, an escape, a URL, a comment.
_LITERAL = re.compile(
    r"\\begin\{(?P<env>verbatim|lstlisting)\}(?:\[[^][]*\])?\n?"
    r"(?P<block>.*?)(?:\\end\{(?P=env)\}|\Z)"
    r"|\\verb(?P<mark>[^\w\s])(?P<code>[^\n]*?)(?P=mark)"
    r"|\\texttt\{(?P<typed>(?:\\.|[^{}\\])*)\}"
    r"|(?:\$\$|\\\[)(?P<display>.*?)(?:\$\$|\\\]|\Z)"
    r"|(?:\$|\\\()(?P<maths>(?:\\[^)]|[^$\\])*)(?:\$|\\\)|\Z)"
    r"|\\(?P<escaped>[%$&#_{}])|(?P<kept>\\\\|https?://[^\s{}<>]+)"
    r"|%[^\n]*(?:\n(?!\n)[ \t]*)?",
    re.DOTALL,
)
_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"(?m)^[ \t]+", ""),
    (rf"(?s)\\begin\{{tabular\}}{_ARGUMENT}(.*?)(?:\\end\{{tabular\}}|\Z)", _table),
    ("<", "&lt;"),
    (r"\\\\(\[[^][]*\])?[ \n]?", "  \n"),
    (_command("problemname|label|[vh]space"), ""),
    (_command("section"), r"\n## \1\n"),
    (_command("subsection|subsubsection|paragraph"), r"\n### \1\n"),
    (r"\\begin\{(Input|Output|Interaction)\}", r"\n## \1\n"),
    (_command("illustration", 3), r"\n![](\2)\n\n\3\n"),
    (_command("includegraphics"), r"\n![](\1)\n"),
    (_command("href", 2), r"[\2](\1)"),
    (_command("footnote"), r" (\1)"),
    (_command("url|caption|underline|textsc|mbox"), r"\1"),
    (_command("textbf") + r"|\{\\bf\s+([^{}]*)\}", r"**\1\2**"),
    (_command("emph|textit") + r"|\{\\(?:it|em)\s+([^{}]*)\}", r"*\1\2*"),
    (r"\{\\tt\s+([^{}]*)\}", r"`\1`"),
    (r"\\item\b\s*", "- "),
    (r"\\begin\{wrapfigure\}.*|\\end\{(wrapfigure|Input|Output|Interaction)\}", "\n"),
    (r"\\(begin|end)\{(itemize|enumerate|center|quote|figure|table)\}(\[[\w!]*\])?", "\n"),
    (r"\\(noindent|centering|small|large|medskip|bigskip|smallskip)\b[ \n]?", ""),
    (r"\\(l?dots|textellipsis)\b(\{\})?", "…"),
    ("``", "“"),
    ("''", "”"),
    (r"(?<!\| )---", "—"),
    ("(?<!-)--(?!-)", "–"),
    (r"~|\\[ ,]", " "),
    (r"\n{3,}", "\n\n"),
]


def problem_name(latex: str) -> str:
    named = re.search("plainproblemname:(.*)", latex) or re.search(_command("problemname"), latex)
    return named[1].strip() if named else ""


def to_markdown(latex: str, folder: Path) -> str:
    """The subset that the format promises. Any other command stays in sight, as it was written."""
    literals: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found["kept"] == "\\\\" or not found.lastgroup:
            return found["kept"] or ""
        literals.append(_literal(found.lastgroup, found[found.lastgroup]))
        return f"\0{len(literals) - 1}\0"

    def with_extension(found: re.Match[str]) -> str:
        names = (found[1] + extension for extension in ("", ".png", ".jpg", ".jpeg", ".pdf"))
        name = next((name for name in names if os.path.isfile(folder / name)), found[1])
        return f"[Figure]({name})" if name.endswith(".pdf") else f"![]({name})"

    text = _LITERAL.sub(set_aside, latex.replace("\0", ""))
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    text = re.sub(r"!\[\]\(([^()\n\0]*)\)", with_extension, text)
    return re.sub(r"\0(\d+)\0", lambda found: literals[int(found[1])], text).strip()


def _literal(kind: str, text: str) -> str:
    if kind == "typed":
        kind, text = "code", re.sub(r"\\([\W_])", r"\1", text)
    if kind in ("maths", "display"):
        text = " ".join(text.replace("<", r"\lt ").split())
    forms = {
        "block": f"\n\n{markdown.code_block(text.rstrip())}\n\n",
        "code": f"`` {text} ``" if "`" in text else f"`{text}`",
        "display": f"\n\n$${text}$$\n\n",
        "maths": f"${text}$",
        "escaped": f"\\{text}",
    }
    return forms.get(kind, text)
