"""This module runs a small program in the tests' own process."""

import io
import sys
from functools import partial

from harness.shorten.goal import Goal

VERSION = sys.version_info[:2]
JUDGED = Goal(len, VERSION)
PROVEN = Goal(len, VERSION, trusts=("proven",))
BLIND = Goal(len, VERSION, trusts=("proven", "judged", "blind"))


def behaviour(source, stdin="1\na b\n"):
    """Return what it prints, and the kind of error that ends it. A loop is cut off."""
    printed, lines, fuel = io.StringIO(), io.StringIO(stdin), iter(range(20_000))

    def trace(frame, *_):
        if frame.f_code.co_filename != "<string>":
            return None
        next(fuel)
        return trace

    own = {"print": partial(print, file=printed), "input": lambda: lines.readline().rstrip("\n")}
    own |= {"open": lambda _: lines, "exit": sys.exit}
    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        exec(source, {"__name__": "__main__", "__builtins__": __builtins__ | own})
    except SystemExit:
        pass
    except Exception as error:
        return printed.getvalue(), type(error)
    finally:
        sys.settrace(earlier)
    return printed.getvalue(), None
