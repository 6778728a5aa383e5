"""Classification metrics of the default method on small training sets."""

from dataclasses import replace
from typing import Iterator

from ..common.metrics import compute_mean_scores
from ..config import BenchmarkConfig
from ..data.sample import sample_examples
from ..report.comparison import METRIC_TITLES
from ..report.table import Table, format_percent
from .accuracy import evaluate_counts_and_fitted

SAMPLE_SIZES = (20, 50, 150, 500, 1500)
MAX_TEST_TEXTS = 1000
METRICS = ("accuracy", "calibration_error", "coverage", "precision")


def benchmark_small_sample(config: BenchmarkConfig) -> Iterator[Table]:
    table = Table(
        "Small training sets",
        "Percentages, as means over the corpora, from one seeded sample of each training file and"
        f" one of up to {MAX_TEST_TEXTS:,} test texts.",
        [
            "texts",
            *(
                f"{model} {METRIC_TITLES[metric]}"
                for model in ("counts", "fitted")
                for metric in METRICS
            ),
        ],
    )
    corpora = config.load_corpora()
    for size in SAMPLE_SIZES:
        samples = [
            replace(
                corpus,
                train=sample_examples(corpus.train, size),
                test=sample_examples(corpus.test, MAX_TEST_TEXTS),
            )
            for corpus in corpora
        ]
        means = (
            compute_mean_scores(scores.values())
            for scores in evaluate_counts_and_fitted(config, samples).values()
        )
        table.add_row(
            f"{size:,}",
            *(format_percent(getattr(mean, metric)) for mean in means for metric in METRICS),
        )
    yield table
