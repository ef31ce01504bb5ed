"""Prints grimp's graph of the top-level packages at the given paths, as {file: {imported file: statement}}."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import grimp


def file_of(module: str, roots: dict[str, Path]) -> str | None:
    """Returns None for a namespace package, which has no file."""
    stem = roots[module.partition(".")[0]].joinpath(*module.split("."))
    return next((str(file) for file in (stem / "__init__.py", stem.with_suffix(".py")) if file.is_file()), None)


def main() -> None:
    roots = {path.stem: path.parent for path in map(Path, sys.argv[1:])}
    # grimp finds a package on sys.path without importing it. Python's own folders stay first.
    sys.path.extend(dict.fromkeys(map(str, roots.values())))
    graph = grimp.build_graph(*roots, cache_dir=None)
    files = {module: file_of(module, roots) for module in graph.modules}
    imports = {
        file: {
            files[imported]: graph.get_import_details(importer=module, imported=imported)[0]["line_contents"]
            for imported in graph.find_modules_directly_imported_by(module)
            if files[imported]
        }
        for module, file in files.items()
        if file
    }
    json.dump(imports, sys.stdout)


main()
