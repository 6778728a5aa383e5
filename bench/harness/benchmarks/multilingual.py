"""Accuracy in languages other than English, with a multilingual embedding set."""

import statistics
from typing import Iterator

from ..config import BenchmarkConfig
from ..data.sample import MAX_TEST_TEXTS, SEEDS, sample_examples
from ..report.table import Table, format_percent
from .few_labels import (
    EMBEDDINGS,
    PLAIN,
    create_embedding_database,
    fit_and_evaluate,
    load_tables,
    replace_table,
)

SOURCE = "minishlab/potion-multilingual-128M"
LABEL_COUNT = 150
STARTER = "SELECT * FROM connotation_starter_texts() WHERE label IN (SELECT label FROM train)"


def benchmark_multilingual(config: BenchmarkConfig) -> Iterator[Table]:
    corpora = [corpus for corpus in config.load_corpora() if corpus.locale is not None]
    if not corpora:
        config.report_skipped("multilingual", "it requires a corpus that is not in English")
        return
    variants = (PLAIN, EMBEDDINGS)
    table = Table(
        "A multilingual embedding set",
        f"Accuracy in percent on up to {MAX_TEST_TEXTS:,} test texts, with {SOURCE}. The fits are"
        f" to {len(SEEDS)} seeded samples of {LABEL_COUNT} rows, or to the English starter alone.",
        [
            "corpus",
            *(f"{rows}, {each.title}" for rows in (LABEL_COUNT, "starter") for each in variants),
            "most frequent label",
        ],
    )
    with create_embedding_database(SOURCE) as session:
        for corpus in config.report_progress("multilingual", corpora):
            test = sample_examples(corpus.test, MAX_TEST_TEXTS)
            load_tables(session, corpus.train, test)

            def measure_accuracies(query: str) -> list[float]:
                return [
                    fit_and_evaluate(session, corpus, query, variant).accuracy or 0
                    for variant in variants
                ]

            samples = []
            for seed in SEEDS:
                replace_table(session, "labelled", sample_examples(corpus.train, LABEL_COUNT, seed))
                samples.append(measure_accuracies("TABLE labelled"))
            labels = [example.label for example in test]
            accuracies: list[float] = [
                *(statistics.mean(column) for column in zip(*samples)),
                *measure_accuracies(STARTER),
                labels.count(statistics.mode(labels)) / len(labels),
            ]
            table.add_row(corpus.name, *map(format_percent, accuracies))
    yield table
