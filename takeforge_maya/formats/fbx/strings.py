"""FBX strings are UTF-8, but some exporters write a code page, and one file can hold both."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from takeforge_maya import files
from takeforge_maya.formats.fbx.records import FbxError, Record

_NAME_EDGE = "(\0\1|::|[.]tak$)"  # what joins a name to its class, in binary and in ASCII, or ends a take's file name


class Strings:
    """Decodes a document's strings, and writes each name back in the bytes that it came in."""

    def __init__(self, named: str | None = None, reopen: Callable[[Strings], Record] | None = None) -> None:
        """`named` is the user's code page. Without one, `reopen` gives the records afresh, to guess from all names."""
        self._named, self._reopen = named, reopen
        self._not_utf8: dict[bytes, None] = {}  # in the order met
        self._bytes_of: dict[str, bytes] = {}

    @property
    def encoding(self) -> str:
        """That of the strings read so far."""
        return self._code_page if self._not_utf8 else "utf-8"

    def decode(self, data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            self._not_utf8[data] = None
        try:
            text = data.decode(self._code_page, "strict" if self._named else "replace")
        except UnicodeError:
            raise FbxError(f"the name {data[:60]!r} is not {self._named} text", files.WRONG_ENCODING_REMEDY) from None
        self._bytes_of.update(zip(re.split(_NAME_EDGE, text), re.split(_NAME_EDGE.encode(), data), strict=False))
        return text

    def encode(self, text: str) -> bytes:
        """A name that the file did not have is UTF-8."""
        if text.isascii():
            return text.encode()
        parts = re.split(_NAME_EDGE, text)
        return b"".join(self._bytes_of.get(part) or part.encode(errors="backslashreplace") for part in parts)

    @cached_property
    def _code_page(self) -> str:
        if self._named or not self._reopen:
            return self._named or "latin-1"
        collector = Strings()
        root = self._reopen(collector)
        root.rows("Objects", "*")
        root.rows("Connections", "C")  # which name the animated properties
        names = (re.sub(_NAME_EDGE.encode(), b" ", name) + b"\n" for name in collector._not_utf8 or self._not_utf8)
        return files.detect_encoding(b"".join(names))
