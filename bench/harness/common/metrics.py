"""Classification metrics, computed outside the extension with scikit-learn and NumPy."""

import statistics
from typing import Iterable, NamedTuple, Sequence

import numpy
from sklearn.metrics import accuracy_score, f1_score  # type: ignore[import]

NO_LABEL = ""
CALIBRATION_BINS = 10


class Scores(NamedTuple):
    """Fractions, named as connotation_evaluate names them. None is an undefined metric."""

    accuracy: float | None = None
    macro_f1: float | None = None
    coverage: float | None = None
    precision: float | None = None
    calibration_error: float | None = None


class Prediction(NamedTuple):
    actual: str
    predicted: str
    """The top-1 label, or NO_LABEL."""
    probability: float
    thresholded: str
    """The top-1 label if it reaches the model's threshold, else NO_LABEL."""


ScoresByCorpus = dict[str, Scores]
ScoresByClassifier = dict[str, ScoresByCorpus]
"""Keyed by classifier name, then by corpus name."""


def collect_labels(actual: Sequence[str], predicted_labels: Sequence[str]) -> list[str]:
    return sorted({*actual, *predicted_labels} - {NO_LABEL})


def score_labels(actual: Sequence[str], predicted_labels: Sequence[str]) -> Scores:
    return Scores(
        accuracy=float(accuracy_score(actual, predicted_labels)),
        macro_f1=float(
            f1_score(
                actual,
                predicted_labels,
                labels=collect_labels(actual, predicted_labels),
                average="macro",
                zero_division=0,
            )
        ),
    )


def score_predictions(predictions: Sequence[Prediction]) -> Scores:
    actual, predicted_labels, _, _ = zip(*predictions)
    covered_is_correct = [
        row.thresholded == row.actual for row in predictions if row.thresholded != NO_LABEL
    ]
    return score_labels(actual, predicted_labels)._replace(
        coverage=len(covered_is_correct) / len(predictions),
        precision=statistics.fmean(covered_is_correct) if covered_is_correct else None,
        calibration_error=_compute_calibration_error(predictions),
    )


def compute_mean_scores(scores: Iterable[Scores]) -> Scores:
    """Returns the mean of each metric over the corpora on which it is defined."""
    defined_values = ([value for value in values if value is not None] for values in zip(*scores))
    return Scores(*(statistics.fmean(values) if values else None for values in defined_values))


def _compute_calibration_error(predictions: Sequence[Prediction]) -> float | None:
    """Returns the expected calibration error over the examples that have a top-1 label."""
    with_prediction = [row for row in predictions if row.predicted != NO_LABEL]
    if not with_prediction:
        return None
    confidence = numpy.array([row.probability for row in with_prediction])
    is_correct = numpy.array([row.predicted == row.actual for row in with_prediction])
    bins = numpy.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(
        numpy.abs(numpy.bincount(bins, confidence - is_correct)).sum() / len(with_prediction)
    )
