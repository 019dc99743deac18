"""Shorter ways to write a Python entry. Any of them may be wrong: the judge decides."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from harness.entry.entry import Entry, with_content
from harness.entry.packed import CannotUnpack, unpack
from harness.entry.receipt import declared_encoding
from harness.entry.syntax import parse
from harness.extra import need
from harness.puzzle.rules import Rules
from harness.shorten.deflate import quick_size, wrap
from harness.shorten.hints import find_hints
from harness.shorten.rename import Renamer

# Renaming wins a few bytes. It is not tried where the wrapper is further behind than this.
_WITHIN_REACH = 20
_WALKS = 4
_BYTES_PER_WALK = 500_000
_BYTES_TO_POLISH = 20_000

Steps = tuple[str, ...]


class Candidate(NamedTuple):
    steps: Steps
    data: bytes
    """As it would be saved."""


def candidates(entry: Entry, rules: Rules) -> Iterator[Candidate]:
    plain: dict[str, Steps] = {}
    for text, steps in _plain_forms(entry, rules):
        plain.setdefault(text, steps)
    forms = [Candidate(steps, text.encode()) for text, steps in plain.items()]
    yield from forms
    for text, steps in plain.items():
        if not text.isascii() and max(text) <= "\xff":
            yield Candidate((*steps, "as Latin-1"), b"#coding:L1\n" + text.encode("latin-1"))
    wrapped = {form: wrap(form.data) for form in forms}
    yield from (Candidate((*form.steps, "deflated"), data) for form, data in wrapped.items())
    shortest = min((len(form.data) for form in forms), default=0)
    for form in sorted(forms, key=lambda form: len(wrapped[form]))[:2]:
        if len(wrapped[form]) < shortest + _WITHIN_REACH:
            yield _relettered(form, rules)


def _plain_forms(entry: Entry, rules: Rules) -> Iterator[tuple[str, Steps]]:
    for text, steps in _starts(entry):
        # From here on a source is UTF-8.
        if declared_encoding(text.encode(errors="replace")) != "utf-8":
            text = re.sub(r"#[^\r\n]*coding[:=][^\r\n]*[\r\n]?", "", text, count=1)
        if re.search("[\ud800-\udfff]", text):
            continue
        yield text, steps
        variants: list[tuple[str, Steps]] = [(text, ("tidied",)), *_minified(text, rules)]
        # The minifier leaves parameters their names, in case a caller uses them.
        variants += [
            (Renamer(variant, _kept_names(rules)).shortened(), (step[0], "renamed"))
            for variant, step in variants
        ]
        for variant, step in variants:
            tidied = find_hints(with_content(entry, variant.encode(), rules), rules.count).tidied
            variant, done = tidied.decode() if tidied else variant, (*steps, *step)
            yield variant, done
            if not rules.function and (bare := _unnamed(variant)):
                yield bare, (*done, "lambda unnamed")


def _starts(entry: Entry) -> Iterator[tuple[str, Steps]]:
    yield entry.text, ()
    if entry.packed:
        with suppress(CannotUnpack):
            # The wrapper may import for the code inside it.
            shared = re.search(r"^import zlib,([\w,]+)", entry.text, re.MULTILINE)
            yield (f"import {shared[1]}\n" if shared else "") + unpack(entry.source), ("unpacked",)


def _minified(text: str, rules: Rules) -> Iterator[tuple[str, Steps]]:
    minify = need("python_minifier").minify
    for renames, hoists in product((False, True), repeat=2):
        try:
            with warnings.catch_warnings(action="ignore"):
                minified = minify(
                    text,
                    rename_locals=renames,
                    rename_globals=renames,
                    preserve_globals=_kept_names(rules),
                    hoist_literals=hoists,
                    remove_literal_statements="__doc__" not in text,
                    preserve_shebang=False,
                )
                minified.encode()
        except Exception:  # Whatever it cannot handle is just one candidate fewer.
            continue
        # A space costs what a tab does, and survives being posted.
        minified = re.sub(r"(?m)^\t+", lambda tabs: " " * len(tabs[0]), minified)
        yield minified, ("minified", "renamed") if renames else ("minified",)


def _kept_names(rules: Rules) -> list[str]:
    return [rules.function] if rules.function else []


def _unnamed(text: str) -> str | None:
    """`f=lambda` as a bare lambda, if nothing else mentions `f`."""
    tree = parse(text) or ast.Module([], [])
    names = [node.id for node in ast.walk(tree) if isinstance(node, ast.Name)]
    for statement in reversed(tree.body):
        match statement:
            case ast.Assign([ast.Name(name)], ast.Lambda()) if names.count(name) == 1:
                return re.sub(rf"(?m)(^|;){name}=(?=lambda)", r"\1", text, count=1)
    return None


def _relettered(form: Candidate, rules: Rules) -> Candidate:
    """Several walks by a quick estimate, then a short one from the best by the true size."""
    keep = _kept_names(rules)
    renamer, size = Renamer(form.data.decode(), keep), len(form.data) + 1
    ends = [renamer.search(quick_size, _BYTES_PER_WALK // size, seed) for seed in range(_WALKS)]
    best = min([form.data, *ends], key=lambda code: len(wrap(code)))
    best = Renamer(best.decode(), keep).search(lambda c: len(wrap(c)), _BYTES_TO_POLISH // size)
    data = min(wrap(best), wrap(best, iterations=200 if size < 4096 else 15), key=len)
    return Candidate((*form.steps, "relettered", "deflated"), data)
