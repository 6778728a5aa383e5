"""The speed of training, fitting and cross-validation, and the speed-up from a second core."""

from dataclasses import replace
from functools import partial
from typing import Iterator

from ..baselines.fasttext import SPEED_SETTINGS, FastText
from ..baselines.scikit import ScikitBaseline
from ..common.timing import TimedFunction, measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import repeat_to_size
from ..postgres.database import Session
from ..postgres.model import (
    FIT,
    SCAN,
    SCAN_TRAIN,
    TRAIN,
    TRAIN_FROM,
    prepare_database,
    time_training,
)
from ..report.table import Speedup, Table, format_duration, format_megabytes, format_ratio

LARGE_CORPORA = ("tweeteval", "imdb")
PARALLEL_BYTES = 128_000_000
CROSS_VALIDATE = "SELECT * FROM connotation_cross_validate('SELECT body, label FROM train')"


def benchmark_train(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Training",
        f"Row by row is `{TRAIN}`. fastText (`{SPEED_SETTINGS} -thread 1`) gets text already"
        " lower-cased and split, and does not save its model.",
        ["corpus", "texts", "fastText", "row by row", "speed-up", "train_from", "speed-up"],
    )
    for corpus in config.report_progress("train", config.load_corpora(*LARGE_CORPORA)):
        with prepare_database(corpus) as session:
            baseline_seconds, row_seconds, bulk_seconds = measure_medians(
                config.repeats,
                FastText(config.timer, corpus).train,
                partial(time_training, session, corpus, TRAIN),
                partial(time_training, session, corpus, TRAIN_FROM),
            )
        table.add_row(
            corpus.name,
            f"{len(corpus.train):,}",
            format_duration(baseline_seconds),
            format_duration(row_seconds),
            format_ratio(baseline_seconds / row_seconds),
            format_duration(bulk_seconds),
            format_ratio(baseline_seconds / bulk_seconds),
        )
        table.speedups += [
            Speedup(
                "Training row by row, against fastText", corpus.name, baseline_seconds / row_seconds
            ),
            Speedup(
                "connotation_train_from, against fastText",
                corpus.name,
                baseline_seconds / bulk_seconds,
            ),
        ]
    yield table


def benchmark_parallel(config: BenchmarkConfig) -> Iterator[Table]:
    size = config.scale_size(PARALLEL_BYTES)
    table = Table(
        "Two cores",
        f"Each table holds copies of the corpus's file, at least {format_megabytes(size)}. The"
        " second core is one parallel worker, which the planner chooses at its default costs.",
        ["corpus", "task", "one core", "two cores", "gain"],
    )
    for corpus in config.report_progress("parallel", config.load_corpora(*LARGE_CORPORA)):
        large = replace(
            corpus, train=repeat_to_size(corpus.train, size), test=repeat_to_size(corpus.test, size)
        )
        with prepare_database(large) as session:
            timed_training = partial(time_training, session, corpus, TRAIN_FROM)
            table.add_row(
                corpus.name, "train_from", *_compare_core_counts(config, session, timed_training)
            )
            session.execute(SCAN)
            scan = partial(session.time_statement, SCAN)
            table.add_row(corpus.name, "scan", *_compare_core_counts(config, session, scan))
    yield table


def benchmark_fit(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Fitting",
        "connotation_fit on an empty model, so counting is included, against scikit-learn's"
        " TfidfVectorizer (unigrams and bigrams) and LinearSVC on texts already in memory.",
        ["corpus", "texts", "connotation", "scikit-learn", "speed-up"],
    )
    for corpus in config.report_progress("fit", config.load_corpora(*LARGE_CORPORA, "banking77")):
        scikit = ScikitBaseline(config.timer, corpus)
        with prepare_database(corpus) as session:
            fit_seconds, baseline_seconds = measure_medians(
                config.repeats,
                partial(time_training, session, corpus, FIT),
                lambda: scikit.time_fit(scikit.make_tfidf_svm()),
            )
        table.add_row(
            corpus.name,
            f"{len(corpus.train):,}",
            format_duration(fit_seconds),
            format_duration(baseline_seconds),
            format_ratio(baseline_seconds / fit_seconds),
        )
        table.speedups.append(
            Speedup(
                "connotation_fit, against tf-idf and LinearSVC",
                corpus.name,
                baseline_seconds / fit_seconds,
            )
        )
    yield table


def benchmark_cross_validate(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Cross-validation",
        "Five folds, against training row by row and then scanning the same rows once.",
        ["corpus", "cross_validate", "train", "scan", "cost"],
    )
    for corpus in config.report_progress("cross_validate", config.load_corpora(*LARGE_CORPORA)):
        with prepare_database(corpus) as session:
            training, scanning, validation_seconds = measure_medians(
                config.repeats,
                partial(time_training, session, corpus, TRAIN),
                partial(session.time_statement, SCAN_TRAIN),
                partial(session.time_statement, CROSS_VALIDATE),
            )
        table.add_row(
            corpus.name,
            format_duration(validation_seconds),
            format_duration(training),
            format_duration(scanning),
            format_ratio(validation_seconds / (training + scanning)),
        )
    yield table


def _compare_core_counts(
    config: BenchmarkConfig, session: Session, timed_function: TimedFunction
) -> list[str]:
    def time_with_cores(core_count: int) -> float:
        session.set_core_count(core_count)
        return timed_function()

    one_core_seconds, two_core_seconds = measure_medians(
        config.repeats, partial(time_with_cores, 1), partial(time_with_cores, 2)
    )
    return [
        format_duration(one_core_seconds),
        format_duration(two_core_seconds),
        format_ratio(one_core_seconds / two_core_seconds),
    ]
