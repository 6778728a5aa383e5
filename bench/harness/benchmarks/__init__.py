"""The registry of benchmarks, by group and name."""

from typing import Callable, Iterator, Sequence

from ..common.errors import BenchError
from ..config import BenchmarkConfig
from ..report.table import Table
from . import (
    accuracy,
    class_weight,
    embedding_speed,
    few_labels,
    functions,
    inference,
    label_precision,
    load_commits,
    load_models,
    load_pool,
    load_sizes,
    methods,
    multi_label,
    multilingual,
    negation,
    peers,
    raw_text,
    review,
    scaling,
    single_row,
    small_sample,
    starter,
    storage,
    training,
    triggers,
)

Benchmark = Callable[[BenchmarkConfig], Iterator[Table]]

GROUPS: dict[str, dict[str, Benchmark]] = {
    "quality": {
        "accuracy": accuracy.benchmark_accuracy,
        "small_sample": small_sample.benchmark_small_sample,
        "methods": methods.benchmark_methods,
        "starter": starter.benchmark_starter,
        "negation": negation.benchmark_negation,
        "raw_text": raw_text.benchmark_raw_text,
        "label_precision": label_precision.benchmark_label_precision,
        "class_weight": class_weight.benchmark_class_weight,
    },
    "multilabel": {
        "multilabel_accuracy": multi_label.benchmark_multi_label_accuracy,
        "multilabel_speed": multi_label.benchmark_multi_label_speed,
    },
    "embeddings": {
        "few_labels": few_labels.benchmark_few_labels,
        "all_labels": few_labels.benchmark_all_labels,
        "no_labels": few_labels.benchmark_no_labels,
        "out_of_scope": few_labels.benchmark_out_of_scope,
        "multilabel_embeddings": multi_label.benchmark_multi_label_embeddings,
        "peers": peers.benchmark_peers,
        "multilingual": multilingual.benchmark_multilingual,
        "suggest": review.benchmark_suggest,
        "mislabels": review.benchmark_mislabels,
        "embedding_speed": embedding_speed.benchmark_embedding_speed,
    },
    "speed": {
        "scan": inference.benchmark_scan,
        "preprocess": raw_text.benchmark_preprocess,
        "train": training.benchmark_train,
        "parallel": training.benchmark_parallel,
        "fit": training.benchmark_fit,
        "fitted_scan": inference.benchmark_fitted_scan,
        "cross_validate": training.benchmark_cross_validate,
        "first_call": inference.benchmark_first_call,
        "size": storage.benchmark_size,
    },
    "interfaces": {
        "triggers": triggers.benchmark_triggers,
        "pgbench": single_row.benchmark_single_row,
    },
    "scaling": {
        "growth": scaling.benchmark_growth,
        "alternate": scaling.benchmark_alternate,
        "cache": inference.benchmark_small_cache,
        "shared_cache": inference.benchmark_shared_cache,
        "small_commits": storage.benchmark_small_commits,
        "functions": functions.benchmark_functions,
    },
    "load": {
        "pool": load_pool.benchmark_pool,
        "connections": load_pool.benchmark_connections,
        "pool_memory": load_pool.benchmark_pool_memory,
        "small_models": load_models.benchmark_small_models,
        "large_models": load_models.benchmark_large_models,
        "many_labels": load_models.benchmark_many_labels,
        "old_snapshot": load_commits.benchmark_old_snapshot,
        "wal": load_commits.benchmark_wal,
        "idle_memory": load_sizes.benchmark_idle_memory,
        "large_text": load_sizes.benchmark_large_text,
        "first_count": load_sizes.benchmark_first_count,
    },
}


def resolve_benchmarks(names: Sequence[str]) -> list[Benchmark]:
    known = {group: list(members.values()) for group, members in GROUPS.items()}
    known |= {
        name: [benchmark] for members in GROUPS.values() for name, benchmark in members.items()
    }
    for name in names:
        if name not in known:
            raise BenchError(f"unknown benchmark {name}; choose from {', '.join(known)}")
    return list(dict.fromkeys(benchmark for name in names for benchmark in known[name]))
