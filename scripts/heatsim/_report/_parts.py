"""The blocks of which a page is made. They hold plain text, which the template escapes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

MOST_ROWS = 200
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Paragraph(NamedTuple):
    text: str


class Listing(NamedTuple):
    text: str


class Facts(NamedTuple):
    items: Mapping[str, str]


class Picture(NamedTuple):
    caption: str
    uri: str
    inches: float | None = None  # its width, unless it fills the page's


class Table(NamedTuple):
    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    words: Sequence[int]  # the columns that hold words; the others hold numbers
    note: str
    footer: Sequence[Sequence[str]]


Block = Paragraph | Listing | Facts | Picture | Table


def table(
    caption: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[str]],
    words: Sequence[int] = (0,),
    note: str = "",
    footer: Sequence[Sequence[str]] = (),
) -> list[Block]:
    """Leaves out empty columns, and is an empty list without rows."""
    rows = list(rows)
    if len(rows) > MOST_ROWS:
        note = f"These are the first {MOST_ROWS} of {len(rows):,} rows. {note}"
    kept = [column for column in range(len(headings)) if any(row[column] for row in rows[:MOST_ROWS])]

    def narrowed(some: Sequence[Sequence[str]]) -> list[list[str]]:
        return [[row[column] for column in kept] for row in some]

    words = [place for place, column in enumerate(kept) if column in words]
    found = Table(caption, narrowed([headings])[0], narrowed(rows[:MOST_ROWS]), words, note.strip(), narrowed(footer))
    return [found] if rows else []


def number(value: float | None, digits: int = 5) -> str:
    """Is empty for a number that does not exist."""
    if value is None or value != value:
        return ""
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{rounded:.0f}" if 10**digits <= abs(rounded) < 1e7 else f"{rounded:.{digits}g}"
    digits_shown, _, power = text.partition("e")
    scale = f" \N{MULTIPLICATION SIGN} 10{str(int(power)).translate(_RAISED)}" if power else ""
    return digits_shown.replace("-", "\N{MINUS SIGN}") + scale
