"""The reference cases meet their tolerances, and docs/verification.md says what they give today."""

import re

import pytest

from verification.cases import CASES
from verification_page import PAGE, page, section

STALE = "docs/verification.md is out of date: run scripts/verification_page.py"


def published_sections():
    parts = re.split(r"\n(?=## )", PAGE.read_text(encoding="utf-8"))
    return {part.splitlines()[0].removeprefix("## "): part for part in parts}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.solve.__name__)
def test_case_meets_its_reference_as_published(heatsim, case):
    rows = case.solve(heatsim)
    assert rows
    assert [row for row in rows if not abs(row.error) <= row.tolerance] == []
    assert section(case, rows) == published_sections().get(case.title), STALE


def test_page_holds_these_cases_and_no_others():
    sections = published_sections()
    assert PAGE.read_text(encoding="utf-8") == page(sections[case.title] for case in CASES), STALE
