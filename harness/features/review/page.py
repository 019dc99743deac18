"""This module writes a review as Markdown. Every string in a review is treated as a stranger's."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from harness.board.prospect import Target, prospect
from harness.features.review.findings import CaseFile, Review, Rival, Submission
from harness.features.review.phrases import (
    PROBLEMS,
    advice,
    code,
    entry_name,
    golfer_of,
    headline,
    puzzle_change,
    unlabelled,
    words,
)
from harness.judge.result import Failure
from harness.pages import FOLDER, SCOREBOARD
from harness.pages import markdown as md
from harness.pages.failure import failure_block
from harness.pages.rounds import standings_table
from harness.text import RUNNER_COMMAND, plural, some

T = TypeVar("T")

_LIST_LENGTHS = (2000, 200, 50, 10, 4)
_MOST_SCORES = 8
_MOST_CASE_CHARS = 8000
_SIGNS = {"pass": "✅", "sealed": "🔒", "skipped": "❔", "unjudged": "❔"}


def render(review: Review, most_bytes: int = 1 << 24, outcome: str = "") -> str:
    """Write the page, with the Markdown of an `outcome` under its headline.

    Lists are shortened until the page fits, so that no block is ever cut in two.
    """
    if not (outcome or review.problems or review.misplaced):
        outcome = "Ready to merge."
    top = [f"## {headline(review)}", outcome]
    for most_items in _LIST_LENGTHS:
        page = _joined([*top, *_Page(review, most_items).blocks()])
        if len(page.encode()) <= most_bytes:
            return page
    return _joined([*top, "The report is too long to show; `golf review` prints it."])


def _joined(blocks: Sequence[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


class _Page:
    def __init__(self, review: Review, most_items: int) -> None:
        self._review, self._most = review, most_items
        self._was_cut = False

    def blocks(self) -> Iterator[str]:
        yield "\n".join(f"- {line}" for line in self._first(list(self._facts())))
        yield from self._problems()
        yield from self._entries()
        yield from self._effects()
        yield from self._standings()
        if self._review.board_files:
            yield _board_note(self._review)
        if self._was_cut:
            yield "Some of this report is left out for length; `golf review --json` has it all."
        yield _footer(self._review)

    def _first(self, items: Sequence[T]) -> Sequence[T]:
        if len(items) > self._most:
            self._was_cut = True
        return items[: self._most]

    def _facts(self) -> Iterator[str]:
        review = self._review
        for entry in sorted(review.entries, key=lambda entry: not entry.is_record):
            yield from _news(entry)
        for path in review.exposed:
            name = entry_name(path)
            yield f"⚠️ An earlier commit here holds the plain {name}, so anyone can copy it."
        for path in review.misplaced:
            yield f"{code(path)} is not judged: an entry goes in `solutions/<puzzle>/`."
        for path in review.deleted:
            yield f"Withdraws {entry_name(path)}."
        for change in review.puzzles:
            yield f"{puzzle_change(change)}."
        for rule in review.rules:
            place = "`golf.toml`"
            if rule.puzzle:
                place = f"the rules of {code(rule.puzzle)}"
            yield f"In {place}, {code(rule.key)} goes from {code(rule.old)} to {code(rule.new)}."
        if any(rule.changes_a_runtime for rule in review.rules):
            yield "A review does not try another Python, or changed languages."
        alters_rules = review.changes_config or any(p.change != "added" for p in review.puzzles)
        if alters_rules and not review.breaks and not review.problems_of("broken-file"):
            yield "No ranked entry fails under the changed rules and cases."
        if review.untried and not review.entries:
            yield (
                f"A review does not try {some(map(code, review.untried))}. Read that first: a "
                "merged workflow or harness decides the verdicts, and sees an open round’s key."
            )

    def _problems(self) -> Iterator[str]:
        for kind, (title, _) in PROBLEMS.items():
            found = self._review.problems_of(kind)
            if not found:
                continue
            items = []
            for problem in found:
                cause = ""
                if problem.cause:
                    cause = f": {words(problem.cause)}"
                items += [f"- {code(path)}{cause}" for path in problem.paths]
            lead = f"**{title}.** {md.text(advice(found[0], self._review.author))}"
            lines = ["[!CAUTION]", lead, "", *self._first(items)]
            yield "\n".join(f"> {line}".rstrip() for line in lines)

    def _entries(self) -> Iterator[str]:
        entries = self._first(sorted(self._review.entries, key=lambda entry: not entry.fails))
        if not entries:
            return
        columns = ["Entry", "Verdict", ">Score", ">Place"]
        if len({entry.unit for entry in entries}) == 1:
            columns[2] = f">{entries[0].unit.title()}s"
        if any(map(_golfers_passed, entries)):
            columns.append("Overtakes")
        yield md.table(columns, [_row(entry)[: len(columns)] for entry in entries])
        for entry in entries:
            if entry.fails and entry.failure:
                yield f"### {code(entry.path)}"
                yield f"**{entry.verdict}**: {_why(entry.failure)}"
                if entry.case_to_add:
                    yield _case_to_add(entry.case_to_add)

    def _effects(self) -> Iterator[str]:
        """Tell what becomes of others' entries. Their labels are shown only inside a fold."""
        review = self._review
        if review.breaks:
            yield f"### ⚠️ {plural(len(review.breaks), 'entry')} would break"
        for each in self._first(review.breaks):
            name = words(unlabelled(each.path))
            summary = f"{name}, rank {each.old_rank} today: <b>{each.verdict}</b>"
            body = code(each.path)
            if each.failure:
                body += f": {_why(each.failure)}"
            yield md.folded(summary, body)
        if review.revives:
            yield f"### {plural(len(review.revives), 'entry')} would come back"
            rows = [
                [words(unlabelled(each.path)), each.old_verdict, _move(None, each.rank)]
                for each in self._first(review.revives)
            ]
            yield md.table(["Entry", "Verdict today", ">Rank"], rows)
        if review.recounts:
            yield f"### {plural(len(review.recounts), 'entry')} would be counted otherwise"
            rows = [
                [words(unlabelled(each.path)), _move(each.old_score, each.score)]
                for each in self._first(review.recounts)
            ]
            yield md.table(["Entry", ">Score"], rows)

    def _standings(self) -> Iterator[str]:
        review = self._review
        for each in self._first(review.rounds):
            if each.standings:
                yield f"### Final standings of {words(each.name)}"
                yield md.table(*standings_table(self._first(each.standings)))
        if review.standings:
            yield "### Standings with this change"
            rows = [
                [_move(m.old_rank, m.rank), words(m.golfer), _move(m.old_points, m.points)]
                for m in self._first(review.standings)
            ]
            yield md.table([">Place", "Golfer", ">Points"], rows)
        if review.sealed_entries and (review.standings or review.rules or review.puzzles):
            sealed = plural(review.sealed_entries, "entry")
            yield f"This review opens no seal, so it leaves out {sealed}."


def _news(entry: Submission) -> Iterator[str]:
    name = entry_name(entry.path)
    if entry.verdict == "sealed":
        yield f"{name} is sealed, and this review does not open it. Its size and armour are fine."
        if entry.target and entry.target.scores:
            best = min(entry.target.scores, key=lambda each: each.score)
            yield f"The best public score is {words(best.golfer)}’s {best.score:,}."
    if entry.rank and entry.score is not None:
        yield _standing(entry, entry.score)
        if entry.old_rank and entry.old_score is not None and entry.score > entry.old_score:
            yield f"{name} is **longer** than the version that it replaces."
    if entry.ignores_input:
        yield (
            f"⚠️ {name} **ignores its input**: it gives the same answer when the input is changed. "
            "The puzzle needs more cases, or a generator."
        )
    if entry.old_path and entry.old_path != entry.path:
        renamed = f"{name} was {entry_name(entry.old_path)}"
        if golfer_of(entry.old_path).casefold() == golfer_of(entry.path).casefold():
            yield f"{renamed}, and keeps its history."
        else:
            yield f"{renamed}, whose history stays with that golfer."
    original = entry.copy_of or entry.identical_to
    if original:
        yield _copy_note(entry, words(unlabelled(original)))


def _copy_note(entry: Submission, original: str) -> str:
    name = entry_name(entry.path)
    if entry.sealed:
        return (
            f"⚠️ {name} is the same seal as {original}. "
            "It counts only for the golfer who is named inside it."
        )
    if entry.earns_nothing:
        return (
            f"⚠️ {name} is the same as {original} but for names and layout, so it **earns "
            "nothing**. Its golfer’s best other entry or earlier version counts."
        )
    return f"{name} is the same as {original}, entered earlier."


def _standing(entry: Submission, score: int) -> str:
    line = f"{entry_name(entry.path)} passes with **{plural(score, entry.unit)}**"
    if entry.earns_nothing:
        return f"{line}."
    found = prospect(entry.target or Target(), score, entry.golfer)
    parts = filter(None, [found.sentence, found.par_text, found.own_text, found.points_text])
    return f"{line}: {'; '.join(map(words, parts))}."


def _row(entry: Submission) -> list[str]:
    scores = [_move(None, entry.score)]
    if entry.rank:
        scores = [f"~~{score}~~" for score in entry.history[-_MOST_SCORES:]] + scores
    place = "–"
    if entry.place:
        place = _move(entry.old_place, entry.place)
    return [
        entry_name(entry.path),
        f"{_SIGNS.get(entry.verdict, '❌')} {entry.verdict}",
        " ".join(scores),
        place,
        some(f"{words(rival.golfer)} ({rival.score})" for rival in _golfers_passed(entry)),
    ]


def _golfers_passed(entry: Submission) -> list[Rival]:
    """Return the overtaken golfers. Passing a golfer's second-best entry does not pass them."""
    best: dict[str, int] = {}
    for each in (entry.target or Target()).scores:
        best.setdefault(each.golfer.casefold(), each.score)
    passed: dict[str, Rival] = {}
    for rival in entry.overtakes:
        owner = rival.golfer.casefold()
        if rival.score <= best.get(owner, rival.score):
            passed.setdefault(owner, rival)
    return list(passed.values())


def _why(failure: Failure) -> str:
    text = f"{words(failure.message)}\n\n{failure_block(failure)}".rstrip()
    if failure.case is None:
        return text
    return f"case “{words(failure.case)}”, {text}"


def _case_to_add(case: CaseFile) -> str:
    if len(case.text) > _MOST_CASE_CHARS:
        return "The case is too long to show here; `golf review --json` has it, ready to add."
    # Only a string in the file can hold a runner's command, and there the escape means the same.
    text = case.text.rstrip("\n").replace(RUNNER_COMMAND, "##\\u005b")
    language = "toml"
    if case.path.endswith(".json"):
        language = "json"
    return (
        "No shared case catches this. To close the gap, save this as "
        f"{code(case.path)} in a pull request of its own:\n\n{md.code_block(text, language)}"
    )


def _board_note(review: Review) -> str:
    changed = {path.partition("/")[0] for path in review.board_files}
    paths = [path for path in (SCOREBOARD, FOLDER) if path in changed]
    fork = "main"
    if review.merge_base.isalnum():
        fork = review.merge_base[:12]
    return (
        "> [!TIP]\n"
        "> This also changes the board, as `make score` does. The main branch writes "
        f"`{SCOREBOARD}` itself, so yours may conflict, and the gate does not take it. "
        "To leave it out:\n"
        ">\n> ```sh\n"
        f"> git restore --source={fork} --staged --worktree -- {' '.join(paths)}\n"
        '> git commit -m "Leave the board out" && git push\n'
        "> ```"
    )


def _footer(review: Review) -> str:
    commits = f"against {code(review.base[:7])}"
    if review.head:
        commits = f"{code(review.head[:7])} {commits}"
    facts = [commits]
    if review.entries or review.breaks:
        facts.append(some(words(" ".join(pair)) for pair in review.runtimes.items()))
    fresh = max((entry.fresh_cases for entry in review.entries), default=0)
    if fresh:
        facts.append(f"{plural(fresh, 'fresh input')} from {code(f'--seed {review.seed}')}")
    return f"<sub>Reviewed {' · '.join(filter(None, facts))}</sub>"


def _move(old: int | None, new: int | None) -> str:
    """Show a change by an arrow and no sign, since fewer is better in only some columns."""
    now = "–"
    if new is not None:
        now = f"**{new:,}**"
    if old is None or old == new:
        return now
    return f"{old:,} → {now}"
