"""The ways to put a string together: `+`, `%`, `format`, an f-string, and the commas of `print`."""

import ast
import re
import string
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import groupby

from harness.pysource.syntax import parse
from harness.shorten.patterns import Finder
from harness.shorten.program import Edits, changed
from harness.shorten.rewrites import rewrite

Piece = str | ast.FormattedValue

_PLACEHOLDER = re.compile(r"(%-?\d*(?:\.\d+)?[sdifxXoc%])")
_MOST_SEARCHED = 3000
_PHRASES_TRIED = 4
_SHORTEST_REPLACED = 30


@rewrite("n=3;print('a'+str(n)+'b','{}!'.format(n))")
def f_string(finder: Finder) -> Iterator[Edits]:
    """An f-string needs no `str`, and no quotes around each `+`."""
    for node, pieces in _strings(finder):
        yield {node: _joined(pieces)}
    for call in _prints(finder):
        for at in range(len(call.args) - 1):
            for end in {at + 2, len(call.args)}:
                run = call.args[at:end]
                if not any(isinstance(each, ast.Starred) for each in run):
                    pieces = [piece for each in run for piece in (" ", *_pieces(finder, each))]
                    args = [*call.args[:at], _joined(pieces[1:]), *call.args[end:]]
                    yield {call: changed(call, args=args)}


@rewrite("n=3;print(f'{n:02}:00')")
def percent_format(finder: Finder) -> Iterator[Edits]:
    """For one value, or many that come as a tuple, `%` is shorter than an f-string."""
    for node, pieces in _strings(finder):
        values = [each.value for each in pieces if not isinstance(each, str)]
        marks = [_mark(each) for each in pieces]
        if values and None not in marks:
            given = values[0] if len(values) == 1 else ast.Tuple(values)
            yield {node: ast.BinOp(ast.Constant("".join(map(str, marks))), ast.Mod(), given)}


@rewrite("s='x';print(f'{s}y')")
def concatenate(finder: Finder) -> Iterator[Edits]:
    """At either end of an f-string, `+` is shorter than braces."""
    for node, pieces in _strings(finder):
        if len(pieces) < 2 or (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)):
            continue
        ways = [[[each] for each in pieces], [pieces[:1], pieces[1:]], [pieces[:-1], pieces[-1:]]]
        for parts in ways:
            yield {node: reduce(lambda a, b: ast.BinOp(a, ast.Add(), b), map(_bare, parts))}


@rewrite("n=3;print(f'{n} cats')")
def print_commas(finder: Finder) -> Iterator[Edits]:
    """Each comma of `print` writes a space, and needs no `str`."""
    for call in _prints(finder):
        for argument in call.args:
            pieces = _merged(_pieces(finder, argument))
            for at, piece in enumerate(pieces):
                if isinstance(piece, str) and at and piece.startswith(" "):
                    yield {argument: [_bare(pieces[:at]), _bare([piece[1:], *pieces[at + 1 :]])]}
                if isinstance(piece, str) and pieces[at + 1 :] and piece.endswith(" "):
                    yield {argument: [_bare([*pieces[:at], piece[:-1]]), _bare(pieces[at + 1 :])]}


@rewrite(
    "print('one green bottle hanging, two green bottle hanging, no green bottle hanging')",
    late=True,
)
def name_phrase(finder: Finder) -> Iterator[Edits]:
    """Text that comes again and again can be kept in a variable."""
    program = finder.program
    strings = {
        node: _merged(_pieces(finder, node))
        for node in program.nodes
        if isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", 0), str)
        if isinstance(node, ast.expr) and not isinstance(program.parent[node], ast.JoinedStr)
    }
    texts = [piece for pieces in strings.values() for piece in pieces if isinstance(piece, str)]
    field = _field(finder.build("Z"))
    for phrase in _phrases(texts):
        first = program.tree.body[0]
        edits: Edits = {first: [*finder.build("Z=A", A=ast.Constant(phrase)), first]}
        for node, pieces in strings.items():
            new = [each for piece in pieces for each in _around(piece, phrase, field)]
            if field in new:
                edits[node] = _bare(new)
        yield edits


@rewrite("print('la-la one la-la two la-la three la-la four')", "proven", late=True)
def replace_phrase(finder: Finder) -> Iterator[Edits]:
    """Within a string, one character can stand for what it repeats."""
    for node in finder.program.of_type(ast.Constant):
        is_piece = isinstance(finder.program.parent[node], ast.JoinedStr | ast.Expr)
        if isinstance(text := node.value, str) and len(text) > _SHORTEST_REPLACED and not is_piece:
            mark = next((each for each in string.punctuation[2:] if each not in text), None)
            for phrase in _phrases([text], cost=1) if mark else ():
                parts = text.replace(phrase, str(mark)), mark, phrase
                constants = dict(zip("ABC", map(ast.Constant, parts), strict=True))
                yield {node: finder.build("A.replace(B,C)", **constants)}


@rewrite("exec('x = 1 ; print( x )')")
def tighten_code(finder: Finder) -> Iterator[Edits]:
    """Code in a string can be written as tightly as any other."""
    for call in finder.program.of_type(ast.Call):
        if finder.guesses.called(call) in ("exec", "eval") and call.args:
            node = getattr(call.args[0], "left", call.args[0])
            if isinstance(node, ast.Constant) and (code := parse(text := str(node.value))):
                tight, end = finder.program.printer.quoted(code.body), text.rstrip(" ")[-1:]
                yield {node: ast.Constant(tight + end * (end in ";\n"))}


@rewrite("i=0;exec('print(i);i+=1;'*3)", early=True)
def loop_for_exec(finder: Finder) -> Iterator[Edits]:
    """Out of its string, the body of a loop can be rewritten like any other code."""
    for statement in finder.program.of_type(ast.Expr):
        match statement.value:
            case ast.Call(
                ast.Name("exec"), [ast.BinOp(ast.Constant(str(text)), ast.Mult(), times)]
            ):
                if code := parse(text):
                    loop = finder.build("for Z in range(I):BODY", I=times, BODY=code.body)
                    yield {statement: loop}


def _phrases(texts: list[str], cost: int = 3) -> list[str]:
    """Those whose repeats would save the most, if each then had this cost."""
    whole = "\0".join(texts)[:_MOST_SEARCHED]
    savings: dict[str, int] = {}
    starts, length = list(range(len(whole))), cost + 1
    while starts and length < 200:
        counts = Counter(whole[at : at + length] for at in starts if at + length <= len(whole))
        repeats = {phrase for phrase, count in counts.items() if count > 1 and "\0" not in phrase}
        savings |= {phrase: counts[phrase] * (length - cost) - length - 5 for phrase in repeats}
        starts, length = [at for at in starts if whole[at : at + length] in repeats], length + 1
    chosen: list[str] = []
    for phrase in sorted(savings, key=lambda each: (-savings[each], each))[:300]:
        if savings[phrase] > -4 and not any(phrase in each for each in chosen):
            chosen.append(phrase)
    return chosen[:_PHRASES_TRIED]


def _around(piece: Piece, phrase: str, field: ast.FormattedValue) -> list[Piece]:
    if not isinstance(piece, str):
        return [piece]
    return [each for part in piece.split(phrase) for each in (field, part)][1:]


def _prints(finder: Finder) -> Iterator[ast.Call]:
    for call in finder.program.of_type(ast.Call):
        if finder.guesses.called(call) == "print" and all(k.arg == "end" for k in call.keywords):
            yield call


def _strings(finder: Finder) -> Iterator[tuple[ast.expr, list[Piece]]]:
    """Each expression that puts a string together, with its pieces."""
    for node in finder.program.of_type(ast.expr):
        is_spec = getattr(finder.program.parent[node], "format_spec", None) is node
        if isinstance(node, ast.JoinedStr | ast.BinOp | ast.Call) and not is_spec:
            pieces = _merged(_pieces(finder, node))
            if pieces and getattr(pieces[0], "value", None) is not node:
                yield node, pieces


def _pieces(finder: Finder, node: ast.expr) -> list[Piece]:
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.Constant(int(number)) if number < 1 << 64:
            return [str(number)]
        case ast.JoinedStr(parts):
            return [piece for part in parts for piece in _pieces(finder, part)]
        case ast.FormattedValue(value, -1, None):
            return _pieces(finder, value)
        case ast.FormattedValue(_, _, ast.JoinedStr() as spec):
            return [changed(node, format_spec=_formatted(_pieces(finder, spec)))]
        case ast.FormattedValue():
            return [node]
        case ast.Call(ast.Name("str"), [value], []):
            return [_field(value)]
        case ast.Call(ast.Name("chr"), [value], []):
            return [_field(value, "c")]
        case ast.BinOp(left, ast.Add(), right) if finder.guesses.type_of(node) is str:
            return [*_pieces(finder, left), *_pieces(finder, right)]
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), given):
            values = given.elts if isinstance(given, ast.Tuple) else [given]
            return _of_percent(text, values) or [_field(node)]
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), values, []):
            return _of_format(text, values) or [_field(node)]
    return [_field(node)]


def _of_percent(text: str, values: list[ast.expr]) -> list[Piece] | None:
    parts, waiting = _PLACEHOLDER.split(text), values[::-1]
    if sum(mark != "%%" for mark in parts[1::2]) != len(values):
        return None
    pieces: list[Piece] = [parts[0]]
    for mark, after in zip(parts[1::2], parts[2::2], strict=True):
        spec = mark[1:].rstrip("sdi").replace("-", "<")
        spec = ">" * (mark[-1] == "s" and spec.isdigit()) + spec
        pieces += ["%" if mark == "%%" else _field(waiting.pop(), spec), after]
    return pieces


def _of_format(text: str, values: list[ast.expr]) -> list[Piece] | None:
    pieces: list[Piece] = []
    try:
        for at, (before, name, spec, _) in enumerate(string.Formatter().parse(text)):
            pieces += [before] if name is None else [before, _field(values[int(name or at)], spec)]
    except (ValueError, IndexError):
        return None
    return pieces


def _mark(piece: Piece) -> str | None:
    """What stands for it in the string of a `%`."""
    if isinstance(piece, str):
        return piece.replace("%", "%%")
    spec = ast.unparse(piece.format_spec)[2:-1] if piece.format_spec else "s"
    mark = "%" + spec.lstrip(">").replace("<", "-")
    mark += ("s" if spec[:1] in "<>" else "d") * mark[-1].isdigit()
    return mark if _PLACEHOLDER.fullmatch(mark) and piece.conversion < 0 else None


def _field(value: ast.expr, spec: str | None = None) -> ast.FormattedValue:
    return ast.FormattedValue(value, -1, _formatted([spec]) if spec else None)


def _merged(pieces: list[Piece]) -> list[Piece]:
    runs = groupby(filter(None, pieces), lambda piece: isinstance(piece, str))
    return [
        each for is_text, run in runs for each in (["".join(map(str, run))] if is_text else run)
    ]


def _formatted(pieces: list[Piece]) -> ast.JoinedStr:
    return ast.JoinedStr([ast.Constant(p) if isinstance(p, str) else p for p in _merged(pieces)])


def _joined(pieces: list[Piece]) -> ast.expr:
    is_text = all(isinstance(piece, str) for piece in pieces)
    return ast.Constant("".join(map(str, pieces))) if is_text else _formatted(pieces)


def _bare(pieces: list[Piece]) -> ast.expr:
    """With no f-string around a lone value."""
    match _merged(pieces):
        case [ast.FormattedValue(value, -1, None)]:
            return value
    return _joined(pieces)
