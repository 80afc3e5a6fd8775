"""The user's own modules that a model imports. An installed library has its version on record instead."""

import ast
import hashlib
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path

from pdpreport.results.pieces import SourceFile

_INSTALLED = {
    Path(folder).resolve()
    for folder in (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
} | {Path(__file__).resolve().parents[1]}


def local_modules(names: Iterable[str], script: Path | None = None) -> tuple[SourceFile, ...]:
    """These, and all that they or the script import, also within functions that have not run."""
    waiting, found = [*names, *(_imports(script, "") if script else ())], dict[str, Path | None]()
    for name in waiting:
        if name and name not in found:
            found[name] = path = _source(name)
            waiting.append(name.rpartition(".")[0])
            if path and path.suffix == ".py":
                waiting += _imports(path, name if path.stem == "__init__" else name.rpartition(".")[0])
    return tuple(
        SourceFile(name, hashlib.sha256(path.read_bytes()).hexdigest(), is_code=True)
        for name, path in sorted(found.items())
        if path
    )


def _source(name: str) -> Path | None:
    """Found without importing anything."""
    if name == "__main__" or name.partition(".")[0] in sys.stdlib_module_names:
        return None
    file, folders = getattr(sys.modules.get(name), "__file__", None), None
    for part in () if name in sys.modules else name.split("."):
        spec = PathFinder.find_spec(part, folders)
        if spec is None:
            return None
        # A folder without __init__.py would look its parent up among the imported modules.
        file, folders = spec.origin, _folders(part, folders)
    path = Path(file).resolve() if file else None
    is_installed = path and (_INSTALLED.intersection(path.parents) or "site-packages" in path.parts)
    return path if path and path.is_file() and not is_installed else None


def _folders(part: str, within: list[str] | None) -> list[str]:
    return [
        str(Path(folder, part))
        for folder in (sys.path if within is None else within)
        if Path(folder, part).is_dir()
    ]


def _imports(path: Path, package: str) -> Iterator[str]:
    with suppress(SyntaxError, ValueError):  # such a file cannot run, and its hash is on record
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import():
                    yield from (alias.name for alias in node.names)
                case ast.ImportFrom() if package or not node.level:
                    with suppress(ImportError):
                        base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
                        yield from (base, *(f"{base}.{alias.name}" for alias in node.names))
                case ast.Call(
                    ast.Attribute(attr="import_module") | ast.Name("import_module" | "__import__"),
                    [ast.Constant(str(name)), *_],
                ):
                    yield name
