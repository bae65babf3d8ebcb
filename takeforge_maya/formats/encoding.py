"""What every reader says about a code page that it had to guess."""

from __future__ import annotations

from takeforge_maya.files import is_unicode
from takeforge_maya.model.note import Note


def encoding_notes(used: str, named: str | None) -> tuple[Note, ...]:
    if named or is_unicode(used):
        return ()
    message = (
        f"The file is not Unicode, so its names were read as {used}, which is a guess. If they look wrong, give "
        "--encoding, such as cp1251 for Russian, cp932 for Japanese, gbk for Chinese or cp949 for Korean."
    )
    return (Note("encoding", message),)
