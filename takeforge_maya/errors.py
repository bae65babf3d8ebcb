"""The one exception family. Each message names the file, joint or frame at fault, and the remedy."""

from __future__ import annotations

import warnings
from collections.abc import Iterable


class TakeForgeError(Exception):
    """Anything that TakeForge refuses to do."""


class OptionError(TakeForgeError, ValueError):
    """An option has a value that the tool cannot use."""


class FileError(TakeForgeError):
    """A file cannot be read or written, or does not hold what its format requires."""


class TakeError(TakeForgeError):
    """The skeleton or the motion does not allow what was asked."""


class RigError(TakeError):
    """The joints' roles are unknown, doubtful or contradictory."""


class SceneError(TakeForgeError):
    """A Maya scene cannot be sampled or keyed as asked."""


class BuildError(TakeForgeError, ImportError):
    """The compiled core is missing, or was built for another Python."""


class TakeForgeWarning(UserWarning):
    """Something amiss with a batch as a whole, and not with any one of its takes."""


def caution(message: str) -> None:
    """Warn the script that called the public function which calls this."""
    warnings.warn(message, TakeForgeWarning, stacklevel=3)


def explain(error: Exception) -> str:
    """One line for a user, also for an exception that is not ours."""
    if isinstance(error, TakeForgeError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer jobs, or a shorter take."
    if isinstance(error, ImportError):
        return f"A package does not load ({error}). Install it for this Python."
    if isinstance(error, OSError):
        return f"The system refused: {error}."
    place, frame = "", error.__traceback__
    while frame:
        place, frame = f" at {frame.tb_frame.f_globals.get('__name__')}:{frame.tb_lineno}", frame.tb_next
    return f"Unexpected {type(error).__name__}{place} ({error}). This is a fault in TakeForge: please report it."


def shown(value: object) -> str:
    """A wrong value for a message: itself, or only its type if it is as long as a take is."""
    text = repr(value)
    return text if isinstance(value, str) or len(text) <= 80 else f"a {type(value).__name__}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the known word nearest to a mistyped one; or nothing."""
    import difflib  # only errors pay for it

    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f" Did you mean '{by_folded[nearest[0]]}'?" if nearest else ""
