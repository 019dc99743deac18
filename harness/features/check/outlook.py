"""This module tells an entry where it stands, and judges as few of its rivals as that needs."""

from collections.abc import Container, Mapping
from concurrent.futures import FIRST_COMPLETED, wait

from msgspec import Struct

from harness.board.board import target_of
from harness.board.copies import Copies, Original, original_of
from harness.board.prospect import GolferScore, Prospect, prospect
from harness.board.timeline import Line, Work, failing_works, lines_of, work
from harness.entry.entry import Entry
from harness.features.score.placing import with_rivals
from harness.features.score.published import published_scores
from harness.features.score.timeline import read_timeline, void_copies
from harness.judge.cache import Cache
from harness.judge.judge import Judge, outcome_of
from harness.judge.result import Result
from harness.notices import Progress, no_progress
from harness.repository import SOLUTIONS, Repository

_PATIENCE_SECONDS = 6
"""When no rival has got its verdict for this long, the place is given as a bound."""

Known = Mapping[Entry, Result | None]
"""These are the rivals' results so far."""


class Field(Struct, frozen=True):
    """A field is what an entry is up against in its puzzle and language."""

    rivals: tuple[Entry, ...] = ()
    """These are the other entries, and the earlier versions of copies, shortest first."""
    void: frozenset[Entry] = frozenset()
    """These rivals are copies that earn nothing."""
    originals: tuple[Original, ...] = ()
    published: tuple[GolferScore, ...] = ()
    """The board gave these scores to seals that cannot be opened here."""
    unknown_seals: int = 0
    """This many seals are by other golfers who have no public score."""
    doubtful: tuple[Entry, ...] = ()
    """If one of these originals fails, then a copy of it is none."""


class Outlook(Struct, frozen=True):
    prospect: Prospect
    unjudged: int
    """This many rivals have no verdict, and could change the place or the gap."""
    unknown_seals: int
    """This many seals are by other golfers who have no public score."""
    original: Original | None
    """The entry is a copy of this, and earns nothing."""
    record: int | None
    """This is the best score on the board, which the entry itself may be on."""


def judged_field(judge: Judge, entry: Entry) -> Field:
    """Return an entry's field, in which no original is known to fail."""
    field = field_of(judge.repository, entry, judge.cache)
    if not field.doubtful:
        return field
    suite = judge.repository.suite(entry.puzzle)
    done, _ = wait([judge.start(each, suite) for each in field.doubtful], _PATIENCE_SECONDS)
    failing = failing_works(filter(None, map(outcome_of, done)))
    if not failing:
        return field
    return field_of(judge.repository, entry, judge.cache, failing)


def field_of(
    repository: Repository, entry: Entry, cache: Cache | None, failing: Container[Work] = ()
) -> Field:
    today = with_rivals(repository, [entry])
    others = [
        each
        for each in today
        if each.path != entry.path and each.language == entry.language and not each.fault
    ]
    rivals = [each for each in others if each.score is not None]
    unopened = [each for each in others if each.score is None]
    published = []
    if unopened:
        by_language = published_scores(repository.root).get(entry.puzzle, {})
        published = by_language.get(entry.language or "", [])
    scored = {entry.owner, *(each.golfer.casefold() for each in published)}
    unknown = sum(seal.owner not in scored for seal in unopened)
    copies, lines = _copies_among(repository, entry, today, cache, failing)
    void = [rival for rival in rivals if copies.original_of(rival)]
    for copy in void:
        own = (each for each in lines[copy.path] if not copies.original_of(each))
        rivals += {work(each): each for each in own}.values()
    rivals.sort(key=_score)
    originals = tuple(copies.originals.values())
    doubtful = tuple(copies.doubtful_originals([entry, *void]))
    return Field(tuple(rivals), frozenset(void), originals, tuple(published), unknown, doubtful)


def _copies_among(
    repository: Repository,
    entry: Entry,
    today: list[Entry],
    cache: Cache | None,
    failing: Container[Work],
) -> tuple[Copies, dict[str, Line]]:
    """Find the copies and the lines, and ask git only if there is anybody to copy."""
    if all(each.owner == entry.owner or each.score is None for each in today):
        return Copies(), {}
    timeline = read_timeline(repository, today, cache)
    copies = void_copies(repository, timeline, entry.puzzle, cache, failing)
    return copies, lines_of(timeline.versions.get(entry.puzzle, []))


def judge_rivals(
    judge: Judge, entry: Entry, field: Field, progress: Progress = no_progress
) -> Known:
    """Judge the rivals that matter, but do not wait for slow ones."""
    known: dict[Entry, Result | None] = {}
    while wanted := [each for each in _undecided(entry, field, known) if each not in known]:
        suite = judge.repository.suite(entry.puzzle)
        futures = {rival: judge.start(rival, suite) for rival in wanted}
        running = set(futures.values())
        with progress("Judging rivals", len(running)) as advance:
            while running:
                done, running = wait(running, _PATIENCE_SECONDS, FIRST_COMPLETED)
                if not done:
                    break
                advance(len(done))
        known |= {rival: outcome_of(future) for rival, future in futures.items()}
        if running:
            break
    return known


def outlook_of(repository: Repository, result: Result, field: Field, known: Known) -> Outlook:
    """Place an entry that was counted, as if it passed. It judges nothing."""
    entry = result.entry
    scores = [
        GolferScore(rival.golfer, _score(rival))
        for rival in _hopefuls(field, known)
        if _has_verdict(known.get(rival))
    ]
    scores += field.published
    original = None
    if entry.fault is None and entry.score is not None:
        failing = failing_works(filter(None, known.values()))
        originals = (each for each in field.originals if work(each.entry) not in failing)
        original = original_of(entry, originals)
    on_the_board = [each.score for each in scores]
    if result.passed and original is None and _is_entered(repository, entry):
        on_the_board.append(result.score)
    puzzle = repository.puzzle(entry.puzzle)
    target = target_of(repository.config, puzzle, entry.language or "", scores)
    return Outlook(
        prospect=prospect(target, _score(entry), entry.golfer),
        unjudged=sum(each.owner != entry.owner for each in _undecided(entry, field, known)),
        unknown_seals=field.unknown_seals,
        original=original,
        record=min(on_the_board, default=None),
    )


def _is_entered(repository: Repository, entry: Entry) -> bool:
    is_in_place = entry.path.startswith(f"{SOLUTIONS}/{entry.puzzle}/")
    return is_in_place and repository.admit(entry).fault is None


def _hopefuls(field: Field, known: Known) -> list[Entry]:
    """Return each golfer's shortest rival that counts and is not known to fail."""
    hopefuls: dict[str, Entry] = {}
    for rival in field.rivals:
        result = known.get(rival)
        has_failed = result is not None and _has_verdict(result) and not result.passed
        if rival not in field.void and not has_failed:
            hopefuls.setdefault(rival.owner, rival)
    return list(hopefuls.values())


def _undecided(entry: Entry, field: Field, known: Known) -> list[Entry]:
    """Return the rivals without a verdict that may be ahead, level, or the next behind."""
    hopefuls = _hopefuls(field, known)
    best_other = min((_score(each) for each in hopefuls if each.owner != entry.owner), default=0)
    reach = max(_score(entry), best_other)
    return [
        rival for rival in hopefuls if _score(rival) <= reach and not _has_verdict(known.get(rival))
    ]


def _has_verdict(result: Result | None) -> bool:
    return result is not None and result.verdict != "skipped"


def _score(entry: Entry) -> int:
    return entry.score or 0
