/** Durations and seekable timestamps of game matches. Names follow the HTTP API, and times are whole microseconds. */
export * from "./tickline.js";
export { ClientClock } from "./client-clock.js";
export { open, Timeline } from "./timeline.js";
export { keepInStep } from "./video.js";
