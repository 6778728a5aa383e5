"""Accuracy on edge cases, and on the test sets in `negation`, beside the corpora directory."""

import re
from pathlib import Path
from typing import Iterator, Sequence

from ..common.metrics import ScoresByClassifier
from ..config import BenchmarkConfig
from ..data.corpus import (
    TEST_FILE,
    Corpus,
    Example,
    list_corpus_names,
    read_corpus,
    read_examples,
)
from ..report.comparison import make_columns, make_comparison_table
from ..report.table import Table
from .accuracy import evaluate_counts_and_fitted
from .baseline_scores import evaluate_baselines
from .starter import MetricsByCorpus, evaluate_starter, make_metrics_table, measure_starter

TRAINING_CORPORA = ("airline", "sst2")
IDIOM_CASES_PATH = Path(__file__).parents[2] / "idiom_cases.tsv"
COPY_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def benchmark_negation(config: BenchmarkConfig) -> Iterator[Table]:
    yield make_metrics_table(
        "Starter model on edge cases",
        "Percentages. Accuracy is by top-1 prediction. Correct and incorrect are at the default"
        " threshold, where the rest get NULL.",
        evaluate_edge_cases(config),
    )
    corpora = load_negation_corpora(config)
    if not corpora:
        config.report_skipped(
            "negation",
            "it requires ../negation relative to the corpora directory, and the corpora "
            + " and ".join(TRAINING_CORPORA),
        )
        return
    yield make_comparison_table(
        "Negation",
        "Accuracy in percent, by top-1 prediction. All but the starter are trained on the"
        " + and - rows of " + " and ".join(TRAINING_CORPORA) + ".",
        make_columns(
            evaluate_negation(config, corpora) | evaluate_baselines(config, corpora), "accuracy"
        ),
        with_mean=False,
    )


def load_negation_corpora(config: BenchmarkConfig) -> list[Corpus]:
    if not set(TRAINING_CORPORA) <= set(list_corpus_names(config.directory)):
        return []
    train = [
        example
        for name in TRAINING_CORPORA
        for example in read_corpus(config.directory / name).train
        if example.label in ("+", "-")
    ]
    return [
        Corpus(path.parent.name, train, read_examples(path))
        for path in sorted(config.directory.resolve().parent.glob(f"negation/*/{TEST_FILE}"))
    ]


def evaluate_negation(config: BenchmarkConfig, corpora: Sequence[Corpus]) -> ScoresByClassifier:
    return evaluate_counts_and_fitted(config, corpora) | {
        "starter": evaluate_starter(config, corpora)
    }


def evaluate_edge_cases(config: BenchmarkConfig) -> MetricsByCorpus:
    """Measures the starter on IDIOM_CASES_PATH and, if it exists, on ../raw_text/cases.tsv."""
    paths = {
        "idiom_cases": IDIOM_CASES_PATH,
        "raw_text_cases": config.directory.resolve().parent / "raw_text" / "cases.tsv",
    }
    return measure_starter(
        {name: _read_cases(path) for name, path in paths.items() if path.is_file()},
        ("accuracy", "correct", "incorrect"),
    )


def _read_cases(path: Path) -> list[Example]:
    """Reads COPY's text format, with a header and the columns kind, body and label."""
    lines = path.read_text(encoding="utf-8").rstrip("\n").split("\n")[1:]
    return [
        Example(re.sub(r"\\(.)", _decode_escape, body), label)
        for _, body, label in (line.split("\t") for line in lines)
    ]


def _decode_escape(match: re.Match[str]) -> str:
    character = str(match[1])
    return COPY_ESCAPES.get(character, character)
