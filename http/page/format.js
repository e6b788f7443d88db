/** Numbers and times as people read them. What is unknown is a dash. */

/**
 * Cut, not rounded, as a game's clock is.
 * @param {?number} us
 * @param {number} [decimals]
 * @param {boolean} [fixed] Keep trailing zeros.
 * @returns {string} Like 32:41.5 or 1:02:03.
 */
export function clock(us, decimals = 1, fixed = false) {
  if (us === null) return "–";
  /** @type {(value: number, digits: number) => string} */
  const padded = (value, digits) => String(value).padStart(digits, "0");
  const seconds = Math.floor(Math.abs(us) / 1e6);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const digits = padded(Math.abs(us) % 1e6, 6).slice(0, decimals);
  const fraction = fixed ? digits : digits.replace(/0+$/, "");
  const whole = `${hours > 0 ? `${hours}:${padded(minutes, 2)}` : minutes}:${padded(seconds % 60, 2)}`;
  return `${us < 0 ? "-" : ""}${whole}${fraction && `.${fraction}`}`;
}

/** @type {(value: ?number) => string} */
export const count = (value) => value?.toLocaleString("en") ?? "–";

/** @type {(value: number, one: string, many?: string) => string} */
export const counted = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;

/** @type {(us: ?number) => string} */
export const milliseconds = (us) =>
  us === null ? "–" : `${(us / 1000).toLocaleString("en", { maximumFractionDigits: Math.abs(us) < 1000 ? 3 : 1 })} ms`;

/** @type {(utc: ?string, decimals?: number) => string} */
export const calendar = (utc, decimals = 0) =>
  utc?.slice(0, decimals > 0 ? 20 + decimals : 19).replace("T", " ") ?? "–";

/** @type {(day: string, days: number) => string} */
export const dayPlus = (day, days) => new Date(Date.parse(day) + days * 864e5).toISOString().slice(0, 10);

const STEPS_S = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800,
];

/**
 * @param {number} us
 * @returns {number} The least round length of time that is no shorter.
 */
export function roundStep(us) {
  const HOUR_US = 3600e6;
  const hours = 10 ** Math.max(Math.floor(Math.log10(us / HOUR_US)), 0);
  const steps = [...STEPS_S.map((s) => Math.round(s * 1e6)), ...[1, 2, 5].map((n) => n * hours * HOUR_US)];
  return steps.find((step) => step >= us) ?? 10 * hours * HOUR_US;
}

export const KINDS = { lobby: "Lobby", play: "Play", pause: "Pause", superseded: "Superseded", post: "After the end" };

/**
 * @param {import("./tickline.js").Instant} instant
 * @returns {keyof KINDS} Which of the durations it counts in.
 */
export function kindOf({ phase, paused, superseded }) {
  if (phase !== "play") return phase;
  if (paused) return "pause";
  return superseded ? "superseded" : "play";
}
