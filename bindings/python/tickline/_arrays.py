"""Timeline.map and Archive.map, on NumPy's arrays and pandas' columns."""

import ctypes
import functools
import sys
from collections.abc import Callable, Sequence
from ctypes import byref, c_bool, c_int, c_size_t, c_uint, c_void_p
from typing import Any

import numpy

from . import _native
from ._answers import Error

# In the order of enum tl_clock, and of struct tl_columns.
CLOCKS = ["frame", "session_us", "utc_us", "match_us", "logic_us", "recorded_us"]
NUMBERS = ["epoch", "session_us", "frame", "match_us", "logic_us", "utc_us", "recorded_us", "elapsed_us", "hud_us"]
LABELS = ["period", "hud_label"]
TYPES = {"code": "uint8"} | dict.fromkeys(NUMBERS, "int64")
TYPES |= {"phase": "uint8", "paused": "bool", "superseded": "bool"} | dict.fromkeys(LABELS, "uintp")
PHASES = numpy.array(["lobby", "play", "post"], dtype=object)
ANY_EPOCH = -1

_map = _native.function(
    "tl_map_sized", c_bool, c_void_p, c_int, c_void_p, c_void_p, c_size_t, c_uint, c_void_p, c_size_t, c_void_p
)


class Columns(dict[str, Any]):
    """Arrays by name, which are attributes too. `code` is always to be had, but is a key only if it was asked for."""

    _codes: Callable[[], Any] | None = None

    def __missing__(self, name: str) -> Any:
        if name != "code" or self._codes is None:
            raise KeyError(name)
        return self._codes()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{name} was not mapped; name it in `to`") from None


def _refuse(detail: str) -> Error:
    return Error({"code": "bad_request", "detail": detail})


def _index_of(values: Any) -> Any:
    """What the answers for one of pandas' columns or indexes go by, and None for any other array."""
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(values, (pandas.Series, pandas.Index)):
        return None
    return values.index if isinstance(values, pandas.Series) else values


def _plain(values: Any) -> Any:
    """pandas has zones and gaps of its own, which NumPy would make objects of."""
    if _index_of(values) is None or isinstance(values.dtype, numpy.dtype):
        return values
    if values.dtype.kind == "M":
        return sys.modules["pandas"].DatetimeIndex(values).values
    return values.to_numpy(dtype=float, na_value=numpy.nan) if values.dtype.kind in "iuf" else values


def _microseconds(times: Any) -> Any:
    """To the nearest, where NumPy would round down."""
    whole = times.astype(f"{times.dtype.kind}8[us]")
    return whole.view("int64") + (times - whole >= numpy.timedelta64(500, "ns"))


def _whole_numbers(name: str, values: Any, absent: int) -> Any:
    array, mask = numpy.asarray(_plain(values)), numpy.ma.getmask(values)  # type: ignore[no-untyped-call]
    times = "" if name in ("frame", "epoch") else "M" if name.startswith("utc") else "m"
    has_unit = not times or name.endswith("_us")
    if array.dtype.kind not in times + "iuf" * has_unit:
        wanted = f"NumPy's times, or whole numbers as {name.removesuffix('_us')}_us" if times else "whole numbers"
        raise _refuse(f"{name} has values of the type {array.dtype}; give {wanted}")
    if array.dtype.kind in "Mm":
        array = _microseconds(array)
    elif array.dtype.kind == "f":
        mask = mask | numpy.isnan(array)
        if (~mask & (array != numpy.round(array))).any():
            raise _refuse(f"{name} has a fraction; give whole numbers")
        array = numpy.where(mask, 0, array.clip(-(2**62), 2**62))
    elif array.dtype == numpy.uint64:  # Or the greatest would become -1, which can be a frame.
        array = array.clip(max=numpy.uint64(2**62))
    array = array.astype("int64", copy=False)
    return numpy.require(numpy.where(mask, absent, array) if mask.any() else array, requirements="C")


def _named(numbers: Any, name_of: Callable[[int], str | None]) -> Any:
    distinct, places = numpy.unique(numbers, return_inverse=True)
    names = numpy.array([name_of(int(number)) for number in distinct], dtype=object)
    return names[places.ravel()].reshape(numbers.shape)


def _column(name: str, raw: dict[str, Any]) -> tuple[Any, Any]:
    """Its values, and where they are unknown."""
    if name == "code":
        return _named(raw[name], lambda code: str(_native.code_name(code), "ascii")), raw[name] == 0
    if name in LABELS:
        return raw[name], ~raw[name].astype(bool)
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


def _dressed(name: str, raw: dict[str, Any], index: Any) -> Any:
    if index is not None:
        return _as_series(*_column(name, raw), index)
    return numpy.ma.MaskedArray(*_column(name, raw))  # type: ignore[no-untyped-call]


class Seeks:
    """The arguments of a call to map. Its answers are raw columns, which are as tl_map fills them but for labels."""

    def __init__(self, given: dict[str, Any], to: Sequence[str] | None, epoch: Any, snap: bool) -> None:
        name, values = next(iter(given.items()), ("", ()))
        self.clock = name if name in CLOCKS else f"{name}_us"
        if len(given) != 1 or self.clock not in CLOCKS:
            raise _refuse(f"map takes one array, under one of the names {', '.join(CLOCKS)}")
        self.numbers, self.index, self.snap = _whole_numbers(name, values, _native.UNKNOWN), _index_of(values), snap
        self.has_rows = self.index is not None and self.index is not values
        self.epochs = None if epoch is None else self.beside("epoch", epoch, _whole_numbers("epoch", epoch, ANY_EPOCH))
        usual = [other for other in ("frame", "match_us", "utc") if other not in (name, self.clock)]
        self.names = usual if to is None else [to] if isinstance(to, str) else to
        self.needed = {"code", *("utc_us" if name == "utc" else name for name in self.names)}
        if not self.needed <= set(TYPES):
            raise _refuse(f"there is no column {min(self.needed - set(TYPES))}; choose among utc, {', '.join(TYPES)}")

    def beside(self, name: str, given: Any, array: Any) -> Any:
        """The array that was made of what was given, with a value for each seek."""
        index = _index_of(given)
        has_rows_of_its_own = index is not None and index is not given and len(given) > 1
        if has_rows_of_its_own and self.has_rows and not index.equals(self.index):
            raise _refuse(f"{name} has another index than the seeks; take both columns from one data frame")
        if array.shape not in ((), (1,), self.numbers.shape[-array.ndim :]):  # noqa: E203
            raise _refuse(f"{name} has {array.size} values, for {self.numbers.size} seeks; give one, or one for each")
        return numpy.broadcast_to(array, self.numbers.shape).copy()

    def answer(self, timeline: int, rows: Any = ...) -> dict[str, Any]:
        numbers, epochs = self.numbers[rows], None if self.epochs is None else self.epochs[rows]
        raw = {name: numpy.empty(numbers.shape, TYPES[name]) for name in self.needed}
        columns = (c_void_p * len(TYPES))(*(raw[name].ctypes.data if name in raw else None for name in TYPES))
        failure = _native.Failure()
        given = CLOCKS.index(self.clock), numbers.ctypes.data, None if epochs is None else epochs.ctypes.data
        if not _map(timeline, *given, numbers.size, self.snap, columns, ctypes.sizeof(columns), byref(failure)):
            raise failure.error()
        for name in self.needed.intersection(LABELS):
            raw[name] = _named(raw[name], lambda at: ctypes.string_at(at).decode() if at else None)
        return raw

    def unanswered(self, code: str) -> dict[str, Any]:
        blanks = {"code": _native.code_number(code)} | dict.fromkeys(NUMBERS, _native.UNKNOWN)
        raw = {name: numpy.full(self.numbers.shape, blanks.get(name, 0), TYPES[name]) for name in self.needed}
        return raw | {name: numpy.full(self.numbers.shape, None) for name in self.needed.intersection(LABELS)}

    def columns(self, raw: dict[str, Any]) -> Columns:
        columns = Columns({name: _dressed(name, raw, self.index) for name in self.names})
        columns._codes = functools.partial(_dressed, "code", {"code": raw["code"]}, self.index)
        return columns


def rows_by_id(seeks: Seeks, ids: Any) -> dict[str, Any]:
    """The places of each id's seeks. A column of numbers that has a gap has floats, so 7.0 is the id 7."""
    numbers: dict[Any, int] = {}
    each = seeks.beside("id", ids, numpy.asarray(ids, dtype=object)).ravel().tolist()
    numbered = numpy.fromiter((numbers.setdefault(id, len(numbers)) for id in each), "int64", len(each))
    runs = numpy.split(numpy.argsort(numbered, kind="stable"), numpy.cumsum(numpy.bincount(numbered))[:-1])
    rows: dict[str, Any] = {}
    for id, run in zip(numbers, runs):
        if isinstance(id, (str, int, numpy.integer)) or (isinstance(id, float) and id.is_integer()):
            name = id.strip() if isinstance(id, str) else str(int(id))
            rows[name] = numpy.concatenate([rows.get(name, run[:0]), run])
    shape = seeks.numbers.shape
    return {name: numpy.unravel_index(run, shape) if shape else ... for name, run in rows.items()}
