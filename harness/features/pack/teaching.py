"""This module lists the steps that lead from an entry to the finalist that has won."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from harness.features.pack.finalists import Finalists
from harness.features.pack.given import Unwrapped
from harness.shorten.goal import Goal
from harness.shorten.lessons import net_steps
from harness.shorten.steps import Step

_WHY = {
    "unpack": "What is inside a packed source can be packed again.",
    "utf-8": "UTF-8 needs no declaring.",
    "latin-1": "In Latin-1 each of these characters is one byte.",
    "compress": "Packed, with the code that unpacks it, it is shorter.",
}
_REDUCING_SECONDS = 10
_TESTING_SECONDS = 2


def tested_steps(finalists: Finalists, given: Unwrapped, goal: Goal) -> list[Step]:
    """Return the net change. The text after each judged step is tested on its own."""
    assert finalists.best
    screen = finalists.screen
    screen.all_cases = finalists.cases_faced()
    seconds = _TESTING_SECONDS / max(1, finalists.best.judged_steps)

    def passes(text: str) -> bool:
        return screen.passes_more(text, time.monotonic() + seconds)

    return _steps(finalists, given, goal, passes, time.monotonic() + _REDUCING_SECONDS)


def untested_steps(finalists: Finalists, given: Unwrapped, goal: Goal) -> list[Step]:
    """Return the change at once, with everything from its first judged step on as one step."""
    return _steps(finalists, given, goal, passes=lambda text: False, deadline=0)


def _steps(
    finalists: Finalists,
    given: Unwrapped,
    goal: Goal,
    passes: Callable[[str], bool],
    deadline: float,
) -> list[Step]:
    best = finalists.best
    assert best

    def outer_step(name: str, saving: int) -> Step:
        return Step(name, "", "", saving, _WHY[name], not given.may_notice_wrapper)

    steps = net_steps(best.variant, goal, passes, deadline)
    # A file that was in Latin-1, and is so again, has not changed its encoding.
    if (given.first_step, best.last_step) != ("utf-8", "latin-1") or not steps:
        if given.first_step:
            saving = finalists.original.score - goal.score(given.text)
            steps.insert(0, outer_step(given.first_step, saving))
        if best.last_step:
            steps.append(outer_step(best.last_step, saving=0))
    # The last step makes the file, so it takes what the scores of the texts do not show.
    rest = finalists.original.score - finalists.trial.result.score - sum(s.saving for s in steps)
    steps[-1] = replace(steps[-1], saving=steps[-1].saving + rest)
    return steps
