"""These rewrites put a string together in another way: by `+`, `%`, an f-string or commas."""

import ast
import re
import string
from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import groupby, product

from harness.shorten.matching import Finder
from harness.shorten.program import Changes, changed, read_program
from harness.shorten.rewrites import rewrite

Piece = str | ast.FormattedValue
"""A piece of a string is plain text, or a value with its format."""

_PLACEHOLDER = re.compile(r"(%-?\d*(?:\.\d+)?[sdifxXoc%])")
_MARKS = string.punctuation.removeprefix('!"')
_MOST_SEARCHED = 3000
_PHRASES_TRIED = 4
_SHORTEST_REPLACED = 30


@rewrite("n=3;print('a'+str(n)+'b','{}!'.format(n))")
def f_string(finder: Finder) -> Iterator[Changes]:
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
def percent_format(finder: Finder) -> Iterator[Changes]:
    """For one value, or many that come as a tuple, `%` is shorter than an f-string."""
    for node, pieces in _strings(finder):
        values = [each.value for each in pieces if not isinstance(each, str)]
        marks = [_mark(each) for each in pieces]
        if values and None not in marks:
            given: ast.expr = ast.Tuple(values)
            if len(values) == 1:
                given = values[0]
            yield {node: ast.BinOp(ast.Constant("".join(map(str, marks))), ast.Mod(), given)}


@rewrite("s='x';print(f'{s}y')")
def concatenate(finder: Finder) -> Iterator[Changes]:
    """At either end of an f-string, `+` is shorter than braces."""
    for node, pieces in _strings(finder):
        if len(pieces) < 2 or (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)):
            continue
        ways = [[[each] for each in pieces], [pieces[:1], pieces[1:]], [pieces[:-1], pieces[-1:]]]
        for parts in ways:
            yield {node: reduce(lambda a, b: ast.BinOp(a, ast.Add(), b), map(_bare, parts))}


@rewrite("n=3;print(f'{n} cats')")
def print_commas(finder: Finder) -> Iterator[Changes]:
    """Each comma of `print` writes a space, and needs no `str`."""
    for call in _prints(finder):
        for argument in call.args:
            pieces = _merged(_pieces(finder, argument))
            for at, piece in enumerate(pieces):
                before, after = pieces[:at], pieces[at + 1 :]
                if isinstance(piece, str) and before and piece.startswith(" "):
                    yield {argument: [_bare(before), _bare([piece[1:], *after])]}
                if isinstance(piece, str) and after and piece.endswith(" "):
                    yield {argument: [_bare([*before, piece[:-1]]), _bare(after)]}


@rewrite(
    "print('one green bottle hanging, two green bottle hanging, no green bottle hanging')",
    late=True,
)
def name_phrase(finder: Finder) -> Iterator[Changes]:
    """Text that comes again and again can be kept in a variable."""
    program = finder.program
    strings = {}
    for node in program.of_type(ast.expr):
        is_string = isinstance(node, ast.JoinedStr) or isinstance(getattr(node, "value", 0), str)
        if is_string and not isinstance(program.parent[node], ast.JoinedStr):
            strings[node] = _merged(_pieces(finder, node))
    texts = [piece for pieces in strings.values() for piece in pieces if isinstance(piece, str)]
    field = _field(finder.build("Z"))
    for phrase in _phrases(texts):
        first = program.tree.body[0]
        changes: Changes = {first: [*finder.build("Z=A", A=ast.Constant(phrase)), first]}
        for node, pieces in strings.items():
            new = [each for piece in pieces for each in _around(piece, phrase, field)]
            if field in new:
                changes[node] = _bare(new)
        yield changes


@rewrite("print('la-la one la-la two la-la three la-la four')", "proven", late=True)
def replace_phrase(finder: Finder) -> Iterator[Changes]:
    """Within a string, one character can stand for what it repeats."""
    for node in finder.program.of_type(ast.Constant):
        text = node.value
        is_piece = isinstance(finder.program.parent[node], ast.JoinedStr | ast.Expr)
        if not isinstance(text, str) or len(text) <= _SHORTEST_REPLACED or is_piece:
            continue
        marks = [each for each in _MARKS if each not in text]
        for mark, phrase in product(marks[:1], _phrases([text], cost=1)):
            short, old, new = map(ast.Constant, [text.replace(phrase, mark), mark, phrase])
            yield {node: finder.build("A.replace(B,C)", A=short, B=old, C=new)}


@rewrite("exec('x = 1 ; print( x )')")
def tighten_code(finder: Finder) -> Iterator[Changes]:
    """Code in a string can be written as tightly as any other."""
    for call in finder.program.of_type(ast.Call):
        if finder.guesses.called(call) in ("exec", "eval") and call.args:
            node = getattr(call.args[0], "left", call.args[0])
            if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
                continue
            if code := read_program(node.value, finder.program.version):
                tight = code.printer.quoted(code.tree.body)
                ending = node.value.rstrip(" ")[-1:]
                if ending in (";", "\n"):
                    tight += ending
                yield {node: ast.Constant(tight)}


@rewrite("i=0;exec('print(i);i+=1;'*3)", early=True)
def loop_for_exec(finder: Finder) -> Iterator[Changes]:
    """Out of its string, the body of a loop can be rewritten like any other code."""
    if not finder.program.is_builtin("range"):
        return
    for statement in finder.program.of_type(ast.Expr):
        match statement.value:
            case ast.Call(
                ast.Name("exec"), [ast.BinOp(ast.Constant(str(text)), ast.Mult(), times)]
            ):
                if code := read_program(text, finder.program.version):
                    loop = finder.build("for Z in range(I):BODY", I=times, BODY=code.tree.body)
                    yield {statement: loop}


def _phrases(texts: list[str], cost: int = 3) -> list[str]:
    """Return the phrases whose repeats would save the most, if each then had this cost."""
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
    """Put a field in the place of each occurrence of a phrase."""
    if not isinstance(piece, str):
        return [piece]
    return [each for part in piece.split(phrase) for each in (field, part)][1:]


def _prints(finder: Finder) -> Iterator[ast.Call]:
    """Yield each call of `print` that puts spaces between its arguments."""
    for call in finder.program.of_type(ast.Call):
        if finder.guesses.called(call) == "print" and all(k.arg == "end" for k in call.keywords):
            yield call


def _strings(finder: Finder) -> Iterator[tuple[ast.expr, list[Piece]]]:
    """Yield each expression that puts a string together, with its pieces."""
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
    if len([mark for mark in parts[1::2] if mark != "%%"]) != len(values):
        return None
    pieces: list[Piece] = [parts[0]]
    for mark, after in zip(parts[1::2], parts[2::2], strict=True):
        if mark == "%%":
            pieces += ["%", after]
            continue
        spec = mark[1:].rstrip("sdi").replace("-", "<")
        if mark.endswith("s") and spec.isdigit():
            spec = ">" + spec  # `%` pads a string on the left, and a format on the right.
        pieces += [_field(waiting.pop(), spec), after]
    return pieces


def _of_format(text: str, values: list[ast.expr]) -> list[Piece] | None:
    pieces: list[Piece] = []
    try:
        for at, (before, name, spec, _) in enumerate(string.Formatter().parse(text)):
            pieces.append(before)
            if name is not None:
                pieces.append(_field(values[int(name or at)], spec))
    except (ValueError, IndexError):
        return None
    return pieces


def _mark(piece: Piece) -> str | None:
    """Return what stands for a piece in the string of a `%`, if anything can."""
    if isinstance(piece, str):
        return piece.replace("%", "%%")
    if piece.conversion >= 0:
        return None
    match piece.format_spec:
        case None:
            return "%s"
        case ast.JoinedStr([ast.Constant(str(spec))]):
            mark = "%" + spec.lstrip(">").replace("<", "-")
        case _:
            return None
    if mark[-1].isdigit() and spec.startswith(("<", ">")):
        mark += "s"
    elif mark[-1].isdigit():
        mark += "d"
    if _PLACEHOLDER.fullmatch(mark):
        return mark
    return None


def _field(value: ast.expr, spec: str | None = None) -> ast.FormattedValue:
    if spec:
        return ast.FormattedValue(value, -1, _formatted([spec]))
    return ast.FormattedValue(value, -1, None)


def _merged(pieces: list[Piece]) -> list[Piece]:
    """Join the texts that stand side by side, and drop those that are empty."""
    merged: list[Piece] = []
    for is_text, run in groupby(filter(None, pieces), lambda piece: isinstance(piece, str)):
        if is_text:
            merged.append("".join(map(str, run)))
        else:
            merged += run
    return merged


def _formatted(pieces: list[Piece]) -> ast.JoinedStr:
    return ast.JoinedStr([ast.Constant(p) if isinstance(p, str) else p for p in _merged(pieces)])


def _joined(pieces: list[Piece]) -> ast.expr:
    """Return the pieces as an f-string, or as a plain string if they hold no value."""
    if all(isinstance(piece, str) for piece in pieces):
        return ast.Constant("".join(map(str, pieces)))
    return _formatted(pieces)


def _bare(pieces: list[Piece]) -> ast.expr:
    """Join the pieces, but with no f-string around a lone value."""
    match _merged(pieces):
        case [ast.FormattedValue(value, -1, None)]:
            return value
    return _joined(pieces)
