"""Renaming a program's variables, scope by scope, without changing what it does."""

import ast
import keyword
import re
import string
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, count, filterfalse, islice, product

from harness.pysource.scopes import Scope, Variable
from harness.pysource.syntax import parse
from harness.shorten.observed import Observed, executed_code

LETTERS = string.ascii_letters + "_"

# A word that may be a variable: no attribute, part of a number or an escape, or string prefix.
_WORD = re.compile(
    r"(?:(?<![\w\\!.\x80-\U0010ffff])|(?<=\\[nt]))(?![bfrtuBFRTU]{1,2}['\"])"
    r"([A-Za-z_\x80-\U0010ffff][\w\x80-\U0010ffff]*)"
)
_PLACE = re.compile(r"_at_(\d+)_")


@dataclass(eq=False)
class Name:
    """The variables that must be called alike, and where the text has them."""

    word: str
    places: set[int] = field(default_factory=set)
    scopes: set[int] = field(default_factory=set)
    """By number, the module being 0. Two names can be one word only if they share none."""
    is_fixed: bool = False


@dataclass
class Naming:
    pieces: list[str]
    """The text, cut so that each place of a name is one piece."""
    names: list[Name] = field(default_factory=list)
    reserved: set[str] = field(default_factory=set)
    """Words that no name may be changed to."""


def shortest_names(text: str, keep: Collection[str] = (), proven: bool = True) -> str:
    """The most used variables get the shortest names. A letter stays as it is where it can.

    `keep` are globals that others know. For `proven`, see `Observed`.
    """
    naming = find_names(text, keep, proven)
    free = [name for name in naming.names if not name.is_fixed]
    free.sort(key=lambda name: -len(name.places))
    letters_first = sorted(free, key=lambda name: len(name.word) > 1)
    texts = [text, _renamed(naming, letters_first), _renamed(naming, free)]
    return min(texts, key=lambda each: len(each.encode(errors="replace")))


def _renamed(naming: Naming, order: list[Name]) -> str:
    """Each takes its initial, or else the first word that is left."""
    pieces = naming.pieces.copy()
    words = [*islice(filterfalse(naming.reserved.__contains__, _words()), len(naming.names) + 1)]
    taken: dict[int, set[str]] = defaultdict(set)
    first_left: dict[int, int] = defaultdict(int)
    for name in [*(each for each in naming.names if each.is_fixed), *order]:
        word = name.word
        if not name.is_fixed:
            initials = [each for each in (word[0], word[0].swapcase()) if each in LETTERS]
            initials = [each for each in initials if each == word or each not in naming.reserved]
            left = range(max(first_left[each] for each in name.scopes), len(words))
            choices = chain(initials, (words[at] for at in left))
            word = next(w for w in choices if not any(w in taken[each] for each in name.scopes))
            for place in name.places:
                pieces[place] = word
        for scope in name.scopes:
            taken[scope].add(word)
            while words[first_left[scope]] in taken[scope]:
                first_left[scope] += 1
    return "".join(pieces)


def _words() -> Iterator[str]:
    for length in count(1):
        yield from filterfalse(keyword.iskeyword, map("".join, product(LETTERS, repeat=length)))


def find_names(text: str, keep: Collection[str] = (), proven: bool = True) -> Naming:
    """Has no names where the text cannot be understood."""
    pieces, tree = _WORD.split(text), parse(text)
    try:
        observed = tree and Observed(tree, keep, proven)
    except RecursionError:
        observed = None
    if not tree or not observed:
        return Naming(pieces)
    words = {variable.name for variable in {*observed.scopes.variables} - observed.fixed}
    # `match`, `case` and `type` may be variables in one line and keywords in the next.
    for marked_words in (words, words - {*keyword.softkwlist}):
        if (places := _places(tree, observed, pieces, marked_words)) is not None:
            reserved = observed.reserved | {*keep}
            if any(isinstance(node, ast.Match) for node in ast.walk(tree)):
                reserved.add("_")
            return Naming(pieces, _names(observed, places), reserved)
    return Naming(pieces)


Places = dict[tuple[ast.AST, str], list[int]]


def _places(
    tree: ast.Module, observed: Observed, pieces: list[str], words: set[str]
) -> Places | None:
    """Which piece each name in the tree is.

    The parser's positions are no help inside a string. So each word is given the number of its
    piece, and the same tree is parsed again with these numbers in it.
    """
    marked = parse(
        "".join(
            f"{piece}_at_{at}_" if at % 2 and piece in words else piece
            for at, piece in enumerate(pieces)
        )
    )
    if not marked or _PLACE.search("".join(pieces)):
        return None
    marked_code = executed_code(marked)
    pairs: list[tuple[ast.AST, ast.AST]] = [(tree, marked)]
    places: Places = defaultdict(list)
    shown: set[str] = set()
    for plain, numbered in pairs:
        for node, twin in zip(ast.walk(plain), ast.walk(numbered), strict=False):
            if type(node) is not type(twin):
                return None
            if node in observed.executed and twin in marked_code:
                pairs.append((observed.executed[node], marked_code[twin]))
            if isinstance(twin, ast.JoinedStr):  # f"{word=}" holds its own code as text.
                texts = (each.value for each in twin.values if isinstance(each, ast.Constant))
                shown.update(at for text in texts for at in _PLACE.findall(str(text)))
            for word in _identifiers(twin):
                found = _PLACE.search(word)
                if found and found[1] not in shown:
                    places[node, pieces[int(found[1])]].append(int(found[1]))
    return places


def _identifiers(node: ast.AST) -> list[str]:
    match node:
        case ast.Global(names) | ast.Nonlocal(names):
            return names
        case ast.alias(_, alias):
            return [alias] if alias else []
    fields = (getattr(node, name, None) for name in ("id", "arg", "name", "rest"))
    return [each for each in fields if isinstance(each, str)]


def _names(observed: Observed, places: Places) -> list[Name]:
    scopes = observed.scopes
    number = {scope: at for at, scope in enumerate(scopes.all)}
    # Code in a string finds whichever variable has the name when it runs, so all are tied.
    around: dict[str, set[Scope]] = defaultdict(set)
    for variable in scopes.variables:
        if variable.scope.kind == "exec":
            around[variable.name].update(variable.scope.outwards())
    tied = {word: Name(word, scopes={number[s] for s in each}) for word, each in around.items()}
    name_of: dict[Variable, Name] = {}
    for variable in scopes.variables:
        is_tied = variable.scope in around.get(variable.name, ())
        name = name_of[variable] = tied[variable.name] if is_tied else Name(variable.name)
        name.scopes.update(number[each] for each in variable.crossed)
        name.is_fixed |= variable in observed.fixed
        for use in variable.uses:
            _add_places(name, places.get((use.node, use.name)))
    for argument, variable in observed.keywords.items():
        _add_places(name_of[variable], places.get((argument, variable.name)))
    for variable, scope in _hidden_by_inlining(scopes.all, scopes.variables):
        name_of[variable].scopes.add(number[scope])
    bound = {name for variable, name in name_of.items() if variable.bindings}
    for name in tied.values():
        name.is_fixed |= name not in bound
    return list(dict.fromkeys(name_of.values()))


def _add_places(name: Name, places: list[int] | None) -> None:
    name.places.update(places or ())
    name.is_fixed |= not places


def _hidden_by_inlining(
    scopes: list[Scope], variables: list[Variable]
) -> Iterator[tuple[Variable, Scope]]:
    """From 3.12 CPython mixes up a comprehension's variable with its function's free one."""
    inlined = defaultdict(list)
    for scope in scopes:
        if scope.kind == "comprehension":
            inlined[scope.host].append(scope)
    for variable in variables:
        if variable.scope.kind != "module":
            for host in variable.crossed - {variable.scope}:
                yield from ((variable, each) for each in inlined.get(host, ()))
