"""A model's size on disk, after bulk training and after many small commits."""

import math
from typing import Iterator, Sequence

import numpy

from ..baselines.fasttext import FastText
from ..config import BenchmarkConfig
from ..data.corpus import Example
from ..data.synthetic import generate_corpus
from ..postgres.database import Session
from ..postgres.model import (
    CREATE_KEYED_TABLE,
    FIT,
    TRAIN,
    TRAIN_FROM,
    TRAIN_ONE,
    get_disk_bytes,
    get_model_bytes,
    prepare_database,
)
from ..report.table import Table, format_duration, format_megabytes

NAPTIME = "2s"
SMALL_COMMIT_COUNT = 100_000
STAGE_COUNT = 4
SMALL_COMMITS_HEADER = (
    "commits",
    "median",
    "99.9th percentile",
    "slowest",
    "INSERT median",
    "INSERT 99.9th",
    "model",
    "on disk",
)


def benchmark_size(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Model size",
        "`bytes` is from connotation_models. The size on disk is that of all the extension's tables"
        " and indexes straight after the commit, with no VACUUM. Training a few megabytes row by"
        " row leaves dead rows, whose space later training reuses.",
        ["corpus", "trained by", "bytes", "on disk", "fastText's file", "share"],
    )
    for corpus in config.report_progress("size", config.load_corpora("imdb", "tweeteval")):
        baseline = FastText(config.timer, corpus).train_and_return()
        for name, training_sql in (("train_from", TRAIN_FROM), ("fit", FIT), ("train", TRAIN)):
            with prepare_database(corpus, training_sql) as session:
                on_disk = get_disk_bytes(session)
                table.add_row(
                    corpus.name,
                    name,
                    format_megabytes(get_model_bytes(session)),
                    format_megabytes(on_disk),
                    format_megabytes(baseline.get_model_bytes()),
                    f"{on_disk / baseline.get_model_bytes():.0%}",
                )
    yield table


def benchmark_small_commits(config: BenchmarkConfig) -> Iterator[Table]:
    source = config.load_short_text_corpus()
    note = (
        f"One text per transaction, made from {source.name}, into a model that starts empty."
        " Each is followed by an INSERT with a primary key, for comparison. A row's latencies"
        " are those since the row above. The run is short, so autovacuum_naptime is"
        f" {NAPTIME}."
    )

    corpus = generate_corpus(source, config.scale_size(SMALL_COMMIT_COUNT))
    with prepare_database(corpus) as session:
        _set_naptime(session, f"'{NAPTIME}'")
        stages = _measure_commit_stages(session, corpus.train)
        _set_naptime(session, "DEFAULT")
        yield Table("Small commits", note, SMALL_COMMITS_HEADER, stages)


def _set_naptime(session: Session, value: str) -> None:
    session.execute(f"ALTER SYSTEM SET autovacuum_naptime = {value}")
    session.execute("SELECT pg_reload_conf()")


def _measure_commit_stages(session: Session, examples: Sequence[Example]) -> list[Sequence[str]]:
    session.execute(CREATE_KEYED_TABLE)
    rows: list[Sequence[str]] = []
    step = math.ceil(len(examples) / STAGE_COUNT)
    for start in range(0, len(examples), step):
        training, inserting = zip(
            *(
                (
                    session.time_statement(TRAIN_ONE, *example),
                    session.time_statement(
                        "INSERT INTO keyed (body, label) VALUES (%s, %s)", *example
                    ),
                )
                for example in examples[start:start + step]
            )
        )
        latencies = [
            *numpy.percentile(training, [50, 99.9, 100]),
            *numpy.percentile(inserting, [50, 99.9]),
        ]
        rows.append(
            [
                f"{start + len(training):,}",
                *map(format_duration, latencies),
                format_megabytes(get_model_bytes(session)),
                format_megabytes(get_disk_bytes(session)),
            ]
        )
    return rows
