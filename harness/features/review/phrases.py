"""This module words the parts of a review. Each function makes users' text safe for Markdown."""

from harness.features.review.findings import (
    Problem,
    ProblemKind,
    PuzzleChange,
    Review,
    RoundChange,
    Submission,
)
from harness.pages import markdown as md
from harness.text import clip, every_blank_shown, plural, some

PROBLEMS: dict[ProblemKind, tuple[str, str]] = {
    "broken-file": (
        "A file is broken",
        "Nothing can be judged by it. Mend it, check with golf verify, and push again.",
    ),
    "failing-entry": (
        "An entry does not pass",
        "Only an entry that is known to pass is ranked.",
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
"""Each kind of problem has a title and a piece of advice, both in plain text."""

_MOST_CHARS = 300


def advice(problem: Problem, author: str | None) -> str:
    _, text = PROBLEMS[problem.kind]
    return text.format(author=clip(author or ""))


def words(text: str) -> str:
    return md.text(clip(text, _MOST_CHARS))


def code(text: str) -> str:
    return f"<code>{words(every_blank_shown(text))}</code>"


def entry_name(path: str) -> str:
    """Name a file that the pull request itself touches."""
    return code(path.partition("/")[2])


def golfer_of(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def unlabelled(path: str) -> str:
    """Name another's entry without its label, which may give the trick away. This is plain text."""
    puzzle = path.rpartition("/")[0].rpartition("/")[2]
    return f"{golfer_of(path)}’s entry for {puzzle}"


def puzzle_change(change: PuzzleChange) -> str:
    name = code(change.puzzle)
    if change.change == "added":
        return f"Adds the puzzle {name}"
    if change.change == "removed":
        return f"Removes the puzzle {name}"
    edits = []
    if change.cases_added:
        edits.append(f"adds {plural(change.cases_added, 'case')}")
    if change.cases_removed:
        edits.append(f"removes {plural(change.cases_removed, 'case')}")
    edits += [f"edits its {words(program)}" for program in change.programs[:2]]
    if not edits:
        return f"Changes the puzzle {name}"
    return f"Changes the puzzle {name}: {', '.join(edits)}"


def headline(review: Review) -> str:
    """Say what happened, in the one line that a notification shows."""
    if review.problems:
        return f"❌ Not ready to merge: {_first_problem(review)}"
    if review.misplaced:
        return "⚠️ Is an entry in the wrong folder?"
    if review.entries:
        return _entries_headline(review)
    if review.rounds:
        return _round_headline(review.rounds[0])
    return _changes_headline(review)


def _first_problem(review: Review) -> str:
    kind = review.problems[0].kind
    failing = [entry for entry in review.entries if entry.fails]
    if kind != "failing-entry" or not failing:
        title, _ = PROBLEMS[kind]
        return title[0].lower() + title[1:]
    entry = failing[0]
    if entry.is_undecided:
        return f"{entry_name(entry.path)} could not be judged ({entry.verdict})"
    return f"{entry_name(entry.path)} does not pass ({entry.verdict})"


def _entries_headline(review: Review) -> str:
    best = min(
        review.entries,
        key=lambda entry: (not entry.is_record, entry.place is None, entry.rank or 1 << 63),
    )
    sign, news = _entry_news(best, review)
    if best.ignores_input:
        sign = "⚠️"
    if len(review.entries) > 1:
        news += f" (and {plural(len(review.entries) - 1, 'other entry')})"
    return f"{sign} {news}"


def _entry_news(entry: Submission, review: Review) -> tuple[str, str]:
    """Return a sign, and the most important thing that there is to say of an entry."""
    title = words(entry.title or entry.puzzle)
    if entry.score is None or entry.rank is None:
        return "🔒", f"Sealed entry for {title}: its score comes from the gate"
    scored = f"{title}: {entry.score:,}"
    record = entry.old_record
    if entry.earns_nothing:
        return "⚠️", f"A copy earns nothing on {scored}"
    if any(setback.path == entry.old_path for setback in review.setbacks):
        return "⚠️", f"Longer than before on {scored}"
    if entry.is_record and record:
        return "🏆", f"New record on {scored}, {record.score - entry.score:,} fewer"
    if entry.is_record:
        return "🏆", f"First record on {scored}"
    if entry.place is None:
        return "✅", f"Another idea for {scored}"
    if entry.place == 1 and record and record.golfer.casefold() != entry.golfer.casefold():
        return "✅", f"Ties the record on {scored}"
    if entry.place > 1 and record and entry.score > record.score:
        scored += f", {entry.score - record.score:,} behind the record"
    if entry.place == entry.old_place:
        return "✅", f"Keeps place {entry.place} on {scored}"
    return "✅", f"Place {entry.place} on {scored}"


def _round_headline(change: RoundChange) -> str:
    line = f"🏁 The round {words(change.name)} is {change.change}"
    winners = [words(each.golfer) for each in change.standings if each.rank == 1]
    if len(winners) > 1:
        return f"{line}: {some(winners)} share the win"
    if winners:
        return f"{line}: {winners[0]} wins"
    return line


def _changes_headline(review: Review) -> str:
    changes = [puzzle_change(each) for each in review.puzzles]
    if review.changes_config:
        changes.append("Changes `golf.toml`")
    changes += [f"Withdraws {entry_name(path)}" for path in review.deleted]
    if not changes:
        return "✅ No entries or puzzles to review"
    line = changes[0]
    if len(changes) > 1:
        line += f" (and {plural(len(changes) - 1, 'more change')})"
    effects = _effects(review)
    if not effects:
        return f"✅ {line}"
    line += f"; that {' and '.join(effects)}"
    if review.puzzles or review.changes_config:
        return f"⚠️ {line}"
    return f"✅ {line}"


def _effects(review: Review) -> list[str]:
    counts = {
        "breaks": len(review.breaks),
        "revives": len(review.revives),
        "recounts": len(review.recounts),
    }
    effects = [f"{verb} {plural(count, 'entry')}" for verb, count in counts.items() if count]
    if review.standings and not effects:
        return ["moves the standings"]
    return effects
