"""Days in a time zone, against the same worked out from each match's spans."""
import collections
import datetime
import shutil
import zoneinfo
from random import Random

from tests.postgres import sql
from tests.service import POSTGRES_URL, ROOT, SECOND, Case, lines

HOUR = 3600 * SECOND
# Clocks go forward at 2:00, back at 3:00, forward and back at midnight, and by half an hour.
CHANGES = [("Europe/Berlin", "2026-03-29"), ("Europe/Berlin", "2026-10-25"), ("America/Havana", "2026-03-08")]
CHANGES += [
    ("America/Havana", "2026-11-01"),
    ("Australia/Lord_Howe", "2026-10-04"),
    ("Pacific/Kiritimati", "2026-06-01"),
]
QUARTER = datetime.timedelta(minutes=15)


def match_near(draw, day):
    """Everything happens on a quarter of an hour. The clock may step, and a new epoch may have no anchor."""
    utc = datetime.datetime.fromisoformat(f"{day}T00:00Z") + QUARTER * draw.randrange(-150, 150)
    at, records = 0, [{"session_s": 0, "utc": utc.isoformat()} | draw.choice([{"event": "start"}] * 9 + [{}])]
    for _ in range(draw.randrange(1, 5)):
        quarters = draw.choice([1, 2, 5, 40])
        at, utc = at + quarters * 900, utc + quarters * QUARTER
        records.append({"session_s": at, "event": draw.choice(["pause", "resume", "mark"])})
        if draw.random() < 0.2:
            utc += QUARTER * draw.randrange(-60, 60)
            records.append(
                {"session_s": at, "epoch": len(records)} | draw.choice([{"utc": utc.isoformat()}] * 3 + [{}])
            )
    return lines(*records, {"session_s": at + 900, "event": draw.choice(["end", "end", "end", "abandon", "mark"])})


def days_of(service, matches, zone):
    days = collections.defaultdict(collections.Counter)

    def day_at(utc, quarters=0):
        return str(
            (datetime.datetime.fromisoformat(utc) + quarters * QUARTER).astimezone(zoneinfo.ZoneInfo(zone)).date()
        )

    for match in matches:
        summary = service.get(match).json
        filed = days[day_at(summary["start_utc"]) if summary["start_utc"] else summary["day"]]
        filed.update(matches=1, ended=summary["outcome"] == "ended")
        filed["total"] += summary["durations"]["match_us"] * (summary["outcome"] == "ended")
        for span in service.get(f"{match}/spans").json["spans"]:
            for quarter in range(span["length_us"] * 4 // HOUR if span["phase"] == "play" and span["utc"] else 0):
                days[day_at(span["utc"], quarter)]["paused_us" if span["paused"] else "played_us"] += HOUR // 4
    return {day: +counts for day, counts in days.items()}


def counted(days):
    names = "matches", "ended", "played_us", "paused_us"
    return {
        day["day"]: +collections.Counter(
            {name: day[name] for name in names}, total=(day["match_us"] or {}).get("total", 0)
        )
        for day in days
    }


class LocalDays(Case):
    def test_play_is_split_at_local_midnight(self):
        service, draw = self.serve(), Random(1)
        for number, (zone, day) in enumerate(CHANGES):
            matches = [f"z{number}-{n}" for n in range(25)]
            for match in matches:
                self.assertEqual(service.append(match, match_near(draw, day)).status, 200)
            wanted = days_of(service, matches, zone)
            self.assertEqual(counted(service.get(f"/v1/days?zone={zone}&prefix=z{number}-").json["days"]), wanted)
            self.assertEqual(counted([service.get(f"/v1/days/{day}?zone={zone}").json]), {day: wanted[day]})
            service.put(f"{matches[3]}/tags", {"one": zone})
            tagged = service.get(f"/v1/days?zone={zone}&tag=one:{zone}&prefix=z{number}-").json["days"]
            self.assertEqual(counted(tagged), days_of(service, matches[3:4], zone))
        self.assertEqual(service.get("/v1/days?zone=UTC").json, service.get("/v1/days").json)
        self.assertRefused(service.get("/v1/days?zone=Berlin"), 400, "bad_request")

    def test_days_of_23_and_25_hours(self):
        service = self.serve()
        for day in "2026-03-27", "2026-10-23":
            start = {"session_s": 0, "utc": f"{day}T12:00:00Z", "event": "start"}
            service.append(day, lines(start, {"session_s": 96 * 3600, "event": "end"}))
        for day, hours in ("2026-03-28", 24), ("2026-03-29", 23), ("2026-10-25", 25):
            self.assertHas(service.get(f"/v1/days/{day}?zone=Europe/Berlin"), played_us=hours * HOUR, matches=0)
        printed = self.tickline("days", service.url, "--zone", "Europe/Berlin", "--from", "2026-10-25")
        self.assertRegex(printed.splitlines()[1], "2026-10-25 .* 25:00:00")

    def test_a_store_from_an_earlier_release_has_them_too(self):
        store = self.store("golden")
        if POSTGRES_URL:
            sql(store, (ROOT / "fixtures/golden-postgres-v2.sql").read_text())
        else:
            shutil.copy(ROOT / "fixtures/golden-v6.db", store)
        service = self.serve(store=str(store))
        days = service.get("/v1/days").json
        self.assertEqual((service.get("/v1/days?zone=UTC").json, len(days["days"]) > 0), (days, True))
