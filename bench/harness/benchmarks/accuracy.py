"""Classification metrics of the default method (counts and fitted) and of the baselines."""

from typing import Iterator, Sequence

from ..common.metrics import Scores, ScoresByClassifier, ScoresByCorpus
from ..config import BenchmarkConfig
from ..data.corpus import Corpus
from ..postgres.evaluation import evaluate_model
from ..postgres.model import FIT, TRAIN, prepare_database, recreate_model
from ..report.comparison import METRIC_TITLES, make_columns, make_comparison_table
from ..report.table import Table
from .baseline_scores import QUOTED_NOTE, VADER, collect_baseline_scores


def benchmark_accuracy(config: BenchmarkConfig) -> Iterator[Table]:
    corpora = config.load_corpora()
    connotation_scores = evaluate_counts_and_fitted(config, corpora)
    baselines = collect_baseline_scores(config, corpora)
    all_scores = connotation_scores | baselines
    if best := _select_best_trained(baselines):
        all_scores["best trained baseline"] = best
    for metric in ("accuracy", "macro_f1"):
        yield make_comparison_table(
            f"Test {METRIC_TITLES[metric]}",
            "Percentages, by top-1 prediction; a text without one is an error. `counts` is"
            " connotation_train and `fitted` is connotation_fit. The SVM uses unigrams and bigrams;"
            " naive Bayes and plain fastText use their defaults, and fastText is given lower-cased,"
            f" split text. {QUOTED_NOTE}",
            make_columns(all_scores, metric),
        )
    yield make_comparison_table(
        "Probabilities",
        "Percentages. Calibration error is the gap between the top probability and accuracy, in ten"
        " equal-width bins. Coverage is the share of texts labelled at the default threshold, and"
        " precision the share of those labelled correctly.",
        make_columns(connotation_scores, "calibration_error", "coverage", "precision"),
    )


def evaluate_counts_and_fitted(
    config: BenchmarkConfig, corpora: Sequence[Corpus]
) -> ScoresByClassifier:
    results: ScoresByClassifier = {"counts": {}, "fitted": {}}
    for corpus in config.report_progress("counts and fitted", corpora):
        with prepare_database(corpus) as session:
            for model, training_sql in (("counts", TRAIN), ("fitted", FIT)):
                recreate_model(session, corpus)
                session.execute(training_sql)
                results[model][corpus.name] = evaluate_model(session, f"{corpus.name} ({model})")
    return results


def _select_best_trained(baselines: ScoresByClassifier) -> ScoresByCorpus:
    best: ScoresByCorpus = {}
    for baseline, by_corpus in baselines.items():
        if baseline.startswith(VADER):
            continue
        for name, scores in by_corpus.items():
            previous_best = best.get(name, scores)
            best[name] = Scores(
                max(previous_best.accuracy or 0, scores.accuracy or 0),
                max(previous_best.macro_f1 or 0, scores.macro_f1 or 0),
            )
    return best
