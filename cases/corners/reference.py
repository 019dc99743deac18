"""Corners: a readable solution."""

View = tuple[int, int, int]


def turns(view: View) -> set[View]:
    """Return the views after a spin on the table, and after a twist about the near corner."""
    top, left, right = view
    return {(top, right, 7 - left), (left, right, top)}


def solve() -> str:
    """Return every view that turning the die can reach."""
    views: set[View] = set()
    new = {(1, 2, 3)}
    while new:
        views |= new
        new = {turned for view in new for turned in turns(view)} - views
    return "\n".join(f"{top} {left} {right}" for top, left, right in sorted(views))
