import pytest

from harness.features.site.puzzle_page import special_characters
from harness.repository import Repository


@pytest.mark.parametrize(
    "case",
    [
        {"input": "é", "output": "――a"},
        {"argv": ["é"], "output": "――\\u"},
        {"args": ["é"], "returns": ["――"]},
    ],
)
def test_the_characters_of_any_kind_of_case_are_offered(repo, case):
    repo.puzzle(cases=[case])
    assert special_characters(Repository(repo.root).suite("reverse")) == ["―", "é"]
