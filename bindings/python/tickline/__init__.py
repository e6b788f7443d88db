"""Durations and seekable timestamps of game matches. Names follow the HTTP API, and times are whole microseconds."""

from ._answers import Annotation, Durations, Error, Event, LogWarning, Mark, Period, Position, Span, Summary, Version
from ._archive import Archive
from ._recorder import Pool, PoolStatus, Recorder, RecorderStatus
from ._timeline import Timeline
from ._timeline import open_timeline as open

__all__ = [
    "Annotation",
    "Archive",
    "Durations",
    "Error",
    "Event",
    "LogWarning",
    "Mark",
    "Period",
    "Pool",
    "PoolStatus",
    "Position",
    "Recorder",
    "RecorderStatus",
    "Span",
    "Summary",
    "Timeline",
    "Version",
    "open",
]
