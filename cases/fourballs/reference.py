"""Fourballs: a readable solution."""

from itertools import combinations

GOLFERS = range(16)
GROUPS = 20

Group = tuple[int, ...]


def complete(plan: list[Group]) -> list[Group] | None:
    """Return a whole plan that begins with these groups, or None if there is none."""
    if len(plan) == GROUPS:
        return plan
    met = {pair for group in plan for pair in combinations(group, 2)}
    today = plan[len(plan) // 4 * 4 :]
    first, *others = [golfer for golfer in GOLFERS if all(golfer not in group for group in today)]
    for partners in combinations(others, 3):
        group = (first, *partners)
        if met.isdisjoint(combinations(group, 2)):
            whole = complete([*plan, group])
            if whole:
                return whole
    return None


def solve() -> str:
    """Return the first plan that trial and error finds, with a line for each day."""
    plan = complete([])
    assert plan
    groups = [" ".join(f"{golfer:2}" for golfer in group) for group in plan]
    return "\n".join("    ".join(groups[start : start + 4]) for start in range(0, GROUPS, 4))
