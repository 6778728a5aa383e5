"""The value of the rows that connotation_suggest and connotation_find_mislabels return."""

import random
import statistics
from typing import Iterator, Sequence

from ..config import BenchmarkConfig
from ..data.corpus import Corpus, Example
from ..data.sample import MAX_TEST_TEXTS, SEEDS, sample_examples
from ..postgres.database import Session
from ..postgres.model import recreate_model
from ..report.table import Table, format_percent
from .few_labels import (
    EMBEDDINGS,
    create_embedding_database,
    fit_and_evaluate,
    fit_variant,
    replace_table,
)

LABEL_COUNT = 150
BATCH_SIZES = (LABEL_COUNT, 30)
POOL_SIZE = 3000
NOISE_RATE = 0.03


def benchmark_suggest(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Suggested rows",
        f"Test accuracy in percent of a fit with embeddings to {LABEL_COUNT} rows, as means over"
        f" {len(SEEDS)} seeded pools of up to {POOL_SIZE:,} training rows. The model starts empty,"
        " and is fitted after each batch.",
        ["corpus", "random", *(f"suggested in batches of {size}" for size in BATCH_SIZES)],
    )
    corpora = [corpus for corpus in config.load_corpora() if corpus.locale is None]
    corpus_means: list[list[float]] = []
    with create_embedding_database() as session:
        for corpus in config.report_progress("suggest", corpora):
            replace_table(session, "test", sample_examples(corpus.test, MAX_TEST_TEXTS))
            accuracies = [_compare_selections(session, corpus, seed) for seed in SEEDS]
            corpus_means.append([statistics.mean(column) for column in zip(*accuracies)])
            table.add_row(corpus.name, *map(format_percent, corpus_means[-1]))
    if corpus_means:
        table.add_row("mean", *(format_percent(statistics.mean(c)) for c in zip(*corpus_means)))
        yield table


def benchmark_mislabels(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Finding wrong labels",
        f"{NOISE_RATE:.0%} of the training labels are changed at random. The percentage of changed"
        " rows among as many top rows of connotation_find_mislabels.",
        ["corpus", "counts", "fitted", "fitted with embeddings"],
    )
    with create_embedding_database() as session:
        for corpus in config.report_progress("mislabels", config.load_corpora("banking77")):
            examples = _change_labels(corpus)
            changed_ids = {i for i, example in enumerate(examples) if example != corpus.train[i]}
            _load_numbered_table(session, examples)
            recreate_model(session, corpus)
            precisions = []
            for should_fit, embeddings in ((False, "none"), (True, "none"), (True, "default")):
                rows = session.fetch_rows(
                    "SELECT id::integer FROM connotation_find_mislabels("
                    "'SELECT id, body, label FROM pool', fit => %s, embeddings => %s) LIMIT %s",
                    should_fit,
                    embeddings,
                    len(changed_ids),
                )
                precisions.append(sum(row[0] in changed_ids for row in rows) / len(changed_ids))
            table.add_row(corpus.name, *map(format_percent, precisions))
    yield table


def _load_numbered_table(session: Session, examples: Sequence[Example]) -> None:
    """Creates the table `pool`, whose column `id` is the index in `examples`."""
    session.execute(
        "DROP TABLE IF EXISTS pool; CREATE TABLE pool AS SELECT ordinal - 1 AS id, body, label"
        " FROM unnest(%s, %s) WITH ORDINALITY AS examples (body, label, ordinal)",
        *map(list, zip(*examples)),
    )


def _compare_selections(session: Session, corpus: Corpus, seed: int) -> list[float]:
    """Returns the accuracy with random rows, and then with each batch size."""
    _load_numbered_table(session, sample_examples(corpus.train, POOL_SIZE, seed))
    selections = [list(range(LABEL_COUNT))]
    selections += [_collect_suggestions(session, corpus, size) for size in BATCH_SIZES]
    return [
        fit_and_evaluate(session, corpus, _select_examples(ids), EMBEDDINGS).accuracy or 0
        for ids in selections
    ]


def _select_examples(ids: Sequence[int]) -> str:
    return f"SELECT body, label FROM pool WHERE id = ANY (ARRAY{list(ids)}::integer[])"


def _collect_suggestions(session: Session, corpus: Corpus, batch_size: int) -> list[int]:
    recreate_model(session, corpus)
    ids: list[int] = []
    for _ in range(LABEL_COUNT // batch_size):
        labelled = _select_examples(ids)
        if session.fetch_value(f"SELECT count(DISTINCT label) > 1 FROM ({labelled}) AS labelled"):
            fit_variant(session, corpus, labelled, EMBEDDINGS)
        rows = session.fetch_rows(
            "SELECT id::integer FROM connotation_suggest(%s, n => %s)",
            f"SELECT id, body FROM pool WHERE id <> ALL (ARRAY{ids}::integer[])",
            batch_size,
        )
        ids += [row[0] for row in rows]
    return ids


def _change_labels(corpus: Corpus) -> list[Example]:
    generator = random.Random(1)
    examples = list(corpus.train)
    for index in generator.sample(range(len(examples)), max(1, round(NOISE_RATE * len(examples)))):
        other_labels = [label for label in corpus.labels if label != examples[index].label]
        examples[index] = examples[index]._replace(label=generator.choice(other_labels))
    return examples
