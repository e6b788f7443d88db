/** Durations and seekable timestamps of game matches. Names follow the HTTP API, and times are whole microseconds. */
export * from "./tickline.js";
export { ClientClock } from "./client-clock.js";
export { open, Timeline } from "./timeline.js";
export { keepInStep } from "./video.js";

/**
 * @typedef {import("./client-clock.js").ClockSnapshot} ClockSnapshot
 * @typedef {import("./client-clock.js").Reading} Reading
 * @typedef {import("./client-clock.js").TimeReply} TimeReply
 * @typedef {import("./timeline.js").OpenOptions} OpenOptions
 * @typedef {import("./timeline.js").Seek} Seek
 */
