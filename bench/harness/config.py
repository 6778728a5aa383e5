"""The command-line options that every benchmark receives."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

from .baselines.fasttext import FastTextTimer
from .data.corpus import Corpus, list_corpus_names, read_corpus


@dataclass(frozen=True)
class BenchmarkConfig:
    directory: Path
    selected_corpora: Sequence[str]
    repeats: int
    scale: float
    quoted_baselines: bool
    timer: FastTextTimer

    def load_corpora(self, *default_names: str) -> list[Corpus]:
        """Loads the --corpora selection, else the available `default_names`, else all corpora."""
        available = list_corpus_names(self.directory)
        names = (
            self.selected_corpora
            or [name for name in default_names if name in available]
            or available
        )
        return [read_corpus(self.directory / name) for name in names]

    def load_short_text_corpus(self) -> Corpus:
        """Loads the corpus for benchmarks that use a single corpus of short texts."""
        return self.load_corpora("tweeteval")[0]

    def scale_size(self, size: int) -> int:
        return max(1, round(size * self.scale))

    def report_progress(self, task: str, corpora: Sequence[Corpus]) -> Iterator[Corpus]:
        """Yields the corpora, reporting progress on the standard error stream."""
        for corpus in corpora:
            print(f"bench: {task}: {corpus.name}", file=sys.stderr, flush=True)
            yield corpus

    def report_skipped(self, benchmark: str, reason: str) -> None:
        print(f"bench: skipping {benchmark}: {reason}", file=sys.stderr, flush=True)
