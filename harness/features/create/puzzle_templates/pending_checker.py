"""This checker is still to be written: make `check` do what the package's validator does.

Until then it passes the package's own answers. Any other may be right too, so it is unjudged.
"""

VALIDATOR = ""
MINDS_SPACE = False


def check(given: str | None, expected: str, output: str, source: bytes) -> str | None:
    """Return None if the output is right, or else a sentence that says why not."""
    if output == expected:
        return None
    # Only ASCII has white space here, so the words are split as bytes.
    words = output.encode(errors="backslashreplace").split()
    if not MINDS_SPACE and words == expected.encode().split():
        return None
    raise NotImplementedError(
        "This is not the package's own answer, but it may be right all the same: "
        f"checker.py must be rewritten to do what {VALIDATOR} does."
    )
