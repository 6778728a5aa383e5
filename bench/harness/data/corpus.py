"""Labelled examples, read from a directory that contains train.csv.gz and test.csv.gz."""

import csv
import gzip
import math
import re
import sys
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple, Sequence

from ..common.errors import BenchError

TRAIN_FILE = "train.csv.gz"
TEST_FILE = "test.csv.gz"
UNSPACED_LOCALES = ("ja", "th", "zh")
LOCALES = ("ar", "de", "es", "fr", "tr", *UNSPACED_LOCALES)


class Example(NamedTuple):
    body: str
    label: str


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    train: Sequence[Example]
    test: Sequence[Example]

    @cached_property
    def labels(self) -> list[str]:
        return sorted({example.label for example in (*self.train, *self.test)})

    @property
    def locale(self) -> str | None:
        """The language code in the corpus name, as in umsab_de or zh_waimai."""
        return next((part for part in re.split("[_-]", self.name) if part in LOCALES), None)


def list_corpus_names(directory: Path) -> list[str]:
    return sorted(
        path.parent.name
        for path in directory.glob(f"*/{TRAIN_FILE}")
        if path.with_name(TEST_FILE).is_file()
    )


@cache
def read_corpus(directory: Path) -> Corpus:
    return Corpus(
        directory.name, read_examples(directory / TRAIN_FILE), read_examples(directory / TEST_FILE)
    )


def read_examples(path: Path, label_column: str = "label") -> list[Example]:
    """Labels are trimmed and lower-cased, so the baselines compare them as the extension does."""
    csv.field_size_limit(sys.maxsize)
    try:
        with gzip.open(path, "rt", encoding="utf-8-sig", newline="") as file:
            header = [name.strip().lower() for name in next(csv.reader(file), [])]
            if not {label_column, "body"} <= set(header):
                raise BenchError(f"{path} must start with the header {label_column},body")
            examples = [
                Example(row["body"], row[label_column].strip().lower())
                for row in csv.DictReader(file, header, restval="")
                if row[label_column].strip()
            ]
    except (OSError, EOFError, UnicodeDecodeError, csv.Error) as error:
        raise BenchError(f"cannot read {path} as gzipped UTF-8 CSV: {error}") from error
    if not examples:
        raise BenchError(f"{path} has no labelled rows")
    return examples


def repeat_to_size(examples: Sequence[Example], min_bytes: int) -> list[Example]:
    """Returns the fewest whole copies of `examples` that total at least `min_bytes`."""
    copy_bytes = sum(len(example.body.encode()) + 1 for example in examples)
    return list(examples) * math.ceil(min_bytes / copy_bytes)
