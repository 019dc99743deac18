"""This module has the words in which a pattern's condition is written."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from harness.shorten.guesses import Guesses
from harness.shorten.notation import WRITTEN_OUT, Parts, parsed
from harness.shorten.printer import Version, is_compound
from harness.shorten.program import LOOPS, Program, walk

_ASCENDING = bytes(range(ord("!"), ord("~"))).decode()
_SHORTEST_ASCENT = 4


@dataclass
class Words:
    """A condition finds its names here: the parts that have matched, and the public members.

    The properties are about the whole of what has matched.
    """

    _program: Program
    _guesses: Guesses
    _parts: Parts
    _nodes: list[ast.AST]
    _filled: Callable[[Any], Any]

    def __getitem__(self, word: str) -> Any:
        if word in WRITTEN_OUT:
            return self._parts[word].value
        if word in self._parts:
            return self._parts[word]
        if hasattr(Words, word):
            return getattr(self, word)
        raise KeyError(word)

    @property
    def tested(self) -> bool:
        return self._guesses.is_tested(self._nodes[0])

    @property
    def truthy(self) -> bool:
        """Guess, where `tested` knows, whether only its truth counts."""
        return self._guesses.may_be_tested(self._nodes[0])

    @property
    def iterated(self) -> bool:
        return self._guesses.is_iterated(self._nodes[0])

    @property
    def indexed(self) -> bool:
        return self._guesses.is_indexed(self._nodes[0])

    @property
    def printed(self) -> bool:
        return self._guesses.is_printed(self._nodes[0])

    @property
    def discarded(self) -> bool:
        return self._guesses.is_discarded(self._nodes[0])

    @property
    def last(self) -> bool:
        """Tell whether nothing follows it in its block."""
        statement = self._program.statement(self._nodes[-1])
        return self._program.block_of(statement)[-1] is statement

    @property
    def version(self) -> Version:
        return self._program.version

    def kind(self, part: ast.AST) -> type | None:
        return self._guesses.type_of(part)

    def text(self, part: Any) -> str:
        return self._program.text(part)

    def uses(self, name: ast.Name, *parts: Any) -> int:
        """Count the mentions of a variable in the parts."""
        nodes = [node for part in parts for node in walk(part) if isinstance(node, ast.Name)]
        return [node.id for node in nodes].count(name.id)

    def times(self, template: str, *parts: Any) -> int:
        """Count how often an expression, given as an AFTER, occurs in the parts."""
        nodes = [node for part in parts for node in walk(part) if isinstance(node, ast.expr)]
        return [self.text(node) for node in nodes].count(self.text(self._filled(parsed(template))))

    def has(self, part: Any, node_type: str) -> bool:
        return any(type(node).__name__ == node_type for node in walk(part))

    def mentions(self, *words: str) -> bool:
        """Tell whether one of these words occurs anywhere in the program."""
        return any(word in self._program.tight for word in words)

    def simple(self, *parts: list[ast.stmt]) -> bool:
        """Tell whether the statements fit on one line."""
        return not any(is_compound(statement) for part in parts for statement in part)

    def jumps(self, part: Any) -> bool:
        """Tell whether a part holds a `return`, or a `break` or `continue` of a loop around it."""
        inner = {node for loop in walk(part) if isinstance(loop, LOOPS) for node in walk(loop)}
        leaves_loop = (isinstance(n, ast.Break | ast.Continue) for n in set(walk(part)) - inner)
        return self.has(part, "Return") or any(leaves_loop)

    def code(self, part: list[ast.stmt], more: str = "") -> str:
        """Write statements, and then `more`, as a text that can be repeated."""
        whole = [*part, *ast.parse(more).body]
        text = self._program.printer.quoted(whole)
        if self.simple(whole):
            return text + ";"
        return text + "\n"

    def ascends(self, text: str) -> bool:
        """Tell whether a text is a run of the alphabet, or of the digits."""
        return len(text) >= _SHORTEST_ASCENT and text in _ASCENDING
