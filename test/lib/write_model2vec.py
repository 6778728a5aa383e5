"""Writes a tiny Model2Vec model for test/t/load_embeddings.pl.

Usage: write_model2vec.py DIRECTORY wordpiece|unigram|byte_level|quantized

Every variant has a special token and then "good", "bad" and the continuation "ish", whose vectors
are (1, 0), (-2, 0) and (0, 4).
"""

import sys
from pathlib import Path

import numpy
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models


def make_tokenizer(variant: str) -> Tokenizer:
    if variant == "unigram":
        tokens = ("[UNK]", "▁good", "▁bad", "ish")
        return Tokenizer(models.Unigram([(token, 0.0) for token in tokens], 0))
    if variant == "byte_level":
        tokenizer = Tokenizer(models.BPE({"[UNK]": 0, "Ġgood": 1, "Ġbad": 2, "ish": 3}, []))
        tokenizer.decoder = decoders.ByteLevel()
        return tokenizer
    return Tokenizer(models.WordPiece({"[UNK]": 0, "good": 1, "bad": 2, "##ish": 3}))


def make_tensors(variant: str) -> dict[str, numpy.ndarray]:
    if variant == "quantized":
        return {
            "embeddings": numpy.array([[0, 1], [1, 0]], "f2"),
            "mapping": numpy.array([0, 1, 1, 0]),
            "weights": numpy.array([9, 1, -2, 4], "f4"),
        }
    return {"embeddings": numpy.array([[9, 9], [1, 0], [-2, 0], [0, 4]], "f4")}


def main() -> None:
    directory, variant = Path(sys.argv[1]), sys.argv[2]
    directory.mkdir(parents=True)
    tokenizer = make_tokenizer(variant)
    tokenizer.add_special_tokens(["[UNK]"])
    tokenizer.save(str(directory / "tokenizer.json"))
    save_file(make_tensors(variant), directory / "model.safetensors")


if __name__ == "__main__":
    main()
