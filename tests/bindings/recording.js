/** The driver for Node's pool (recording.py). */
import { readFileSync } from "node:fs";
import { Pool } from "tickline/recorder";

const CALLS = {
  frame: (room, frame) => room.frame(Number(frame)),
  set_tick_rate: (room, rate) => room.setTickRate(Number(rate)),
  new_epoch: (room) => room.newEpoch(),
  restore: (room, us, label) => room.restore(Number(us), label),
  restore_to_frame: (room, frame, epoch, label) => room.restoreToFrame(Number(frame), { epoch: Number(epoch), label }),
  restore_to_period: (room, period, label) => room.restoreToPeriod(period, label),
  hud: (room, us, runs, by, label) => room.hud(Number(us), { runs, by, label }),
};

async function attempt(call) {
  try {
    await call();
    console.log("ok");
  } catch (problem) {
    console.log(problem.code);
  }
}

const pool = await Pool.open("spool", { url: process.argv[2], token: "secret", close_wait_ms: 2000 });
let room;
for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const [name, ...words] = line.split("|").map((word) => word || undefined);
  room ??= pool.recorder("room", { tick_rate: 60 });
  await attempt(() => (CALLS[name] ? CALLS[name](room, ...words) : room[name](...words)));
}
await attempt(() => pool.close());
