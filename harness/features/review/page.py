"""A review as Markdown. It trusts no string in the review: all prose comes from here."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from harness.features.review.findings import (
    CaseFile,
    Problem,
    PuzzleChange,
    Review,
    Rival,
    Submission,
)
from harness.judge.result import Failure
from harness.pages import FOLDER, SCOREBOARD
from harness.pages import markdown as md
from harness.pages.failure import failure_block
from harness.pages.rounds import standings_table
from harness.text import RUNNER_COMMAND, clip, plural, some

T = TypeVar("T")

PROBLEMS = {
    "broken-file": (
        "A file is broken",
        "Nothing can be judged by it. Mend it, check with golf verify, and push again.",
    ),
    "failing-entry": (
        "An entry does not pass",
        "Only a passing entry is ranked. Fix or remove what fails, and push again.",
    ),
    "not-yours": (
        "This touches another golfer’s entry",
        "An entry belongs to the golfer whose name its file starts with. Leave it as it was, and "
        "enter under your own name: {author}.py, or {author}.<label>.py for one more.",
    ),
    "other-files": (
        "Other files come with the entries",
        "Entries come alone, so that merging them changes no rule and no tool. "
        "Move these changes to a pull request of their own.",
    ),
    "own-gain": (
        "The author gains from the changed rules",
        "Nobody changes the rules for themselves. If the change is right, ask a maintainer to "
        "make it.",
    ),
    "maintainers-only": (
        "Only a maintainer may change this",
        "Leave it as it was, or ask a maintainer to make the change.",
    ),
    "late": (
        "This is too late for the round",
        "After its deadline a round’s entries stay as they are. Once it has closed, its puzzles "
        "take plain entries.",
    ),
    "round": (
        "The round would not be fair",
        "Let golf round open and golf round close write its files.",
    ),
}
"""By kind: what is wrong, and what to do instead. Both are plain text."""

_LIST_LENGTHS = (2000, 200, 50, 10, 4)
_MOST_SCORES = 8
_MOST_CHARS = 300
_MOST_CASE_CHARS = 8000


def render(review: Review, most_bytes: int = 1 << 24) -> str:
    """Lists are shortened until the page fits, so that no block is ever cut in two."""
    for most_items in _LIST_LENGTHS:
        page = "\n\n".join(filter(None, _Page(review, most_items).blocks())) + "\n"
        if len(page.encode()) <= most_bytes:
            return page
    return f"## {headline(review)}\n\nThe report is too long to show; `golf review` prints it.\n"


def advice(problem: Problem, author: str | None) -> str:
    return PROBLEMS[problem.kind][1].format(author=(author or "")[:100])


def headline(review: Review) -> str:
    """What happened, for the one line that a notification shows."""
    if review.problems:
        what = PROBLEMS[review.problems[0].kind][0]
        what = f"{what[0].lower()}{what[1:]}"
        failing = [entry for entry in review.entries if entry.fails]
        if failing and review.problems[0].kind == "failing-entry":
            what = f"{_name(failing[0].path)} does not pass ({failing[0].verdict})"
        return f"❌ Not ready to merge: {what}"
    if review.misplaced:
        return "⚠️ Is an entry in the wrong folder?"
    if review.entries:
        entry = min(review.entries, key=lambda each: (not each.is_record, each.rank or 1 << 63))
        more = len(review.entries) - 1
        return _entry_headline(entry) + (f" (and {more:,} more)" if more else "")
    for each in review.rounds:
        winners = [_words(line.golfer) for line in each.standings if line.rank == 1]
        won = f": {some(winners)} {'share the win' if winners[1:] else 'wins'}" if winners else ""
        return f"🏁 The round {_words(each.name)} is {each.change}{won}"
    counts = len(review.breaks), len(review.revives), len(review.recounts)
    effects = zip(("breaks", "revives", "recounts"), counts, strict=True)
    done = [f"{verb} {plural(count, 'entry')}" for verb, count in effects if count]
    done += ["moves the standings"] * bool(review.standings and not done)
    changes = [_puzzle_change(each) for each in review.puzzles]
    changes += ["Changes `golf.toml`"] * review.changes_config
    changes += [f"Withdraws {_name(path)}" for path in review.deleted]
    if changes:
        what = changes[0] + (f" (and {plural(len(changes) - 1, 'more change')})" * any(changes[1:]))
        sign = "⚠️" if done and (review.puzzles or review.changes_config) else "✅"
        return f"{sign} {what}" + f"; that {' and '.join(done)}" * bool(done)
    return "✅ No entries or puzzles to review"


def _entry_headline(entry: Submission) -> str:
    title, sign = _words(entry.title or entry.puzzle), "⚠️" if entry.ignores_input else ""
    if entry.score is None or entry.rank is None:
        return f"🔒 Sealed entry for {title}: its score comes after the merge"
    if entry.is_record and (old := entry.old_record):
        fewer = old.score - entry.score
        return f"{sign or '🏆'} New record on {title}: {entry.score:,}, {fewer:,} fewer"
    if entry.is_record:
        return f"{sign or '🏆'} First record on {title}: {entry.score:,}"
    if entry.place is None:
        return f"{sign or '✅'} Another idea for {title}: {entry.score:,}"
    if entry.place == 1 and entry.rank > 1:
        return f"{sign or '✅'} Ties the record on {title}: {entry.score:,}"
    gap = entry.score - entry.old_record.score if entry.old_record and entry.place > 1 else 0
    verb = "Keeps place" if entry.place == entry.old_place else "Place"
    behind = f", {gap:,} more than the record" * (gap > 0)
    return f"{sign or '✅'} {verb} {entry.place} on {title}: {entry.score:,}{behind}"


class _Page:
    def __init__(self, review: Review, most_items: int) -> None:
        self._review, self._most = review, most_items
        self._was_cut = False

    def blocks(self) -> Iterator[str]:
        review = self._review
        yield f"## {headline(review)}"
        yield "" if review.problems or review.misplaced else "Ready to merge."
        yield "\n".join(f"- {line}" for line in self._first(list(self._facts())))
        yield from self._problems()
        yield from self._entries()
        yield from self._effects()
        for each in self._first(review.rounds):
            if each.standings:
                yield f"### Final standings of {_words(each.name)}"
                yield md.table(*standings_table(self._first(each.standings)))
        if moves := self._first(review.standings):
            yield "### Standings, if merged"
            rows = [
                [_move(m.old_rank, m.rank), _words(m.golfer), _move(m.old_points, m.points)]
                for m in moves
            ]
            yield md.table([">Place", "Golfer", ">Points"], rows)
        if review.sealed_entries and (review.standings or review.rules or review.puzzles):
            sealed = plural(review.sealed_entries, "entry")
            yield f"A review opens no seal, so this leaves out {sealed}."
        if review.board_files:
            yield _board_note(review)
        if self._was_cut:
            yield "Some of this report is left out for length; `golf review --json` has it all."
        yield _footer(review)

    def _first(self, items: Sequence[T]) -> Sequence[T]:
        self._was_cut |= len(items) > self._most
        return items[: self._most]

    def _facts(self) -> Iterator[str]:
        review = self._review
        for entry in sorted(review.entries, key=lambda entry: not entry.is_record):
            yield from _news(entry)
        for path in review.exposed:
            yield f"⚠️ An earlier commit here holds the plain {_name(path)}, so anyone can copy it."
        for path in review.misplaced:
            yield f"{_code(path)} is not judged: an entry goes in `solutions/<puzzle>/`."
        yield from (f"Withdraws {_name(path)}." for path in review.deleted)
        yield from (f"{_puzzle_change(each)}." for each in review.puzzles)
        for rule in review.rules:
            place = f"the rules of {_code(rule.puzzle)}" if rule.puzzle else "`golf.toml`"
            yield f"In {place}, {_code(rule.key)} goes from {_code(rule.old)} to {_code(rule.new)}."
        if any(rule.key.startswith(("python", "languages.")) for rule in review.rules):
            yield "A review does not try another Python, or changed languages."
        alters_rules = review.changes_config or any(p.change != "added" for p in review.puzzles)
        is_whole = all(problem.kind != "broken-file" for problem in review.problems)
        if alters_rules and is_whole and not review.breaks:
            yield "No ranked entry fails under the changed rules and cases."
        if review.untried and not review.entries:
            yield (
                f"A review does not try {some(map(_code, review.untried))}. Read that first: a "
                "merged workflow or harness decides the verdicts, and sees an open round’s key."
            )

    def _problems(self) -> Iterator[str]:
        for kind, (title, _) in PROBLEMS.items():
            if found := [problem for problem in self._review.problems if problem.kind == kind]:
                items = [
                    f"- {_code(path)}" + (f": {_words(problem.cause)}" if problem.cause else "")
                    for problem in found
                    for path in problem.paths
                ]
                lead = f"**{title}.** {md.text(advice(found[0], self._review.author))}"
                lines = ["[!CAUTION]", lead, "", *self._first(items)]
                yield "\n".join(f"> {line}".rstrip() for line in lines)

    def _entries(self) -> Iterator[str]:
        entries = self._first(sorted(self._review.entries, key=lambda entry: not entry.fails))
        if entries:
            units = {f">{entry.unit.title()}s" for entry in entries}
            columns = ["Entry", "Verdict", units.pop() if len(units) == 1 else ">Score", ">Place"]
            columns += ["Overtakes"] * any(entry.overtakes for entry in entries)
            yield md.table(columns, [_row(entry)[: len(columns)] for entry in entries])
        for entry in entries:
            if entry.fails and entry.failure:
                yield f"### {_code(entry.path)}"
                yield f"**{entry.verdict}**: {_why(entry.failure)}"
                yield _case_to_add(entry.case_to_add) if entry.case_to_add else ""

    def _effects(self) -> Iterator[str]:
        review = self._review
        if review.breaks:
            yield f"### ⚠️ {plural(len(review.breaks), 'entry')} would break"
        for each in self._first(review.breaks):
            summary = f"{_code(each.path)}, rank {each.old_rank} today: <b>{each.verdict}</b>"
            yield md.folded(summary, f"Why: {_why(each.failure)}".strip() if each.failure else "")
        if review.revives:
            yield f"### {plural(len(review.revives), 'entry')} would come back"
            rows = [[_code(e.path), e.old_verdict, _move(None, e.rank)] for e in review.revives]
            yield md.table(["Entry", "Verdict today", ">Rank"], self._first(rows))
        if review.recounts:
            yield f"### {plural(len(review.recounts), 'entry')} would be counted otherwise"
            rows = [
                [_code(each.path), _move(each.old_score, each.score)] for each in review.recounts
            ]
            yield md.table(["Entry", ">Score"], self._first(rows))


def _news(entry: Submission) -> Iterator[str]:
    name = _name(entry.path)
    if entry.verdict == "sealed":
        yield f"{name} is sealed, so it is judged after the merge. Its size and armour are fine."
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
        is_own = _golfer(entry.old_path) == _golfer(entry.path)
        history = "and keeps its history" if is_own else "whose history stays with that golfer"
        yield f"{name} was {_name(entry.old_path)}, {history}."
    if entry.sealed and entry.identical_to:
        yield (
            f"⚠️ {name} is the same seal as {_name(entry.identical_to)}. "
            "It counts only for the golfer who is named inside it."
        )
    elif earlier := entry.copy_of or entry.identical_to:
        yield f"{name} is the same as {_name(earlier)}, entered earlier."


def _standing(entry: Submission, score: int) -> str:
    line = f"{_name(entry.path)} passes with **{plural(score, entry.unit)}**"
    if entry.is_record and (old := entry.old_record):
        line += f", {old.score - score:,} fewer than {_whose(old)}"
    elif entry.place and (ahead := entry.next_ahead):
        line += f". Save {plural(score - ahead.score + 1, entry.unit)} to pass {_whose(ahead)}"
        line += ", which came earlier" * (ahead.score == score)
    if entry.par is not None:
        over = score - entry.par
        line += ". That is " + f"{abs(over):,} {'over' if over > 0 else 'under'} " * bool(over)
        line += "par"
    return f"{line}."


def _puzzle_change(each: PuzzleChange) -> str:
    name = _code(each.puzzle)
    if each.change != "changed":
        return f"{'Adds' if each.change == 'added' else 'Removes'} the puzzle {name}"
    counts = {"adds": each.cases_added, "removes": each.cases_removed}
    edits = [f"{verb} {plural(count, 'case')}" for verb, count in counts.items() if count]
    edits += [f"edits its {_words(program)}" for program in each.programs[:2]]
    return f"Changes the puzzle {name}" + f": {', '.join(edits)}" * bool(edits)


def _row(entry: Submission) -> list[str]:
    earlier = (f"~~{score}~~" for score in entry.history[-_MOST_SCORES:] if entry.rank)
    passed = (f"{_words(rival.golfer)} ({rival.score})" for rival in entry.overtakes)
    sign = "❌" if entry.fails else "✅" if entry.verdict == "pass" else "🔒"
    return [
        _name(entry.path),
        f"{sign} {entry.verdict}",
        " ".join([*earlier, _move(None, entry.score)]),
        _move(entry.old_place if entry.place else None, entry.place),
        some(passed),
    ]


def _why(failure: Failure) -> str:
    case = "" if failure.case is None else f"case “{_words(failure.case)}”, "
    return f"{case}{_words(failure.message)}\n\n{failure_block(failure)}".rstrip()


def _case_to_add(case: CaseFile) -> str:
    if len(case.text) > _MOST_CASE_CHARS:
        return "The case is too long to show here; `golf review --json` has it, ready to add."
    # Only a string can hold it, and there the escape means the same.
    text = case.text.rstrip("\n").replace(RUNNER_COMMAND, "##\\u005b")
    language = "json" if case.path.endswith(".json") else "toml"
    return (
        "No shared case catches this. To close the gap, save this as "
        f"{_code(case.path)} in a pull request of its own:\n\n{md.code_block(text, language)}"
    )


def _board_note(review: Review) -> str:
    in_folder = any(path != SCOREBOARD for path in review.board_files)
    paths = [SCOREBOARD] * (SCOREBOARD in review.board_files) + [FOLDER] * in_folder
    fork = review.merge_base[:12] if review.merge_base.isalnum() else "main"
    return (
        "> [!TIP]\n"
        "> This also changes the board, as `make score` does. No harm done, but the main branch "
        f"regenerates `{SCOREBOARD}` after each merge, so yours may conflict. To leave it out:\n"
        ">\n> ```sh\n"
        f"> git restore --source={fork} --staged --worktree -- {' '.join(paths)}\n"
        '> git commit -m "Leave the board out" && git push\n'
        "> ```"
    )


def _footer(review: Review) -> str:
    facts = [f"{_code(review.head[:7])} against {_code(review.base[:7])}"]
    if review.entries or review.breaks:
        facts.append(some(_words(" ".join(pair)) for pair in review.runtimes.items()))
    if fresh := max((entry.fresh_cases for entry in review.entries), default=0):
        facts.append(f"{plural(fresh, 'fresh input')} from {_code(f'--seed {review.seed}')}")
    return f"<sub>Reviewed {' · '.join(facts)}</sub>"


def _words(text: str) -> str:
    return md.text(clip(text, _MOST_CHARS))


def _code(text: str) -> str:
    return f"<code>{_words(text)}</code>"


def _name(entry_path: str) -> str:
    return _code(entry_path.partition("/")[2])


def _golfer(entry_path: str) -> str:
    return entry_path.rpartition("/")[2].partition(".")[0].casefold()


def _whose(rival: Rival) -> str:
    return f"{_words(rival.golfer)}’s {rival.score:,}"


def _move(old: int | None, new: int | None) -> str:
    """An arrow and no sign, since fewer is better in one column and worse in the next."""
    now = "–" if new is None else f"**{new:,}**"
    return now if old is None or old == new else f"{old:,} → {now}"
