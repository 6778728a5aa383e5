"""Inference speed: scans, a connection's first call, and a model larger than the cache."""

from dataclasses import replace
from functools import partial
from typing import Iterator

from ..baselines.fasttext import SPEED_SETTINGS, FastText
from ..common.timing import TimedFunction, measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import Corpus, Example, repeat_to_size
from ..postgres.database import Session
from ..postgres.model import (
    CLASSIFY_ONE,
    FIT,
    SCAN,
    SCAN_TRAIN,
    TRAIN,
    TRAIN_FROM,
    get_model_bytes,
    prepare_database,
)
from ..postgres.resources import measure_statement
from ..report.table import Speedup, Table, format_duration, format_megabytes, format_ratio

SCAN_CORPORA = (
    "tweeteval",
    "imdb",
    "goemotions",
    "banking77",
    "umsab_de",
    "umsab_ar",
    "zh_waimai",
    "th_wisesight",
)
# Large enough to make the per-statement overhead negligible.
SCAN_BYTES = 4_000_000


def benchmark_scan(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Classify scan",
        f"Time per text of `{SCAN}`. The repeated scan reads copies of the test file, at least"
        f" {format_megabytes(config.scale_size(SCAN_BYTES))}, on a connection that has read them"
        " before. The scan of new texts reads the file once, on a connection that has classified"
        f" only the training texts. fastText (`{SPEED_SETTINGS}`) gets the same texts already"
        " lower-cased and split, in memory, with its model loaded; for Chinese and Thai its time"
        " includes ICU's segmentation.",
        ["corpus", "repeated", "fastText", "speed-up", "new texts", "fastText", "speed-up"],
    )
    for corpus in config.report_progress("scan", config.load_corpora(*SCAN_CORPORA)):
        repeated_corpus = repeat_test_set(config, corpus)
        baseline = FastText(config.timer, corpus).train_and_return()
        with prepare_database(repeated_corpus, TRAIN) as session:
            session.load_table("unseen", corpus.test)
            repeated, baseline_repeated, unseen, baseline_unseen = measure_medians(
                config.repeats,
                prepare_warm_scan(session),
                lambda: baseline.classify(repeated_corpus.test).seconds,
                lambda: _time_unseen_scan(session),
                lambda: baseline.classify(corpus.test).seconds,
            )
        table.add_row(
            corpus.name,
            *_format_per_text(repeated_corpus, repeated, baseline_repeated),
            format_ratio(baseline_repeated / repeated),
            *_format_per_text(corpus, unseen, baseline_unseen),
            format_ratio(baseline_unseen / unseen),
        )
        table.speedups += [
            Speedup(
                "Classifying, repeated scan, against fastText",
                corpus.name,
                baseline_repeated / repeated,
            ),
            Speedup(
                "Classifying new texts, against fastText", corpus.name, baseline_unseen / unseen
            ),
        ]
    yield table


def benchmark_fitted_scan(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Scan with a fitted model",
        "Time per text of a repeated scan.",
        ["corpus", "fitted", "counts", "cost"],
    )
    for corpus in config.report_progress(
        "fitted_scan", config.load_corpora("tweeteval", "imdb", "banking77")
    ):
        repeated_corpus = repeat_test_set(config, corpus)
        with (
            prepare_database(repeated_corpus, FIT) as fitted_session,
            prepare_database(repeated_corpus, TRAIN) as counts_session,
        ):
            fitted, counts = measure_medians(
                config.repeats,
                prepare_warm_scan(fitted_session),
                prepare_warm_scan(counts_session),
            )
        table.add_row(
            corpus.name,
            *_format_per_text(repeated_corpus, fitted, counts),
            format_ratio(fitted / counts),
        )
    yield table


def benchmark_first_call(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "First call",
        "The first connotation_classify on a new connection, which also loads the extension,"
        " against fastText loading its model and labelling the same text.",
        ["corpus", "connotation", "fastText", "speed-up"],
    )
    for corpus in config.report_progress("first_call", config.load_corpora("imdb", "tweeteval")):
        baseline = FastText(config.timer, corpus).train_and_return()

        def time_baseline() -> float:
            result = baseline.classify([_find_median_example(corpus)])
            return result.loading_seconds + result.seconds

        with prepare_database(corpus, TRAIN) as session:
            first, baseline_first = measure_medians(
                config.repeats, lambda: time_first_call(session, corpus), time_baseline
            )
        table.add_row(
            corpus.name,
            format_duration(first),
            format_duration(baseline_first),
            format_ratio(baseline_first / first),
        )
    yield table


def benchmark_small_cache(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "A model larger than the cache",
        "Time per text of a repeated scan of the test file, with connotation.cache_size at a"
        " quarter of the model's `bytes` (or its minimum) and no shared cache, and with the"
        " default settings.",
        ["corpus", "model", "small cache", "with small cache", "with default", "cost"],
    )
    for corpus in config.report_progress("cache", config.load_corpora("imdb", "tweeteval")):
        with (
            prepare_database(corpus, TRAIN) as default_session,
            default_session.open_new_session() as limited_session,
        ):
            size = get_model_bytes(default_session)
            cache = _shrink_cache(limited_session, default_session, size // 4)
            limited_seconds, default_seconds = measure_medians(
                config.repeats,
                prepare_warm_scan(limited_session),
                prepare_warm_scan(default_session),
            )
        table.add_row(
            corpus.name,
            format_megabytes(size),
            format_megabytes(cache),
            *_format_per_text(corpus, limited_seconds, default_seconds),
            format_ratio(limited_seconds / default_seconds),
        )
    yield table


def benchmark_shared_cache(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Shared and private tables",
        "Backend CPU time per text of a repeated scan, with the model in the shared cache and in"
        " private memory, which gets huge pages more easily; and of a scan just after a commit.",
        ["corpus", "shared", "private", "cost", "after a commit", "cost"],
    )
    for corpus in config.report_progress("shared_cache", config.load_corpora("imdb", "tweeteval")):
        repeated_corpus = repeat_test_set(config, corpus)
        with (
            prepare_database(repeated_corpus, TRAIN_FROM) as shared_session,
            shared_session.open_new_session() as private_session,
        ):
            private_session.execute("SET connotation.shared_cache_size = 0")
            scans = [partial(measure_statement, s, SCAN) for s in (shared_session, private_session)]
            measure_medians(1, *scans)
            shared, private = measure_medians(config.repeats, *scans)

            def measure_scan_after_commit() -> float:
                private_session.execute("SELECT connotation_train(%s, %s)", *corpus.train[0])
                return measure_statement(shared_session, SCAN)

            (after_commit,) = measure_medians(config.repeats, measure_scan_after_commit)
        table.add_row(
            corpus.name,
            *_format_per_text(repeated_corpus, shared, private),
            format_ratio(shared / private),
            *_format_per_text(repeated_corpus, after_commit),
            format_ratio(after_commit / shared),
        )
    yield table


def repeat_test_set(config: BenchmarkConfig, corpus: Corpus) -> Corpus:
    return replace(corpus, test=repeat_to_size(corpus.test, config.scale_size(SCAN_BYTES)))


def _format_per_text(corpus: Corpus, *scan_seconds: float) -> list[str]:
    return [format_duration(seconds / len(corpus.test)) for seconds in scan_seconds]


def prepare_warm_scan(session: Session) -> TimedFunction:
    session.execute(SCAN)
    return lambda: session.time_statement(SCAN)


def time_first_call(session: Session, corpus: Corpus) -> float:
    body = _find_median_example(corpus).body
    with session.open_new_session() as new_session:
        return new_session.time_statement(CLASSIFY_ONE, body)


def _find_median_example(corpus: Corpus) -> Example:
    return sorted(corpus.test, key=lambda example: len(example.body))[len(corpus.test) // 2]


def _time_unseen_scan(session: Session) -> float:
    with session.open_new_session() as new_session:
        new_session.execute(SCAN_TRAIN)
        return new_session.time_statement("SELECT count(connotation_classify(body)) FROM unseen")


def _shrink_cache(session: Session, loaded_session: Session, requested_bytes: int) -> int:
    """Returns the size set, in bytes. The GUC's minimum is visible only in `loaded_session`."""
    min_bytes = loaded_session.fetch_value(
        "SELECT min_val::bigint * pg_size_bytes('1' || unit) FROM pg_settings"
        " WHERE name = 'connotation.cache_size'"
    )
    size = max(requested_bytes, int(min_bytes))
    session.execute("SET connotation.shared_cache_size = 0")
    session.execute("SET connotation.cache_size = %s", f"{size // 1024}kB")
    return size
