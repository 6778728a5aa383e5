"""Tables of classification metrics, with a row for each corpus and a row for the mean."""

from typing import NamedTuple, Sequence

from ..common.metrics import Scores, ScoresByClassifier, ScoresByCorpus, compute_mean_scores
from .table import Table, format_percent

METRIC_TITLES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "coverage": "coverage",
    "precision": "precision",
    "calibration_error": "calibration error",
}


class Column(NamedTuple):
    title: str
    scores: ScoresByCorpus
    metric: str


def make_columns(results: ScoresByClassifier, *metrics: str) -> list[Column]:
    """Returns one column per classifier and metric. With several `metrics`, titles name them."""
    return [
        Column(f"{name} {METRIC_TITLES[metric]}" if len(metrics) > 1 else name, scores, metric)
        for name, scores in results.items()
        for metric in metrics
    ]


def make_comparison_table(
    title: str, note: str, columns: Sequence[Column], with_mean: bool = True
) -> Table:
    """Returns one row per corpus of `columns[0]`. A column that lacks a corpus has no mean."""
    table = Table(title, note, ["corpus", *(column.title for column in columns)])
    names = list(columns[0].scores)
    for name in names:
        table.add_row(
            name,
            *(
                format_percent(getattr(column.scores.get(name, Scores()), column.metric))
                for column in columns
            ),
        )
    if with_mean:
        table.add_row(
            "**mean**", *(format_percent(_compute_column_mean(column, names)) for column in columns)
        )
    return table


def _compute_column_mean(column: Column, names: Sequence[str]) -> float | None:
    if not set(names) <= set(column.scores):
        return None
    mean: float | None = getattr(
        compute_mean_scores(column.scores[name] for name in names), column.metric
    )
    return mean
