"""A digest of the code that something runs, so that an edit redoes only what it can change.

The unit is a module's top-level function, class or constant. Each leads on to those that it names,
in voxcue or in a user's own modules. Source is read, never imported. Comments, docstrings and
layout do not count, and nor do other installed libraries.
"""

import ast
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path

import xxhash

from voxcue.ownership import file_digest

Name = tuple[str, str]
"""A module, and a dotted name in it. The empty name is the whole module."""

BOOKKEEPING = re.compile(
    r"voxcue\.(errors|files|ownership|root|threads|steps\.(once|runner)|engine\."
    r"(behind|code|configuration|jobs|parts|pieces|runners|settings|sources|stamps|"
    r"training_data|validation|workspace))\b"
)
"""Code that decides when and where work is done. What it hands on is among an output's inputs."""
ALWAYS = "*"
STARTED = time.time()


def source_digest(names: Iterable[Name]) -> str:
    seen: set[Name] = set()
    texts: set[str] = set()
    waiting = list(names)
    while waiting:
        if (name := waiting.pop()) not in seen:
            seen.add(name)
            text, named = _definition(*name)
            texts.add(text)
            waiting += named
    return xxhash.xxh3_64_hexdigest(" ".join(sorted(texts)).encode())


def is_library(module: str, importer: str = "voxcue") -> bool:
    """Whether a module is Python's own, or installed and not of its importer's package."""
    package = module.partition(".")[0]
    if package in ("voxcue", importer.partition(".")[0]):
        return package in sys.stdlib_module_names
    spec = None if package in sys.stdlib_module_names else _spec(package)
    places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
    return not places or any(re.search("/(site|dist)-packages/", str(place)) for place in places)


@cache
def _definition(module: str, dotted: str) -> tuple[str, list[Name]]:
    """A name's digest, and the names that it leads to."""
    if BOOKKEEPING.match(module) or is_library(module, module):
        return "", []
    name, _, rest = dotted.partition(".")
    source = _Module.named(module)
    if not name:
        return "", [(module, each) for each in (*source.statements, *source.imports)]
    if name in source.imports and name not in source.statements:
        targets = sorted(source.imports[name])
        followed = [(m, f"{n}.{rest}".strip(".")) for m, n in targets if not is_library(m, module)]
        return f"{module}.{name}={targets}", followed
    if name not in source.statements:
        return "", [(f"{module}.{name}", rest)] if _spec(f"{module}.{name}") else []
    if rest:
        return "", [(module, name)]
    statements = source.statements[name]
    used = {ALWAYS, *(each for statement in statements for each in _used(statement))}
    text = "".join([source.version, *map(ast.dump, statements)])
    if used & {"__file__", "files"}:  # the second is importlib's
        text += "".join(map(file_digest, source.files_named_in(statements)))
    named = [(module, each) for each in used if source.binds(each.partition(".")[0])]
    named += [each for each in source.imports.get(name, ()) if not is_library(each[0], module)]
    return xxhash.xxh3_64_hexdigest(text.encode()), named


class _Module:
    """The statements that make each top-level name, and where each imported name is from."""

    def __init__(self, spec: ModuleSpec | None) -> None:
        self.statements: dict[str, list[ast.stmt]] = defaultdict(list)
        self.imports: dict[str, set[Name]] = defaultdict(set)
        self.version, self.folder = "", Path()
        if spec and spec.origin and spec.origin.endswith(".py"):
            path = Path(spec.origin)
            self.folder = path.parent
            if STARTED < path.stat().st_mtime <= time.time():
                self.version = str(STARTED)  # this process may hold the code from before the edit
            tree = ast.parse(path.read_bytes(), path)
            self._scan(tree, spec.parent)
            for statement in tree.body:
                for name in _bound(statement):
                    self.statements[name].append(statement)

    @staticmethod
    @cache
    def named(module: str) -> _Module:
        return _Module(_spec(module))

    def binds(self, name: str) -> bool:
        return name in self.statements or name in self.imports

    def files_named_in(self, statements: Iterable[ast.stmt]) -> list[Path]:
        """Data that lies beside the module, such as a dictionary."""
        nodes = (node for statement in statements for node in ast.walk(statement))
        words = [str(node.value) for node in nodes if isinstance(node, ast.Constant)]
        paths = [self.folder / word for word in words if re.fullmatch(r"[\w./-]{1,99}", word)]
        return list(filter(Path.is_file, paths))

    def _scan(self, node: ast.AST, package: str | None) -> None:
        """Note the imports at any depth, and drop the docstrings."""
        if isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                self.imports[alias.asname or module].add((module, ""))
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                self.imports[alias.asname or alias.name].add((module, alias.name.strip(ALWAYS)))
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            block = getattr(node, field, [])
            block[:] = [each for each in block if not _is_docstring(each)]
            for each in block:
                self._scan(each, package)


def _is_docstring(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _bound(statement: ast.stmt) -> list[str]:
    """The names that a top-level statement shapes. Any other statement may shape them all."""
    match statement:
        case ast.Import() | ast.ImportFrom():
            return []
        case ast.FunctionDef() | ast.ClassDef():
            decorators = [name for each in statement.decorator_list for name in _used(each)]
            registers = any("register" in name for name in decorators)
            return [statement.name, ALWAYS] if registers else [statement.name]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
    nodes = list(ast.walk(statement))
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    defined = [n.name for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)]
    is_unpacking = isinstance(statement, ast.Assign) and stored
    return [*stored, *defined] if is_unpacking else [ALWAYS, *stored, *defined]


def _used(root: ast.AST) -> Iterator[str]:
    """Each name with its attributes, such as `stamps.digest`."""
    waiting = [root]
    while waiting:
        node, attributes = waiting.pop(), ""
        while isinstance(node, ast.Attribute):
            attributes = f".{node.attr}{attributes}"
            node = node.value
        if isinstance(node, ast.Name):
            yield node.id + attributes
        else:
            waiting += ast.iter_child_nodes(node)


def _spec(module: str) -> ModuleSpec | None:
    if module in sys.modules:
        return sys.modules[module].__spec__
    with suppress(ImportError, KeyError, ValueError):
        if not (package := module.rpartition(".")[0]):
            return find_spec(module)
        if (outer := _spec(package)) and outer.submodule_search_locations:
            return PathFinder.find_spec(module, list(outer.submodule_search_locations))
    return None
