/** Plays in the example's room, and prints the timer at each step, with the UTC at which it was drawn. */
import { setTimeout as sleep } from "node:timers/promises";
import { Player } from "./client.js";

const player = await Player.join(process.argv[2]);
const drawing = setInterval(() => player.draw(), 16);

async function look(step, isReady) {
  while (!isReady(player.draw())) await sleep(20);
  await sleep(700);
  const [before, { match_us, phase }, after] = [Date.now(), player.draw(), Date.now()];
  console.log(JSON.stringify({ step, match_us, phase, from_ms: before, to_ms: after + 1 }));
}

await look("playing", (now) => now.synced && now.match_us > 0);
player.room.send("pause");
await look("paused", () => true);
await player.room.leave(false);
await sleep(300);
await player.reconnect();
await look("back", (now) => now.synced);
player.room.send("resume");
await look("resumed", () => true);
player.room.send("end");
await look("over", (now) => now.phase === "post");
await player.room.leave();
clearInterval(drawing);
