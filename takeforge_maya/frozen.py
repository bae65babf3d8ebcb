"""Frozen dataclasses that cost little to define.

`@dataclass(frozen=True)` compiles up to six methods for each class at every start, and for the classes that one command
needs, that takes longer than to lock the feet of a take. These bases share one set of methods. `fields`, `replace` and
`asdict` work as for any dataclass.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform
else:  # it only informs type checkers, and Python 3.10 lacks it

    def dataclass_transform(**_: object) -> Callable[[type], type]:
        return lambda cls: cls


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen:
    """In place of `@dataclass(frozen=True, eq=False)`: an instance equals only itself, as suits one with arrays."""

    _defaults: ClassVar[dict[str, Any]]  # of every field, in order; MISSING where there is none
    _required: ClassVar[set[str]]
    _factories: ClassVar[dict[str, Callable[[], Any]]]

    def __init_subclass__(cls) -> None:
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` would work out a signature to put there
        declared = fields(dataclass(init=False, repr=False, eq=False)(cls))  # type: ignore[arg-type]
        cls._defaults = {each.name: each.default for each in declared}
        cls._factories = {each.name: each.default_factory for each in declared if each.default_factory is not MISSING}
        cls._required = {each.name for each in declared if each.default is MISSING} - cls._factories.keys()

    def __init__(self, *values: Any, **named: Any) -> None:
        if len(values) == len(self._defaults) and not named:
            vars(self).update(zip(self._defaults, values, strict=False))
        else:
            vars(self).update(self._defaults, **self._given(values, named))
        self.__post_init__()

    def _given(self, values: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        given = dict(zip(self._defaults, values, strict=False), **named)
        if len(given) != len(values) + len(named) or not self._required <= given.keys() <= self._defaults.keys():
            raise TypeError(f"{type(self).__name__} takes {', '.join(self._defaults)}: each once, or its default.")
        for name in self._factories.keys() - given.keys():
            given[name] = self._factories[name]()
        return given

    def __post_init__(self) -> None:
        """Where a subclass checks its values."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in self._defaults)})"

    def _refuse(self, name: str, *_: object) -> NoReturn:
        raise FrozenInstanceError(f"{type(self).__name__}.{name} cannot be changed. Use dataclasses.replace.")

    __setattr__ = __delattr__ = _refuse


class Value(Frozen):
    """In place of `@dataclass(frozen=True)`: instances of one class are equal if their fields are."""

    def __eq__(self, other: object) -> bool:
        return self._values() == other._values() if type(other) is type(self) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._values())

    def _values(self) -> tuple[Any, ...]:
        return tuple(getattr(self, name) for name in self._defaults)
