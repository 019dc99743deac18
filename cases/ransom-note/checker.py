"""Ransom note: cut the note out of the entry's source, and compare what is left."""

from collections import Counter


def uncut(note: str, source: bytes) -> str:
    """Return the characters of the note that the source cannot supply."""
    stock = Counter(map(chr, source))
    left = ""
    for character in note:
        if stock[character]:
            stock[character] -= 1
        else:
            left += character
    return left


def check(given: str, expected: str | None, output: str, source: bytes) -> str | None:
    """Return None if the output is what is left of the note, or else why not."""
    left = uncut(given, source)
    if output == left:
        return None
    for character in dict.fromkeys(output + left):
        if character not in given:
            return f"The output has {character!r}, which is not in the note."
        due, found = left.count(character), output.count(character)
        if found != due:
            return (
                f"The note has {given.count(character)} of {character!r} and the source has "
                f"{source.count(ord(character))}, so the output should have {due}, not {found}."
            )
    at = next(at for at in range(len(left)) if output[at] != left[at])
    return (
        f"The right characters are left, but number {at + 1} should be {left[at]!r}, "
        f"not {output[at]!r}: cut from left to right, and keep the note's order."
    )
