/** node rooms.js PACKAGE FOLDER URL SECONDS: a thousand rooms at 60 Hz, which with an empty URL record nothing. It prints
 * its share of a core, its peak in MiB, and the nanoseconds that a room's tick takes. */
import { readFileSync } from "node:fs";

const [home, folder, url, seconds] = process.argv.slice(2);
const pool = url ? await (await import(`${home}/recorder.js`)).Pool.open(folder, { url }) : null;
const idle = () => ({
  frames: 0,
  start() {},
  end() {},
  close() {},
  frame() {
    this.frames++;
  },
});
const rooms = Array.from({ length: 1000 }, (_, n) => pool?.recorder(`room-${n}`, { tick_rate: 60 }) ?? idle());
const [began, used, costs] = [performance.now(), process.cpuUsage(), []];

for (const room of rooms) room.start();
for (let frame = 0; frame < seconds * 60; frame++) {
  await new Promise((wake) => setTimeout(wake, began + (frame * 1000) / 60 - performance.now()));
  const before = performance.now();
  for (const room of rooms) room.frame(frame);
  costs.push(((performance.now() - before) * 1e6) / rooms.length);
}
const { user, system } = process.cpuUsage(used);
const share = (user + system) / 1000 / (performance.now() - began);
// The peak that getrusage gives may be the parent's, from before exec.
const peakKib = Number(/VmHWM:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1]);
console.log(share, peakKib / 1024, costs.sort((a, b) => a - b)[costs.length >> 1]);
for (const room of rooms) room.end();
await pool?.close();
