"""Drone: a readable solution."""

GENERATIONS = 10


def parents(bee: str) -> list[str]:
    """Return the parents of an ancestor. A father is a drone, and so has only a mother."""
    if bee.endswith("father"):
        return [f"{bee}'s mother"]
    return [f"{bee}'s mother", f"{bee}'s father"]


def solve() -> str:
    """Return the ancestors that the judge reads."""
    ancestors: list[str] = []
    generation = ["mother"]
    for _ in range(GENERATIONS):
        ancestors += generation
        generation = [parent for bee in generation for parent in parents(bee)]
    return "\n".join(ancestors)
