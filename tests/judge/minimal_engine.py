"""Judges a repository's Python entries in this one thread, and prints their verdicts as JSON.

It runs as a script, so that the modules which a browser lacks can be taken away first.
"""

# ruff: noqa: E402

import sys

for lacking in "resource", "fcntl", "ctypes", "subprocess", "sqlite3", "concurrent":
    sys.modules[lacking] = None

import _thread
import io
import json
import os
import random
import tempfile
import warnings
from contextlib import suppress
from types import SimpleNamespace

_thread.start_new_thread = _thread.start_joinable_thread = os.fork = None

from msgspec.structs import replace

from harness.judge.puzzle_judge import PuzzleJudge
from harness.repository import Repository
from harness.run.facts import Loaded, Outcome, Programs, Questions
from harness.run.inside import results
from harness.run.inside.loader import Loader, statements
from harness.run.runtime import own_python

SHAPES = {
    None: lambda text: text,
    "lines": lambda text: text.split("\n"),
    "grid": lambda text: [list(line) for line in text.split("\n")],
    "bytes": str.encode,
}
SHARED_CASES, SURPRISE_CASES = 4, 2


class HadEnough(BaseException):
    pass


class Printed(io.BytesIO):
    enough = None

    def write(self, data):
        size = super().write(data)
        if self.enough and self.enough.end_in(self.getvalue()) is not None:
            raise HadEnough
        return size


def captured(action, stdin=b"", argv=(), enough=None):
    """Return what an action gives, its outcome, and whether it read its input."""
    printed, value, crashed = Printed(), None, False
    printed.enough = enough
    with tempfile.TemporaryFile() as file:
        file.write(stdin)
        file.seek(0)
        os.dup2(file.fileno(), 0)
        sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115
        sys.stdout = io.TextIOWrapper(printed, "utf-8", write_through=True)
        sys.argv = ["entry.py", *argv]
        try:
            with suppress(SystemExit, HadEnough):
                value = action()
        except Exception:
            crashed = True
        has_read = os.lseek(file.fileno(), 0, os.SEEK_CUR) > 0
        with suppress(OSError):
            os.dup2(EMPTY, 0)  # The entry may have closed it.
    return value, Outcome(printed.getvalue(), crashed=crashed), has_read


def functions_of(job, arguments):
    namespace = {"__name__": "__main__"}
    loader = Loader(namespace)
    with suppress(SystemExit):
        loader.load(statements(job.source, "entry.py"))
    if job.function:
        return [namespace.get(job.function)]
    return loader.functions(arguments)


class MinimalEngine:
    """It confines nothing and measures nothing, so it is fit only for the house's own entries."""

    size = 1

    def runtime(self, language):
        return own_python()

    def script_runtime(self):
        return own_python()

    def forks(self, runtime):
        return False

    def now(self):
        return 0.0

    def inspect(self, job, given, *, stop, alone):
        found, outcome, has_read = captured(
            lambda: functions_of(job, None), given.stdin, given.argv, given.enough
        )
        return Loaded(bool(found and found[0]), has_read, outcome=outcome)

    def start(self, order, read, *, stop, alone):
        return SimpleNamespace(result=lambda: read(self.outcomes(order)))

    def ask_aside(self, questions, *, stop):
        return list(self.replies(questions))

    def outcomes(self, order):
        if isinstance(order, Questions):
            return self.replies(order)
        if isinstance(order, Programs):
            return (self.run(order.job, given) for given in order.inputs)
        return self.calls(order)

    def run(self, job, given):
        def program():
            exec(job.source, {"__name__": "__main__"})

        return captured(program, given.stdin, given.argv, given.enough)[1]

    def calls(self, order):
        count = len(json.loads(order.calls[0].arguments))
        found, _, _ = captured(lambda: functions_of(order.job, count))
        for call in order.calls:
            yield self.call(found[order.alternative], order, call)

    def call(self, function, order, call):
        def answer():
            value = function(*map(SHAPES[order.takes], json.loads(call.arguments)))
            if call.enough and hasattr(value, "__next__"):
                value = [next(value) for _ in range(call.enough.count)]
            if call.gives == "truthy":
                value = bool(value)
            with suppress(results.Unusable):
                if order.task == "text":
                    return results.as_text(value, call.gives, sys.maxsize)
                return results.as_json(value, lazy=call.gives == "iterator")

        returned, outcome, _ = captured(answer, enough=call.enough)
        return replace(outcome, returned=returned)

    def replies(self, questions):
        script = {"__name__": "reference"}
        exec(questions.job.source, script)
        for verb, subject in map(json.loads, questions.requests):
            if verb == "check":
                reply = script["check"](*subject, questions.source)
            else:
                if verb == "generate":
                    subject = script["generate"](random.Random(subject))
                    subject = [subject] if questions.generates_text else subject
                reply = {"arguments": subject}
                if "solve" in script:
                    reply["result"] = script["solve"](*json.loads(json.dumps(subject)))
            yield Outcome(returned=json.dumps(reply).encode())


def verdicts(repository, name):
    """Judge each entry, and then one that has been spoilt."""
    suite = repository.suite(name)
    suite = suite.under(replace(suite.rules, surprise_cases=SURPRISE_CASES))
    suite.cases = sorted(suite.cases, key=lambda case: len(case.input))[:SHARED_CASES]
    puzzle_judge = PuzzleJudge(suite, MinimalEngine())
    entries = [entry for entry in repository.entries([name]) if entry.language == "python"]
    for entry in entries:
        result = puzzle_judge.judge(entry)
        yield entry.path, result.failure.message if result.failure else result.verdict
    if entries:
        spoilt = puzzle_judge.judge(repository.entry_from(entries[0], b"lambda*a:'?'"))
        yield f"{name} spoilt", spoilt.verdict


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    EMPTY, report = os.open(os.devnull, os.O_RDONLY), sys.stdout
    project = Repository(sys.argv[1])
    found = dict(pair for name in project.puzzle_names for pair in verdicts(project, name))
    json.dump(found, report)
