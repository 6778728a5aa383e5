"""Accuracy on a balanced test file, after fitting to rows in which one label is rare."""

import random
import statistics
from dataclasses import replace
from typing import Iterator

from ..config import BenchmarkConfig
from ..data.corpus import Corpus
from ..data.sample import SEEDS
from ..postgres.model import prepare_database
from ..report.table import Table, format_percent

KEPT_FRACTION = 1 / 20
CLASS_WEIGHTS = ("none", "balanced")


def benchmark_class_weight(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Class weights",
        f"Accuracy in percent, when the training file keeps {KEPT_FRACTION:.0%} of its rows with"
        f" the last label. Mean of {len(SEEDS)} seeds.",
        ["corpus", *CLASS_WEIGHTS],
    )
    corpora = config.load_corpora("uci_sentences", "mr", "sst2")
    for corpus in config.report_progress("class_weight", corpora):
        accuracies = [evaluate_class_weight(corpus, name) for name in CLASS_WEIGHTS]
        table.add_row(corpus.name, *map(format_percent, accuracies))
    yield table


def evaluate_class_weight(corpus: Corpus, class_weight: str) -> float:
    accuracies = []
    rare = [example for example in corpus.train if example.label == corpus.labels[-1]]
    others = [example for example in corpus.train if example.label != corpus.labels[-1]]
    for seed in SEEDS:
        kept = random.Random(seed).sample(rare, round(len(rare) * KEPT_FRACTION))
        with prepare_database(replace(corpus, train=others + kept)) as session:
            session.execute(
                "SELECT connotation_fit('SELECT body, label FROM train', class_weight => %s)",
                class_weight,
            )
            accuracies.append(
                session.fetch_value(
                    "SELECT accuracy FROM connotation_evaluate('SELECT body, label FROM test')"
                )
            )
    return statistics.fmean(accuracies)
