"""Whether a threshold that is read from a rare label's curve keeps its precision on new rows."""

import random
from collections import defaultdict
from typing import Iterator, NamedTuple, Sequence

from ..config import BenchmarkConfig
from ..data.corpus import Corpus, Example
from ..data.sample import SEEDS
from ..postgres.database import Session
from ..postgres.model import FIT, prepare_database
from ..report.table import Table, format_percent

RARE_SHARE = 0.03
TARGETS = (0.5, 0.7, 0.9)
COLUMNS = ("precision", "min_precision")
TOLERANCE = 0.05


class Rule(NamedTuple):
    """Takes the lowest threshold at which `column` of the curve reaches `target`."""

    target: float
    column: str


def benchmark_label_precision(config: BenchmarkConfig) -> Iterator[Table]:
    for corpus in config.report_progress("label_precision", config.load_corpora("goemotions")):
        rules = [Rule(target, column) for target in TARGETS for column in COLUMNS]
        test_precisions: dict[Rule, list[float]] = defaultdict(list)
        for label in corpus.labels:
            for seed in SEEDS:
                for rule, precision in _apply_rules(corpus, label, seed, rules):
                    test_precisions[rule].append(precision)
        table = Table(
            f"Precision on a rare label: {corpus.name}",
            f"{len(corpus.labels) * len(SEEDS)} runs: each label against the rest, cut to"
            f" {RARE_SHARE:.0%} of the training file with {len(SEEDS)} seeds. Two thirds are"
            " fitted, and the threshold is read from the curve of the other third. Precision is in"
            " percent on the test file, whose rows are weighted to the same share.",
            ["target", "column", "runs with a threshold", "within 5 points or above", "lowest"],
        )
        for rule in rules:
            precisions = test_precisions[rule]
            table.add_row(
                format_percent(rule.target),
                rule.column,
                str(len(precisions)),
                str(sum(precision >= rule.target - TOLERANCE for precision in precisions)),
                format_percent(min(precisions, default=None)),
            )
        yield table


def _apply_rules(
    corpus: Corpus, label: str, seed: int, rules: Sequence[Rule]
) -> Iterator[tuple[Rule, float]]:
    """Yields each rule that finds a threshold, with the test precision at that threshold."""
    generator = random.Random(seed)
    flagged, rows = _split_by_label(corpus.train, label)
    flagged_count = round(len(rows) * RARE_SHARE / (1 - RARE_SHARE))
    rows += generator.sample(flagged, min(flagged_count, len(flagged)))
    generator.shuffle(rows)
    validation_count = len(rows) // 3
    test_flagged, test_others = _split_by_label(corpus.test, label)
    binary_corpus = Corpus(corpus.name, rows[validation_count:], test_flagged + test_others)
    with prepare_database(binary_corpus, FIT) as session:
        session.load_table("validation", rows[:validation_count])
        for rule in rules:
            threshold = session.fetch_value(
                "SELECT min(threshold) FROM connotation_thresholds("
                f"'TABLE validation', 'default', 'flag') WHERE {rule.column} >= %s",
                rule.target,
            )
            if threshold is not None:
                yield rule, _compute_test_precision(session, threshold)


def _split_by_label(examples: Sequence[Example], label: str) -> tuple[list[Example], list[Example]]:
    return (
        [Example(example.body, "flag") for example in examples if example.label == label],
        [Example(example.body, "other") for example in examples if example.label != label],
    )


def _compute_test_precision(session: Session, threshold: float) -> float:
    (recall,), (false_positive_rate,) = session.fetch_rows(
        "SELECT avg((connotation_probability(body, 'flag') >= %s IS TRUE)::int)"
        " FROM test GROUP BY label ORDER BY label",
        threshold,
    )
    correct = RARE_SHARE * float(recall)
    wrong = (1 - RARE_SHARE) * float(false_positive_rate)
    return correct / (correct + wrong) if correct > 0 else 0
