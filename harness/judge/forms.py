"""A source is a program or a function. Running its top level on one case tells which."""

from collections.abc import Sequence

from msgspec.structs import replace

from harness.judge import explain
from harness.judge.batches import by_length
from harness.judge.result import Judgement
from harness.judge.runner import Runner
from harness.puzzle.kinds import Case, Form
from harness.puzzle.suite import Suite
from harness.run.facts import Loaded


def telling_case(cases: Sequence[Case]) -> Case:
    """Pick a small case on which a program must print, whatever the order of the cases."""
    return min(cases, key=lambda case: (_expects_nothing(case), by_length(case)))


def inspect(runner: Runner, case: Case) -> Loaded:
    if not runner.job.runtime.has_functions:
        return Loaded(read_input=True)
    given = runner.input_for(case)
    if "program" not in case.kind.forms:
        # Where no program is welcome, a line to read shows that the source is one.
        given = replace(given, stdin=b"\n", enough=None)
    elif case.has_no_line:
        given = replace(given, stdin=b"\n")  # Only what is gone from the input shows a read.
    loaded = runner.engine.inspect(runner.job, given, stop=runner.stop, alone=False)
    if loaded.outcome.may_be_the_machine:
        return runner.engine.inspect(runner.job, given, stop=runner.stop, alone=True)
    return loaded


def forms_of(runner: Runner, loaded: Loaded, case: Case) -> list[Form] | Judgement:
    """List the forms to try, the likeliest first. Where none is allowed, return the verdict."""
    suite, rules = runner.suite, runner.suite.rules
    allowed = [form for form in suite.kind.forms if form in rules.forms]
    is_active = loaded.read_input or bool(loaded.outcome.stdout)
    # One that prints but does not read could be either: `import this` may precede a lambda.
    is_function = loaded.has_function and not loaded.read_input
    if loaded.outcome.crashed or loaded.outcome.limit:
        if "program" in allowed:
            return ["program"]
        if is_function or not is_active:
            return explain.broken_at_load(loaded.outcome, rules, runner.job.runtime)

    needs_a_name = rules.function is not None and "function" in allowed
    fitting: list[Form] = []
    if is_active or not (loaded.has_function or needs_a_name):
        fitting.append("program")
    if is_function:
        fitting.append("function")
    if "program" not in fitting and _may_hide_a_program(suite, case):
        fitting.append("program")
    forms = [form for form in fitting if form in allowed]
    if forms:
        return forms
    if is_function:
        return explain.wrong_form("function", rules)
    if is_active:
        return explain.wrong_form("program", rules)
    return explain.wrong_form(None, rules)


def _may_hide_a_program(suite: Suite, case: Case) -> bool:
    """Tell whether a right program could leave no trace on this case.

    Nothing shows that it read its arguments, and it may rightly print nothing.
    """
    if suite.kind.is_stdin:
        return False
    can_be_erased = "" in suite.rules.allow.substitute.values()
    return _expects_nothing(case) or can_be_erased or suite.checker is not None


def _expects_nothing(case: Case) -> bool:
    return not case.output or case.output.isspace()
