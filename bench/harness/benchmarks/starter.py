"""Metrics of the starter model without further training, and of VADER."""

import statistics
from typing import Iterator, Mapping, Sequence

from ..common.metrics import NO_LABEL, ScoresByCorpus, score_labels
from ..config import BenchmarkConfig
from ..data.corpus import TEST_FILE, Corpus, Example, read_examples
from ..postgres.database import create_scratch_database
from ..report.comparison import make_columns, make_comparison_table
from ..report.table import Table, format_percent
from .baseline_scores import QUOTED_NOTE, VADER, read_quoted_scores

DEFAULT_CORPORA = ("airline", "goemotions", "mr", "sst2", "tweeteval", "uci_sentences")
STARTER_LABELS = {"+", "-", "0", "u"}
# Each is in the corpora directory, or in its sibling `sentiment`.
CUSTOMER_CORPORA = ("airline", "restaurants", "uci_sentences")

# `accuracy` is by top-1 prediction, and the other metrics are at the default threshold.
METRICS_QUERY = """
    SELECT avg((top_label IS NOT DISTINCT FROM label)::int) AS accuracy,
           avg(is_correct::int) AS correct,
           avg((predicted IS NOT NULL AND NOT is_correct)::int) AS incorrect,
           avg(is_correct::int) FILTER (WHERE label = '-') AS negative_recall,
           avg(is_correct::int) FILTER (WHERE label = '+') AS positive_recall
    FROM test,
         connotation_classify(body, threshold => 0) AS top_label,
         connotation_classify(body) AS predicted,
         LATERAL (SELECT predicted IS NOT DISTINCT FROM label) AS c (is_correct)"""

MetricsByCorpus = dict[str, dict[str, float]]
"""Fractions, keyed by corpus name, then by metric name."""


def benchmark_starter(config: BenchmarkConfig) -> Iterator[Table]:
    corpora = load_starter_corpora(config)
    if not corpora:
        config.report_skipped("starter", "no English corpus has the labels +, -, 0 or u")
        return
    vader = {
        baseline: scores
        for baseline, scores in read_quoted_scores(config, corpora).items()
        if baseline.startswith(VADER)
    }
    yield make_comparison_table(
        "Starter model",
        "Percentages with connotation_load_starter alone, taking the most probable of the labels"
        f" that each corpus uses. {QUOTED_NOTE}",
        make_columns(
            {"starter": evaluate_starter(config, corpora)} | vader, "accuracy", "macro_f1"
        ),
    )
    if customer_examples := load_customer_examples(config):
        results = evaluate_customer_examples(customer_examples)
        yield make_metrics_table(
            "Starter model on customer text",
            "Percentages of the + and - rows, at the default threshold. The rest get NULL. The"
            " recall gap is the absolute difference between the two recalls.",
            results,
        )


def make_metrics_table(title: str, note: str, results: MetricsByCorpus) -> Table:
    metrics = list(next(iter(results.values())))
    table = Table(title, note, ["corpus", *(metric.replace("_", " ") for metric in metrics)])
    for name, values in results.items():
        table.add_row(name, *(format_percent(values[metric]) for metric in metrics))
    return table


def load_starter_corpora(config: BenchmarkConfig) -> list[Corpus]:
    return [
        corpus
        for corpus in config.load_corpora(*DEFAULT_CORPORA)
        if corpus.locale is None and set(corpus.labels) <= STARTER_LABELS
    ]


def evaluate_starter(config: BenchmarkConfig, corpora: Sequence[Corpus]) -> ScoresByCorpus:
    scores = {}
    with create_scratch_database() as session:
        session.execute("SELECT connotation_load_starter()")
        for corpus in config.report_progress("starter", corpora):
            session.load_table("test", corpus.test)
            actual, predicted_labels = zip(
                *session.fetch_rows(
                    """
                SELECT label, coalesce((SELECT p.label FROM connotation_predict(body) AS p
                                        WHERE p.label = ANY (%s)
                                        ORDER BY p.probability DESC LIMIT 1), %s)
                FROM test""",
                    sorted({example.label for example in corpus.test}),
                    NO_LABEL,
                )
            )
            scores[corpus.name] = score_labels(actual, predicted_labels)
            session.execute("DROP TABLE test")
    return scores


def load_customer_examples(config: BenchmarkConfig) -> dict[str, list[Example]]:
    """Returns the + and - test rows of each of CUSTOMER_CORPORA, or nothing if one is absent."""
    directories = (config.directory, config.directory.resolve().parent / "sentiment")
    examples = {
        name: [example for example in read_examples(path) if example.label in ("+", "-")]
        for name in CUSTOMER_CORPORA
        for directory in directories
        if (path := directory / name / TEST_FILE).is_file()
    }
    return examples if len(examples) == len(CUSTOMER_CORPORA) else {}


def evaluate_customer_examples(examples: Mapping[str, Sequence[Example]]) -> MetricsByCorpus:
    """Returns the metrics of each corpus, and their unweighted mean as `customer_mean`."""
    metrics = ("correct", "incorrect", "negative_recall", "positive_recall")
    results = measure_starter(examples, metrics)
    if results:
        results["customer_mean"] = {
            metric: statistics.fmean(values[metric] for values in results.values())
            for metric in metrics
        }
    for values in results.values():
        values["recall_gap"] = abs(values["positive_recall"] - values["negative_recall"])
    return results


def measure_starter(
    examples: Mapping[str, Sequence[Example]], metrics: Sequence[str]
) -> MetricsByCorpus:
    """Measures the starter with all of its labels. `metrics` are columns of METRICS_QUERY."""
    results = {}
    with create_scratch_database() as session:
        session.execute("SELECT connotation_load_starter()")
        for name, rows in examples.items():
            session.load_table("test", rows)
            values = session.fetch_value(f"SELECT to_json(m) FROM ({METRICS_QUERY}) AS m")
            results[name] = {metric: float(values[metric]) for metric in metrics}
            session.execute("DROP TABLE test")
    return results
