"""Gossip: make the calls, and see who knows what."""


def check(given: str, expected: str | None, output: str, source: bytes) -> str | None:
    """Return None if the calls spread every secret and are few enough, or else why not."""
    heard = {friend: {friend} for friend in given}
    letters = "".join(output.split())
    for letter in letters:
        if letter not in heard:
            return f"The output has {letter!r}, which is not one of the friends."
    if len(letters) % 2:
        return f"The last call has only one friend, {letters[-1]}."

    calls, fewest = len(letters) // 2, 2 * len(given) - 4
    if calls != fewest:
        return f"{len(given)} friends need exactly {fewest} calls, and the output has {calls}."

    for number, (one, other) in enumerate(zip(letters[::2], letters[1::2], strict=True), 1):
        if one == other:
            return f"In call {number}, {one} is at both ends of the line."
        heard[one] = heard[other] = heard[one] | heard[other]

    for friend in given:
        for owner in given:
            if owner not in heard[friend]:
                return f"Friend {friend} never hears the secret of {owner}."
    return None
