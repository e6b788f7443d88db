"""Bytes in a file, and in each store."""
import gzip
import json
import subprocess

from tests.bench.bench import compare, row
from tests.postgres import sql
from tests.service import TICKLINE, TKL, lines

# DuckDB picks delta encoding for integers under this version of Parquet.
PARQUET = """COPY (SELECT frame::BIGINT AS frame, session_us::BIGINT AS session_us FROM read_csv('%s'))
  TO '%s' (COMPRESSION zstd, COMPRESSION_LEVEL 19, PARQUET_VERSION v2, DICTIONARY_SIZE_LIMIT 0)"""


def file_sizes(bench, service, log):
    """Tickline's file is the whole recording. Parquet gets the frames and their times alone."""
    name = log.name.split(".")[0]
    timeline = bench.timeline(name, gzip.decompress(log.read_bytes()).decode(), "--backwards", "skip")
    service.append(name, timeline.read_bytes(), TKL)
    records = map(json.loads, service.get(f"{name}/records").body.splitlines())
    frames, parquet = bench.folder / "frames.csv", bench.folder / "frames.parquet"
    frames.write_text(
        "frame,session_us\n" + "".join(f"{r['frame']},{r['session_us']}\n" for r in records if "frame" in r)
    )
    subprocess.run(["duckdb", "-c", PARQUET % (frames, parquet)], check=True)
    return timeline.stat().st_size, parquet.stat().st_size


def files(bench):
    service, logs = bench.serve(), sorted(bench.options.recordings.glob("*.csv.gz"))
    if not logs:
        return print(f"There are no recordings in {bench.options.recordings}; name a folder with --recordings.")
    sizes = {log.name.split(".")[0]: file_sizes(bench, service, log) for log in logs}
    for name in [name for name in sizes if name.startswith("ticks-")]:
        ours, theirs = sizes.pop(name)
        compare(f"Size of `{name}`", [ours], "Parquet", [theirs], " bytes", at_most=0.7)
    ours, theirs = map(sum, zip(*sizes.values()))
    compare(f"Size of {len(sizes)} games", [ours], "Parquet", [theirs], " bytes", at_most=1)


def thinned(bench):
    log = gzip.decompress((bench.options.recordings / "ticks-64hz.csv.gz").read_bytes()).decode()
    full, thin = bench.timeline("full", log), bench.folder / "thin.tkl"
    subprocess.run([TICKLINE, "thin", full, "-o", thin], check=True, capture_output=True)
    compare("Size of `ticks-64hz`", [full.stat().st_size], "thinned", [thin.stat().st_size], " bytes", at_least=100)


def record(bench, service, matches=256):
    """Half-hour matches, a batch a second, and then ended. Gives their frames, and the bytes of their files."""
    bench.load("append", service.port, matches, matches, 1800, "m")
    frames = size = 0
    for match in range(matches):
        service.append(f"m{match}", lines({"event": "end"}))
        frames += service.get(f"m{match}").json["frames"]
        size += len(service.get(f"m{match}/records", Accept=TKL).body)
    return frames, size


def stores(bench):
    service = bench.serve()
    frames, size = record(bench, service)
    service.stop()
    stored = (bench.folder / "store.db").stat().st_size
    compare("Size in SQLite", [stored / frames], "the `.tkl`", [size / frames], " bytes a frame", at_most=1.3)
    cluster = bench.postgres()
    frames, _ = record(bench, bench.serve(store=cluster.url))
    stored = int(sql(cluster.url, "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"))
    row("Size in PostgreSQL", f"{stored / frames:.2f} bytes a frame", "", "< 3", stored / frames < 3)
