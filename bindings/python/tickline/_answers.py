"""Answers, with the HTTP API's fields as attributes. What is unknown is None, and a UTC is a datetime."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from types import SimpleNamespace
from typing import Any, Literal

Phase = Literal["lobby", "play", "post"]


class Answer(SimpleNamespace, Mapping[str, Any]):
    """It is a mapping too, so that a list of answers makes a flat data frame."""

    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            is_utc = name.endswith("utc") and isinstance(value, str)
            setattr(self, name, datetime.fromisoformat(value.replace("Z", "+00:00")) if is_utc else value)

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]

    def __iter__(self) -> Iterator[str]:
        return iter(vars(self))

    def __len__(self) -> int:
        return len(vars(self))


class Position(Answer):
    epoch: int
    session_us: int
    frame: int | None
    match_us: int | None
    logic_us: int | None
    utc: datetime | None
    phase: Phase
    paused: bool
    superseded: bool
    recorded_frame: int | None
    next_frame: int | None
    recorded_us: int
    period: str | None
    elapsed_us: int | None
    hud_us: int | None
    hud_label: str | None
    snapped: bool = False
    video_us: int | None = None
    video_url: str | None = None


class Mark(Position):
    label: str | None


class Span(Mark):
    length_us: int


class Period(Mark):
    played_us: int
    paused_us: int
    played_logic_us: int | None


class Event(Mark):
    number: int
    event: str


class Annotation(Mark):
    data: Any


class Durations(Answer):
    match_us: int
    played_us: int
    unrecorded_us: int
    superseded_us: int
    paused_us: int
    lobby_us: int
    post_us: int
    recorded_us: int
    logic_us: int | None
    outage_us: int | None
    wall_us: int | None


class Summary(Answer):
    phase: Phase
    paused: bool
    outcome: Literal["ended", "abandoned"] | None
    day: str | None
    start_utc: datetime | None
    end_utc: datetime | None
    frames: int
    stored: int
    digest: str
    durations: Durations
    version: int
    doubts: int
    tags: dict[str, str]
    videos: dict[str, str]
    annotations: dict[str, str]
    epochs: list[dict[str, int | None]]
    warnings: list[dict[str, Any]]


class Version(Answer):
    version: int
    reason: str | None
    made_utc: datetime | None
    by: str | None
    brought: dict[str, str | None] | None
    edits: list[dict[str, Any]]
    revert: int | None
    digest: str
    durations: Durations


class Error(Exception):
    """`code` is the HTTP API's, such as "not_recorded". An ambiguous seek has its `candidates`."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.code: str = problem["code"]
        self.line: int | None = problem.get("line")
        self.candidates = [Position(**fields) for fields in problem.get("candidates", [])]

    def __str__(self) -> str:
        return str(self.args[0]["detail"])


class LogWarning(UserWarning):
    """A file was read, but perhaps not as it was meant."""
