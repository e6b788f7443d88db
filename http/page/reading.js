/** Asks how a log is to be read, with a field for each of the options that the service lists. */
/** @import {Inspection, Query} from "./tickline.js" */
import { field, form, h, select } from "./dom.js";

/** @typedef {{name: string, value: ?string, title: string, example: string, repeats: boolean}} LogOption */
/** @typedef {{columns?: Record<string, string>, ignored: string[]}} Columns Those that are used, and the others. */

/** @type {() => Promise<LogOption[]>} */
export const fetchLogOptions = async () => (await fetch(new URL("log-options.json", import.meta.url))).json();

/** @type {[field: string, name: string][]} What a column of a log can be. */
const FIELDS = [
  ["", "Not used"],
  ["frame", "Frame"],
  ["session", "Time, like 1:02.5"],
  ["session_s", "Time in seconds"],
  ["session_ms", "Time in milliseconds"],
  ["session_us", "Time in microseconds"],
  ["session_ns", "Time in nanoseconds"],
  ["delta_s", "Seconds since the row before"],
  ["delta_ms", "Milliseconds since the row before"],
  ["utc", "Date and time"],
  ["utc_s", "Unix seconds"],
  ["utc_ms", "Unix milliseconds"],
  ["utc_us", "Unix microseconds"],
  ["utc_ns", "Unix nanoseconds"],
  ["event", "Event"],
  ["paused", "Paused, true or false"],
  ["match", "Match time of a start or restore"],
  ["tick_rate", "Tick rate"],
  ["label", "Label"],
  ["period", "Half or round"],
  ["epoch", "Epoch"],
  ["hud", "HUD clock"],
  ["hud_label", "Which HUD clock"],
  ["hud_runs", "How the HUD clock runs"],
];
const MOST_COLUMNS = 200;

/** @type {[value: string, name: string][]} */
const BACKWARDS = [
  ["", "Refuse"],
  ["skip", "Skip frames that go back"],
  ["rewind", "Rewind: the second try counts"],
  ["clamp", "Keep what is up to 1 s late"],
];

/**
 * A message has its cause, and after a semicolon a remedy for the command line. Here the fields take that one's place.
 * @param {string} message
 * @param {string[]} fields The options that the service gives as the remedy.
 */
export const questionFor = (message, fields) => ({
  fields,
  text:
    fields.length > 0
      ? `${message.split("; ")[0].replace("--where", "the filter")}. Say below how to read it.`
      : message,
});

/**
 * What to ask before a file is stored. One that `bars` must be answered first. Several matches are all shown instead.
 * @type {(inspection: Inspection) => {text: string, fields: string[], bars?: boolean}[]}
 */
export function questionsAbout({ summary: { durations, phase }, warnings, ignored, matches }) {
  const questions = warnings.flatMap(({ code, detail, remedy }) =>
    remedy && code !== "more_matches" ? [{ ...questionFor(detail, remedy), bars: code === "no_zone" }] : [],
  );
  if (durations.match_us > 0 || matches) return questions;
  if (durations.recorded_us === 0 && ignored.length > 0)
    return [
      ...questions,
      { text: "No time passes in this log. Say below which column has it.", fields: ["column"], bars: true },
    ];
  const text =
    "This log has no start event, so its duration would be 0:00. Say below which column has its events, or that all of it is play.";
  return phase === "play" ? questions : [...questions, { text, fields: ["column", "whole_match"] }];
}

/** @typedef {{option: string, element: HTMLElement, values: () => string[]}} Control */

/** @type {(option: LogOption, given: string[], isAsked: boolean) => Control} A comma parts several values. */
function typedControl({ name: option, title: name, example: placeholder, repeats }, given, isAsked) {
  const input = h("input", { name: option, placeholder, value: given.join(", "), autocapitalize: "off" });
  const element = field(name, input);
  if (option === "zone") {
    const zones = h(
      "datalist",
      { id: `zones-${Math.random()}` },
      ...["UTC", ...Intl.supportedValuesOf("timeZone")].map((value) => h("option", { value })),
    );
    input.setAttribute("list", zones.id);
    input.required = isAsked;
    element.append(zones);
  }
  const values = () => (repeats ? input.value.split(",") : [input.value]).map((value) => value.trim());
  return { option, element, values };
}

/** @type {(option: LogOption, given: string[]) => Control} For an option that has only one value. */
function tickedControl({ name: option, title: name, example: value }, given) {
  const input = h("input", { type: "checkbox", name: option, checked: given.length > 0 });
  return { option, element: h("label", "tick", input, name), values: () => (input.checked ? [value] : []) };
}

/** @type {(option: LogOption, given: string[]) => Control} */
function backwardsControl({ title }, given) {
  const choice = Object.assign(select(BACKWARDS), { name: "backwards", value: given[0] ?? "" });
  return { option: "backwards", element: field(title, choice), values: () => [choice.value] };
}

/** @type {(columns: Columns, given: string[]) => Control[]} One for each. A column that is named as a field is always used. */
function columnControls({ columns = {}, ignored }, given) {
  const told = given.map((pair) => [pair.slice(pair.indexOf("=") + 1), pair.split("=")[0]]);
  const meanings = new Map([...Object.entries(columns), .../** @type {[string, string][]} */ (told)]);
  return [...new Set([...meanings.keys(), ...ignored])].slice(0, MOST_COLUMNS).map((header) => {
    const value = meanings.get(header) ?? "";
    const own = value === header.toLowerCase() ? value : "";
    const fields = FIELDS.filter(([name]) => name || !own);
    if (!fields.some(([name]) => name === value)) fields.push([value, value]);
    const choice = Object.assign(select(fields), { name: `column ${header}`, value });
    return {
      option: "column",
      element: field(`Column “${header}”`, choice),
      values: () => (choice.value !== own ? [`${choice.value}=${header}`] : []),
    };
  });
}

/**
 * @param {LogOption[]} known
 * @param {Query} options Those so far.
 * @param {Set<string>} asked The options to show first, beside those that are given. The others are folded away.
 * @param {Columns} columns
 * @param {(options: Query) => unknown} submit
 * @returns {HTMLElement}
 */
export function readingForm(known, options, asked, columns, submit) {
  /** @type {(option: string) => string[]} */
  const given = (option) => [options[option] ?? []].flat().map(String);
  const controls = known.flatMap((option) => {
    const { name, value, example } = option;
    if (name === "column") return columnControls(columns, given(name));
    if (name === "backwards") return backwardsControl(option, given(name));
    return value === null || value === example
      ? tickedControl(option, given(name))
      : typedControl(option, given(name), asked.has(name));
  });
  function send() {
    /** @type {Record<string, string[]>} */
    const chosen = {};
    for (const { option, values } of controls)
      for (const value of values()) if (value) (chosen[option] ??= []).push(value);
    submit(chosen);
  }
  /** @type {(first: boolean) => HTMLElement[]} */
  const elements = (first) =>
    controls.filter(({ option }) => (asked.has(option) || option in options) === first).map(({ element }) => element);
  return form(
    send,
    ...elements(true),
    h("button", {}, "Read it again"),
    h("details", {}, h("summary", {}, "More ways to read it"), h("div", "fields", ...elements(false))),
  );
}
