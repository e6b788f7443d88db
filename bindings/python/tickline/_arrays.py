"""Timeline.map, on NumPy's arrays and pandas' columns."""

import ctypes
import sys
from collections.abc import Sequence
from ctypes import byref, c_bool, c_int, c_size_t, c_uint, c_void_p
from typing import Any

import numpy

from . import _native
from ._answers import Error

# In the order of enum tl_clock, and of struct tl_columns.
CLOCKS = ["frame", "session_us", "utc_us", "match_us", "logic_us", "recorded_us"]
NUMBERS = ["epoch", "session_us", "frame", "match_us", "logic_us", "utc_us", "recorded_us", "elapsed_us", "hud_us"]
TYPES = {"code": "uint8"} | dict.fromkeys(NUMBERS, "int64")
TYPES |= {"phase": "uint8", "paused": "bool", "superseded": "bool", "period": "uintp", "hud_label": "uintp"}
PHASES = numpy.array(["lobby", "play", "post"], dtype=object)
ANY_EPOCH = -1

_map = _native.function(
    "tl_map_sized", c_bool, c_void_p, c_int, c_void_p, c_void_p, c_size_t, c_uint, c_void_p, c_size_t, c_void_p
)


class Columns(dict[str, Any]):
    """Arrays by name, which are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{name} was not mapped; name it in `to`") from None


def _refuse(detail: str) -> Error:
    return Error({"code": "bad_request", "detail": detail})


def _is_series(values: Any) -> bool:
    return "pandas" in sys.modules and isinstance(values, sys.modules["pandas"].Series)


def _whole_numbers(name: str, values: Any, absent: int) -> Any:
    if _is_series(values) and values.dtype.kind == "M" and values.dt.tz is not None:
        values = values.dt.tz_convert(None)
    if _is_series(values) and values.dtype.kind in "iuf" and not isinstance(values.dtype, numpy.dtype):
        values = values.to_numpy(dtype=float, na_value=numpy.nan)
    array, mask = numpy.asarray(values), numpy.ma.getmask(values)  # type: ignore[no-untyped-call]
    kind = "M" if name == "utc" else "m" if f"{name}_us" in CLOCKS else "iuf"
    if array.dtype.kind not in kind:
        wanted = "whole numbers" if kind == "iuf" else f"NumPy's times, or whole numbers under the name {name}_us"
        raise _refuse(f"{name} has values of the type {array.dtype}; give {wanted}")
    if kind != "iuf":
        array = array.astype(f"{kind}8[us]").view("int64")
    elif array.dtype.kind == "f":
        mask = mask | numpy.isnan(array)
        if (~mask & (array != numpy.round(array))).any():
            raise _refuse(f"{name} has a fraction; give whole numbers")
        array = numpy.where(mask, 0, array.clip(-(2**62), 2**62))
    elif array.dtype == numpy.uint64:  # Or the greatest would become -1, which can be a frame.
        array = array.clip(max=numpy.uint64(2**62))
    array = array.astype("int64", copy=False)
    return numpy.require(numpy.where(mask, absent, array) if mask.any() else array, requirements="C")


def _named(numbers: Any, name_of: Any) -> Any:
    distinct, places = numpy.unique(numbers, return_inverse=True)
    return numpy.array([name_of(int(number)) for number in distinct], dtype=object)[places].reshape(numbers.shape)


def _column(name: str, raw: dict[str, Any]) -> tuple[Any, Any]:
    """Its values, and where they are unknown."""
    if name == "code":
        return _named(raw[name], lambda code: _native.code_name(code).decode()), raw[name] == 0
    if name in ("period", "hud_label"):
        return _named(raw[name], lambda at: ctypes.string_at(at).decode() if at else None), raw[name] == 0
    if name in ("phase", "paused", "superseded"):
        return PHASES[raw[name]] if name == "phase" else raw[name], raw["code"] != 0
    numbers = raw["utc_us" if name == "utc" else name]
    return numbers.view("M8[us]") if name == "utc" else numbers, numbers == _native.UNKNOWN


def _as_series(values: Any, mask: Any, index: Any) -> Any:
    import pandas

    if values.dtype.kind == "M":
        return pandas.Series(values, index).dt.tz_localize("UTC")
    nullable = {"i": pandas.arrays.IntegerArray, "b": pandas.arrays.BooleanArray}.get(values.dtype.kind)
    if nullable is None:
        values[mask] = None
    return pandas.Series(nullable(values, mask) if nullable else values, index)


def _seek_all(timeline: int, clock: str, numbers: Any, epochs: Any, snap: bool, names: Sequence[str]) -> dict[str, Any]:
    needed = {"code", *("utc_us" if name == "utc" else name for name in names)}
    if not needed <= set(TYPES):
        raise _refuse(f"there is no column {min(needed - set(TYPES))}; choose among utc, {', '.join(TYPES)}")
    raw = {name: numpy.empty(numbers.shape, TYPES[name]) for name in needed}
    columns = (c_void_p * len(TYPES))(*(raw[name].ctypes.data if name in raw else None for name in TYPES))
    failure = _native.Failure()
    given = numbers.ctypes.data, None if epochs is None else epochs.ctypes.data, numbers.size
    if not _map(timeline, CLOCKS.index(clock), *given, snap, columns, ctypes.sizeof(columns), byref(failure)):
        raise failure.error()
    return raw


def map_array(timeline: int, given: dict[str, Any], to: Sequence[str] | None, epoch: Any, snap: bool) -> Columns:
    name, values = next(iter(given.items()), ("", ()))
    clock = name if name in CLOCKS else f"{name}_us"
    if len(given) != 1 or clock not in CLOCKS:
        raise _refuse(f"map takes one array, under one of the names {', '.join(CLOCKS)}")
    numbers = _whole_numbers(name, values, _native.UNKNOWN)
    epochs = (
        None if epoch is None else numpy.broadcast_to(_whole_numbers("epoch", epoch, ANY_EPOCH), numbers.shape).copy()
    )
    usual = [other for other in ("frame", "match_us", "utc") if other not in (name, clock)]
    names = usual if to is None else [to] if isinstance(to, str) else to
    raw = _seek_all(timeline, clock, numbers, epochs, snap, names)
    if _is_series(values):
        return Columns({name: _as_series(*_column(name, raw), values.index) for name in names})
    return Columns({name: numpy.ma.MaskedArray(*_column(name, raw)) for name in names})  # type: ignore[no-untyped-call]
