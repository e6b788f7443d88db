"""A folder that `tickline archive` has written."""

import gzip
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from ctypes import byref
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _native
from ._answers import Error
from ._timeline import Timeline, open_timeline

if TYPE_CHECKING:
    from ._arrays import Columns


class Archive(Mapping[str, Timeline]):
    """Its matches by id. Each is read when it is asked for."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._paths: dict[str, Path] = {}
        tables = sorted(Path(folder).glob("day=*/matches.jsonl.gz"))
        if not tables and not Path(folder, "matches.sql").exists():
            raise Error({"code": "bad_file", "detail": f"{folder} has no day=... folder; name an archive's own folder"})
        for table in tables:
            for row in map(json.loads, gzip.decompress(table.read_bytes()).splitlines()):
                # An earlier match whose id was used again has another file, and goes by that file's name.
                path = table.with_name(row.get("file") or f"{row['id']}.tkl")
                if path.exists():
                    self._paths[path.stem] = path

    def __getitem__(self, id: str) -> Timeline:
        return open_timeline(self._paths[id])

    def __contains__(self, id: object) -> bool:
        return id in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def map(
        self, *, id: Any, to: Sequence[str] | None = None, epoch: Any = None, snap: bool = False, **values: Any
    ) -> "Columns":
        """As Timeline.map, with each value's match in `id`. An unknown one has the code no_such_match."""
        from ._arrays import Seeks, rows_by_id

        seeks = Seeks(values, to, epoch, snap)
        raw = seeks.unanswered("no_such_match")
        for match, rows in rows_by_id(seeks, id).items():
            if match not in self._paths:
                continue
            failure = _native.Failure()
            timeline = _native.open_timeline(os.fsencode(self._paths[match]), byref(failure))
            if timeline is None:
                raise failure.error()
            try:
                for name, column in seeks.answer(timeline, rows).items():
                    raw[name][rows] = column
            finally:
                _native.free_timeline(timeline)
        return seeks.columns(raw)
