/** The forms that make one edit each. What is typed in one is kept, unless its user cancels it. */
/** @import {Cursor} from "./cursor.js" */
/** @import {Child} from "./dom.js" */
/** @import {Item} from "./draft.js" */
/** @import {StoredEvent, Summary} from "./tickline.js" */
import { button, field, fill, form, h, select } from "./dom.js";
import { isEnd, nameOf, nameOfAdded, timeOf } from "./naming.js";
import { problem } from "./parts.js";

const ADDED = ["pause", "resume", "mark", "period", "start", "restore", "end", "abandon"];
const REOPENS = ". Unless you add another end now, the match is open again until it is closed";

export class Editor {
  #label = h("input", { name: "label" });
  /** @type {?{event: StoredEvent, seen: Summary, label: string}} What `#label` is for, and its text as last taken. */
  #editing = null;
  #event = Object.assign(select(ADDED.map((name) => [name, name])), { name: "event" });
  #addedLabel = h("input", { name: "label" });
  #back = h("input", { name: "back", placeholder: "10:05" });
  #trouble = h("div");
  element = h("div");

  /**
   * @param {Cursor} cursor
   * @param {(item: Item, seen?: Summary) => void} take
   */
  constructor(cursor, take) {
    this.cursor = cursor;
    this.take = take;
  }

  get hasTyped() {
    return this.#addedLabel.value !== "" || (this.#editing !== null && this.#label.value !== this.#editing.label);
  }

  takeTyped() {
    const [editing, label] = [this.#editing, this.#label.value];
    if (!editing || label === editing.label) return;
    editing.label = label;
    const text = `Label ${nameOf(editing.event)} as “${label}”`;
    this.take({ text, of: editing.event, edit: (relabel) => ({ relabel, label: label || null }) }, editing.seen);
  }

  #close() {
    this.#editing = null;
    fill(this.element, []);
  }

  /** @type {(cancel: () => void, ...children: Child[]) => void} */
  #open(cancel, ...children) {
    fill(this.element, [h("div", "question", ...children, this.#trouble, button("Cancel", cancel))]);
    fill(this.#trouble, []);
    this.element.scrollIntoView({ block: "end" });
    this.element.querySelector("input")?.focus({ preventScroll: true });
  }

  /** @type {(use: (at: Cursor["query"], time: string) => void) => Promise<void>} A seek that is under way comes first. */
  async #atCursor(use) {
    const { instant, query } = await this.cursor.settled();
    fill(this.#trouble, [!instant && problem("The cursor is outside the recording. Move it first.")]);
    if (instant) use(query, timeOf(instant));
  }

  /** @type {(event: StoredEvent, seen: Summary) => void} */
  edit(event, seen) {
    this.takeTyped();
    this.#editing = { event, seen, label: (this.#label.value = event.label ?? "") };
    const finish = () => (this.takeTyped(), this.#close());
    const move = () =>
      this.#atCursor((to, time) => {
        if (this.#editing?.event === event) finish();
        this.take({ text: `Move ${nameOf(event)} to ${time}`, of: event, edit: (move) => ({ move, to }) }, seen);
      });
    const remove = () => {
      this.#close();
      const text = `Remove ${nameOf(event)}${isEnd(event) ? REOPENS : ""}`;
      this.take({ text, of: event, edit: (drop) => ({ drop }) }, seen);
    };
    this.#open(
      () => this.#close(),
      h("p", "sentence", `${nameOf(event)}. To move it, put the cursor above where it belongs.`),
      form(
        finish,
        field("Label", this.#label),
        h("button", {}, "Relabel"),
        button("Move to the cursor", move),
        button("Remove", remove),
      ),
    );
  }

  add() {
    const [event, label, back] = [this.#event, this.#addedLabel, this.#back];
    const backField = field("Back to match time", back);
    const fit = () => {
      back.required = event.value === "restore";
      backField.hidden = !back.required;
      label.required = event.value === "period";
    };
    const clear = () => ((label.value = back.value = ""), this.#close());
    const submit = () => {
      const add = {
        event: event.value,
        label: label.value || undefined,
        match: back.required ? back.value : undefined,
      };
      this.#atCursor((at, time) => {
        clear();
        this.take({ text: `Add ${nameOfAdded(add)} at ${time}`, edit: () => ({ add, at }) });
      });
    };
    this.takeTyped();
    this.#editing = null;
    event.onchange = fit;
    fit();
    this.#open(
      clear,
      h("p", {}, "It goes where the cursor is."),
      form(submit, field("Event", event), field("Label", label), backField, h("button", {}, "Add it")),
    );
  }
}
