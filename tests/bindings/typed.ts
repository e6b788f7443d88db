// A strict program that uses every call of the package. `schemas` is generated from the service's own description.
import { ClientClock, keepInStep, open, Problem, Tickline } from "tickline";
import type * as Own from "tickline";
import { Pool, type PoolStatus, type Recorder, type RecorderStatus } from "tickline/recorder";
import type { components } from "./openapi.js";

type Described = components["schemas"];
/** It compiles only if the package's type has every field that the service describes. */
type Covers<Ours, Theirs extends { [Name in keyof Theirs]: Name extends keyof Ours ? unknown : never }> = Theirs;
export type Covered = [
  Covers<Own.Position, Required<Described["Position"]>>,
  Covers<Own.Span, Required<Described["Span"]>>,
  Covers<Own.Mark, Required<Described["Mark"]>>,
  Covers<Own.Period, Required<Described["Period"]>>,
  Covers<Own.StoredEvent, Required<Described["Event"]>>,
  Covers<Own.Annotation, Required<Described["Annotation"]>>,
  Covers<Own.Durations, Required<Described["Durations"]>>,
  Covers<Own.Brief, Required<Described["Brief"]>>,
  Covers<Own.Summary, Required<Described["Summary"]>>,
  Covers<Own.Version, Required<Described["Version"]>>,
  Covers<Own.Edit, Required<Described["Edit"]>>,
  Covers<Own.Day, Required<Described["Day"]>>,
  Covers<Own.Change, Required<Described["Change"]>>,
  Covers<Own.Receipt, Required<Described["Receipt"]>>,
  Covers<Own.Bucket, Required<Described["Bucket"]>>,
  Covers<Own.Verdict, Required<Described["Verdict"]>>,
  Covers<Own.Snapshot, Required<Described["Snapshot"]>>,
];

/** It compiles only if the value has a type, and not `any`. */
declare function typed<Value>(value: 0 extends 1 & Value ? never : Value): void;

export async function seek(element: HTMLVideoElement) {
  const match = await open(fetch("match.tkl"), { zone: "UTC" });
  const video: Own.Video = match.videos().vod ?? match.video("vod");
  const frame: number | null = match.seek({ match: "1:00", in: video }).frame;
  // @ts-expect-error A frame may be unknown.
  const sure: number = match.seek({ utc: new Date() }).frame;
  typed(match.summary().durations.match_us + match.durations().paused_us + match.pauses().total_us + sure);
  typed([match.spans()[0].length_us, match.marks()[0].label, match.periods()[0].played_us, match.events()[0].event]);
  typed(match.annotations("kills", { in: "vod" })[0].video_us);
  typed(match.chapters({ format: "webvtt" }) + match.versions()[0].reason + (await match.refresh()));
  for await (const summary of match.follow()) typed(summary.outcome);
  keepInStep(element, match, "vod", (at) => typed(at?.hud_us)).seek({ frame });
}

export async function ask() {
  const service = new Tickline({ url: "", token: null });
  const match = service.match((await service.matches({ phase: "play" })).matches[0].id);
  typed([(await service.days())[0].played_us, (await service.changes()).next, (await service.time()).sent_us]);
  typed([(await match.summary()).doubts, (await match.seek({ match: 1 })).utc, (await match.video("vod")).url]);
  typed((await match.correct({ reason: "why", edits: [{ drop: 1 }] })).after.match_us);
  await match.append("", {}).catch((problem) => problem instanceof Problem && typed(problem.code));
}

export async function record() {
  const pool = await Pool.open("spool", { url: "", remove_sent: true });
  const room: Recorder = pool.recorder("room", { tick_rate: 60 });
  for (const event of [room.start, room.restart, room.pause, room.resume, room.mark, room.end, room.abandon]) event();
  room.frame(0);
  room.period("round 1");
  room.restore(0, "backup");
  room.hud(5, { runs: "down", by: "frames", label: "bomb" });
  // @ts-expect-error It runs up, down or not.
  room.hud(5, { runs: "fast" });
  room.tag("map", "dust");
  room.setTickRate(30);
  room.newEpoch();
  await Promise.all([room.restoreToFrame(0, { epoch: 0 }), room.restoreToPeriod("round 1"), pool.flush()]);
  const statuses: [RecorderStatus, PoolStatus] = [room.status(), pool.status()];
  typed(statuses[0].drop_error?.code);

  const clock = await ClientClock.create({ lead_us: 1 });
  clock.sent(1);
  typed(clock.reply(room.answer(1, room.now())) && clock.snapshot(room.snapshot()));
  const reading: Own.Reading = clock.draw();
  typed(reading.match_us);
  await Promise.all([room.close(), pool.close()]);
}
