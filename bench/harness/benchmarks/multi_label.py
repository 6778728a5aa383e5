"""Accuracy and speed of multi-label models, beside scikit-learn and fastText."""

import statistics
from contextlib import contextmanager
from typing import Iterator

from ..baselines.multi_label import FASTTEXT_SETTINGS, MultiLabelBaselines
from ..common.timing import measure_medians, measure_seconds
from ..config import BenchmarkConfig
from ..data.corpus import Corpus, list_corpus_names, read_corpus
from ..data.multi_label import (
    LONG_TEXT_NAME,
    assemble_long_texts,
    list_labels,
    read_multi_label_corpus,
)
from ..postgres.database import Session, create_scratch_database
from ..postgres.embeddings import DEFAULT_SOURCE, load_embeddings
from ..postgres.model import FIT, TRAIN_FROM, get_model_bytes
from ..report.table import Table, format_duration, format_megabytes, format_percent, format_ratio
from .inference import repeat_test_set

DIRECTORY_NAME = "multilabel"
LONG_TEXT_SOURCES = ("banking77", "imdb")
SCAN_MULTI = "SELECT count(connotation_classify_multi(body)) FROM {}"

F1Scores = dict[str, tuple[float, float]]
"""Micro-F1 and macro-F1, by corpus name."""


def benchmark_multi_label_accuracy(config: BenchmarkConfig) -> Iterator[Table]:
    corpora = load_multi_label_corpora(config)
    results = {
        "counts": evaluate_multi_label(config, corpora, TRAIN_FROM),
        "fitted": evaluate_multi_label(config, corpora, FIT),
    }
    if not config.quoted_baselines:
        results |= {"tf-idf SVM": {}, "fastText": {}}
        for corpus in config.report_progress("multi-label baselines", corpora):
            baselines = MultiLabelBaselines(config.timer, corpus)
            for title, predicted in (
                ("tf-idf SVM", baselines.predict_with_svm()),
                ("fastText", baselines.predict_with_fasttext()),
            ):
                results[title][corpus.name] = baselines.score_test_set(predicted)
    yield _make_f1_table(
        "Multi-label accuracy",
        "Each baseline has one threshold, chosen on a fifth of the training file. fastText has"
        f" `{FASTTEXT_SETTINGS}`.",
        results,
    )


def benchmark_multi_label_embeddings(config: BenchmarkConfig) -> Iterator[Table]:
    scores = evaluate_multi_label(config, load_multi_label_corpora(config), FIT, DEFAULT_SOURCE)
    yield _make_f1_table(
        "Multi-label accuracy with embeddings", f"The set is {DEFAULT_SOURCE}.", {"fitted": scores}
    )


def benchmark_multi_label_speed(config: BenchmarkConfig) -> Iterator[Table]:
    fit_table = Table(
        "Multi-label fit",
        "Time to fit an empty model, including its calibration, and the size of the result. The"
        " baseline is one pass of tf-idf and a LinearSVC for each label.",
        ["corpus", "fit", "scikit-learn", "speed-up", "size"],
    )
    scan_table = Table(
        "Multi-label scan",
        "Time per text of `connotation_classify_multi` with a fitted model, as in `scan`. fastText"
        f" has `{FASTTEXT_SETTINGS}`, and returns the labels that reach 0.5.",
        ["corpus", "repeated", "fastText", "speed-up", "new texts", "fastText", "speed-up"],
    )
    for corpus in config.report_progress("multi-label speed", load_multi_label_corpora(config)):
        repeated_corpus = repeat_test_set(config, corpus)
        baselines = MultiLabelBaselines(config.timer, corpus)
        baselines.train_fasttext(corpus.train)
        with _prepare_multi_label_database(repeated_corpus) as session:
            fit_seconds = measure_medians(
                config.repeats,
                lambda: _time_fit(session),
                lambda: measure_seconds(lambda: baselines.fit_svm(corpus.train)),
            )
            size = format_megabytes(get_model_bytes(session))
            session.load_table("unseen", corpus.test)
            session.execute(SCAN_MULTI.format("test"))
            scan_seconds = measure_medians(
                config.repeats,
                lambda: session.time_statement(SCAN_MULTI.format("test")),
                lambda: baselines.time_fasttext_scan(repeated_corpus.test),
                lambda: _time_unseen_scan(session),
                lambda: baselines.time_fasttext_scan(corpus.test),
            )
        fit_table.add_row(corpus.name, *_format_comparison(fit_seconds, 1), size)
        scan_table.add_row(
            corpus.name,
            *_format_comparison(scan_seconds[:2], len(repeated_corpus.test)),
            *_format_comparison(scan_seconds[2:], len(corpus.test)),
        )
    yield fit_table
    yield scan_table


def load_multi_label_corpora(config: BenchmarkConfig) -> list[Corpus]:
    """Reads the sibling `multilabel` of the corpora directory, which may be that directory."""
    directory = config.directory.parent / DIRECTORY_NAME
    names = list_corpus_names(directory)
    if config.selected_corpora:
        names = [name for name in names if name in config.selected_corpora]
    corpora = [read_multi_label_corpus(directory / name) for name in names]
    if set(LONG_TEXT_SOURCES) <= set(
        config.selected_corpora or list_corpus_names(config.directory)
    ):
        corpora.append(
            assemble_long_texts(
                *(read_corpus(config.directory / name) for name in LONG_TEXT_SOURCES)
            )
        )
    if not corpora:
        config.report_skipped(DIRECTORY_NAME, f"{directory} has no selected corpus")
    return corpora


def evaluate_multi_label(
    config: BenchmarkConfig, corpora: list[Corpus], training_sql: str, embeddings: str | None = None
) -> F1Scores:
    scores = {}
    for corpus in config.report_progress("multi-label accuracy", corpora):
        with _prepare_multi_label_database(corpus) as session:
            if embeddings:
                load_embeddings(session, embeddings)
            session.execute(training_sql)
            rows = session.fetch_rows(
                "SELECT coalesce(connotation_classify_multi(body), '{}')"
                " FROM unnest(%s::text[]) WITH ORDINALITY AS t (body, index) ORDER BY index",
                [example.body for example in corpus.test],
            )
        baselines = MultiLabelBaselines(config.timer, corpus)
        scores[corpus.name] = baselines.score_test_set(baselines.binarize([row[0] for row in rows]))
    return scores


def add_mean_f1(scores: F1Scores) -> F1Scores:
    """Adds the mean of the public corpora, if there are any."""
    public = [score for name, score in scores.items() if name != LONG_TEXT_NAME]
    if not public:
        return scores
    micro_scores, macro_scores = zip(*public)
    return scores | {"mean": (statistics.fmean(micro_scores), statistics.fmean(macro_scores))}


@contextmanager
def _prepare_multi_label_database(corpus: Corpus) -> Iterator[Session]:
    with create_scratch_database() as session:
        session.load_table("train", corpus.train)
        session.load_table("test", corpus.test)
        session.execute("SELECT connotation_drop('default')")
        session.execute(
            "SELECT connotation_create('default', labels => %s, multi_label => true)",
            list_labels(corpus),
        )
        yield session


def _time_fit(session: Session) -> float:
    session.execute("SELECT connotation_reset('default')")
    session.execute("CHECKPOINT")
    return session.time_statement(FIT)


def _time_unseen_scan(session: Session) -> float:
    with session.open_new_session() as new_session:
        new_session.execute(SCAN_MULTI.format("train"))
        return new_session.time_statement(SCAN_MULTI.format("unseen"))


def _format_comparison(seconds: list[float], item_count: int) -> list[str]:
    own, baseline = (value / item_count for value in seconds)
    return [format_duration(own), format_duration(baseline), format_ratio(baseline / own)]


def _make_f1_table(title: str, note: str, results: dict[str, F1Scores]) -> Table:
    table = Table(
        title,
        "Micro-F1 / macro-F1 in percent, the latter over the labels that occur in the test file."
        f" The mean excludes {LONG_TEXT_NAME}. {note}",
        ["corpus", *results],
    )
    columns = [add_mean_f1(scores) for scores in results.values()]
    for name in columns[0]:
        table.add_row(name, *(" / ".join(map(format_percent, column[name])) for column in columns))
    return table
