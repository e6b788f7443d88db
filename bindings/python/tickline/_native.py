"""The C library, which lies beside this file."""

import ctypes
import json
import zoneinfo
from ctypes import c_char, c_char_p, c_int, c_int32, c_int64, c_size_t, c_void_p
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from ._answers import Error

UNKNOWN = -(2**63)
NO_ZONE = 1 << 30

_library = ctypes.CDLL(str(Path(__file__).with_name("_library.so")))


def function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library))


code_name = function("tl_code_name", c_char_p, c_int)
_free = function("tl_bridge_free", None, c_void_p)


def code_number(name: str) -> int:
    return next(code for code in range(256) if code_name(code).decode() == name)


class Failure(ctypes.Structure):
    """struct tl_error"""

    _fields_ = [("code", c_int), ("line", c_int64), ("detail", c_char * 1024)]

    def error(self) -> Error:
        detail = self.detail.decode(errors="replace")
        return Error({"code": code_name(self.code).decode(), "detail": detail, "line": self.line or None})


def answer(pointer: int | None) -> Any:
    """Takes over what a call of the bridge gave, and raises it if it is a problem."""
    if pointer is None:
        raise MemoryError
    try:
        value = json.loads(ctypes.string_at(pointer))
    finally:
        _free(pointer)
    if isinstance(value, dict) and "code" in value:
        raise Error(value)
    return value


def text(value: str | None) -> bytes | None:
    return None if value is None else value.encode(errors="replace")


def _offset_s(name: bytes, utc_s: int) -> int:
    try:
        offset = datetime.fromtimestamp(utc_s, zoneinfo.ZoneInfo(name.decode())).utcoffset()
    except (KeyError, ValueError, OSError):
        return NO_ZONE
    return NO_ZONE if offset is None else offset // timedelta(seconds=1)


_ask_zone = ctypes.CFUNCTYPE(c_int32, c_char_p, c_int64)(_offset_s)
function("tl_bridge_init", None, c_void_p)(_ask_zone)

new_timeline = function("tl_timeline_new", c_void_p, c_void_p)
open_timeline = function("tl_timeline_open", c_void_p, c_char_p, c_void_p)
free_timeline = function("tl_timeline_free", None, c_void_p)
save_timeline = function("tl_timeline_save", ctypes.c_bool, c_void_p, c_char_p, c_void_p)
read = function("tl_bridge_read", c_void_p, c_void_p, c_char_p, c_char_p, c_size_t, c_char_p)
ask = function("tl_bridge_ask", c_void_p, c_void_p, c_char_p, c_char_p, c_char_p)
