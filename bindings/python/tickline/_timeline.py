"""The mapper."""

import json
import numbers
import os
import urllib.error
import urllib.parse
import urllib.request
import warnings
import weakref
from collections.abc import Sequence
from ctypes import byref
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._answers import Annotation, Durations, Error, Event, LogWarning, Mark, Period, Position, Span, Summary, Version

if TYPE_CHECKING:
    from ._arrays import Columns


def _as_json(value: Any) -> Any:
    """What json cannot write by itself: Python's times, and NumPy's numbers."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.6f}"
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    raise TypeError(f"a seek takes text, numbers, datetimes and timedeltas, and not {type(value).__name__}")


class Timeline:
    """One match, from tickline.open. Any number of threads may ask it."""

    def __init__(self, name: str, content: bytes, options: list[tuple[str, str]], match_id: str | None = None) -> None:
        self._served = {"id": match_id} if match_id else {}
        self._handle = _native.new_timeline(None)
        if self._handle is None:
            raise MemoryError
        weakref.finalize(self, _native.free_timeline, self._handle).atexit = False
        notes = _native.answer(
            _native.read(self._handle, os.fsencode(name), content, len(content), json.dumps(options).encode())
        )
        #: The log's fields that were not used.
        self.ignored: list[str] = notes["ignored"]
        #: All matches of a server log. `pick` chooses among them.
        self.matches: list[dict[str, Any]] = notes["matches"]
        for warning in notes["warnings"]:
            line = f"line {warning['line']}: " if warning["line"] else ""
            warnings.warn(f"{line}{warning['detail']} ({warning['code']})", LogWarning, stacklevel=3)

    def _ask(self, route: str, arguments: dict[str, Any] | None = None) -> Any:
        text = json.dumps(arguments, default=_as_json).encode()
        return _native.answer(_native.ask(self._handle, route.encode(), text, b"null"))

    def seek(self, *, in_video: str | None = None, **query: str | float | datetime | timedelta | None) -> Position:
        """Takes the arguments of a seek, as in seek(match="12:34") or seek(period="round 3", hud="0:47").

        `in_video` names one of the match's videos, as `in` does in a URL.
        """
        return Position(**self._ask("seek", query | ({"in": in_video} if in_video else {})))

    def map(
        self, *, to: Sequence[str] | None = None, epoch: Any = None, snap: bool = False, **values: Any
    ) -> "Columns":
        """Seeks a whole array, as in map(frame=ticks), and gives an array for each name in `to`. It needs NumPy."""
        from ._arrays import Seeks

        seeks = Seeks(values, to, epoch, snap)
        return seeks.columns(seeks.answer(self._handle))

    def summary(self) -> Summary:
        fields = self._ask("") | self._served
        return Summary(**fields | {"durations": Durations(**fields["durations"])})

    def durations(self) -> Durations:
        return Durations(**self._ask("durations"))

    def spans(self) -> list[Span]:
        return [Span(**fields) for fields in self._ask("spans")["spans"]]

    def pauses(self) -> list[Span]:
        return [Span(**fields) for fields in self._ask("pauses")["pauses"]]

    def marks(self) -> list[Mark]:
        return [Mark(**fields) for fields in self._ask("marks")["marks"]]

    def periods(self) -> list[Period]:
        return [Period(**fields) for fields in self._ask("periods")["periods"]]

    def events(self) -> list[Event]:
        return [Event(**fields) for fields in self._ask("events")["events"]]

    def annotations(self, name: str, *, in_video: str | None = None) -> list[Annotation]:
        answer = json.loads(self._ask(f"annotations/{name}", {"in": in_video}))
        return [Annotation(**fields) for fields in answer["annotations"]]

    def video(self, name: str) -> dict[str, Any]:
        return dict(self._ask(f"videos/{name}"))

    def chapters(self, format: str, *, in_video: str | None = None, sources: Sequence[str] = ()) -> str:
        """`format` is youtube, webvtt or ffmetadata. `sources` are periods, marks, pauses or annotations:SET."""
        return str(self._ask("chapters", {"format": format, "in": in_video, "from": ",".join(sources) or None}))

    def versions(self) -> list[Version]:
        versions = self._ask("versions")["versions"]
        return [Version(**fields | {"durations": Durations(**fields["durations"])}) for fields in versions]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .tkl file."""
        failure = _native.Failure()
        if not _native.save_timeline(self._handle, os.fsencode(path), byref(failure)):
            raise failure.error()


def _download(url: str, token: str | None) -> bytes:
    request = urllib.request.Request(f"{url}/records", headers={"Accept": "application/vnd.tickline"})
    if token:
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        with urllib.request.urlopen(request, timeout=60) as reply:
            return bytes(reply.read())
    except OSError as cause:
        if isinstance(cause, urllib.error.HTTPError) and cause.headers.get_content_type() == "application/problem+json":
            raise Error(json.load(cause)) from None
        raise Error(
            {"code": "unavailable", "detail": f"no answer from the service ({cause}); check the URL"}
        ) from cause


def _pairs(name: str, value: Any) -> list[tuple[str, str]]:
    if isinstance(value, dict):
        return [(name, f"{key}={item}") for key, item in value.items()]
    values = value if isinstance(value, (list, tuple)) else [] if value is None else [value]
    return [(name, json.dumps(item) if isinstance(item, bool) else str(item)) for item in values]


def open_timeline(source: str | os.PathLike[str] | bytes, *, token: str | None = None, **options: Any) -> Timeline:
    """Opens a timeline, a log or a game's file, by its path or its bytes, or a match's URL.

    `options` are those of a log, as in zone="Europe/Berlin" or column={"frame": "tick"}. For a URL, `token` is by
    default that in TICKLINE_TOKEN.
    """
    pairs = [pair for option in options.items() for pair in _pairs(*option)]
    if isinstance(source, (bytes, bytearray, memoryview)):
        return Timeline("", bytes(source), pairs)
    if isinstance(source, str) and source.startswith(("http://", "https://")):
        url, token = source.rstrip("/"), token or os.environ.get("TICKLINE_TOKEN")
        return Timeline(".tkl", _download(url, token), pairs, urllib.parse.unquote(url.rpartition("/")[2]))
    return Timeline(os.fspath(source), Path(source).read_bytes(), pairs)
