"""A report as Markdown. It trusts no string in the report: all prose comes from here."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from harness.language import PYTHON
from harness.pages import FOLDER, SCOREBOARD
from harness.pages import markdown as md
from harness.pages.failure import failure_block
from harness.review.excerpts import case_to_add, code, why, words
from harness.review.report import Problem, Report, Rival, Submission
from harness.text import plural

T = TypeVar("T")

_LIST_LENGTHS = (2000, 200, 50, 10, 4)
_MOST_NAMED = 5
_MOST_SCORES = 8


def render(report: Report, most_bytes: int = 1 << 24) -> str:
    """Lists are shortened until the page fits, so that no block is ever cut in two."""
    for most_items in _LIST_LENGTHS:
        page = "\n\n".join(filter(None, _Page(report, most_items).blocks())) + "\n"
        if len(page.encode()) <= most_bytes:
            return page
    return f"{_heading(report)}\n\nThe report is too long to show here; `golf review` prints it.\n"


def advice(problem: Problem, author: str | None) -> str:
    """Why a problem blocks the merge and what to do instead, as plain text."""
    match problem.kind:
        case "failing-entry":
            return "Only a passing entry is ranked. Fix or remove what fails, and push again."
        case "other-files":
            return (
                "Entries come alone, so that merging them changes no rule and no tool. "
                "Move these changes to a pull request of their own."
            )
        case "not-yours":
            return (
                "An entry belongs to the golfer whose name its file starts with. Leave it as it "
                f"was, and enter under your own name: {author}.py, or {author}.<label>.py for "
                "one more."
            )
        case "broken-file":
            return "Nothing can be judged by it. Mend it, check with golf verify, and push again."


class _Page:
    def __init__(self, report: Report, most_items: int) -> None:
        self._report, self._most = report, most_items
        self._was_cut = False

    def blocks(self) -> Iterator[str]:
        report = self._report
        yield _heading(report)
        yield "\n".join(f"- {line}" for line in self._first(list(self._highlights())))
        for problem in self._first(report.problems):
            yield self._problem(problem)
        if report.entries:
            entries = sorted(report.entries, key=lambda entry: entry.verdict == "pass")
            columns = ["Entry", "Verdict", ">Bytes", ">Rank"]
            columns += ["Overtakes"] * any(entry.overtakes for entry in entries)
            yield md.table(columns, [_row(entry)[: len(columns)] for entry in self._first(entries)])
        yield from self._failures()
        yield from self._breaks()
        if report.standings:
            yield "### Standings, if merged"
            yield md.table(
                [">Rank", "Golfer", ">Points", ">Change"],
                [
                    [
                        _move(each.old_rank, each.rank),
                        words(each.golfer),
                        f"{each.points:,}",
                        f"{each.points - each.old_points:+,}".replace("-", "−"),
                    ]
                    for each in self._first(report.standings)
                ],
            )
        if report.board_files:
            yield _board_note(report)
        if self._was_cut:
            yield "Some of this report is left out for length; `golf review --json` has it all."
        yield _footer(report)

    def _first(self, items: Sequence[T]) -> Sequence[T]:
        self._was_cut |= len(items) > self._most
        return items[: self._most]

    def _highlights(self) -> Iterator[str]:
        report = self._report
        for entry in sorted(report.entries, key=lambda entry: not entry.is_record):
            yield from _news(entry)
        for path in report.misplaced:
            yield f"{code(path)} is not judged: an entry goes in `solutions/<puzzle>/`."
        for path in report.deleted:
            yield f"Withdraws {code(path)}."
        for each in report.puzzles:
            verb = {"added": "Adds", "changed": "Changes", "removed": "Removes"}[each.change]
            yield f"{verb} the puzzle {code(each.puzzle)}."
        if report.changes_config:
            yield "Changes `golf.toml`. A review tries its rules, not its languages or Python."
        alters_rules = report.changes_config or any(p.change != "added" for p in report.puzzles)
        is_whole = all(problem.kind != "broken-file" for problem in report.problems)
        if alters_rules and is_whole and not report.breaks:
            yield "No standing entry fails under the changed rules and cases."

    def _problem(self, problem: Problem) -> str:
        count = len(problem.paths)
        title = {
            "failing-entry": f"{plural(count, 'entry does', 'entries do')} not pass",
            "other-files": f"Entries come with changes to {plural(count, 'other file')}",
            "not-yours": f"This touches {plural(count, 'entry', 'entries')} of another golfer",
            "broken-file": "A file is broken",
        }[problem.kind]
        lines = [f"**{title}.** {md.text(advice(problem, (self._report.author or '')[:100]))}"]
        if problem.kind != "failing-entry":
            cause = f": {words(problem.cause)}" if problem.cause else ""
            lines += ["", *(f"- {code(path)}{cause}" for path in self._first(problem.paths))]
        return "\n".join(f"> {line}".rstrip() for line in ["[!CAUTION]", *lines])

    def _failures(self) -> Iterator[str]:
        failures = [(entry, entry.failure) for entry in self._report.entries if entry.failure]
        for entry, failure in self._first(failures):
            yield f"### {code(entry.path)}"
            yield f"**{entry.verdict}**: {why(failure)}"
            yield failure_block(failure)
            if entry.case_to_add:
                yield case_to_add(entry.case_to_add)

    def _breaks(self) -> Iterator[str]:
        if breaks := self._report.breaks:
            yield f"### ⚠️ {plural(len(breaks), 'standing entry', 'standing entries')} would break"
        for each in self._first(breaks):
            summary = f"{code(each.path)}, rank {each.old_rank} today: <b>{each.verdict}</b>"
            body = (
                f"Why: {why(each.failure)}\n\n{failure_block(each.failure)}" if each.failure else ""
            )
            yield md.folded(summary, body.strip())


def _heading(report: Report) -> str:
    if report.problems:
        return "## ❌ Not ready to merge"
    if report.misplaced:
        return "## ⚠️ Is an entry in the wrong folder?"
    if any(entry.is_record for entry in report.entries):
        return "## 🏆 A new record, ready to merge"
    if report.breaks:
        return "## ⚠️ Ready to merge, but it breaks entries"
    if report.entries or report.deleted or report.puzzles or report.changes_config:
        return "## ✅ Ready to merge"
    return "## ✅ No entries or puzzles to review"


def _news(entry: Submission) -> Iterator[str]:
    name, score = code(_short(entry.path)), entry.score or 0
    size = plural(score, "byte")
    if entry.is_record:
        old = entry.old_record
        beaten = f", {old.score - score:,} fewer than {_whose(old)}" if old else ""
        title = "New record" if old else "First record"
        language = "" if entry.language == PYTHON else f" in {words(entry.language or '')}"
        yield f"**{title} on {code(entry.puzzle)}{language}: {size}**{beaten}.{_against_par(entry)}"
    elif entry.rank and (ahead := entry.next_ahead):
        gap = plural(score - ahead.score + 1, "byte")
        tie = ", which came first" if ahead.score == score else ""
        yield (
            f"{name} takes **rank {entry.rank}** with {size}. "
            f"Save {gap} to pass {_whose(ahead)}{tie}.{_against_par(entry)}"
        )
    if entry.old_path and entry.old_path != entry.path:
        yield f"{name} was {code(_short(entry.old_path))}, and keeps its history."
    if entry.old_rank and entry.rank and score > (entry.old_score or 0):
        yield f"{name} is **longer** than the version that it replaces."
    if entry.identical_to:
        yield f"{name} is **identical** to the standing {code(_short(entry.identical_to))}."


def _row(entry: Submission) -> list[str]:
    earlier = (f"~~{score}~~" for score in entry.history[-_MOST_SCORES:] if entry.rank)
    passed = (f"{words(rival.golfer)} ({rival.score})" for rival in entry.overtakes)
    return [
        code(_short(entry.path)),
        f"{'✅' if entry.verdict == 'pass' else '❌'} {entry.verdict}",
        " ".join([*earlier, "–" if entry.score is None else f"**{entry.score}**"]),
        _move(entry.old_rank, entry.rank),
        _some(passed),
    ]


def _board_note(report: Report) -> str:
    in_folder = any(path != SCOREBOARD for path in report.board_files)
    paths = [SCOREBOARD] * (SCOREBOARD in report.board_files) + [FOLDER] * in_folder
    fork = report.merge_base[:12] if report.merge_base.isalnum() else "main"
    return (
        "> [!TIP]\n"
        "> This also changes the board, as `make score` does. No harm done, but the main branch "
        f"regenerates `{SCOREBOARD}` after each merge, so yours may conflict. To leave it out:\n"
        ">\n> ```sh\n"
        f"> git restore --source={fork} --staged --worktree -- {' '.join(paths)}\n"
        '> git commit -m "Leave the board out" && git push\n'
        "> ```"
    )


def _footer(report: Report) -> str:
    facts = [f"{code(report.head[:7])} against {code(report.base[:7])}"]
    if report.entries or report.breaks:
        facts.append(_some(words(f"{name} {version}") for name, version in report.runtimes.items()))
    if fresh := max((entry.fresh_cases for entry in report.entries), default=0):
        facts.append(f"{plural(fresh, 'fresh input')} from {code(f'--seed {report.seed}')}")
    return f"<sub>Reviewed {' · '.join(facts)}</sub>"


def _against_par(entry: Submission) -> str:
    if entry.par is None or entry.score is None:
        return ""
    if entry.score == entry.par:
        return " That is par."
    side = "under" if entry.score < entry.par else "over"
    return f" That is {abs(entry.score - entry.par):,} {side} par."


def _whose(rival: Rival) -> str:
    return f"{words(rival.golfer)}’s {rival.score:,}"


def _short(path: str) -> str:
    return path.partition("/")[2]


def _move(old: int | None, new: int | None) -> str:
    now = f"**{new}**" if new else "–"
    return now if old in (new, None) else f"{old} → {now}"


def _some(names: Iterable[str]) -> str:
    listed = list(names)
    more = len(listed) - _MOST_NAMED
    return ", ".join(listed[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
