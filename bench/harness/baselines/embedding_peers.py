"""The baselines that start from pretrained embeddings. Each runs on one core.

They need packages that Debian lacks: pip install "model2vec[train]" onnxruntime
"""

import contextlib
import importlib
import importlib.util
import io
from typing import Any, Callable, Sequence

import numpy
from sklearn.linear_model import LogisticRegression  # type: ignore[import]

from ..data.corpus import Example
from ..postgres.embeddings import DEFAULT_SOURCE

PACKAGES = ("model2vec", "torch", "datasets", "onnxruntime")
MINILM_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MINILM_MAX_TOKENS = 256  # as in sentence-transformers

Predictor = Callable[[list[str]], Sequence[str]]


def list_missing_packages() -> list[str]:
    return [name for name in PACKAGES if importlib.util.find_spec(name) is None]


def download_file(repository: str, file_name: str) -> str:
    return str(importlib.import_module("huggingface_hub").hf_hub_download(repository, file_name))


class Model2VecBaseline:
    """Model2Vec's classifier with its defaults: it trains a hidden layer and the vectors."""

    def __init__(self) -> None:
        importlib.import_module("torch").set_num_threads(1)
        for file_name in ("config.json", "model.safetensors", "tokenizer.json"):
            directory = download_file(DEFAULT_SOURCE, file_name).removesuffix(file_name)
        self._vectors = importlib.import_module("model2vec").StaticModel.from_pretrained(directory)

    def fit(self, examples: Sequence[Example]) -> Predictor:
        classifier_type = importlib.import_module("model2vec.train").StaticModelForClassification
        classifier = classifier_type.from_static_model(model=self._vectors)
        bodies, labels = map(list, zip(*examples))
        with contextlib.redirect_stderr(io.StringIO()):  # a progress bar for each epoch
            classifier.fit(bodies, labels, device="cpu")
        return lambda texts: list(map(str, classifier.predict(texts)))


class MiniLmBaseline:
    """Logistic regression on the normalized sentence embeddings of all-MiniLM-L6-v2."""

    def __init__(self) -> None:
        runtime = importlib.import_module("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = runtime.InferenceSession(
            download_file(MINILM_REPOSITORY, "onnx/model.onnx"), options
        )
        self._tokenizer = importlib.import_module("tokenizers").Tokenizer.from_file(
            download_file(MINILM_REPOSITORY, "tokenizer.json")
        )
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MINILM_MAX_TOKENS)
        self._embeddings: dict[str, Any] = {}

    def clear_cache(self) -> None:
        self._embeddings.clear()

    def fit(self, examples: Sequence[Example]) -> Predictor:
        vectors = [self._embed(example.body) for example in examples]
        labels = [example.label for example in examples]
        # Unit vectors have small components, for which the default C = 1 underfits.
        head = LogisticRegression(C=10, max_iter=1000).fit(vectors, labels)
        return lambda texts: list(map(str, head.predict(list(map(self._embed, texts)))))

    def _embed(self, text: str) -> Any:
        if text not in self._embeddings:
            ids = numpy.array([self._tokenizer.encode(text).ids], "i8")
            inputs = {
                "input_ids": ids,
                "attention_mask": numpy.ones_like(ids),
                "token_type_ids": numpy.zeros_like(ids),
            }
            mean = self._session.run(None, inputs)[0][0].mean(axis=0)
            self._embeddings[text] = mean / numpy.linalg.norm(mean)
        return self._embeddings[text]
