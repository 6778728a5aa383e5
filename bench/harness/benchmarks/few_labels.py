"""Accuracy of fits with embeddings and with unlabelled texts."""

from collections import defaultdict
from contextlib import contextmanager
from typing import Iterator, NamedTuple, Sequence

from ..common.metrics import Scores, compute_mean_scores
from ..config import BenchmarkConfig
from ..data.corpus import TEST_FILE, Corpus, Example, list_corpus_names, read_corpus
from ..data.sample import MAX_TEST_TEXTS, SEEDS, sample_examples
from ..postgres.database import Session, create_scratch_database
from ..postgres.embeddings import DEFAULT_SOURCE, load_embeddings
from ..postgres.model import recreate_model
from ..report.table import CurvePoint, Table, format_percent
from .starter import load_starter_corpora

SAMPLE_SIZES = (50, 150, 500)
OUT_OF_SCOPE_LABEL = "oos"


class Variant(NamedTuple):
    title: str
    embeddings: str
    unlabelled_query: str | None = None


PLAIN = Variant("plain fit", "none")
EMBEDDINGS = Variant("embeddings", "default")
SELF_TRAINED = Variant("embeddings and unlabelled rows", "default", "SELECT body FROM train")
VARIANTS = (PLAIN, EMBEDDINGS, SELF_TRAINED)


def benchmark_few_labels(config: BenchmarkConfig) -> Iterator[Table]:
    corpora = [corpus for corpus in config.load_corpora() if corpus.locale is None]
    scores: dict[tuple[int, Variant], list[Scores]] = defaultdict(list)
    with create_embedding_database() as session:
        for corpus in config.report_progress("few_labels", corpora):
            load_tables(session, corpus.train, sample_examples(corpus.test, MAX_TEST_TEXTS))
            for size in SAMPLE_SIZES:
                for seed in SEEDS:
                    replace_table(session, "labelled", sample_examples(corpus.train, size, seed))
                    for variant in VARIANTS:
                        scores[size, variant].append(
                            fit_and_evaluate(session, corpus, "TABLE labelled", variant)
                        )
    table = Table(
        "Few labels",
        f"Percentages, as means over {len(corpora)} English corpora and {len(SEEDS)} seeded samples"
        f" of each training file, on up to {MAX_TEST_TEXTS:,} test texts. The embeddings are"
        f" {DEFAULT_SOURCE}, and the unlabelled rows are the rest of the training file.",
        ["fit", "labels", "accuracy", "calibration error", "coverage", "precision"],
    )
    for (size, variant), values in scores.items():
        mean = compute_mean_scores(values)
        metrics = (mean.accuracy, mean.calibration_error, mean.coverage, mean.precision)
        table.add_row(variant.title, str(size), *map(format_percent, metrics))
        table.curve_points.append(CurvePoint(variant.title, size, mean.accuracy or 0))
    yield table


def benchmark_all_labels(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Embeddings with all rows",
        f"Test accuracy in percent, with {DEFAULT_SOURCE} whatever the language.",
        ["corpus", PLAIN.title, EMBEDDINGS.title],
    )
    english_scores = []
    with create_embedding_database() as session:
        for corpus in config.report_progress("all_labels", config.load_corpora()):
            load_tables(session, corpus.train, corpus.test)
            scores = [
                fit_and_evaluate(session, corpus, "TABLE train", variant)
                for variant in (PLAIN, EMBEDDINGS)
            ]
            _add_accuracy_row(table, corpus.name, scores)
            if corpus.locale is None:
                english_scores.append(scores)
    _add_accuracy_row(table, "English mean", list(map(compute_mean_scores, zip(*english_scores))))
    yield table


def benchmark_no_labels(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "No labelled rows",
        "Test accuracy in percent, and in parentheses calibration error. The rows of the fit are"
        " the label names or the starter's texts, and the unlabelled rows are the training file.",
        ["corpus", *(variant.title for variant in VARIANTS)],
    )
    names = "SELECT replace(label, '_', ' '), label FROM train GROUP BY label"
    starter = "SELECT * FROM connotation_starter_texts() WHERE label IN (SELECT label FROM train)"
    with create_embedding_database() as session:
        for source, query, corpora in (
            ("label names", names, config.load_corpora("banking77")),
            ("starter", starter, load_starter_corpora(config)),
        ):
            for corpus in config.report_progress("no_labels", corpora):
                load_tables(session, corpus.train, corpus.test)
                scores = [fit_and_evaluate(session, corpus, query, each) for each in VARIANTS]
                table.add_row(
                    f"{corpus.name}, {source}",
                    *(
                        f"{format_percent(each.accuracy)}"
                        f" ({format_percent(each.calibration_error)})"
                        for each in scores
                    ),
                )
    yield table


def benchmark_out_of_scope(config: BenchmarkConfig) -> Iterator[Table]:
    directory = config.directory.resolve().parent / "out_of_scope"
    names = list_corpus_names(directory)
    if not names:
        config.report_skipped(
            "out_of_scope", f"it requires out_of_scope/*/{TEST_FILE} beside the corpora directory"
        )
        return
    table = Table(
        "Texts that fit no label",
        f"Percentages. Test texts labelled `{OUT_OF_SCOPE_LABEL}` should get NULL. The last two"
        " columns are at the default threshold.",
        ["corpus", "fit", "top-label accuracy", "in-scope accuracy", "out-of-scope recall"],
    )
    with create_embedding_database() as session:
        for corpus in (read_corpus(directory / name) for name in names):
            load_tables(session, corpus.train, corpus.test)
            for variant in (PLAIN, EMBEDDINGS):
                fit_variant(session, corpus, "TABLE train", variant)
                (metrics,) = session.fetch_rows(
                    """
                    SELECT avg((top_label IS NOT DISTINCT FROM label)::int) FILTER (WHERE in_scope),
                           avg((predicted IS NOT DISTINCT FROM label)::int) FILTER (WHERE in_scope),
                           avg((predicted IS NULL)::int) FILTER (WHERE NOT in_scope)
                    FROM test, connotation_classify(body, threshold => 0) AS top_label,
                         connotation_classify(body) AS predicted,
                         LATERAL (SELECT label <> %s) AS s (in_scope)""",
                    OUT_OF_SCOPE_LABEL,
                )
                table.add_row(corpus.name, variant.title, *map(format_percent, metrics))
    yield table


@contextmanager
def create_embedding_database(source: str = DEFAULT_SOURCE) -> Iterator[Session]:
    with create_scratch_database() as session:
        load_embeddings(session, source)
        yield session


def replace_table(session: Session, table: str, examples: Sequence[Example]) -> None:
    session.execute(f"DROP TABLE IF EXISTS {table}")
    session.load_table(table, examples)


def load_tables(session: Session, train: Sequence[Example], test: Sequence[Example]) -> None:
    replace_table(session, "train", train)
    replace_table(session, "test", test)


def fit_variant(session: Session, corpus: Corpus, query: str, variant: Variant) -> None:
    recreate_model(session, corpus)
    session.execute(
        "SELECT connotation_fit(%s, embeddings => %s, unlabelled_query => %s)",
        query,
        variant.embeddings,
        variant.unlabelled_query,
    )


def fit_and_evaluate(session: Session, corpus: Corpus, query: str, variant: Variant) -> Scores:
    fit_variant(session, corpus, query, variant)
    row = session.fetch_value("SELECT to_json(e) FROM connotation_evaluate('TABLE test') AS e")
    return Scores(*(row[name] for name in Scores._fields))


def _add_accuracy_row(table: Table, title: str, scores: Sequence[Scores]) -> None:
    if scores:
        table.add_row(title, *(format_percent(each.accuracy) for each in scores))
