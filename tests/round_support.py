"""These helpers make rounds and seals, without the command where that adds nothing."""

from harness.entry.seal import new_key, public_key_of, seal

KEY = new_key()
WITH_KEY = {"GOLF_ROUND_KEYS": KEY}
ROUND = "rounds/spring.toml"


def round_file(*puzzles, key=KEY, deadline=None):
    listed = ", ".join(f'"{name}"' for name in puzzles or ["reverse"])
    until = f"deadline = {deadline}\n" if deadline else ""
    return f'puzzles = [{listed}]\n{until}public_key = "{public_key_of(key)}"\n'


def sealed_path(name, puzzle="reverse"):
    return f"solutions/{puzzle}/{name}.py.age"


def sealed(name, source, puzzle="reverse", key=KEY):
    """Return a sealed entry, as the files of a commit."""
    armour = seal(puzzle, name.partition(".")[0], source.encode(), public_key_of(key))
    return {sealed_path(name, puzzle): armour}


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path: path.read_bytes() for path in files}
