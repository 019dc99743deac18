"""An engine is all that the judge knows of running code: an order goes in, and facts come out.

The command's engine starts confined processes, and the site's runs in a browser. The judge reads
no clock and starts no thread of its own, so the same facts always lead it to the same verdict.
"""

from collections.abc import Callable, Iterator
from typing import Protocol, TypeVar

from harness.run.facts import Input, Job, Loaded, Order, Outcome, Questions, Stop
from harness.run.runtime import Runtime

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


class Pending(Protocol[T_co]):
    def result(self) -> T_co:
        """Wait for the result, or raise what kept it from coming."""


class Engine(Protocol):
    @property
    def size(self) -> int:
        """This many orders can run side by side."""

    def runtime(self, language: str) -> Runtime | None:
        """Return what runs a language's entries, or None if nothing here does."""

    def script_runtime(self) -> Runtime:
        """Return the Python that runs a puzzle's reference and checker."""

    def forks(self, runtime: Runtime) -> bool:
        """Tell whether a job may ask for "fast" runs, which the judge confirms by "plain" ones."""

    def now(self) -> float:
        """Return the time in seconds. It only groups work and ends searches, so 0 will do."""

    def inspect(self, job: Job, given: Input, *, stop: Stop | None, alone: bool) -> Loaded:
        """Run a source's top level, to see whether it reads its input or offers a function."""

    def start(
        self,
        order: Order,
        read: Callable[[Iterator[Outcome]], T],
        *,
        stop: Stop | None,
        alone: bool,
    ) -> Pending[T]:
        """Carry an order out, and let `read` make the result from its outcomes as they come.

        There is an outcome for each input, call or request. Those of one process end early when
        it does or at a limit, and the last one then says why. What `read` has not taken when it
        returns need not run. `read` may be called on any thread, and as late as in `result`.

        The judge starts all the orders that may run side by side before it waits for the first.
        An order that runs `alone` shares the machine with no other. Once `stop` is set, the
        result may be `Stopped`.
        """

    def ask_aside(self, questions: Questions, *, stop: Stop | None) -> list[Outcome]:
        """Answer at once, out of the entry's reach. Only a `read` calls this, for the checker."""
