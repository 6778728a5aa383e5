"""Metrics of the five methods, and of the default method without negation handling."""

from typing import Iterator, NamedTuple

from ..common.metrics import ScoresByClassifier, compute_mean_scores
from ..config import BenchmarkConfig
from ..postgres.evaluation import evaluate_model
from ..postgres.model import TRAIN, prepare_database, recreate_model
from ..report.comparison import METRIC_TITLES, make_columns, make_comparison_table
from ..report.table import Table, format_percent

METRICS = ("accuracy", "coverage", "precision")


class Variant(NamedTuple):
    title: str
    method: str
    negators: list[str] | None = None
    needs_polarity: bool = False


VARIANTS = (
    Variant("bayes", "bayes"),
    Variant("bayes, no negators", "bayes", negators=[]),
    Variant("graham", "graham"),
    Variant("product", "product"),
    Variant("product_parity", "product_parity", needs_polarity=True),
    Variant("product_split", "product_split", needs_polarity=True),
)


def benchmark_methods(config: BenchmarkConfig) -> Iterator[Table]:
    results: ScoresByClassifier = {variant.title: {} for variant in VARIANTS}
    polarity_corpora = []
    for corpus in config.report_progress("methods", config.load_corpora()):
        if {"+", "-"} <= set(corpus.labels):
            polarity_corpora.append(corpus.name)
        with prepare_database(corpus) as session:
            for title, method, negators, needs_polarity in VARIANTS:
                if corpus.name in polarity_corpora or not needs_polarity:
                    recreate_model(session, corpus, method, negators)
                    session.execute(TRAIN)
                    results[title][corpus.name] = evaluate_model(
                        session, f"{corpus.name} ({title})"
                    )

    for metric in METRICS:
        basis = "by top-1 prediction" if metric == "accuracy" else "at the default threshold"
        yield make_comparison_table(
            f"Methods: {METRIC_TITLES[metric]}",
            f"Percentages from counts, {basis}. product_parity and product_split need the labels +"
            " and -.",
            make_columns(results, metric),
        )
    if polarity_corpora:
        table = Table(
            "Methods: means",
            f"Percentages over the {len(polarity_corpora)} corpora with + and -.",
            ["method", *METRICS],
        )
        for title, by_corpus in results.items():
            mean = compute_mean_scores(by_corpus[name] for name in polarity_corpora)
            table.add_row(title, *(format_percent(getattr(mean, metric)) for metric in METRICS))
        yield table
