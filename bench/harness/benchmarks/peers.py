"""Accuracy and speed beside other classifiers that start from pretrained embeddings."""

import statistics
import time
from collections import defaultdict
from typing import Callable, Iterator, Sequence

from ..baselines.embedding_peers import (
    MiniLmBaseline,
    Model2VecBaseline,
    Predictor,
    list_missing_packages,
)
from ..config import BenchmarkConfig
from ..data.corpus import Corpus, Example
from ..data.sample import SEEDS, sample_examples
from ..postgres.database import Session
from ..postgres.model import SCAN
from ..report.table import Table, format_duration, format_percent
from .few_labels import (
    EMBEDDINGS,
    SAMPLE_SIZES,
    create_embedding_database,
    fit_and_evaluate,
    fit_variant,
    load_tables,
    replace_table,
)

# The transformer is slow enough to dominate the benchmark's time.
MAX_TEST_TEXTS = 500
MINILM_SAMPLE_SIZES = (50, 150)
TIMED_SAMPLE_SIZE = 150

MODEL2VEC = "Model2Vec's classifier"
MINILM = "logistic regression on all-MiniLM-L6-v2"


def benchmark_peers(config: BenchmarkConfig) -> Iterator[Table]:
    if missing_packages := list_missing_packages():
        config.report_skipped("peers", f"it requires the packages {', '.join(missing_packages)}")
        return
    model2vec, minilm = Model2VecBaseline(), MiniLmBaseline()
    with create_embedding_database() as session:
        yield _compare_accuracy(config, session, model2vec, minilm)
        minilm.clear_cache()
        yield _compare_speed(config.load_short_text_corpus(), session, model2vec, minilm)


def _compare_accuracy(
    config: BenchmarkConfig, session: Session, model2vec: Model2VecBaseline, minilm: MiniLmBaseline
) -> Table:
    corpora = [corpus for corpus in config.load_corpora() if corpus.locale is None]
    accuracies: dict[tuple[str, int | None], list[float]] = defaultdict(list)
    for corpus in config.report_progress("peers", corpora):
        test = sample_examples(corpus.test, MAX_TEST_TEXTS)
        load_tables(session, corpus.train, test)
        for size, seed in [*((size, seed) for size in SAMPLE_SIZES for seed in SEEDS), (None, 1)]:
            examples = sample_examples(corpus.train, size or len(corpus.train), seed)
            replace_table(session, "labelled", examples)
            scores = fit_and_evaluate(session, corpus, "TABLE labelled", EMBEDDINGS)
            accuracies["connotation", size].append(scores.accuracy or 0)
            accuracies[MODEL2VEC, size].append(_compute_accuracy(model2vec.fit(examples), test))
            if size in MINILM_SAMPLE_SIZES:
                accuracies[MINILM, size].append(_compute_accuracy(minilm.fit(examples), test))

    table = Table(
        "Other classifiers with embeddings",
        f"Accuracy in percent, as means over {len(corpora)} English corpora and {len(SEEDS)} seeded"
        f" samples of each training file, on the same {MAX_TEST_TEXTS} test texts of each.",
        ["classifier", *(f"{size} labels" for size in SAMPLE_SIZES), "all rows"],
    )
    means = {key: statistics.mean(values) for key, values in accuracies.items()}
    for name in dict.fromkeys(name for name, _ in means):
        table.add_row(
            name, *(format_percent(means.get((name, size))) for size in (*SAMPLE_SIZES, None))
        )
    return table


def _compute_accuracy(predict: Predictor, test: Sequence[Example]) -> float:
    labels = predict([example.body for example in test])
    return statistics.mean(label == example.label for label, example in zip(labels, test))


def _compare_speed(
    corpus: Corpus, session: Session, model2vec: Model2VecBaseline, minilm: MiniLmBaseline
) -> Table:
    table = Table(
        "Speed of classifiers with embeddings",
        f"One core and one run, on {corpus.name}, with each test text classified for the first"
        " time.",
        ["classifier", f"fit to {TIMED_SAMPLE_SIZE} rows", "classify a text"],
    )
    examples = sample_examples(corpus.train, TIMED_SAMPLE_SIZE)
    load_tables(session, examples, corpus.test)

    def fit_connotation(_: Sequence[Example]) -> Predictor:
        fit_variant(session, corpus, "TABLE train", EMBEDDINGS)
        return lambda _: session.fetch_rows(SCAN)[0]

    contenders: list[tuple[str, Callable[[Sequence[Example]], Predictor], int]] = [
        ("connotation", fit_connotation, len(corpus.test)),
        (MODEL2VEC, model2vec.fit, len(corpus.test)),
        (MINILM, minilm.fit, MAX_TEST_TEXTS),
    ]
    for name, fit, text_count in contenders:
        bodies = [example.body for example in corpus.test[:text_count]]
        start = time.perf_counter()
        predict = fit(examples)
        fitted = time.perf_counter()
        predict(bodies)
        seconds_per_text = (time.perf_counter() - fitted) / len(bodies)
        table.add_row(name, format_duration(fitted - start), format_duration(seconds_per_text))
    return table
