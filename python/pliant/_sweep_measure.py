"""A measuring function, packed to travel, with a digest that changes whenever the function does.

Pickles will not serve as digests: they hold line numbers, the names of a notebook's cells, and
sets in any order.
"""

import dis
import hashlib
import io
import sys
from contextlib import ExitStack, suppress
from functools import cache, lru_cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from ._errors import SceneError
from ._sweep_sources import codes, imports, is_own, sources

# What Python notes on a class by itself, or changes when a line is added above it.
_INCIDENTAL = {"__dict__", "__firstlineno__", "__slotnames__", "__weakref__", "_abc_impl"}
_CACHED = type(cache(len))


class _Describer(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes the user's code by what it does, together with the values that it refers to."""

    def __init__(self, file: io.BytesIO, names: set[str]) -> None:
        super().__init__(file, protocol=4)
        self.names = set(names)
        """Every name and text in the code, any of which may be looked up in a module."""
        self.modules: set[str] = set()
        self.imported: set[str] = set()
        """The modules that the code holds whole, or imports as it runs."""
        self._seen: dict[int, tuple[int, object]] = {}

    def persistent_id(self, value: Any) -> Any:
        if type(value) in (set, frozenset):
            return "set", sorted(value, key=repr)
        if isinstance(value, CodeType):
            names = value.co_names, value.co_varnames, value.co_freevars
            return value.co_code, value.co_consts, names, value.co_exceptiontable
        if isinstance(value, ModuleType):
            return self._module(value)
        if isinstance(value, _CACHED):
            return "cached", value.__wrapped__
        if not isinstance(value, FunctionType | type):
            return None
        # A wrapper or a lambda from a library may hold anything in its closure.
        is_nested = isinstance(value, FunctionType) and "<" in value.__code__.co_qualname
        if is_own(value.__module__):
            self.modules.add(value.__module__)
        elif not is_nested:
            return value.__module__, value.__qualname__
        if id(value) in self._seen:
            return "again", self._seen[id(value)][0]
        self._seen[id(value)] = len(self._seen), value
        if isinstance(value, FunctionType):
            return self._function(value)
        members = [item for item in vars(value).items() if item[0] not in _INCIDENTAL]
        return value.__qualname__, value.__bases__, members

    def _function(self, function: FunctionType) -> Any:
        cells = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):
                cells.append(cell.cell_contents)
        nested = list(codes(function.__code__))
        texts = {own for code in nested for own in code.co_consts if isinstance(own, str)}
        self.names.update(texts, *(code.co_names for code in nested))
        steps = (step for code in nested for step in dis.get_instructions(code))
        used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        scope = function.__globals__ if is_own(function.__globals__.get("__name__")) else {}
        if "globals" in used:
            used |= self.names
        known = [(name, scope[name]) for name in sorted(used & scope.keys())]
        self.imported.update(imports(function.__code__, scope.get("__package__")))
        defaults = function.__defaults__, function.__kwdefaults__
        return function.__code__, defaults, cells, known, vars(function)

    def _module(self, module: ModuleType) -> Any:
        """Of the user's own module, all that the code names."""
        is_namespace = hasattr(module, "__path__") and not getattr(module, "__file__", None)
        if id(module) in self._seen or not (is_namespace or is_own(module.__name__)):
            return "module", module.__name__
        self._seen[id(module)] = len(self._seen), module
        self.modules.add(module.__name__)
        self.imported.add(module.__name__)
        names = sorted(name for name in self.names & vars(module).keys() if name[:2] != "__")
        return module.__name__, [(name, vars(module)[name]) for name in names]


def _describe(measure: object) -> tuple[str, set[str]]:
    def attempt(is_tree: bool) -> tuple[str, set[str]]:
        names: set[str] = set()
        # A module may be met before the code that says which of its values matter.
        while True:
            file = io.BytesIO()
            describer = _Describer(file, names)
            # As a tree, it does not matter which equal values are one object.
            describer.fast = is_tree
            describer.dump(measure)
            if describer.names == names:
                break
            names = describer.names
        describer.dump(sources(describer.imported))
        return hashlib.sha256(file.getvalue()).hexdigest(), describer.modules

    with suppress(Exception):
        return attempt(True)
    return attempt(False)


def _cached(function: Any, settings: dict[str, Any]) -> Any:
    return lru_cache(**settings)(function)


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Also sends the user's cached functions, which would go by a name that no worker knows."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, _CACHED) and is_own(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _dumps(measure: object) -> bytes:
    file = io.BytesIO()
    _Packer(file).dump(measure)
    return file.getvalue()


def _pickle(measure: object, modules: set[str]) -> bytes:
    """The user's modules go by value: other machines lack them, and their files may change."""
    names = (
        (modules & sys.modules.keys()) - {"__main__"} - cloudpickle.list_registry_pickle_by_value()
    )
    with suppress(Exception), ExitStack() as registered:
        for module in (sys.modules[name] for name in names):
            cloudpickle.register_pickle_by_value(module)
            registered.callback(cloudpickle.unregister_pickle_by_value, module)
        return _dumps(measure)
    return _dumps(measure)


def pack(measure: object) -> tuple[bytes, str]:
    """The function as a pickle, and its digest."""
    try:
        digest, modules = _describe(measure)
        return _pickle(measure, modules), digest
    except Exception as cause:
        raise SceneError(
            f"measure: it cannot be sent to another process: {cause}\n"
            "  help: let it use no World, open file, lock or context from outside itself, "
            "nor a decorator that holds one"
        ) from cause
