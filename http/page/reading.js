/** Asks how a log is to be read, with a field for each of the options that the service lists. */
/** @import {Child} from "./dom.js" */
/** @import {Inspection, Query} from "./tickline.js" */
import { field, form, h, select } from "./dom.js";

/** @typedef {{name: string, value: ?string, title: string, example: string, repeats: boolean}} LogOption */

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
  ["delta_ms", "Milliseconds since the row before"],
  ["utc", "Date and time"],
  ["utc_s", "Unix seconds"],
  ["utc_ms", "Unix milliseconds"],
  ["event", "Event"],
  ["label", "Label"],
  ["period", "Half or round"],
  ["epoch", "Epoch"],
  ["hud", "HUD clock"],
];
const MOST_COLUMNS = 40;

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

/** @type {(inspection: Inspection) => {text: string, fields: string[]}[]} What to ask before a file is stored. */
export function doubtsOf({ summary, warnings }) {
  const doubts = warnings.flatMap(({ detail, remedy }) => (remedy ? [questionFor(detail, remedy)] : []));
  const text = "This log has no start event, so its duration would be 0:00. If all of it is play, say so below.";
  const neverStarted = summary.durations.recorded_us === summary.durations.lobby_us + summary.durations.post_us;
  return neverStarted && summary.phase !== "play" && summary.durations.match_us === 0
    ? [...doubts, { text, fields: ["whole_match"] }]
    : doubts;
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

/** @type {(unused: string[], given: string[]) => Control[]} One for each column that has, or could be given, a meaning. */
function columnControls(unused, given) {
  const meanings = new Map(given.map((pair) => [pair.slice(pair.indexOf("=") + 1), pair.split("=")[0]]));
  return [...new Set([...meanings.keys(), ...unused])].slice(0, MOST_COLUMNS).map((header) => {
    const choice = Object.assign(select(FIELDS), { name: `column ${header}`, value: meanings.get(header) ?? "" });
    return {
      option: "column",
      element: field(`Column “${header}”`, choice),
      values: () => (choice.value ? [`${choice.value}=${header}`] : []),
    };
  });
}

/**
 * @param {LogOption[]} known
 * @param {Query} options Those so far.
 * @param {string[]} asked The options to show first. The others are folded away.
 * @param {string[]} columns The log's unused ones.
 * @param {(options: Query) => unknown} submit
 * @param {Child} beside The other button.
 * @returns {HTMLElement}
 */
export function readingForm(known, options, asked, columns, submit, beside) {
  /** @type {(option: string) => string[]} */
  const given = (option) => [options[option] ?? []].flat().map(String);
  const controls = known.flatMap((option) => {
    const { name, value, example } = option;
    if (name === "column") return columnControls(columns, given(name));
    if (name === "backwards") return backwardsControl(option, given(name));
    return value === null || value === example
      ? tickedControl(option, given(name))
      : typedControl(option, given(name), asked.includes(name));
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
    controls.filter(({ option }) => asked.includes(option) === first).map(({ element }) => element);
  return form(
    send,
    ...elements(true),
    h("button", "main", "Upload"),
    beside,
    h("details", {}, h("summary", {}, "More ways to read it"), h("div", "fields", ...elements(false))),
  );
}
