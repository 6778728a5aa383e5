"""The multi-label baselines: a linear SVM for each label, and fastText's one-against-all."""

import warnings
from typing import Any, Callable, Sequence

import numpy
from sklearn.feature_extraction.text import TfidfVectorizer  # type: ignore[import]
from sklearn.metrics import f1_score  # type: ignore[import]
from sklearn.multiclass import OneVsRestClassifier  # type: ignore[import]
from sklearn.pipeline import make_pipeline  # type: ignore[import]
from sklearn.preprocessing import MultiLabelBinarizer  # type: ignore[import]
from sklearn.svm import LinearSVC  # type: ignore[import]

from ..data.corpus import Corpus, Example
from ..data.multi_label import list_labels, parse_labels
from .fasttext import LABEL_PREFIX, FastTextTimer, normalise_bodies

FASTTEXT_SETTINGS = "-loss ova -wordNgrams 2 -dim 50 -lr 0.5"
FASTTEXT_EPOCHS = {"goemotions28": 5, "nlupp_banking": 100}
DEFAULT_FASTTEXT_EPOCHS = 25
FASTTEXT_THRESHOLDS = numpy.arange(0.05, 0.61, 0.05)
SVM_THRESHOLDS = numpy.arange(-1, 0.01, 0.05)

Matrix = Any
"""A NumPy array with a row for each text and a column for each label."""


class MultiLabelBaselines:
    def __init__(self, timer: FastTextTimer, corpus: Corpus) -> None:
        self._timer = timer
        self._corpus = corpus
        self._binarizer = MultiLabelBinarizer().fit([list_labels(corpus)])
        self._model_path = timer.get_path("model.bin")

    def binarize(self, label_lists: Sequence[Sequence[str]]) -> Matrix:
        return self._binarizer.transform(label_lists)

    def get_targets(self, examples: Sequence[Example]) -> Matrix:
        return self.binarize([parse_labels(example.label) for example in examples])

    def score_test_set(self, predicted: Matrix) -> tuple[float, float]:
        """Returns micro-F1, and macro-F1 over the labels that occur in the test file."""
        actual = self.get_targets(self._corpus.test)
        labels = numpy.flatnonzero(actual.any(axis=0))
        return (
            float(f1_score(actual, predicted, average="micro", zero_division=0)),
            float(f1_score(actual, predicted, labels=labels, average="macro", zero_division=0)),
        )

    def fit_svm(self, examples: Sequence[Example]) -> Any:
        pipeline = make_pipeline(
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
            OneVsRestClassifier(LinearSVC(random_state=0)),
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Label .* is present in all training examples")
            return pipeline.fit([example.body for example in examples], self.get_targets(examples))

    def train_fasttext(self, examples: Sequence[Example]) -> None:
        lines = [
            " ".join([*(f"{LABEL_PREFIX}{index}" for index in numpy.flatnonzero(targets)), body])
            for targets, body in zip(self.get_targets(examples), normalise_bodies(examples))
        ]
        epochs = FASTTEXT_EPOCHS.get(self._corpus.name, DEFAULT_FASTTEXT_EPOCHS)
        self._timer.train_model(
            self._timer.write_lines("train.txt", lines),
            self._model_path,
            [*FASTTEXT_SETTINGS.split(), "-epoch", str(epochs)],
        )

    def time_fasttext_scan(self, examples: Sequence[Example]) -> float:
        return float(self._run_fasttext(examples, 0.5)[0])

    def predict_with_svm(self) -> Matrix:
        def score(train: Sequence[Example], test: Sequence[Example]) -> Matrix:
            pipeline = self.fit_svm(train)
            margins = pipeline.decision_function([example.body for example in test])
            # A label without examples has a constant margin of 0.
            return numpy.where(self.get_targets(train).any(axis=0), margins, -numpy.inf)

        return self._predict_with_tuned_threshold(score, SVM_THRESHOLDS)

    def predict_with_fasttext(self) -> Matrix:
        def score(train: Sequence[Example], test: Sequence[Example]) -> Matrix:
            self.train_fasttext(train)
            probabilities = numpy.zeros((len(test), len(self._binarizer.classes_)))
            for row, line in zip(probabilities, self._run_fasttext(test, 0.01)[1:], strict=True):
                fields = line.split()
                for label, probability in zip(fields[::2], fields[1::2]):
                    row[int(label.removeprefix(LABEL_PREFIX))] = float(probability)
            return probabilities

        return self._predict_with_tuned_threshold(score, FASTTEXT_THRESHOLDS)

    def _run_fasttext(self, examples: Sequence[Example], threshold: float) -> list[str]:
        lines = self._timer.write_lines("test.txt", normalise_bodies(examples))
        return self._timer.run_command("tag", self._model_path, lines, str(threshold))

    def _predict_with_tuned_threshold(
        self,
        score: Callable[[Sequence[Example], Sequence[Example]], Matrix],
        thresholds: Sequence[float] | Matrix,
    ) -> Matrix:
        """Chooses one threshold for all labels on a fifth of the training file."""
        train = self._corpus.train
        held_out = train[::5]
        scores = score([example for index, example in enumerate(train) if index % 5], held_out)
        actual = self.get_targets(held_out)

        def compute_micro_f1(threshold: float) -> float:
            predicted = scores >= threshold
            return float(2 * actual[predicted].sum() / (actual.sum() + predicted.sum()))

        return score(train, self._corpus.test) >= max(thresholds, key=compute_micro_f1)
