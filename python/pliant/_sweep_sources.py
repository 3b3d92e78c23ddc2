"""The user's own source files that some code imports, found without running any of them."""

import dis
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType


@cache
def _is_installed(file: str) -> bool:
    folders = [sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()]
    places = [*map(Path, folders), Path(__file__).parent]
    return any(Path(file).resolve().is_relative_to(place.resolve()) for place in places)


def is_own(name: str | None) -> bool:
    """Whether a module is the user's own source, and not an installed library."""
    if name == "__main__" or name not in sys.modules:
        return True
    file = getattr(sys.modules[name], "__file__", None)
    return isinstance(file, str) and file.endswith(".py") and not _is_installed(file)


def codes(code: CodeType) -> Iterator[CodeType]:
    """The code, and all that is nested in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def imports(code: CodeType, package: str | None) -> Iterator[str]:
    """The full names of all that the code imports. Some may not be modules."""
    for inner in codes(code):
        steps = [step for step in dis.get_instructions(inner) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with suppress(ImportError):
                    name = importlib.util.resolve_name("." * level.argval + step.argval, package)
                    yield name
                    yield from (f"{name}.{member}" for member in members.argval or ())


def _files(name: str) -> Iterator[tuple[Path, str]]:
    """Each file that importing `name` may run, with its package."""
    package, *parts = name.split(".")
    if package == "__main__":
        return
    try:
        spec = importlib.util.find_spec(package)
    except (ImportError, ValueError):
        file = getattr(sys.modules.get(package), "__file__", None)
        spec = importlib.util.spec_from_file_location(package, file) if file else None
    if not spec:
        return
    folders = list(map(Path, spec.submodule_search_locations or ()))
    if spec.has_location and spec.origin:
        yield Path(spec.origin), spec.parent or ""
    for part in parts:
        for folder in folders:
            yield from ((file, package) for file in folder.glob(f"{part}.py"))
        folders, package = [folder / part for folder in folders], f"{package}.{part}"
        yield from ((folder / "__init__.py", package) for folder in folders)


def sources(names: Iterable[str]) -> list[bytes]:
    """The text of the user's modules of these names, and of all that they import in turn."""
    found: dict[Path, bytes] = {}
    waiting = list(names)
    while waiting:
        for file, package in _files(waiting.pop()):
            if file not in found and not _is_installed(str(file)):
                with suppress(OSError, SyntaxError, ValueError):
                    found[file] = file.read_bytes()
                    waiting += imports(compile(found[file], file, "exec"), package)
    return sorted(found.values())
