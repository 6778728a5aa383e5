"""The scikit-learn baselines: multinomial naive Bayes, and a linear SVM on tf-idf."""

from typing import Any

from sklearn.feature_extraction.text import (  # type: ignore[import]
    CountVectorizer,
    TfidfVectorizer,
)
from sklearn.naive_bayes import MultinomialNB  # type: ignore[import]
from sklearn.pipeline import make_pipeline  # type: ignore[import]
from sklearn.svm import LinearSVC  # type: ignore[import]

from ..common.timing import measure_seconds
from ..data.corpus import UNSPACED_LOCALES, Corpus
from .fasttext import FastTextTimer


class ScikitBaseline:
    """One corpus in memory, and pipelines for it."""

    def __init__(self, timer: FastTextTimer, corpus: Corpus) -> None:
        self._train = timer.segment_words(corpus, [example.body for example in corpus.train])
        self._labels = [example.label for example in corpus.train]
        self._test = timer.segment_words(corpus, [example.body for example in corpus.test])
        # The default pattern would drop one-character Chinese words and split Thai at its vowels.
        self._vectorizer_options = (
            {"token_pattern": r"\S+"} if corpus.locale in UNSPACED_LOCALES else {}
        )

    def make_naive_bayes(self) -> Any:
        return make_pipeline(CountVectorizer(**self._vectorizer_options), MultinomialNB())

    def make_tfidf_svm(self) -> Any:
        return make_pipeline(
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, **self._vectorizer_options),
            LinearSVC(random_state=0),
        )

    def time_fit(self, pipeline: Any) -> float:
        """Returns the seconds that vectorising and fitting took."""
        return measure_seconds(lambda: pipeline.fit(self._train, self._labels))

    def fit_and_predict(self, pipeline: Any) -> list[str]:
        self.time_fit(pipeline)
        return [str(label) for label in pipeline.predict(self._test)]
