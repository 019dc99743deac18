"""A repository with one of everything that a site shows: kinds of case, rounds, and a vandal."""

import base64
from datetime import UTC, datetime, timedelta

from harness.entry.seal import new_key
from tests.git_support import commit
from tests.round_support import KEY, round_file, sealed
from tests.support import REVERSE_REFERENCE

ADDRESS = "https://github.com/owner/contest"
RECORD = "print(input()[::-1])"
RUNNER_UP = "text=input()\nprint(text[::-1])"
LATIN = b"#coding:L1\nprint(input()[::-1],end='\xe9\xff\x01'[3:])"
LABEL = "slicetrick"
SEALED = "print(input()*2)#hushhush"
ROUND_ANSWERS = {"anna": "print(input().upper())", "bob": "s=input();print(s.upper())"}
WITHHELD = "model solution"

ATTACK = "window.attacked=1"
TAG = f"<img src=x onerror={ATTACK}>"
VANDAL = "<img src=x onerror=attacked=1>"
ODD_PUZZLE = "a #1 & 'b' 50%?"
PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
SVG = f"""<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="{ATTACK}">
<script>{ATTACK}</script><image href="https://example.invalid/a.png"/></svg>"""
HOSTILE_STATEMENT = f"""\
# Vandal

<script>{ATTACK}</script>{TAG.replace("src=x", "alt=x src=x")}
<iframe src="https://example.invalid/"></iframe><style>body{{display:none}}</style>
<a id="enter" href="javascript:{ATTACK}">enter</a><div id="result" data-verdict="pass"></div>
<form><input type="file"></form><meta http-equiv="refresh" content="0;https://example.invalid/">
<img alt="remote" src="https://example.invalid/b.png"><svg onload="{ATTACK}"></svg>

![drawing](art/drawing.svg) ![pixel](pixel.gif) ![remote](https://example.invalid/c.png)
"""
STATEMENT = """\
# Reverse

Print a line **backwards**.

### Examples

| Input | Output |
|---|--:|
| `ab` | `ba` |

```text
a line that is much too long for a phone, so that its box has to scroll sideways to show it all
```

See [the cases](cases.json) and [Bars](../bars/README.md).
"""


def furnish(repo):
    """Fill a repository, and return the environment that opens its open round."""
    rules = 'title = "Reverse"\nsurprise_cases = 5\npar.python = 25\n'
    repo.puzzle(rules=rules, reference=REVERSE_REFERENCE)
    repo.puzzle("bars", [{"output": "―| \n🦆"}], 'title = "Bars"\n')
    grids = {"args": [[[1, 2], [3, 4]]], "returns": [[3, 4], [1, 2]]}
    repo.puzzle("flip", [grids], "limits.seconds = 1\n")
    repo.puzzle("shout", [("ab", "AB")])
    repo.puzzle("twice", [("ab", "abab")])
    repo.puzzle(ODD_PUZZLE, [{"name": TAG, "input": TAG, "output": "x"}], f'title = "{TAG}"\n')
    old_key = new_key()
    closed = {"rounds/winter.toml": round_file("shout", key=old_key)}
    for golfer, source in ROUND_ANSWERS.items():
        closed |= sealed(golfer, source, "shout", old_key)
    settings = f'name = "The {TAG} cup"\nrepository = "{ADDRESS}"\norder = ["reverse", "bars"]\n'
    commit(repo, closed | {"golf.toml": settings})
    repo.golf("round", "close", "winter", "--unconfined", env={"GOLF_ROUND_KEYS": old_key})
    deadline = (datetime.now(UTC) + timedelta(days=3, hours=12)).isoformat(timespec="seconds")
    files = {
        "cases/reverse/README.md": STATEMENT,
        "cases/reverse/notes.md": WITHHELD,
        f"cases/{ODD_PUZZLE}/README.md": HOSTILE_STATEMENT,
        f"cases/{ODD_PUZZLE}/art/drawing.svg": SVG,
        f"cases/{ODD_PUZZLE}/pixel.gif": PIXEL,
        f"solutions/{ODD_PUZZLE}/{VANDAL}.py": f"print('x')#</script></pre>{TAG}",
        f"solutions/reverse/house.{LABEL}.py": RECORD,
        "solutions/reverse/anna.py": RUNNER_UP,
        "solutions/reverse/bob.py": LATIN,
        "rounds/spring.toml": round_file("twice", deadline=deadline),
    }
    commit(repo, files | sealed(f"anna.{LABEL}", SEALED, "twice"))
    (repo.root / "solutions/twice/bob.py").write_text(SEALED)  # Its golfer has yet to seal it.
    return {"GOLF_ROUND_KEYS": KEY}
