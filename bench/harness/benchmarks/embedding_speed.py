"""What embeddings cost a scan, a connection's first call and a fit."""

from dataclasses import replace
from functools import partial
from typing import Iterator

from ..common.timing import measure_medians
from ..config import BenchmarkConfig
from ..data.sample import sample_examples
from ..postgres.embeddings import DEFAULT_SOURCE, load_embeddings
from ..postgres.model import FIT, get_model_bytes, prepare_database, time_training
from ..report.table import Table, format_duration, format_megabytes, format_ratio
from .inference import prepare_warm_scan, repeat_test_set, time_first_call

FIT_ROWS = 500
SELF_TRAINED_FIT = (
    "SELECT connotation_fit('TABLE train', unlabelled_query => 'SELECT body FROM unlabelled')"
)


def benchmark_embedding_speed(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "The cost of embeddings",
        f"A model fitted with {DEFAULT_SOURCE}, and its cost relative to one fitted without. The"
        " scan is repeated, and its time is per text. The self-trained fit has the test file as"
        " its unlabelled rows.",
        ["corpus", "scan", "cost", "first call", "cost", "fit", "self-trained fit", "model size"],
    )
    corpora = config.load_corpora("tweeteval", "imdb", "banking77")
    for full_corpus, row_count in (
        (corpus, row_count)
        for corpus in config.report_progress("embedding_speed", corpora)
        for row_count in (min(FIT_ROWS, len(corpus.train)), len(corpus.train))
    ):
        corpus = replace(
            repeat_test_set(config, full_corpus),
            train=sample_examples(full_corpus.train, row_count),
        )
        with prepare_database(corpus, FIT) as plain_session, prepare_database(corpus) as session:
            load_embeddings(session)
            session.load_table("unlabelled", full_corpus.test)
            self_trained_fit, fit = measure_medians(
                config.repeats,
                partial(time_training, session, corpus, SELF_TRAINED_FIT),
                partial(time_training, session, corpus, FIT),
            )
            session.execute("VACUUM")
            scan, plain_scan, first_call, plain_first_call = measure_medians(
                config.repeats,
                prepare_warm_scan(session),
                prepare_warm_scan(plain_session),
                partial(time_first_call, session, full_corpus),
                partial(time_first_call, plain_session, full_corpus),
            )
            table.add_row(
                f"{corpus.name}, {row_count:,} rows",
                format_duration(scan / len(corpus.test)),
                format_ratio(scan / plain_scan),
                format_duration(first_call),
                format_ratio(first_call / plain_first_call),
                format_duration(fit),
                format_duration(self_trained_fit),
                format_megabytes(get_model_bytes(session)),
            )
    yield table
