/** Asks how a log is to be read. The service words its remedies for the command line, and here they become fields. */
/** @import {Child} from "./dom.js" */
/** @import {Inspection, Query} from "./tickline.js" */
import { field, form, h, select } from "./dom.js";

/** @type {Record<string, [name: string, example: string]>} The options that are typed. A comma parts several values. */
const TYPED = {
  zone: ["Time zone", "Europe/Berlin"],
  pick: ["Which match", "1"],
  tick_rate: ["Tick rate", "64"],
  time_format: ["Date format", "%m/%d/%Y %H:%M:%S"],
  unit: ["Units", "session=100ns, utc=excel"],
  event: ["Event names", "round_start=period, *=mark"],
  where: ["Only rows with", "Application=game.exe"],
  wrap: ["Frames wrap at", "65536"],
};
const REPEATED = ["unit", "event", "where"];

/** @type {Record<string, [name: string, value: string]>} */
const TICKED = {
  whole_match: ["The whole log is the match", "true"],
  time_by: ["Time the rows by their frames", "frames"],
  rows_are_frames: ["Each row is a frame", "true"],
};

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
  ["clamp", "Keep what is up to 1 s late"],
];

/**
 * @param {string} message
 * @returns {{text: string, fields: string[]}} The message for the page, and the options that its remedy names.
 */
export function remedyFor(message) {
  const named = [...message.matchAll(/--([a-z-]+)|(backwards)=/g)].map((found) =>
    (found[1] ?? found[2]).replaceAll("-", "_"),
  );
  const fields = named.filter((name) => name in TYPED || name in TICKED || ["column", "backwards"].includes(name));
  return {
    fields,
    text:
      fields.length > 0
        ? `${message.split("; ")[0].replace("--where", "the filter")}. Say below how to read it.`
        : message,
  };
}

/** @type {(inspection: Inspection) => {text: string, fields: string[]}[]} What to ask before a file is stored. */
export function doubtsOf({ summary, warnings }) {
  const doubts = warnings.map(({ detail }) => remedyFor(detail)).filter(({ fields }) => fields.length > 0);
  const text = "This log has no start event, so its duration would be 0:00. If all of it is play, say so below.";
  const neverStarted = summary.durations.recorded_us === summary.durations.lobby_us + summary.durations.post_us;
  return neverStarted && summary.phase !== "play" && summary.durations.match_us === 0
    ? [...doubts, { text, fields: ["whole_match"] }]
    : doubts;
}

/** @typedef {{option: string, element: HTMLElement, values: () => string[]}} Control */

/** @type {(option: string, given: string[], isAsked: boolean) => Control} */
function typedControl(option, given, isAsked) {
  const [name, placeholder] = TYPED[option];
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
  const values = () =>
    (REPEATED.includes(option) ? input.value.split(",") : [input.value]).map((value) => value.trim());
  return { option, element, values };
}

/** @type {(option: string, given: string[]) => Control} */
function tickedControl(option, given) {
  const [name, value] = TICKED[option];
  const input = h("input", { type: "checkbox", name: option, checked: given.length > 0 });
  return { option, element: h("label", "tick", input, name), values: () => (input.checked ? [value] : []) };
}

/** @type {(given: string[]) => Control} */
function backwardsControl(given) {
  const choice = Object.assign(select(BACKWARDS), { name: "backwards", value: given[0] ?? "" });
  return { option: "backwards", element: field("Records out of order", choice), values: () => [choice.value] };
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
 * @param {Query} options Those so far.
 * @param {string[]} asked The options to show first. The others are folded away.
 * @param {string[]} columns The log's unused ones.
 * @param {(options: Query) => unknown} submit
 * @param {Child} beside The other button.
 * @returns {HTMLElement}
 */
export function readingForm(options, asked, columns, submit, beside) {
  /** @type {(option: string) => string[]} */
  const given = (option) => [options[option] ?? []].flat().map(String);
  const controls = [
    ...columnControls(columns, given("column")),
    ...Object.keys(TYPED).map((option) => typedControl(option, given(option), asked.includes(option))),
    backwardsControl(given("backwards")),
    ...Object.keys(TICKED).map((option) => tickedControl(option, given(option))),
  ];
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
