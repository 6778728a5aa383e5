"""Baseline accuracy, measured or quoted from peers.tsv in the corpora directory."""

import csv
from collections import defaultdict
from typing import Sequence

from ..baselines.fasttext import FastText
from ..baselines.scikit import ScikitBaseline
from ..common.metrics import Scores, ScoresByClassifier, score_labels
from ..config import BenchmarkConfig
from ..data.corpus import Corpus

VADER = "VADER"
QUOTED = "†"
QUOTED_NOTE = f"{QUOTED} marks results quoted from peers.tsv, not measured in this run."
TITLES = {
    "sklearn_nb": "sklearn NB",
    "tfidf_svm": "tf-idf SVM",
    "fasttext_default": "fastText",
    "fasttext_tuned": "tuned fastText",
    "vader": VADER,
}


def collect_baseline_scores(
    config: BenchmarkConfig, corpora: Sequence[Corpus]
) -> ScoresByClassifier:
    """Returns measured scores, plus quoted scores for the baselines that were not measured."""
    measured = evaluate_baselines(config, corpora)
    quoted = {
        title: scores
        for title, scores in read_quoted_scores(config, corpora).items()
        if title.removesuffix(QUOTED) not in measured
    }
    return measured | quoted


def evaluate_baselines(config: BenchmarkConfig, corpora: Sequence[Corpus]) -> ScoresByClassifier:
    results: ScoresByClassifier = defaultdict(dict)
    if config.quoted_baselines:
        return results
    for corpus in config.report_progress("baselines", corpora):
        scikit = ScikitBaseline(config.timer, corpus)
        fasttext = FastText(config.timer, corpus, settings="").train_and_return()
        actual = [text.label for text in corpus.test]
        for baseline, predicted_labels in (
            ("sklearn_nb", scikit.fit_and_predict(scikit.make_naive_bayes())),
            ("tfidf_svm", scikit.fit_and_predict(scikit.make_tfidf_svm())),
            ("fasttext_default", fasttext.classify(corpus.test).predicted_labels),
        ):
            results[TITLES[baseline]][corpus.name] = score_labels(actual, predicted_labels)
    return results


def read_quoted_scores(config: BenchmarkConfig, corpora: Sequence[Corpus]) -> ScoresByClassifier:
    path = config.directory / "peers.tsv"
    if not path.is_file():
        return {}
    names = {corpus.name for corpus in corpora}
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["set"] in names]
    results = {
        title + QUOTED: {
            row["set"]: Scores(float(row["accuracy"]), float(row["macro_f1"]))
            for row in rows
            if row["peer"] == baseline
        }
        for baseline, title in TITLES.items()
    }
    return {title: scores for title, scores in results.items() if scores}
