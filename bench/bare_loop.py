"""A team would write this in five minutes: one process, with no confinement and no limits.

Run it as `python bare_loop.py TASKS ENTRIES`. Its last line is the number of entries that pass.
"""

import json
import sys
from pathlib import Path
from typing import Any


def passes(task: Path, entry: Path) -> bool:
    namespace: dict[str, Any] = {}
    exec(entry.read_bytes(), namespace)
    groups = json.loads(task.read_bytes())
    return all(
        json.loads(json.dumps(namespace["p"](example["input"]))) == example["output"]
        for group in ("train", "test", "arc-gen")
        for example in groups.get(group, ())
    )


if __name__ == "__main__":
    tasks, entries = map(Path, sys.argv[1:])
    pairs = [(task, entries / f"{task.stem}.py") for task in sorted(tasks.iterdir())]
    print(f"\n{sum(passes(task, entry) for task, entry in pairs if entry.exists())}")
