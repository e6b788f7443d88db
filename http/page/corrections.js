/** A match's events and versions, and the correction that an admin puts together from them. */
/** @import {Cursor} from "./cursor.js" */
/** @import {Child} from "./dom.js" */
/** @import {Corrected, Durations, Edit, Instant, Match, Query, StoredEvent, Summary, Version} from "./tickline.js" */
import { button, field, fill, form, h, select, table } from "./dom.js";
import { calendar, clock } from "./format.js";
import { address, causeOf, problem } from "./parts.js";
import { isGuest, withToken } from "./session.js";
import { listing } from "./tables.js";
import { Problem } from "./tickline.js";

const REOPENS =
  ". Unless you add another end now, the match goes on again, and can then only be reverted or ended by its server";
const ADDED = ["pause", "resume", "mark", "period", "start", "restore", "end", "abandon"];

/** @type {[key: keyof Durations, name: string][]} */
const COMPARED = [
  ["match_us", "Official duration"],
  ["paused_us", "Pauses"],
  ["superseded_us", "Play taken back"],
  ["unrecorded_us", "Play not recorded"],
  ["lobby_us", "Lobby"],
  ["post_us", "After the end"],
];

/** @type {(at: Instant) => string} Match time alone stands still in a pause. */
const timeOf = ({ match_us, session_us }) => `${clock(match_us)} (session ${clock(session_us, 3)})`;

/** @type {(event: StoredEvent) => string} */
const nameOf = (at) => `the ${at.event === "hud" ? "HUD setting" : at.event} at ${timeOf(at)}`;

/** @type {(seek?: Query) => string} */
const seekOf = (seek = {}) =>
  Object.entries(seek)
    .map(([name, value]) =>
      name.endsWith("_us") ? `${name.slice(0, -3)} ${clock(Number(value), 3)}` : `${name} ${value}`,
    )
    .join(", ");

/** @type {(version: Version) => string} A version's events are numbered as in the one before it. */
function changesOf({ edits, revert }) {
  /** @type {(edit: Edit) => string} */
  const tell = ({ drop, relabel, move, to, add, at }) =>
    add
      ? `added ${add.event ?? "a HUD setting"} at ${seekOf(at)}`
      : move !== undefined
        ? `moved event ${move} to ${seekOf(to)}`
        : `${drop !== undefined ? "removed" : "relabelled"} event ${drop ?? relabel}`;
  return revert !== null
    ? `back to version ${revert}`
    : edits.slice(0, 5).map(tell).join(", ") + (edits.length > 5 ? " …" : "");
}

/** @type {(corrected: Corrected) => Child[]} */
function comparison({ before, after, warnings }) {
  const rows = COMPARED.filter(([key]) => key === "match_us" || before[key] !== after[key]).map(([key, name]) => [
    name,
    clock(before[key], 3),
    h("b", {}, clock(after[key], 3)),
  ]);
  return [
    table(["Duration", "Before ", "After "], rows),
    ...warnings.map(({ detail }) => h("p", "sentence", `${detail}.`)),
  ];
}

/** @type {(error: unknown) => string} */
function refusalOf(error) {
  if (!(error instanceof Problem) || error.code === "unavailable")
    return "The service does not answer. Look at the versions before you try again.";
  if (error.code === "wrong_version" && !error.message.includes("appended"))
    return "Somebody else has corrected the match meanwhile. Discard this, and begin again.";
  return `${causeOf(error).replace(/^line (\d+)/, "Edit $1")}. Change the edits, or discard them.`;
}

/** The correction under way. It is tried on the service after each edit, and stored only with its reason. */
class Draft {
  /** @type {{edit: Edit, text: string}[]} */
  #edits = [];
  /** @type {number | undefined} */
  #revert;
  #version = 0;
  #tries = 0;
  #reason = h("input", { name: "reason", required: true, maxLength: 250, className: "wide" });
  #outcome = h("div");
  element = h("div");

  /**
   * @param {Match} match
   * @param {() => unknown} onStored
   */
  constructor(match, onStored) {
    this.match = match;
    this.onStored = onStored;
    addEventListener("beforeunload", (event) => this.#edits.length > 0 && event.preventDefault());
  }

  /** @type {(version: number, edit: Edit, text: string) => void} `version` is the one that the event's number is from. */
  add(version, edit, text) {
    if (this.#edits.length === 0) this.#version = version;
    this.#revert = undefined;
    this.#edits.push({ edit, text });
    this.#show();
  }

  /** @type {(version: number, to: number) => void} */
  revert(version, to) {
    [this.#version, this.#revert, this.#edits] = [version, to, []];
    this.#show();
  }

  #discard() {
    [this.#revert, this.#edits, this.#reason.value] = [undefined, [], ""];
    this.#show();
  }

  /** @type {(reason: string, dry_run: boolean) => Promise<Corrected>} */
  #send = (reason, dry_run) =>
    withToken(this.#outcome, "Correcting needs a write token.", (service) =>
      service
        .match(this.match.id)
        .correct(
          this.#revert === undefined
            ? { reason, edits: this.#edits.map(({ edit }) => edit) }
            : { reason, revert: this.#revert },
          { dry_run, if_version: this.#version },
        ),
    );

  async #show() {
    const tried = ++this.#tries;
    if (this.#edits.length === 0 && this.#revert === undefined) return fill(this.element, []);
    const items = this.#edits.map(({ text }, index) =>
      h(
        "li",
        {},
        `${text} `,
        button("Undo", () => (this.#edits.splice(index, 1), this.#show()), "link"),
      ),
    );
    const title =
      this.#revert === undefined ? "This correction is not stored yet" : `Going back to version ${this.#revert}`;
    const discard = button("Discard", () => this.#discard());
    fill(this.#outcome, []);
    fill(this.element, [h("div", "question draft", h("h3", {}, title), h("ol", {}, ...items), this.#outcome, discard)]);
    this.element.scrollIntoView({ block: "nearest" });
    const shown = await this.#send("A trial", true).then(
      (corrected) => [
        ...comparison(corrected),
        form(() => this.#store(), field("Reason", this.#reason), h("button", "main", "Store the correction")),
      ],
      (error) => [problem(refusalOf(error))],
    );
    if (tried === this.#tries) fill(this.#outcome, shown);
  }

  async #store() {
    fill(this.#outcome, ["Storing…"]);
    try {
      const { version } = await this.#send(this.#reason.value, false);
      this.#discard();
      fill(this.element, [h("p", { role: "status" }, `Stored as version ${version}.`)]);
      this.onStored();
    } catch (error) {
      fill(this.#outcome, [
        problem(
          refusalOf(error),
          button("Try again", () => this.#show()),
        ),
      ]);
    }
  }
}

export class Corrections {
  #version = 0;
  #mayEdit = false;
  #editor = h("div");
  #add = button("Add an event", () => this.#openAdding());

  /**
   * @param {Cursor} cursor
   * @param {(instant: Instant) => unknown} goTo
   * @param {() => unknown} onStored
   */
  constructor(cursor, goTo, onStored) {
    const { match } = cursor;
    this.cursor = cursor;
    this.draft = new Draft(match, onStored);
    this.mayChange = !isGuest() && match.version === null;
    this.events = listing(
      "Events",
      ["Event", "Match time ", "Session ", "Change "],
      (/** @type {StoredEvent} */ event) => [
        h(
          "span",
          {},
          h("span", "quiet", `${event.number} `),
          button(event.event === "hud" ? "HUD" : event.event, () => goTo(event), "link"),
          event.label && ` ${event.label}`,
        ),
        clock(event.match_us, 1, true),
        clock(event.session_us, 1, true),
        this.#mayEdit && button("Correct", () => this.#openEditing(event), "link"),
      ],
    );
    this.versions = listing("Versions", ["Version", "Why", "Duration ", "Change "], (/** @type {Version} */ each) => [
      h("a", { href: address({ match: match.id, version: `${each.version}` }) }, `Version ${each.version}`),
      h(
        "span",
        {},
        each.reason ?? "As it was recorded",
        h(
          "small",
          "quiet",
          [
            changesOf(each),
            each.by,
            each.made_utc && `${calendar(each.made_utc)} UTC`,
            each.brought && `brought in a file by ${each.brought.by ?? "somebody"}`,
          ]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
      clock(each.durations.match_us, 1, true),
      this.mayChange &&
        each.version < this.#version &&
        button("Revert", () => this.draft.revert(this.#version, each.version), "link"),
    ]);
    /** What is being edited stands next to the timeline, whose cursor it uses. */
    this.desk = h("div", "desk", this.#editor, this.draft.element);
    this.events.element.append(this.#add);
    this.element = h("div", "columns", this.events.element, this.versions.element);
  }

  /** @type {(summary: Summary, events: StoredEvent[], versions: Version[]) => void} */
  load({ outcome, version }, events, versions) {
    if (version !== this.#version) this.#close();
    this.#version = version;
    this.#mayEdit = this.mayChange && outcome !== null;
    this.#add.hidden = !this.#mayEdit;
    this.events.show(events);
    this.versions.show([...versions].reverse());
  }

  #close = () => fill(this.#editor, []);

  /** @type {(edit: Edit, text: string) => void} */
  #take(edit, text) {
    this.#close();
    this.draft.add(this.#version, edit, text);
  }

  /** @type {(...children: Child[]) => void} */
  #open(...children) {
    fill(this.#editor, [h("div", "question", ...children, button("Cancel", this.#close))]);
    this.#editor.scrollIntoView({ block: "end" });
    this.#editor.querySelector("input")?.focus({ preventScroll: true });
  }

  #here = () => (this.cursor.instant ? timeOf(this.cursor.instant) : "the cursor");

  /** @param {StoredEvent} event */
  #openEditing(event) {
    const { number } = event;
    const label = h("input", { name: "label", value: event.label ?? "" });
    const relabel = () =>
      this.#take({ relabel: number, label: label.value || null }, `Label ${nameOf(event)} “${label.value}”`);
    const move = () => this.#take({ move: number, to: this.cursor.query }, `Move ${nameOf(event)} to ${this.#here()}`);
    this.#open(
      h("p", "sentence", `${nameOf(event)}. To move it, put the cursor above where it belongs.`),
      form(
        relabel,
        field("Label", label),
        h("button", {}, "Relabel"),
        button("Move to the cursor", move),
        button("Remove", () =>
          this.#take(
            { drop: number },
            `Remove ${nameOf(event)}${["end", "abandon"].includes(event.event) ? REOPENS : ""}`,
          ),
        ),
      ),
    );
  }

  #openAdding() {
    const event = Object.assign(select(ADDED.map((name) => [name, name])), { name: "event" });
    const label = h("input", { name: "label" });
    const back = h("input", { name: "back", placeholder: "10:05" });
    const backField = field("Back to match time", back);
    const fit = () => {
      back.required = event.value === "restore";
      backField.hidden = !back.required;
      label.required = event.value === "period";
    };
    const add = () => {
      const record = {
        event: event.value,
        label: label.value || undefined,
        match: back.required ? back.value : undefined,
      };
      this.#take({ add: record, at: this.cursor.query }, `Add ${event.value} at ${this.#here()}`);
    };
    event.onchange = fit;
    fit();
    this.#open(
      h("p", {}, "It goes where the cursor is."),
      form(add, field("Event", event), field("Label", label), backField, h("button", {}, "Add it")),
    );
  }
}
