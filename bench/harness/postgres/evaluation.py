"""Evaluates the model on the table `test`, and checks the extension's metric functions."""

import math
from typing import Sequence

from sklearn.metrics import (  # type: ignore[import]
    confusion_matrix,
    precision_recall_fscore_support,
)

from ..common.errors import BenchError
from ..common.metrics import NO_LABEL, Prediction, Scores, collect_labels, score_predictions
from .database import Session

TEST_QUERY = "SELECT body, label FROM test"
TOLERANCE = 1e-6


def evaluate_model(session: Session, description: str) -> Scores:
    """Raises BenchError, naming `description`, if the extension and scikit-learn disagree."""
    predictions = [
        Prediction(*row)
        for row in session.fetch_rows(
            """
            SELECT label, coalesce(top_label, %s),
                   CASE WHEN top_label IS NULL THEN 0
                        ELSE connotation_probability(body, top_label) END,
                   coalesce(connotation_classify(body), %s)
            FROM test, connotation_classify(body, threshold => 0) AS top_label""",
            NO_LABEL,
            NO_LABEL,
        )
    ]
    scores = score_predictions(predictions)
    actual, predicted_labels, _, _ = zip(*predictions)
    mismatches = [
        *_list_mismatches(
            "connotation_evaluate",
            _query_summary(session),
            {"texts": len(predictions), **scores._asdict()},
        ),
        *_list_mismatches(
            "connotation_report",
            _query_report(session),
            _compute_expected_report(actual, predicted_labels),
        ),
        *_list_mismatches(
            "connotation_confusion",
            _query_confusion(session),
            _compute_expected_confusion(actual, predicted_labels),
        ),
    ]
    if mismatches:
        raise BenchError("\n  ".join([f"metric mismatch for {description}:", *mismatches]))
    return scores


MetricValues = dict[str, float | None]
REPORT_COLUMNS = ("precision", "recall", "f1", "texts")


def _list_mismatches(function: str, actual: MetricValues, expected: MetricValues) -> list[str]:
    """Treats missing and NULL values as 0, which scikit-learn returns for a division by zero."""
    return [
        f"{function} returned {actual.get(name)} for {name}, expected {expected.get(name)}"
        for name in sorted({*actual, *expected})
        if not math.isclose(actual.get(name) or 0, expected.get(name) or 0, abs_tol=TOLERANCE)
    ]


def _query_summary(session: Session) -> MetricValues:
    row = session.fetch_value("SELECT to_json(e) FROM connotation_evaluate(%s) AS e", TEST_QUERY)
    return {name: row[name] for name in ("texts", *Scores._fields)}


def _query_report(session: Session) -> MetricValues:
    rows = session.fetch_rows(
        "SELECT label, to_json(r) FROM connotation_report(%s) AS r", TEST_QUERY
    )
    return {f"{name} of {label}": row[name] for label, row in rows for name in REPORT_COLUMNS}


def _compute_expected_report(
    actual: Sequence[str], predicted_labels: Sequence[str]
) -> MetricValues:
    labels = collect_labels(actual, predicted_labels)
    columns = precision_recall_fscore_support(
        actual, predicted_labels, labels=labels, zero_division=0
    )
    return {
        f"{name} of {label}": value
        for name, column in zip(REPORT_COLUMNS, columns)
        for label, value in zip(labels, column)
    }


def _query_confusion(session: Session) -> MetricValues:
    rows = session.fetch_rows(
        "SELECT actual, coalesce(predicted, %s), texts FROM connotation_confusion(%s)",
        NO_LABEL,
        TEST_QUERY,
    )
    return {
        _format_cell_name(label, predicted): text_count for label, predicted, text_count in rows
    }


def _compute_expected_confusion(
    actual: Sequence[str], predicted_labels: Sequence[str]
) -> MetricValues:
    labels = [*collect_labels(actual, predicted_labels), NO_LABEL]
    return {
        _format_cell_name(label, predicted): text_count
        for label, row in zip(labels, confusion_matrix(actual, predicted_labels, labels=labels))
        for predicted, text_count in zip(labels, row)
    }


def _format_cell_name(label: str, predicted: str) -> str:
    return f"{label} predicted as {predicted or 'NULL'}"
