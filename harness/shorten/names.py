"""This module renames a program's variables, scope by scope, without changing what it does."""

import ast
import keyword
import re
import string
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain, count, filterfalse, islice, product

from harness.pysource.observation.code import Code, executed_code
from harness.pysource.observation.fixed_names import FixedNames
from harness.pysource.observation.observation import observe
from harness.pysource.scopes import Scope, Variable
from harness.pysource.syntax import parse

LETTERS = string.ascii_letters + "_"

# This matches a word that may be a variable. It is no attribute, no part of a number or of an
# escape, and no string's prefix.
_WORD = re.compile(
    r"(?:(?<![\w\\!.\x80-\U0010ffff])|(?<=\\[nt]))(?![bfrtuBFRTU]{1,2}['\"])"
    r"([A-Za-z_\x80-\U0010ffff][\w\x80-\U0010ffff]*)"
)
_PLACE = re.compile(r"_at_(\d+)_")


@dataclass(eq=False)
class Name:
    """A name stands for the variables that must be called alike, at these pieces of the text."""

    word: str
    places: set[int] = field(default_factory=set)
    scopes: set[int] = field(default_factory=set)
    """They are numbered, the module being 0. Two names can be one word only if they share none."""
    is_fixed: bool = False


@dataclass
class Naming:
    pieces: list[str]
    """This is the text, cut so that each place of a name is one piece."""
    names: list[Name] = field(default_factory=list)
    reserved: set[str] = field(default_factory=set)
    """No name may be changed to one of these words."""


def shortest_names(text: str, keep: Collection[str] = (), proven: bool = True) -> str:
    """Give the most used variables the shortest names. A letter stays as it is where it can.

    `FixedNames` explains `keep` and `proven`.
    """
    naming = find_names(text, keep, proven)
    free = [name for name in naming.names if not name.is_fixed]
    free.sort(key=lambda name: -len(name.places))
    letters_first = sorted(free, key=lambda name: len(name.word) > 1)
    texts = [text, _renamed(naming, letters_first), _renamed(naming, free)]
    return min(texts, key=lambda each: len(each.encode(errors="replace")))


def _renamed(naming: Naming, order: list[Name]) -> str:
    """Let each name in turn take its initial, or else the first word that is left."""
    pieces = naming.pieces.copy()
    allowed = (word for word in _words() if word not in naming.reserved)
    words = list(islice(allowed, len(naming.names) + 1))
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
    """Find a text's names. It has none if it cannot be understood."""
    pieces, tree = _WORD.split(text), parse(text)
    observation = observe(tree)
    if tree is None or observation is None:
        return Naming(pieces)
    code, fixed = observation.code, FixedNames(observation, keep, proven)
    reserved = fixed.reserved | set(keep)
    if any(isinstance(node, ast.Match) for node in code.nodes):
        reserved.add("_")
    words = {each.name for each in code.scopes.variables if each not in fixed.variables}
    # `match`, `case` and `type` may be variables in one line and keywords in the next.
    for marked_words in (words, words - set(keyword.softkwlist)):
        places = _places(tree, code, pieces, marked_words)
        if places is not None:
            return Naming(pieces, _names(code, fixed, places), reserved)
    return Naming(pieces)


Places = dict[tuple[ast.AST, str], list[int]]


def _places(tree: ast.Module, code: Code, pieces: list[str], words: set[str]) -> Places | None:
    """Find which piece each name in the tree is.

    The parser's positions are no help inside a string. So each word is given the number of its
    piece, and the same tree is parsed again with these numbers in it.
    """
    numbered_pieces = pieces.copy()
    for at in range(1, len(pieces), 2):
        if pieces[at] in words:
            numbered_pieces[at] += f"_at_{at}_"
    marked = parse("".join(numbered_pieces))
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
            if node in code.executed and twin in marked_code:
                pairs.append((code.executed[node], marked_code[twin]))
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
        case ast.alias(_, str(alias)):
            return [alias]
        case ast.alias():
            return []
    fields = (getattr(node, name, None) for name in ("id", "arg", "name", "rest"))
    return [each for each in fields if isinstance(each, str)]


def _names(code: Code, fixed: FixedNames, places: Places) -> list[Name]:
    scopes = code.scopes
    number = {scope: at for at, scope in enumerate(scopes.all)}
    # Code in a string finds whichever variable has the name when it runs, so all are tied.
    around: dict[str, set[Scope]] = defaultdict(set)
    for variable in scopes.variables:
        if variable.scope.kind == "exec":
            around[variable.name].update(variable.scope.outwards())
    tied = {word: Name(word, scopes={number[s] for s in each}) for word, each in around.items()}
    name_of: dict[Variable, Name] = {}
    for variable in scopes.variables:
        name = Name(variable.name)
        if variable.scope in around.get(variable.name, ()):
            name = tied[variable.name]
        name_of[variable] = name
        name.scopes.update(number[each] for each in variable.crossed)
        name.is_fixed |= variable in fixed.variables
        for use in variable.uses:
            _add_places(name, places.get((use.node, use.name)))
    for argument, variable in fixed.keywords.items():
        _add_places(name_of[variable], places.get((argument, variable.name)))
    for variable, scope in _hidden_by_inlining(scopes.all, scopes.variables):
        name_of[variable].scopes.add(number[scope])
    bound = {name for variable, name in name_of.items() if variable.bindings}
    for name in tied.values():
        name.is_fixed |= name not in bound
    return list(dict.fromkeys(name_of.values()))


def _add_places(name: Name, places: list[int] | None) -> None:
    if places:
        name.places.update(places)
    else:
        name.is_fixed = True


def _hidden_by_inlining(
    scopes: list[Scope], variables: list[Variable]
) -> Iterator[tuple[Variable, Scope]]:
    """Yield each free variable of a function with each comprehension in that function.

    From 3.12 CPython mixes such a variable up with the comprehension's own of the same name.
    """
    inlined = defaultdict(list)
    for scope in scopes:
        if scope.kind == "comprehension":
            inlined[scope.host].append(scope)
    for variable in variables:
        if variable.scope.kind != "module":
            for host in variable.crossed - {variable.scope}:
                yield from ((variable, each) for each in inlined.get(host, ()))
