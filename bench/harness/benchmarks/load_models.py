"""Scans whose rows name many models, and a scan with many labels."""

from functools import partial
from typing import Iterator, Sequence

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import Corpus, Example
from ..postgres.database import Session
from ..postgres.model import SCAN, TRAIN_FROM, prepare_database
from ..postgres.resources import measure_statement
from ..report.table import Table, format_duration, format_ratio

SMALL_MODEL_COUNTS = (1000, 2000, 10_000)
TEXTS_PER_SMALL_MODEL = 20
LARGE_MODEL_COUNT = 60
ROW_COUNT = 50_000
LABEL_COUNT = 1000
LABEL_ROW_COUNT = 2000
HEADER = ("models", "first scan", "later scans", "cost")


def benchmark_small_models(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_short_text_corpus()
    model_counts = [1, *map(config.scale_size, SMALL_MODEL_COUNTS)]
    with prepare_database(corpus) as session:
        session.execute("SET synchronous_commit = off")
        for index in range(max(model_counts)):
            start = index * TEXTS_PER_SMALL_MODEL % (len(corpus.train) - TEXTS_PER_SMALL_MODEL)
            examples = corpus.train[start:start + TEXTS_PER_SMALL_MODEL]
            session.execute(
                "SELECT connotation_create(%s, %s);"
                " SELECT count(connotation_train(body, label, %s))"
                " FROM unnest(%s, %s) AS example (body, label)",
                f"model_{index}",
                corpus.labels,
                f"model_{index}",
                *map(list, zip(*examples)),
            )
        yield _compare_model_counts(
            config,
            session,
            model_counts,
            "Many small models",
            f"Each model has {TEXTS_PER_SMALL_MODEL} texts of {corpus.name}.",
        )


def benchmark_large_models(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_corpora("banking77")[0]
    model_count = config.scale_size(LARGE_MODEL_COUNT)
    with prepare_database(corpus, TRAIN_FROM) as session:
        session.execute(
            "SELECT connotation_import(data, 'model_' || i)"
            " FROM connotation_export() data, generate_series(0, %s) i",
            model_count - 1,
        )
        yield _compare_model_counts(
            config,
            session,
            [1, model_count],
            "Many large models",
            f"Each model is trained on all of {corpus.name}.",
        )


def _compare_model_counts(
    config: BenchmarkConfig, session: Session, model_counts: Sequence[int], title: str, note: str
) -> Table:
    row_count = config.scale_size(ROW_COUNT)
    table = Table(
        title,
        f"Backend CPU time per row of a scan over {row_count:,} rows that each name a random model."
        f" {note} The cost compares later scans with those over one model.",
        HEADER,
    )
    with session.open_pool(len(model_counts)) as readers:
        scans = []
        for index, (model_count, reader) in enumerate(zip(model_counts, readers)):
            session.execute(
                f"SELECT setseed(0); CREATE TABLE requests_{index} AS"
                " SELECT body, 'model_' || floor(random() * %s) AS model"
                " FROM (SELECT body, generate_series(0, %s / (SELECT count(*) FROM test)) AS copy"
                "       FROM test) copies ORDER BY copy LIMIT %s",
                model_count,
                row_count,
                row_count,
            )
            session.execute(f"VACUUM (FREEZE, ANALYZE) requests_{index}")
            reader.execute("SET client_min_messages = error")  # a model can have only one label
            scan = f"SELECT count(connotation_classify(body, model)) FROM requests_{index}"
            scans.append(partial(measure_statement, reader, scan))
        first_seconds = measure_medians(1, *scans)
        later_seconds = measure_medians(config.repeats, *scans)
    for model_count, first, later in zip(model_counts, first_seconds, later_seconds):
        table.add_row(
            f"{model_count:,}",
            format_duration(first / row_count),
            format_duration(later / row_count),
            format_ratio(later / later_seconds[0]),
        )
    return table


def benchmark_many_labels(config: BenchmarkConfig) -> Iterator[Table]:
    source = config.load_short_text_corpus()
    test = source.test[: config.scale_size(LABEL_ROW_COUNT)]
    table = Table(
        "Many labels",
        f"Backend CPU time per row of a scan over {len(test):,} texts. The labels are assigned in"
        f" rotation to the training texts of {source.name}.",
        ["labels", "first scan", "later scans"],
    )
    for label_count in (LABEL_COUNT // 100, LABEL_COUNT // 10, LABEL_COUNT):
        train = [
            Example(example.body, f"label {index % label_count}")
            for index, example in enumerate(source.train)
        ]
        corpus = Corpus(source.name, train, [Example(body, "label 0") for body, _ in test])
        with prepare_database(corpus, TRAIN_FROM) as session:
            first = measure_statement(session, SCAN)
            (later,) = measure_medians(config.repeats, partial(measure_statement, session, SCAN))
        table.add_row(
            f"{label_count:,}",
            format_duration(first / len(test)),
            format_duration(later / len(test)),
        )
    yield table
