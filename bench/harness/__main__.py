"""Command-line parsing and the main loop."""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path

import psycopg2

from .baselines.fasttext import FastTextTimer
from .benchmarks import GROUPS, Benchmark, resolve_benchmarks
from .benchmarks.accuracy_thresholds import check_accuracy_thresholds
from .common.errors import BenchError
from .config import BenchmarkConfig
from .data.corpus import TEST_FILE, TRAIN_FILE, list_corpus_names
from .report.chart import render_bar_chart
from .report.learning_curve import render_learning_curve
from .system_info import describe_system


def make_parser() -> argparse.ArgumentParser:
    group_listing = "\n".join(
        f"  {group}: {' '.join(members)}" for group, members in GROUPS.items()
    )
    parser = argparse.ArgumentParser(
        prog="bench/run",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
        description="Measures the accuracy and speed of connotation and its baselines.",
        epilog=f"benchmarks by group (a group name selects all its members):\n{group_listing}",
    )
    parser.add_argument(
        "directory",
        type=Path,
        metavar="CORPORA_DIRECTORY",
        help=f"has one subdirectory per corpus, with {TRAIN_FILE} and {TEST_FILE}"
        " (UTF-8 CSV with the header label,body)",
    )
    parser.add_argument("benchmarks", nargs="*", metavar="benchmark", help="default: all")
    parser.add_argument(
        "-c",
        "--corpora",
        metavar="A,B",
        default="",
        help="override each benchmark's default corpora",
    )
    parser.add_argument(
        "-r",
        "--repeats",
        type=int,
        default=5,
        metavar="N",
        help="number of runs per median (default: 5)",
    )
    parser.add_argument(
        "-s",
        "--scale",
        type=float,
        default=1.0,
        metavar="FRACTION",
        help="scale factor for the size of generated workloads (default: 1)",
    )
    parser.add_argument(
        "--quoted-baselines",
        action="store_true",
        help="read baseline accuracy from peers.tsv instead of measuring it",
    )
    parser.add_argument(
        "--chart",
        type=Path,
        metavar="FILE",
        help="write the speed-ups of scan, train and fit to FILE as SVG, or without those"
        " the learning curve of few_labels",
    )
    parser.add_argument(
        "--check-thresholds",
        action="store_true",
        help="only check the results against bench/accuracy_thresholds.tsv",
    )
    parser.add_argument("--dry-run", action="store_true", help=argparse.SUPPRESS)
    return parser


def select_corpora(options: argparse.Namespace) -> list[str]:
    available = list_corpus_names(options.directory)
    if not available:
        raise BenchError(f"no subdirectory of {options.directory} has {TRAIN_FILE} and {TEST_FILE}")
    selected: list[str] = options.corpora.replace(",", " ").split()
    for name in selected:
        if name not in available:
            raise BenchError(
                f"unknown corpus {name}; {options.directory} has {', '.join(available)}"
            )
    return selected


def select_benchmarks(options: argparse.Namespace) -> list[Benchmark]:
    if not options.check_thresholds:
        return resolve_benchmarks(options.benchmarks or list(GROUPS))
    if options.benchmarks or options.corpora:
        raise BenchError("--check-thresholds cannot be combined with benchmark names or --corpora")
    return [check_accuracy_thresholds]


def run_benchmarks(options: argparse.Namespace, work_directory: Path) -> None:
    if options.repeats < 1 or not 0 < options.scale < math.inf:
        raise BenchError("--repeats and --scale must be positive")
    if options.chart and not options.chart.parent.is_dir():
        raise BenchError(f"--chart directory {options.chart.parent} does not exist")
    benchmarks = select_benchmarks(options)
    timer = FastTextTimer(Path(os.environ.get("FASTTEXT_TIMER", "fasttext_timer")), work_directory)
    config = BenchmarkConfig(
        options.directory.absolute(),
        select_corpora(options),
        options.repeats,
        options.scale,
        options.quoted_baselines,
        timer,
    )
    if options.dry_run:  # bench/run validates its arguments before building
        return

    print(describe_system(config).to_markdown(), flush=True)
    speedups = []
    curve_points = []
    for benchmark in benchmarks:
        for table in benchmark(config):
            print(table.to_markdown(), flush=True)
            speedups += table.speedups
            curve_points += table.curve_points
    if options.chart:
        if not speedups and not curve_points:
            raise BenchError("--chart requires the benchmark scan, train, fit or few_labels")
        chart = render_bar_chart(speedups) if speedups else render_learning_curve(curve_points)
        options.chart.write_text(chart, encoding="utf-8")


def main() -> None:
    options = make_parser().parse_intermixed_args()
    try:
        with tempfile.TemporaryDirectory(prefix="connotation-bench-") as work_directory:
            run_benchmarks(options, Path(work_directory))
    except (BenchError, psycopg2.Error) as error:
        sys.exit(f"bench: {error}")


if __name__ == "__main__":
    main()
