"""fastText, and ICU's word segmentation for all baselines, through bench/fasttext_timer.cpp."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple, Sequence

from ..common.errors import BenchError
from ..common.metrics import NO_LABEL
from ..data.corpus import UNSPACED_LOCALES, Corpus, Example

SPEED_SETTINGS = "-wordNgrams 2 -dim 10 -epoch 5"
LABEL_PREFIX = "__label__"
# The punctuation that fastText's tutorial splits into separate tokens.
PUNCTUATION = re.compile(r"([.!?,'/()])")


class FastTextTimer:
    """Runs the fasttext_timer program, with its input and model files in `directory`."""

    def __init__(self, program: Path, directory: Path) -> None:
        self._program = program
        self._directory = directory

    def get_path(self, name: str) -> Path:
        return self._directory / name

    def write_lines(self, name: str, lines: Sequence[str]) -> Path:
        self.get_path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return self.get_path(name)

    def run_command(self, *arguments: str | Path) -> list[str]:
        process = subprocess.run([self._program, *arguments], capture_output=True, encoding="utf-8")
        if process.returncode != 0:
            raise BenchError(f"fasttext_timer {arguments[0]} failed: {process.stderr.strip()}")
        return process.stdout.split("\n")[:-1]

    def train_model(self, input_path: Path, model_path: Path, settings: Sequence[str]) -> float:
        """Returns the seconds that training took, without saving the model."""
        files: list[str | Path] = ["-input", input_path, "-output", model_path]
        (seconds,) = self.run_command(
            "supervised", *files, "-thread", "1", "-verbose", "0", *settings
        )
        return float(seconds)

    def segment_words(self, corpus: Corpus, bodies: Sequence[str]) -> list[str]:
        """Returns `bodies` with space-separated words, using ICU for UNSPACED_LOCALES."""
        if corpus.locale not in UNSPACED_LOCALES:
            return list(bodies)
        return self.run_command(
            "segment",
            self.write_lines("unspaced.txt", _collapse_whitespace(bodies)),
            str(corpus.locale),
        )


class TimedPredictions(NamedTuple):
    loading_seconds: float
    seconds: float
    predicted_labels: list[str]


class FastText:
    """A model of one corpus. A second instance with the same timer overwrites its files."""

    def __init__(
        self, timer: FastTextTimer, corpus: Corpus, settings: str = SPEED_SETTINGS
    ) -> None:
        self._timer = timer
        self._corpus = corpus
        self._settings = settings.split()
        self._model = timer.get_path("model.bin")
        # Labels are written as indexes, because fastText truncates a label at a space.
        label_indexes = {label: index for index, label in enumerate(corpus.labels)}
        bodies = timer.segment_words(corpus, normalise_bodies(corpus.train))
        self._training_path = timer.write_lines(
            "train.txt",
            [
                f"{LABEL_PREFIX}{label_indexes[example.label]} {body}"
                for example, body in zip(corpus.train, bodies, strict=True)
            ],
        )

    def train(self) -> float:
        return self._timer.train_model(self._training_path, self._model, self._settings)

    def train_and_return(self) -> "FastText":
        self.train()
        return self

    def classify(self, examples: Sequence[Example]) -> TimedPredictions:
        locale = [code for code in UNSPACED_LOCALES if code == self._corpus.locale]
        lines = self._timer.write_lines("test.txt", normalise_bodies(examples))
        loading_seconds, seconds, *output_labels = self._timer.run_command(
            "classify", self._model, lines, *locale
        )
        return TimedPredictions(
            float(loading_seconds),
            float(seconds),
            [
                self._corpus.labels[int(output_label.removeprefix(LABEL_PREFIX))]
                if output_label
                else NO_LABEL
                for output_label in output_labels
            ],
        )

    def get_model_bytes(self) -> int:
        return self._model.stat().st_size


def _collapse_whitespace(bodies: Sequence[str]) -> list[str]:
    return [" ".join(body.split()) for body in bodies]


def normalise_bodies(examples: Sequence[Example]) -> list[str]:
    return _collapse_whitespace(
        [" ".join(PUNCTUATION.split(example.body.lower())) for example in examples]
    )
