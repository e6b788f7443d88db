"""The recorder and the pool. Call a recorder from one thread at a time, and a pool from any."""

import ctypes
import os
import sys
import threading
import weakref
from collections.abc import Callable
from ctypes import byref, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_void_p
from typing import Any, Literal

from ._answers import Answer, Error
from ._native import Failure, function, text

Runs = Literal["up", "down", "no"]


class _Options(ctypes.Structure):
    _fields_ = [
        ("tick_rate", c_double),
        ("session_clock", c_void_p),
        ("utc_clock", c_void_p),
        ("clock_context", c_void_p),
        ("flush_ms", c_int),
        ("manual", c_bool),
        ("url", c_char_p),
        ("token", c_char_p),
        ("ca_file", c_char_p),
        ("close_wait_ms", c_int),
        ("tick_window_us", c_int64),
        ("queue_frames", c_int),
        ("queue_events", c_int),
    ]


class _PoolOptions(ctypes.Structure):
    _fields_ = [
        ("url", c_char_p),
        ("token", c_char_p),
        ("ca_file", c_char_p),
        ("flush_ms", c_int),
        ("close_wait_ms", c_int),
        ("manual", c_bool),
        ("remove_sent", c_bool),
        ("most_bytes", c_int64),
        ("resume_within_ms", c_int),
    ]


class _Status(ctypes.Structure):
    _fields_ = [
        ("recovered", c_bool),
        ("epoch", c_int64),
        ("synced", c_int64),
        ("uploaded", c_int64),
        ("dropped_frames", c_int64),
        ("dropped_events", c_int64),
        ("disk", c_int),
        ("upload", c_int),
        ("disk_error", Failure),
        ("upload_error", Failure),
        ("drop_error", Failure),
        ("mended_labels", c_int64),
    ]


class _PoolStatus(ctypes.Structure):
    _fields_ = [
        ("open", c_int64),
        ("owed", c_int64),
        ("refused", c_int64),
        ("bytes", c_int64),
        ("disk", c_int),
        ("upload", c_int),
        ("disk_error", Failure),
        ("upload_error", Failure),
        ("refusal", Failure),
        ("renamed", c_int64),
    ]


class _Health(Answer):
    disk: Literal["ok", "stalled", "failing"]
    upload: Literal["off", "ok", "retrying", "stopped"]
    disk_error: Error | None
    upload_error: Error | None

    def __init__(self, status: _Status | _PoolStatus) -> None:
        fields = {field[0]: getattr(status, field[0]) for field in status._fields_}
        fields |= {
            name: value.error() if value.code else None for name, value in fields.items() if isinstance(value, Failure)
        }
        fields["disk"] = ("ok", "stalled", "failing")[status.disk]
        fields["upload"] = ("off", "ok", "retrying", "stopped")[status.upload]
        super().__init__(**fields)


class PoolStatus(_Health):
    open: int
    owed: int
    refused: int
    renamed: int
    bytes: int
    refusal: Error | None


class RecorderStatus(_Health):
    recovered: bool
    epoch: int
    synced: int
    uploaded: int
    dropped_frames: int
    dropped_events: int
    mended_labels: int
    drop_error: Error | None


_open = function("tl_recorder_open_sized", c_void_p, c_char_p, c_void_p, c_size_t, c_void_p)
_close = function("tl_recorder_close", c_bool, c_void_p, c_void_p)
_status = function("tl_recorder_status_sized", None, c_void_p, c_void_p, c_size_t)
_open_pool = function("tl_pool_open_sized", c_void_p, c_char_p, c_void_p, c_size_t, c_void_p)
_open_in_pool = function("tl_pool_recorder_sized", c_void_p, c_void_p, c_char_p, c_void_p, c_size_t, c_void_p)
_close_pool = function("tl_pool_close", c_bool, c_void_p, c_void_p)
_pool_status = function("tl_pool_status_sized", None, c_void_p, c_void_p, c_size_t)
_ARGUMENTS: dict[str, list[Any]] = {
    **{event: [c_char_p] for event in ("start", "restart", "pause", "resume", "period", "mark", "end", "abandon")},
    "frame": [c_int64],
    "restore": [c_int64, c_char_p],
    "restore_to_frame": [c_int64, c_int64, c_char_p],
    "restore_to_period": [c_char_p, c_char_p],
    "hud": [c_int64, c_int, c_int, c_char_p],
    "tag": [c_char_p, c_char_p],
    "set_tick_rate": [c_double],
    "new_epoch": [],
}
_CALLS = {name: function(f"tl_recorder_{name}", c_int, c_void_p, *types) for name, types in _ARGUMENTS.items()}


def _opened(call: Callable[..., int | None], *arguments: Any, options: ctypes.Structure) -> int:
    failure = Failure()
    handle = call(*arguments, byref(options), ctypes.sizeof(options), byref(failure))
    if handle is None:
        raise failure.error()
    return handle


def _closer_of(owner: object, close: Callable[..., object], handle: int) -> Any:
    """It runs when its owner is collected, or at the exit. A child of multiprocessing has an exit of its own."""
    closer = weakref.finalize(owner, close, handle, None)
    if "multiprocessing.util" in sys.modules:
        sys.modules["multiprocessing.util"].Finalize(owner, closer, exitpriority=0)
    return closer


class Recorder:
    """Records a match into a .tkl file, and with a match's `url` uploads it. Leaving its `with` block closes it,
    which does not end the match. A call that records nothing raises Error."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        tick_rate: float = 0,
        url: str | None = None,
        token: str | None = None,
        ca_file: str | None = None,
        flush_ms: int = 0,
        close_wait_ms: int = 0,
        tick_window_us: int = 0,
    ) -> None:
        options = _Options(tick_rate, flush_ms=flush_ms, close_wait_ms=close_wait_ms, tick_window_us=tick_window_us)
        options.url, options.token, options.ca_file = text(url), text(token), text(ca_file)
        self._handle = _opened(_open, os.fsencode(path), options=options)
        self._closer = _closer_of(self, _close, self._handle)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        failure = Failure()
        if self._closer.detach() and not _close(self._handle, byref(failure)):
            raise failure.error()

    def _open_handle(self) -> Any:
        if not self._closer.alive:
            raise ValueError("the recorder is closed")
        return self._handle

    def _read_status(self) -> _Status:
        status = _Status()
        _status(self._open_handle(), byref(status), ctypes.sizeof(status))
        return status

    def _call(self, name: str, *arguments: Any) -> None:
        if _CALLS[name](self._open_handle(), *arguments) != 0:
            raise self._read_status().drop_error.error()

    def status(self) -> RecorderStatus:
        return RecorderStatus(self._read_status())

    def frame(self, frame: int) -> None:
        self._call("frame", frame)

    def start(self, label: str | None = None) -> None:
        self._call("start", text(label))

    def restart(self, label: str | None = None) -> None:
        self._call("restart", text(label))

    def pause(self, label: str | None = None) -> None:
        self._call("pause", text(label))

    def resume(self, label: str | None = None) -> None:
        self._call("resume", text(label))

    def period(self, label: str) -> None:
        self._call("period", text(label))

    def mark(self, label: str | None = None) -> None:
        self._call("mark", text(label))

    def end(self, label: str | None = None) -> None:
        self._call("end", text(label))

    def abandon(self, label: str | None = None) -> None:
        self._call("abandon", text(label))

    def restore(self, *, match_us: int, label: str | None = None) -> None:
        self._call("restore", match_us, text(label))

    def restore_to_frame(self, frame: int, *, epoch: int | None = None, label: str | None = None) -> None:
        self._call("restore_to_frame", -1 if epoch is None else epoch, frame, text(label))

    def restore_to_period(self, period: str, label: str | None = None) -> None:
        self._call("restore_to_period", text(period), text(label))

    def hud(
        self,
        hud_us: int,
        *,
        runs: Runs | None = None,
        by: Literal["time", "frames"] | None = None,
        label: str | None = None,
    ) -> None:
        self._call(
            "hud", hud_us, [None, "up", "down", "no"].index(runs), [None, "time", "frames"].index(by), text(label)
        )

    def tag(self, name: str, value: str) -> None:
        self._call("tag", text(name), text(value))

    def set_tick_rate(self, tick_rate: float) -> None:
        self._call("set_tick_rate", tick_rate)

    def new_epoch(self) -> None:
        self._call("new_epoch")


class _Room(Recorder):
    """A pool's recorder. It keeps its pool from being collected."""

    def __init__(self, pool: "Pool", handle: int) -> None:
        self._pool, self._handle = pool, handle
        self._closer = weakref.finalize(self, pool._close_room, handle)

    def close(self) -> None:
        self._closer()


class Pool:
    """Records many matches into one folder, and with a service's `url` uploads them. Closing it closes its recorders,
    and raises Error if something is still owed."""

    def __init__(
        self,
        folder: str | os.PathLike[str],
        *,
        url: str | None = None,
        token: str | None = None,
        ca_file: str | None = None,
        flush_ms: int = 0,
        close_wait_ms: int = 0,
        remove_sent: bool = False,
        most_bytes: int = 0,
        resume_within_ms: int = 0,
    ) -> None:
        options = _PoolOptions(text(url), text(token), text(ca_file), flush_ms, close_wait_ms)
        options.remove_sent, options.most_bytes, options.resume_within_ms = remove_sent, most_bytes, resume_within_ms
        self._handle = _opened(_open_pool, os.fsencode(folder), options=options)
        self._closer = _closer_of(self, _close_pool, self._handle)
        self._rooms: weakref.WeakSet[_Room] = weakref.WeakSet()
        # A room may be collected, and so closed, in the middle of any call.
        self._lock = threading.RLock()

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        failure = Failure()
        with self._lock:
            for room in list(self._rooms):
                room.close()
            is_open = self._closer.detach()
        if is_open and not _close_pool(self._handle, byref(failure)):
            raise failure.error()

    def _close_room(self, handle: int) -> None:
        with self._lock:
            if self._closer.alive:
                _close(handle, None)

    def _open_handle(self) -> int:
        if not self._closer.alive:
            raise ValueError("the pool is closed")
        return self._handle

    def recorder(
        self, id: str, *, tick_rate: float = 0, tick_window_us: int = 0, queue_frames: int = 0, queue_events: int = 0
    ) -> Recorder:
        """Begins a match, or goes on with one that has not ended. It waits for neither disk nor network."""
        options = _Options(tick_rate, tick_window_us=tick_window_us)
        options.queue_frames, options.queue_events = queue_frames, queue_events
        with self._lock:
            room = _Room(self, _opened(_open_in_pool, self._open_handle(), text(id), options=options))
            self._rooms.add(room)
        return room

    def status(self) -> PoolStatus:
        status = _PoolStatus()
        with self._lock:
            _pool_status(self._open_handle(), byref(status), ctypes.sizeof(status))
        return PoolStatus(status)
