"""Checks that C++ includes and Python imports never refer to a higher layer.

Usage: check_layers.py FILE..., with paths relative to the repository root. Run by scripts/lint.
"""

import ast
import re
import sys
from pathlib import Path
from typing import Iterator

# Each list is ordered from lowest to highest layer. A subdirectory is in its parent's layer.
CORE_LAYERS = (
    "common text preprocess features format embeddings model methods classifier training"
    " evaluation"
).split()
EXTENSION_LAYERS = "pg backend storage cache access operations triggers api".split()
BENCH_LAYERS = (
    "__init__ common data report postgres baselines config system_info benchmarks __main__".split()
)

SOURCE_LAYERS = [f"core/{name}" for name in CORE_LAYERS]
SOURCE_LAYERS += [f"extension/{name}" for name in EXTENSION_LAYERS]
LAYER_HINT = "add it to {} in scripts/lib/check_layers.py"

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)[">]')
# PostgreSQL's server headers are conventionally quoted; this also matches them in angle brackets.
POSTGRES_HEADER = re.compile(
    r"(c|fmgr|funcapi|miscadmin|varatt|postgres\w*|pg\w+|libpq-fe"
    r"|(access|catalog|commands|common|executor|lib|libpq|mb|nodes|optimizer|parser|port"
    r"|postmaster|postgresql|replication|rewrite|storage|tcop|tsearch|utils)/.+)\.h"
)


def get_source_layer(path: str) -> str:
    """Returns the first two directories of `path`, which is relative to src."""
    return "/".join(path.split("/")[:-1][:2])


def find_include_error(layer: str, header: str, is_quoted: bool) -> str | None:
    """Returns the reason why a file in `layer` may not include `header`, or None if it may."""
    if not header.startswith(("core/", "extension/")):
        if POSTGRES_HEADER.fullmatch(header):
            return "core must not depend on PostgreSQL" if layer.startswith("core/") else None
        is_generated = header.endswith(".inc")
        is_external = not is_quoted or (layer.startswith("extension/") and header.endswith(".h"))
        return None if is_generated or is_external else "the path must be relative to src"
    header_layer = get_source_layer(header)
    if ".." in header.split("/"):
        return 'the path must not contain ".."'
    if header_layer not in SOURCE_LAYERS:
        return describe_unknown_layer(header_layer)
    if SOURCE_LAYERS.index(header_layer) > SOURCE_LAYERS.index(layer):
        return f"{header_layer} is a higher layer than {layer}"
    if layer == "extension/pg" and header_layer not in (layer, "core/common"):
        return "extension/pg may include only core/common from core"
    return None


def describe_unknown_layer(layer: str) -> str:
    hint = LAYER_HINT.format("CORE_LAYERS or EXTENSION_LAYERS")
    return f"src/{layer} is not a known layer; {hint}"


def check_includes(path: Path) -> Iterator[str]:
    layer = get_source_layer(path.relative_to("src").as_posix())
    if layer not in SOURCE_LAYERS:
        yield f"{path}: {describe_unknown_layer(layer)}"
        return
    for line_number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        match = INCLUDE.match(line)
        if match and (error := find_include_error(layer, match[2], match[1] == '"')):
            yield f"{path}:{line_number}: cannot include {match[2]}: {error}"


def list_imports(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Yields the line number and the components of the absolute name of each import in `path`."""
    package = path.relative_to("bench").parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"), str(path))):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[:len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ((node.lineno, [*base, *module, alias.name]) for alias in node.names)


def check_imports(path: Path) -> Iterator[str]:
    layer = path.relative_to("bench/harness").parts[0].removesuffix(".py")
    if layer not in BENCH_LAYERS:
        yield f"{path}: {layer} is not a known layer; {LAYER_HINT.format('BENCH_LAYERS')}"
        return
    higher_layers = BENCH_LAYERS[BENCH_LAYERS.index(layer) + 1:]
    for line_number, name in list_imports(path):
        if len(name) > 1 and name[0] == "harness" and name[1] in higher_layers:
            yield (f"{path}:{line_number}: cannot import {'.'.join(name)}:"
                   f" {name[1]} is a higher layer than {layer}")


def main() -> None:
    errors: list[str] = []
    for path in map(Path, sys.argv[1:]):
        errors += check_imports(path) if path.suffix == ".py" else check_includes(path)
    if errors:
        sys.exit("\n".join(errors))


if __name__ == "__main__":
    main()
