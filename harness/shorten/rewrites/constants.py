"""These rewrites are about numbers, and about tables that are written out."""

import ast
import math
import re
import string
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

from harness.shorten.matching import Finder, literal
from harness.shorten.program import Changes, is_load, loads, tip_if
from harness.shorten.rewrites import rewrite
from harness.shorten.sums import sums

_SEPARATORS = " ,;|/:_#"
_DIGITS = string.digits + string.ascii_lowercase
_NUMERAL = re.compile("[1-9][0-9]{0,999}")
_MOST_BITS = 4096


@rewrite("print(60*60,ord('a'),'a'+'b')", "proven")
def work_out(finder: Finder) -> Iterator[Changes]:
    """Its value is shorter than its working."""
    for node in finder.program.of_type(ast.expr):
        match node:
            case ast.Call(ast.Name("ord" | "chr" | "len" as name), [ast.Constant()], []):
                is_small = finder.program.is_builtin(name)
            case ast.BinOp(ast.Constant(left), sign, ast.Constant(right)):
                is_small = _stays_small(left, sign, right)
            case ast.UnaryOp(_, ast.UnaryOp(_, ast.Constant())):
                is_small = True
            case _:
                continue
        if not is_small:
            continue
        try:
            value = eval(ast.unparse(node), {})
        except (ArithmeticError, TypeError, ValueError):
            continue
        if isinstance(value, int | str) or (isinstance(value, float) and math.isfinite(value)):
            yield {node: literal(value)}


@rewrite("a,b=3,4;print(9-(a-2)+b-6)")
def collect_terms(finder: Finder) -> Iterator[Changes]:
    """The constants of a sum add up, and `~` takes care of a 1."""
    for node in finder.program.of_type(ast.expr):
        yield from ({node: each} for each in sums(node))


@rewrite("print(1000000007,1048576)", "proven")
def as_power(finder: Finder) -> Iterator[Changes]:
    """A large round number is shorter as a power."""
    for node, value in _numbers(finder):
        for base in range(2, 11):
            exponent = round(math.log(value, base))
            rest = value - base**exponent
            if value > 9999 and abs(rest) < 100:
                yield {node: finder.build(f"{base}**{exponent}{rest:+}".removesuffix("+0"))}
        zeros = (value & -value).bit_length() - 1
        if zeros > 9:
            yield {node: finder.build(f"{value >> zeros}<<{zeros}")}


@rewrite("print(31415926535897932384626433832795028841971693993751058209749445923)", "proven")
def larger_base(finder: Finder) -> Iterator[Changes]:
    """A very long number has fewer digits in base 36."""
    for node, value in _numbers(finder):
        if value.bit_length() > 100 and finder.program.is_builtin("int"):
            places = range(int(math.log(value, 36)) + 2)
            digits = "".join(_DIGITS[value // 36**place % 36] for place in reversed(places))
            yield {node: finder.build("int(A,36)", A=ast.Constant(digits.lstrip("0")))}


@rewrite("print(5<1000,7<10**6)", seldom=True)
def as_float(finder: Finder) -> Iterator[Changes]:
    """`1e3` is 1000, where a float will do."""
    for node, value in _numbers(finder):
        if value % 1000 == 0 and value < 1e22:
            yield {node: ast.Constant(float(value))}
    for power in finder.program.of_type(ast.BinOp):
        match power:
            case ast.BinOp(ast.Constant(10), ast.Pow(), ast.Constant(int(zeros))) if zeros < 999:
                yield {power: ast.Constant(float(f"1e{zeros:d}"))}


@rewrite("while True:print(2.0>1);break")
def plain_number(finder: Finder) -> Iterator[Changes]:
    """1 and 0 do for `True`, `False` and `None`, and 2 for `2.0` or a printed `"2"`."""
    for node in finder.program.of_type(ast.Constant):
        match node.value:
            case None | False:
                yield {node: ast.Constant(0)}
            case True:
                yield {node: ast.Constant(1)}
            case str(text) if _NUMERAL.fullmatch(text) and finder.guesses.is_printed(node):
                yield {node: ast.Constant(int(text))}
            case float(number) if number.is_integer():
                yield {node: ast.Constant(int(number))}


@rewrite("print(['one','two','three','four','five'],['a','b','c'])", "proven")
def split_words(finder: Finder) -> Iterator[Changes]:
    """Words in one string need no quotes and commas of their own."""
    for node, words in _tables(finder, str):
        if isinstance(node, ast.List):
            yield from ({node: each} for each in _split(finder, words))


@rewrite("for c in('a','b','c'):print(c,[10,20,30,40][ord(c)%4])")
def string_as_table(finder: Finder) -> Iterator[Changes]:
    """A string is a sequence of characters, and bytes are one of small numbers."""

    def instead(node: ast.AST, text: str | bytes) -> Changes:
        is_only_read = finder.guesses.is_indexed(node) or finder.guesses.is_iterated(node)
        return tip_if(is_only_read, {node: ast.Constant(text)})

    for node, words in _tables(finder, str):
        if all(len(word) == 1 for word in words):
            yield instead(node, "".join(words))
        elif isinstance(finder.program.parent[node], ast.Compare):
            yield from ({node: ast.Constant(gap.join(words))} for gap in ("", " "))
        if not isinstance(node, ast.List):
            yield from ({node: each} for each in _split(finder, words))
    for node, numbers in _tables(finder, int):
        if max(numbers) < 256:
            yield instead(node, bytes(numbers))
            yield {node: finder.build("[*A]", A=ast.Constant(bytes(numbers)))}
        elif max(numbers) < 0xD800:
            yield {node: finder.build("[*map(ord,A)]", A=ast.Constant("".join(map(chr, numbers))))}


@rewrite("for n in 0,1:print(['YES','NO'][n])")
def interleave(finder: Finder) -> Iterator[Changes]:
    """With their letters woven together, a slice picks out one of several words."""
    for node, words in _tables(finder, str):
        match whole := finder.program.parent[node]:
            case ast.Subscript(owner, index) if owner is node and not isinstance(index, ast.Slice):
                ways = [(words, "A")]
                if len(words) == 2:
                    ways += [(words[::-1], "negated(A)"), (words[::-1], "~A")]
                for order, place in ways:
                    columns = zip_longest(*order, fillvalue=" ")
                    woven = ast.Constant("".join(map("".join, columns)).rstrip(" "))
                    yield {whole: finder.build(f"B[{place}::{len(words)}]", A=index, B=woven)}


@rewrite("for c in'ab':print({'a':5,'b':7,'c':9}[c],{0:'x',1:'y'}[c>'a'])")
def list_for_dict(finder: Finder) -> Iterator[Changes]:
    """A list needs no keys: small numbers index it, and `find` gives the place of a character."""
    program = finder.program
    for node in program.of_type(ast.Dict):
        keys: list[Any] = [each.value for each in node.keys if isinstance(each, ast.Constant)]
        if not keys or len(keys) < len(node.keys):
            continue
        values = ast.List(node.values)
        uses: Sequence[ast.expr] = [node]
        match program.parent[node]:
            case ast.Assign([ast.Name() as name]):
                uses = loads(program.variable[name])
        users = [program.parent[use] for use in uses]
        lookups = [user for user in users if isinstance(user, ast.Subscript)]
        is_only_indexed = len(lookups) == len(uses)
        yield {node: finder.build("dict(zip(A,B))", A=ast.List([*map(literal, keys)]), B=values)}
        if is_only_indexed and all(type(key) is int and key < 2 * len(keys) for key in keys):
            table = dict(zip(keys, node.values, strict=True))
            yield {node: ast.List([table.get(at, ast.Constant(0)) for at in range(max(keys) + 1)])}
        elif all(isinstance(key, str) and key.isidentifier() for key in keys):
            named = list(map(ast.keyword, keys, node.values))
            yield {node: finder.build("dict(**OPTIONS)", OPTIONS=named)}
        if is_only_indexed and all(isinstance(k, str) and len(k) == 1 for k in keys):
            letters = ast.Constant("".join(map(str, keys)))
            found = {n.slice: finder.build("A.find(B)", A=letters, B=n.slice) for n in lookups}
            yield {node: values, **found}


@rewrite("print('-----------',[0,0,0,0])", "proven")
def repeat_by_times(finder: Finder) -> Iterator[Changes]:
    """`*` repeats a string or a list."""
    program = finder.program
    for node in program.of_type(ast.Constant):
        text = node.value
        if isinstance(text, str) and not isinstance(program.parent[node], ast.JoinedStr):
            period = (text * 2).find(text, 1)  # A text repeats where it recurs in its own double.
            if 0 < period < len(text):
                unit = ast.Constant(text[:period])
                yield {node: finder.build(f"A*{len(text) // period}", A=unit)}
    for table, items in [*_tables(finder, int), *_tables(finder, str)]:
        if isinstance(table, ast.List) and len({*items}) == 1:
            yield {table: finder.build(f"[A]*{len(items)}", A=table.elts[0])}


def _stays_small(left: Any, sign: ast.operator, right: Any) -> bool:
    """Tell whether an operation on two constants is sure to be quick."""
    numbers = [each for each in (left, right) if isinstance(each, int | float)]
    if isinstance(sign, ast.Pow | ast.LShift) or len(numbers) == 1:
        return all(each < 100 for each in numbers) and not isinstance(sign, ast.Mod)
    return not isinstance(left, str | bytes) or isinstance(sign, ast.Add)


def _numbers(finder: Finder) -> Iterator[tuple[ast.Constant, int]]:
    for node in finder.program.of_type(ast.Constant):
        if type(node.value) is int and 0 < node.value.bit_length() < _MOST_BITS:
            yield node, node.value


def _tables(
    finder: Finder, kind: type
) -> Iterator[tuple[ast.List | ast.Tuple | ast.Set, list[Any]]]:
    """Yield each list, tuple or set of several constants of one type, with their values."""
    for node in finder.program.nodes:
        if isinstance(node, ast.List | ast.Tuple | ast.Set) and is_load(node):
            values = [each.value for each in node.elts if isinstance(each, ast.Constant)]
            if len(values) == len(node.elts) > 1 and all(type(each) is kind for each in values):
                yield node, values


def _split(finder: Finder, words: list[str]) -> Iterator[ast.expr]:
    """Yield the ways to get a list of these words out of one string."""
    if all(len(word) == 1 for word in words):
        yield finder.build("[*A]", A=ast.Constant("".join(words)))
    if " ".join(words).split() == words:
        yield finder.build("A.split()", A=ast.Constant(" ".join(words)))
    elif gap := next((each for each in _SEPARATORS if each not in "".join(words)), None):
        yield finder.build(f"A.split('{gap}')", A=ast.Constant(gap.join(words)))
