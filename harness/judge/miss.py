"""A miss is a case that was not answered rightly, before anything is said about it."""

from msgspec import Struct

from harness.judge.result import Substitutes
from harness.puzzle.kinds import Case, Gives
from harness.run.facts import Outcome


class Miss(Struct, frozen=True):
    position: int
    """This many cases came before it in its run."""
    case: Case
    outcome: Outcome
    substitutes: Substitutes = ()
    expected: str | None = None
    """This is the case's answer, with those substitutes."""
    check: Outcome | None = None
    """This is the checker's outcome, if it was asked."""
    gives: Gives | None = None
    """A function's result was read in this shape."""

    @property
    def has_other_type(self) -> bool:
        """Tell whether the result was refused for its type, and not for something that it holds."""
        return self.outcome.unusable.isidentifier()

    @property
    def is_undecided(self) -> bool:
        """Tell whether the checker was asked and gave no opinion, so the answer may be right."""
        if self.check is None:
            return False
        gave_nothing = not self.outcome.stdout and self.outcome.returned is None
        if self.outcome.crashed and gave_nothing and self.expected != "":
            return False
        return self.check.returned is None or self.check.limit is not None

    @property
    def outcomes(self) -> list[Outcome]:
        """List the entry's outcome, and the checker's if it was asked."""
        if self.check is None:
            return [self.outcome]
        return [self.outcome, self.check]

    @property
    def ran_out_of_time(self) -> bool:
        return self.outcome.ran_out_of_time

    @property
    def may_be_the_machine(self) -> bool:
        return any(outcome.may_be_the_machine for outcome in self.outcomes)
