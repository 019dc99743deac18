"""This module says what a program can observe of itself."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from harness.pysource.modules import is_exported
from harness.pysource.observation import vocabulary as words
from harness.pysource.observation.code import Code
from harness.pysource.observation.files import may_reach_a_file
from harness.pysource.observation.outside import runs_outside_code
from harness.pysource.observation.vocabulary import Sees, shown_by_attribute, shown_by_builtin
from harness.pysource.scopes import Scope
from harness.pysource.syntax import identifiers, is_unknown, parse

WORD = re.compile(r"[^\W\d]\w*")


class Observation:
    """This is what one program can observe. A very deep tree raises RecursionError."""

    def __init__(self, tree: ast.Module) -> None:
        self.code = Code(tree)
        self.runs_outside_code = runs_outside_code(self.code)
        self.sees = Sees.NOTHING
        """This is what its own code can see, apart from any that it is given."""
        for shown in self._sights():
            self.sees |= shown

    @property
    def may_read_source(self) -> bool:
        """Tell whether any change to the text, even to a space, may change what it does."""
        return Sees.SOURCE in self.sees or self.runs_outside_code

    @property
    def may_notice_rewrites(self) -> bool:
        """Tell whether it may tell apart two ways of working out the same value."""
        return self.sees != Sees.NOTHING or self.runs_outside_code

    @property
    def may_notice_wrapper(self) -> bool:
        """Tell whether it may do something else when another program unpacks and runs it."""
        lists_names = any(map(self.code.given_reads, words.LISTS_NAMES))
        return self.may_read_source or Sees.NAMES in self.sees or lists_names

    @cached_property
    def looked_up(self) -> dict[ast.AST, str]:
        """Map each binding that it may reach by its name alone, as `vars()` does, to that name."""
        code = self.code
        spelled_out = set(WORD.findall(" ".join(code.strings)))
        shows_functions = any(name in words.SHOWS_A_FUNCTIONS_NAME for name in self._attributes)
        listed = self._scopes_around(words.LISTS_NAMES)
        run_in = self._scopes_around(words.RUNS_CODE)
        found = {}
        for variable in code.scopes.variables:
            is_listed = variable.scope in listed
            is_run = variable.scope in run_in and variable.name in spelled_out
            for binding in variable.bindings:
                is_shown = shows_functions and isinstance(binding, ast.FunctionDef)
                if is_listed or is_run or is_shown:
                    found[binding] = variable.name
        return found

    def _scopes_around(self, names: frozenset[str]) -> set[Scope]:
        reads = [read for name in names for read in self.code.given_reads(name)]
        return {scope for read in reads for scope in self.code.scopes.scope_of[read].outwards()}

    @cached_property
    def _attributes(self) -> set[str]:
        return {node.attr for node in self.code.nodes if isinstance(node, ast.Attribute)}

    def _sights(self) -> Iterator[Sees]:
        code = self.code
        yield from map(self._shown_by_node, code.nodes)
        yield from map(shown_by_attribute, self._attributes)
        yield from map(self._shown_by_global, filter(code.given_reads, code.named))
        yield from map(_shown_by_string, code.strings)
        if may_reach_a_file(code) or self._spells_out_a_way_to_its_source():
            yield Sees.SOURCE

    def _shown_by_global(self, name: str) -> Sees:
        shown = shown_by_builtin(name)
        is_starred = any(is_exported(star.module or "", name) for star in self.code.stars)
        if is_starred and name != "open":
            shown |= shown_by_attribute(name)
        return shown

    def _shown_by_node(self, node: ast.AST) -> Sees:
        if is_unknown(node):
            return Sees.NAMES | Sees.STRUCTURE
        match node:
            case ast.Import() | ast.ImportFrom():
                return self._shown_by_import(node)
            case ast.ClassDef() | ast.Match():
                return Sees.STRUCTURE
            case ast.Attribute(_, "stderr", ast.Store()):
                return Sees.SOURCE  # A traceback, which quotes the source, becomes output.
            case ast.ExceptHandler(kind, str()) if self.code.reads(node):
                # `list(5)` and `[*5]` fail in different words.
                if kind and identifiers(kind) <= words.NAMELESS_ERRORS:
                    return Sees.STRUCTURE
                return Sees.STRUCTURE | Sees.NAMES
            case ast.Compare() if _compares_identities(node):
                return Sees.STRUCTURE
        return Sees.NOTHING

    def _shown_by_import(self, statement: ast.Import | ast.ImportFrom) -> Sees:
        if isinstance(statement, ast.Import):
            if identifiers(statement) & words.PRYING_MODULES:
                return Sees.EVERYTHING
            return Sees.NOTHING
        if statement.module in words.PRYING_MODULES:
            return Sees.EVERYTHING
        shown = Sees.NOTHING
        for alias in statement.names:
            shown |= shown_by_attribute(alias.name)
        return shown

    def _spells_out_a_way_to_its_source(self) -> bool:
        """Tell whether its strings, run as code or used as names, may lead to the source."""
        code = self.code
        used = self._attributes | code.named.keys()
        used |= {node.name for node in code.nodes if isinstance(node, ast.alias)}
        takes_text = bool(used & words.TAKES_TEXT_FOR_CODE)
        has_its_name = "__file__" in used or any(".py" in text for text in code.strings)
        if has_its_name and takes_text:
            return True
        # The type of a raw stream opens files too.
        if used & {"type", "__class__"} and (has_its_name or used & {"raw", "detach"}):
            return True
        return takes_text and any(map(_may_read_source_if_run, code.strings))


def observe(tree: ast.Module | None) -> Observation | None:
    """Return None for a program that cannot be analysed, which may see anything."""
    if tree is None:
        return None
    try:
        return Observation(tree)
    except RecursionError:
        return None


def _shown_by_string(text: str) -> Sees:
    """Say what a string can show as a format or as an attribute's name, as "{0.__doc__}" does."""
    shown = Sees.NOTHING
    if ".__" in text:
        shown |= Sees.STRUCTURE
    for word in WORD.findall(text):
        if "_" in word:
            shown |= shown_by_attribute(word) & Sees.NAMES
    return shown


def _may_read_source_if_run(text: str) -> bool:
    if not any(map(_leads_to_source, WORD.findall(text))):
        return False
    observation = observe(parse(text.strip()))
    return text.isidentifier() or observation is None or observation.may_read_source


def _leads_to_source(word: str) -> bool:
    shown = shown_by_builtin(word) | shown_by_attribute(word)
    return Sees.SOURCE in shown or word.strip("_") == "import"


def _compares_identities(comparison: ast.Compare) -> bool:
    """Tell whether it uses `is` on objects of which there may be one or two."""
    operands = [comparison.left, *comparison.comparators]
    for operator, left, right in zip(comparison.ops, operands, operands[1:], strict=False):
        is_identity = isinstance(operator, ast.Is | ast.IsNot)
        if is_identity and not _is_singleton(left) and not _is_singleton(right):
            return True
    return False


def _is_singleton(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, bool | None)
