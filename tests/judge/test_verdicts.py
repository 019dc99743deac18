"""Each file under fixtures/verdicts/<verdict>/ must get that verdict, on both engines."""

import pytest

from tests.support import FIXTURES, REVERSE_REFERENCE

LIMITS = "[limits]\nseconds = 0.5\nmemory_mib = 64\noutput_kib = 8\nsource_kib = 1"


@pytest.mark.parametrize("engine", ["fast", "plain"])
@pytest.mark.parametrize("verdict", sorted(path.name for path in (FIXTURES / "verdicts").iterdir()))
def test_fixtures_get_the_verdict_they_are_filed_under(repo, verdict, engine):
    surprises = 8 if verdict == "wrong" else 0  # They are what catches a hard-coded entry.
    repo.puzzle(rules=f"surprise_cases = {surprises}\n{LIMITS}", reference=REVERSE_REFERENCE)
    sources = {file.stem: file.read_bytes() for file in (FIXTURES / "verdicts" / verdict).iterdir()}
    sources["honest"] = "print(input()[::-1])"

    judged = repo.judge(sources, "--engine", engine)

    assert {name: entry["verdict"] for name, entry in judged.items()} == {
        **dict.fromkeys(sources, verdict),
        "honest": "pass",
    }
    for name, entry in judged.items():
        assert (
            (entry["rank"] is None)
            == (entry["failure"] is not None)
            == (entry["verdict"] != "pass")
        )
        if name.startswith(("program-", "function-")):
            assert entry["form"] == name.partition("-")[0], name
