"""Checks classification metrics against bench/accuracy_thresholds.tsv."""

import csv
from pathlib import Path
from typing import Iterator

from ..common.errors import BenchError
from ..common.metrics import ScoresByCorpus, compute_mean_scores
from ..config import BenchmarkConfig
from ..postgres.model import FIT, TRAIN_FROM
from ..report.comparison import METRIC_TITLES
from ..report.table import Table
from .accuracy import evaluate_counts_and_fitted
from .class_weight import evaluate_class_weight
from .multi_label import add_mean_f1, evaluate_multi_label, load_multi_label_corpora
from .negation import evaluate_edge_cases, evaluate_negation, load_negation_corpora
from .starter import (
    evaluate_customer_examples,
    evaluate_starter,
    load_customer_examples,
    load_starter_corpora,
)

THRESHOLDS_PATH = Path(__file__).parents[2] / "accuracy_thresholds.tsv"
LOWER_IS_BETTER = {"calibration_error", "incorrect", "recall_gap"}
# The precision of fewer texts than this is mostly sampling error.
MIN_COVERED_TEXTS = 100
CLASS_WEIGHT_CORPUS = "uci_sentences"


def check_accuracy_thresholds(config: BenchmarkConfig) -> Iterator[Table]:
    """Yields the table of results, then raises BenchError if any threshold is not met."""
    corpora = config.load_corpora()
    test_sizes = {corpus.name: len(corpus.test) for corpus in corpora}
    corpus_scores = evaluate_counts_and_fitted(config, corpora)
    corpus_scores["starter"] = evaluate_starter(config, load_starter_corpora(config))
    negation_scores = evaluate_negation(config, load_negation_corpora(config))
    starter_metrics = evaluate_customer_examples(load_customer_examples(config))
    other_metrics = _evaluate_multi_label(config)
    other_metrics["starter"] = starter_metrics | evaluate_edge_cases(config)
    for imbalanced in corpora:
        if imbalanced.name == CLASS_WEIGHT_CORPUS:
            accuracy = evaluate_class_weight(imbalanced, "balanced")
            other_metrics["fitted"]["class_weight"] = {"accuracy": accuracy}

    table = Table(
        "Accuracy thresholds",
        "Percentages. A threshold whose corpus is absent is skipped. The worst precision is among"
        f" the corpora where at least {MIN_COVERED_TEXTS} texts reach the model's threshold.",
        ["metric", "threshold", "measured", "result"],
    )
    failure_count = 0
    for row in _read_thresholds():
        model, corpus, metric = row["model"], row["corpus"], row["metric"]
        scores = corpus_scores[model]
        if corpus in negation_scores[model]:
            scores = negation_scores[model]
        if (corpus, metric) == ("worst", "precision"):
            scores = _select_covered_corpora(scores, test_sizes)
        if metric in other_metrics[model].get(corpus, {}):
            result: float | None = 100 * other_metrics[model][corpus][metric]
        else:
            result = _select_result(scores, corpus, metric)
        threshold = float(row["percent"])
        is_upper_bound = metric in LOWER_IS_BETTER
        passed = result is None or (result <= threshold if is_upper_bound else result >= threshold)
        failure_count += not passed
        table.add_row(
            f"{model}, {corpus}, {METRIC_TITLES.get(metric, metric.replace('_', ' '))}",
            f"{'at most' if is_upper_bound else 'at least'} {threshold:g}",
            "" if result is None else f"{result:.2f}",
            "skipped" if result is None else "ok" if passed else "FAILED",
        )
    yield table
    if failure_count:
        raise BenchError(f"{failure_count} of the thresholds in {THRESHOLDS_PATH} are not met")


def _evaluate_multi_label(config: BenchmarkConfig) -> dict[str, dict[str, dict[str, float]]]:
    """Returns fractions by model, corpus and metric."""
    corpora = load_multi_label_corpora(config)
    return {
        model: {
            f"multilabel_{name}": {"micro_f1": micro_f1, "macro_f1": macro_f1}
            for name, (micro_f1, macro_f1) in add_mean_f1(
                evaluate_multi_label(config, corpora, training_sql)
            ).items()
        }
        for model, training_sql in (("counts", TRAIN_FROM), ("fitted", FIT))
    }


def _read_thresholds() -> list[dict[str, str]]:
    lines = THRESHOLDS_PATH.read_text(encoding="utf-8").splitlines()
    return list(
        csv.DictReader((line for line in lines if not line.startswith("#")), delimiter="\t")
    )


def _select_covered_corpora(scores: ScoresByCorpus, test_sizes: dict[str, int]) -> ScoresByCorpus:
    """Returns the corpora where at least MIN_COVERED_TEXTS test texts get a label."""
    return {
        name: score
        for name, score in scores.items()
        if round((score.coverage or 0) * test_sizes[name]) >= MIN_COVERED_TEXTS
    }


def _select_result(scores: ScoresByCorpus, corpus: str, metric: str) -> float | None:
    """Returns a percentage, or None if `corpus` is absent. An undefined metric counts as worst."""
    if corpus == "mean":
        selected = [compute_mean_scores(scores.values())] if scores else []
    else:
        selected = [score for name, score in scores.items() if corpus in (name, "worst")]
    if not selected:
        return None
    values: list[float | None] = [getattr(score, metric) for score in selected]
    if metric in LOWER_IS_BETTER:
        return 100 * max(1.0 if value is None else value for value in values)
    return 100 * min(value or 0.0 for value in values)
