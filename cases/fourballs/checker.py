"""Fourballs: play the five days, and see who meets whom."""

from itertools import combinations

GOLFERS = [str(number) for number in range(16)]


def check(given: None, expected: str | None, output: str, source: bytes) -> str | None:
    """Return None if everyone plays each day and no two meet twice, or else why not."""
    numbers = output.split()
    for number in numbers:
        if number not in GOLFERS:
            return f"The output has {number[:20]!r}, which is not a golfer from 0 to 15."
    if len(numbers) != 80:
        return f"A plan has 80 numbers, and the output has {len(numbers)}."

    met_on: dict[tuple[str, str], int] = {}
    for day in range(1, 6):
        field = numbers[16 * (day - 1) : 16 * day]
        for golfer in GOLFERS:
            if golfer not in field:
                return f"Golfer {golfer} doesn't play on day {day}."
        for start in range(0, 16, 4):
            group = sorted(field[start : start + 4], key=int)
            for one, other in combinations(group, 2):
                earlier = met_on.setdefault((one, other), day)
                if earlier != day:
                    return f"Golfers {one} and {other} meet on day {earlier} and on day {day}."
    return None
