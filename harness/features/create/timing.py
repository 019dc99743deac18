"""A source that states no time limit gets one from its own accepted solutions."""

import math
import tomllib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w
from msgspec import structs

from harness import writing
from harness.errors import FileError, MachineError
from harness.features.create.adding import Adder
from harness.features.create.draft import Draft, Timing
from harness.features.create.sources import reported_as
from harness.judge.judge import Judge, Options
from harness.judge.result import Result
from harness.puzzle.config import Config
from harness.puzzle.puzzle import CHECKER_FILE, RULES_FILE, load_puzzle
from harness.puzzle.rules import Limits
from harness.repository import CASES, SOLUTIONS, Repository

# A golfed entry is slower than a plain one, so it never gets less than the harness's default.
_LEAST_SECONDS = Limits().seconds
_MOST_TRIAL_SECONDS = 60


def as_imported_before(draft: Draft, root: Path) -> Draft:
    """Give the draft the time limit that its puzzle has here, since no two timings agree."""
    folder = root / CASES / draft.name
    if not folder.is_dir():
        return draft
    with suppress(FileError):
        return _with_seconds(draft, load_puzzle(folder, Config()).rules.limits.seconds)
    return draft


def timed(draft: Draft, timing: Timing) -> Draft:
    """Give the draft a time limit, and a note that says how it was reached."""
    seconds, basis = _derive(draft, timing)
    note = f"{draft.name}: it states no time limit, so {seconds:g} s is a guess: {basis}."
    return structs.replace(_with_seconds(draft, seconds), notes=[*draft.notes, note])


def _derive(draft: Draft, timing: Timing) -> tuple[float, str]:
    if not timing.solutions:
        return _LEAST_SECONDS, "it has no accepted solution of one Python file to time"
    try:
        results = _run(draft, timing)
    except MachineError as error:
        return _LEAST_SECONDS, f"its accepted solutions were not timed, since {error}"
    times = [result.judgement.slowest_seconds or 0 for result in results if result.passed]
    times += [_MOST_TRIAL_SECONDS for result in results if result.verdict == "timeout"]
    if not times:
        return _LEAST_SECONDS, "none of its accepted solutions in Python runs here"
    steps = math.ceil(max(times) * timing.multiplier / timing.resolution)
    seconds = max(_LEAST_SECONDS, round(steps * timing.resolution, 3))
    return seconds, (
        f"{timing.multiplier:g} times the {max(times):.2f} s of its slowest accepted solution "
        f"in Python, and at least {_LEAST_SECONDS:g} s"
    )


def _run(draft: Draft, timing: Timing) -> list[Result]:
    """Run the solutions on every case, whatever they print. They are a stranger's, so confined."""
    rules = tomllib.loads(str(draft.files[RULES_FILE]))
    limits = rules["limits"] | {"seconds": _MOST_TRIAL_SECONDS}
    contents = {
        **draft.files,
        RULES_FILE: tomli_w.dumps({"forms": ["program"], "limits": limits}),
        CHECKER_FILE: "def check(given, expected, output, source):\n    return None\n",
    }
    with TemporaryDirectory() as temporary, reported_as(Path(temporary), Path()):
        root = Path(temporary)
        with writing.transaction(root) as changes:
            Adder(changes).add_puzzle(draft.name, contents)
            for number, source in enumerate(timing.solutions.values()):
                changes.write(Path(SOLUTIONS, draft.name, f"accepted.{number}.py"), source)
        repository = Repository(root, keys="")
        with Judge(repository, Options(cache=False, require_sandbox=True)) as judge:
            return list(judge.judge_all(repository.entries()))


def _with_seconds(draft: Draft, seconds: float) -> Draft:
    rules = tomllib.loads(str(draft.files[RULES_FILE]))
    rules["limits"]["seconds"] = float(seconds)
    return structs.replace(draft, files={**draft.files, RULES_FILE: tomli_w.dumps(rules)})
