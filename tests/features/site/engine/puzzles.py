"""Puzzles on which the page's verdicts are held against the command's."""

import json
import subprocess
import venv
from concurrent.futures import ThreadPoolExecutor

from tests.support import FIXTURES, REVERSE_REFERENCE

TIGHT = "[limits]\nseconds = 2\nmemory_mib = 64\noutput_kib = 8\nsource_kib = 1"
_ENDLESS = 'allow = { endless = true, gives = ["lines"] }'
IDIOMS = json.loads((FIXTURES / "idioms.json").read_text())
INPUTS = sorted({idiom["inputs"][-1] for idiom in IDIOMS})

# Each source has an output of its own, so a checker looks it up.
_CHECKER = """
OUTPUTS = {outputs!a}

def check(given, expected, output, source):
    if output != OUTPUTS[source]:
        return f"a real run prints {{OUTPUTS[source]!a}}"
"""


def idioms_for(text):
    return {
        idiom["name"]: idiom["source"].encode("latin-1" if idiom.get("latin1") else "utf-8")
        for idiom in IDIOMS
        if idiom["inputs"][-1] == text
    }


def write_idioms(repo, number):
    """Write the puzzle that expects of each idiom with one input what a real run prints."""
    text = INPUTS[number]

    def real_run(name):
        folder = repo.temp / "real" / name
        folder.mkdir(parents=True)
        (folder / "entry.py").write_bytes(sources[name])
        environment = {"LC_ALL": "C.UTF-8", "TZ": "UTC", "PYTHONHASHSEED": "1", "HOME": folder}
        environment["PYTHONUTF8"] = "1"
        command = [repo.temp / "bare/bin/python", "entry.py"]
        stdin = f"{text}\n".encode()
        done = subprocess.run(
            command, cwd=folder, env=environment, input=stdin, capture_output=True
        )
        return done.stdout.decode(errors="replace").removesuffix("\n")

    sources = idioms_for(text)
    with ThreadPoolExecutor(2) as threads:
        outputs = dict(zip(sources.values(), threads.map(real_run, sources), strict=True))
    repo.puzzle(f"idioms-{number}", [{"input": text}], 'forms = ["program"]\ncount.raw = true')
    repo.write(f"cases/idioms-{number}/checker.py", _CHECKER.format(outputs=outputs))


def write_all(repo):
    repo.puzzle(rules=f"surprise_cases = 8\n{TIGHT}", reference=REVERSE_REFERENCE)
    repo.puzzle("powers", [{"output": "1\n2\n4\n8"}], f"{_ENDLESS}\n{TIGHT}")
    repo.puzzle("hurried", rules="limits.seconds = 0.3")
    repo.puzzle("hidden", rules="allow.read_source = false")
    venv.create(repo.temp / "bare", symlinks=True)
    for number in range(len(INPUTS)):
        write_idioms(repo, number)
