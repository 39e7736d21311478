"""One name inside Hermes: how it is found, used and replaced. Features are looked up, never versions."""

from __future__ import annotations

import contextlib
import functools
import importlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from types import ModuleType
from typing import Any

from ..link import GateError

# Later versions move their modules into this package.
PACKAGE = "hermes_agent."


class Need(StrEnum):
    # Without it, every call is blocked.
    REQUIRED = "required"
    # The same, but only in a Hermes that the editor has started.
    EDITOR = "editor"
    # The same, unless Hermes lacks its whole module, and with that the way round the gate that it would open.
    BYPASS = "bypass"
    # Without it, the gate holds and a convenience is lost.
    OPTIONAL = "optional"


class Use(StrEnum):
    TAKEN = "taken"
    REPLACED = "replaced"


@dataclass(eq=False)
class Part:
    need: Need
    use: Use
    # A name in a module, such as `function`, `Class.method` or `function().attribute`.
    name: str
    # The modules that have held it, separated by spaces. The first that has it counts.
    modules: str
    purpose: str
    # Attributes that this function must still use, since the plugin reads or sets them behind its back.
    touches: tuple[str, ...] = ()

    @property
    def present(self) -> bool:
        return self._owner is not None

    @functools.cached_property
    def dispensable(self) -> bool:
        return self.need is Need.OPTIONAL or (self.need is Need.BYPASS and not any(self._imported()))

    def get(self) -> Any:
        """Its present value. A part that is missing gives None if it is dispensable."""
        if self._owner is not None:
            return getattr(self._owner, self._attribute)
        if self.dispensable:
            return None
        raise GateError(f"this Hermes lacks {self.modules.split()[0]}.{self.name}, which is needed to {self.purpose}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        function = self.get()
        return function(*args, **kwargs) if function else None

    def replace(self, value: Any) -> None:
        """Puts `value` in its place, also in the modules that have imported it by name."""
        assert self.use is Use.REPLACED, f"{self.name} is not listed as replaced"
        if (original := self.get()) is None:
            return
        setattr(self._owner, self._attribute, value)
        if isinstance(self._owner, ModuleType):
            for module in list(sys.modules.values()):
                if type(module) is ModuleType and vars(module).get(self._attribute) is original:
                    setattr(module, self._attribute, value)

    def replace_here(self, value: Any) -> None:
        """Puts `value` in its place in its own module alone."""
        assert self.use is Use.REPLACED, f"{self.name} is not listed as replaced"
        if self.get() is not None:
            setattr(self._owner, self._attribute, value)

    def wrap(self, wrapper: Callable[..., Any]) -> None:
        """Replaces a function or method by `wrapper`, which gets the original as its first argument."""
        if original := self.get():
            self.replace(functools.wraps(original)(lambda *args, **kwargs: wrapper(original, *args, **kwargs)))

    @functools.cached_property
    def _attribute(self) -> str:
        return self.name.rpartition(".")[2]

    @functools.cached_property
    def _owner(self) -> Any:
        for owner in self._imported():
            with contextlib.suppress(AttributeError):
                for step in self.name.split(".")[:-1]:
                    owner = getattr(owner, step[:-2])() if step.endswith("()") else getattr(owner, step)
                value = getattr(owner, self._attribute)
                if all(name in value.__code__.co_names for name in self.touches):
                    return owner
        return None

    def _imported(self) -> Iterator[ModuleType]:
        for prefix in (PACKAGE, "") if PACKAGE[:-1] in sys.modules else ("", PACKAGE):
            for module in self.modules.split():
                with contextlib.suppress(ImportError):
                    yield importlib.import_module(prefix + module)
