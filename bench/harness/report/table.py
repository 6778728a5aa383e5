"""Results as Markdown tables."""

import textwrap
from dataclasses import dataclass, field
from typing import NamedTuple, Sequence

NOTE_WIDTH = 100


class Speedup(NamedTuple):
    """One bar of the chart."""

    task: str
    corpus: str
    ratio: float


class CurvePoint(NamedTuple):
    """One point of the learning curve."""

    series: str
    label_count: int
    accuracy: float


@dataclass
class Table:
    title: str
    note: str
    header: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)
    speedups: list[Speedup] = field(default_factory=list)
    curve_points: list[CurvePoint] = field(default_factory=list)

    def add_row(self, *cells: str) -> None:
        self.rows.append(cells)

    def to_markdown(self) -> str:
        """The first column names the row; the others hold results and are right-aligned."""
        columns = zip(self.header, *self.rows, strict=True)
        widths = [max(3, *map(len, column)) for column in columns]
        separator = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

        def format_row(cells: Sequence[str]) -> str:
            padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
            return f"| {' | '.join(padded)} |"

        note = textwrap.fill(self.note, NOTE_WIDTH, break_on_hyphens=False)
        grid = "\n".join(map(format_row, [self.header, separator, *self.rows]))
        return f"## {self.title}\n\n{note}\n\n{grid}\n"


def format_percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{100 * fraction:.1f}"


def format_duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= size:
            return f"{_format_three_digits(seconds / size)} {unit}"
    return f"{_format_three_digits(seconds * 1e6)} µs"


def format_ratio(ratio: float) -> str:
    return f"{ratio:.2f}x"


def format_megabytes(size: int) -> str:
    return f"{_format_three_digits(size / 1e6)} MB"


def _format_three_digits(value: float) -> str:
    return f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}"
