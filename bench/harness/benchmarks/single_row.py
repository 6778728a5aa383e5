"""Throughput with one text per transaction."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from typing import Iterator, Sequence

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.corpus import Example
from ..postgres.database import Session
from ..postgres.model import CREATE_KEYED_TABLE, TRAIN, TRAIN_ONE, prepare_database
from ..postgres.pgbench import MAX_SCRIPTS, time_transaction
from ..report.table import Table

RUN_SECONDS = 3
TRAINING_INTERVAL_SECONDS = 0.1
LENGTH = "SELECT length(:body)"
CLASSIFY = "SELECT connotation_classify(:body)"
INSERT = "INSERT INTO keyed (body, label) VALUES (:body, :label)"
TRAIN_ROW = "SELECT connotation_train(:body, :label)"


def benchmark_single_row(config: BenchmarkConfig) -> Iterator[Table]:
    corpus = config.load_short_text_corpus()
    with prepare_database(corpus, TRAIN) as session:
        session.execute(CREATE_KEYED_TABLE)
        pgbench = partial(
            time_transaction,
            session.database,
            examples=corpus.test,
            run_seconds=config.scale_size(RUN_SECONDS),
        )

        def time_classify_with_trainer() -> float:
            with _train_in_background(session, corpus.train):
                return pgbench(CLASSIFY)

        length, classify, concurrent_classify = measure_medians(
            config.repeats,
            partial(pgbench, LENGTH),
            partial(pgbench, CLASSIFY),
            time_classify_with_trainer,
        )
        insert, training = measure_medians(
            config.repeats, partial(pgbench, INSERT), partial(pgbench, TRAIN_ROW)
        )

    table = Table(
        "Single rows under pgbench",
        f"Transactions per second from one client with prepared statements, sampling {MAX_SCRIPTS}"
        f" texts of {corpus.name}. The trainer commits one text ten times a second.",
        ["transaction", "rate", "baseline", "baseline's rate", "share"],
    )
    for name, seconds, baseline, baseline_seconds in (
        ("classify", classify, "SELECT length($1)", length),
        ("classify beside a trainer", concurrent_classify, "SELECT length($1)", length),
        ("train one text", training, "INSERT with a primary key", insert),
    ):
        table.add_row(
            name,
            f"{1 / seconds:,.0f}",
            baseline,
            f"{1 / baseline_seconds:,.0f}",
            f"{baseline_seconds / seconds:.0%}",
        )
    yield table


@contextmanager
def _train_in_background(session: Session, examples: Sequence[Example]) -> Iterator[None]:
    stop = threading.Event()

    def train_until_stopped() -> None:
        for example in cycle(examples):
            if stop.wait(TRAINING_INTERVAL_SECONDS - session.time_statement(TRAIN_ONE, *example)):
                return

    with ThreadPoolExecutor(max_workers=1) as pool:
        trainer = pool.submit(train_until_stopped)
        try:
            yield
        finally:
            stop.set()
        trainer.result()
