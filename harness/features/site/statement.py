"""This module turns a statement into HTML. A statement is a stranger's text, and stays text.

It gets no script, style, id or form. Its pictures come only from its puzzle's folder.
"""

import base64
import hashlib
import posixpath
import re
from collections.abc import Container, Sequence
from itertools import pairwise
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape
from msgspec import Struct

from harness import files
from harness.notices import log
from harness.puzzle.puzzle import STATEMENT_FILE, Puzzle
from harness.repository import CASES
from harness.text import clip

_MOST_STATEMENT_MIB = 1
_MOST_PICTURE_MIB = 16
_MOST_SVG_MIB = 2
_MOST_BLURB = 150
_USUAL_ENDING = re.compile(r", in as few \w+ as you can\.$")
_RASTER_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif")

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_TAGS = {
    *("p", "br", "hr", "div", "span", "blockquote", "details", "summary", "a", "img"),
    *("h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd"),
    *("b", "strong", "i", "em", "s", "del", "ins", "sub", "sup", "small", "var"),
    *("pre", "code", "kbd", "samp", "table", "caption", "thead", "tbody", "tr", "th", "td"),
}
_CELL_ATTRIBUTES = {"colspan", "rowspan", "style"}
_ATTRIBUTES = {
    "a": {"href", "title"},
    "img": {"src", "alt", "title", "width", "height"},
    "ol": {"start"},
    "th": _CELL_ATTRIBUTES,
    "td": _CELL_ATTRIBUTES,
}
# The keyboard must reach whatever may scroll sideways.
_FOCUSABLE = {"pre": {"tabindex": "0"}, "table": {"tabindex": "0"}}


class Statement(Struct, frozen=True):
    html: Markup = Markup()
    blurb: str = ""
    """This is the start of its first paragraph, as plain text."""
    pictures: dict[str, bytes] = {}
    """These files are by their addresses from the puzzle's page."""


def read_statement(puzzle: Puzzle, puzzles: Container[str], files_at: str | None) -> Statement:
    """Render a puzzle's statement. `files_at` is where the web shows the repository's files."""
    path = puzzle.statement
    if path is None or path.is_symlink():
        return Statement()
    text = files.decode(path, files.read_bytes(path, _MOST_STATEMENT_MIB))
    tokens = _without_how_to_enter(_without_title(_MARKDOWN.parse(text)))
    _level_headings(tokens)
    for token in tokens:
        if token.children:
            token.children = [_link_for_remote_picture(child) for child in token.children]
    addresses = _Addresses(puzzle, puzzles, files_at)
    html = nh3.clean(
        _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=addresses.filter,
        set_tag_attribute_values=_FOCUSABLE,
        filter_style_properties={"text-align"},
        url_schemes={"http", "https", "mailto", "data"},
    )
    return Statement(Markup(html), _blurb(tokens), addresses.pictures)


def _without_title(tokens: list[Token]) -> list[Token]:
    """Leave out the opening heading, since the page has the title already."""
    if tokens and tokens[0].tag == "h1":
        return tokens[3:]
    return tokens


def _without_how_to_enter(tokens: list[Token]) -> list[Token]:
    """Leave out the last section that `golf new` writes, which is about the terminal."""
    last = tokens[-6:]
    if len(last) == 6 and last[1].content == "Enter" and "make check" in last[4].content:
        return tokens[:-6]
    return tokens


def _level_headings(tokens: Sequence[Token]) -> None:
    """Put the headings below the page's title, with no level left out."""
    above: list[str] = []
    for token in tokens:
        if token.type == "heading_open":
            above = [tag for tag in above if tag < token.tag] + [token.tag]
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(len(above) + 1, 6)}"


def _link_for_remote_picture(token: Token) -> Token:
    """Turn a picture from another host into a link, since the site asks no other host."""
    address = str(token.attrs.get("src", ""))
    if token.type != "image" or not re.match(r"(?i)(https?:)?//", address):
        return token
    link = f'<a href="{escape(address)}">{escape(token.content or "A picture")}</a>'
    return Token("html_inline", "", 0, content=link)


def _blurb(tokens: Sequence[Token]) -> str:
    for opening, paragraph in pairwise(tokens):
        if opening.type == "paragraph_open":
            words = "".join(map(_plain_text, paragraph.children or ())).split()
            if words:
                return clip(_USUAL_ENDING.sub(".", " ".join(words)), _MOST_BLURB)
    return ""


def _plain_text(token: Token) -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    if token.type in ("softbreak", "hardbreak"):
        return " "
    return ""


class _Addresses:
    """This class redirects a statement's links and pictures, and collects the pictures."""

    def __init__(self, puzzle: Puzzle, puzzles: Container[str], files_at: str | None) -> None:
        self._puzzle, self._puzzles, self._files_at = puzzle, puzzles, files_at
        self._svg_room = _MOST_SVG_MIB << 20
        self._copies: dict[Path, str] = {}
        self.pictures: dict[str, bytes] = {}

    def filter(self, tag: str, attribute: str, value: str) -> str | None:
        """Return an attribute's new value, or None to drop it."""
        try:
            if attribute == "href":
                return self._link(value.strip())
            if attribute == "src":
                return self._picture(value.strip())
        except Exception as error:  # nh3 would swallow it, and keep the stranger's address.
            log.warning(f"{self._puzzle.statement}: {clip(value)} is left out: {error}")
            return None
        return value

    def _link(self, address: str) -> str | None:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https", "mailto"):
            return address
        if parts.scheme or not parts.path:
            return None
        if parts.netloc:
            return f"https:{address}"
        joined = posixpath.join("/", CASES, self._puzzle.name, unquote(parts.path))
        path = posixpath.normpath(joined).lstrip("/")
        other = path.removeprefix(f"{CASES}/").removesuffix(f"/{STATEMENT_FILE}")
        if path.startswith(f"{CASES}/") and other in self._puzzles:
            return f"../{quote(other, safe='')}/index.html"
        if self._files_at is None:
            return None
        return f"{self._files_at}/{quote(path)}#{quote(parts.fragment)}".removesuffix("#")

    def _picture(self, address: str) -> str:
        if address.startswith("data:image/"):
            return address
        parts = urlsplit(address)
        folder = self._puzzle.folder.resolve()
        file = (folder / unquote(parts.path)).resolve()
        if parts.scheme or parts.netloc or not file.is_relative_to(folder):
            raise ValueError("the site shows only pictures that are in the puzzle's folder")
        suffix = file.suffix.lower()
        if suffix == ".svg":
            return self._inlined(files.read_bytes(file, _MOST_SVG_MIB))
        if suffix not in _RASTER_SUFFIXES:
            raise ValueError("a browser does not show this kind of picture")
        if file not in self._copies:
            data = files.read_bytes(file, _MOST_PICTURE_MIB)
            self._copies[file] = f"pictures/{hashlib.sha256(data).hexdigest()[:16]}{suffix}"
            self.pictures[self._copies[file]] = data
        return self._copies[file]

    def _inlined(self, svg: bytes) -> str:
        """Keep an SVG out of the site's files: opened alone, its script could read drafts."""
        self._svg_room -= len(svg)
        if self._svg_room < 0:
            raise ValueError(f"a statement shows at most {_MOST_SVG_MIB} MiB of SVG")
        return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
