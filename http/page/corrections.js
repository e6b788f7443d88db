/** A match's events and versions, and the desk at which an admin corrects them. */
/** @import {Contents} from "./contents.js" */
/** @import {Cursor} from "./cursor.js" */
/** @import {Instant, StoredEvent, Summary} from "./tickline.js" */
import { button, h } from "./dom.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { clock } from "./format.js";
import { mayChange } from "./session.js";
import { listing } from "./tables.js";
import { Trail } from "./trail.js";

export class Corrections {
  /** @type {?Summary} The match, while it can be corrected. */
  #correctable = null;
  #add = button("Add an event", () => this.editor.add());

  /**
   * @param {Cursor} cursor
   * @param {(instant: Instant) => unknown} goTo
   * @param {() => Promise<unknown>} refresh
   */
  constructor(cursor, goTo, refresh) {
    this.mayChange = mayChange(cursor.match);
    this.goTo = goTo;
    /** @type {Draft} */
    this.draft = new Draft(refresh, () => this.editor.takeTyped());
    this.editor = new Editor(cursor, (item, seen) => this.draft.add(item, seen));
    /** @type {(version: number) => void} */
    const revert = (version) => (this.editor.takeTyped(), this.draft.revert(version));
    this.trail = new Trail(cursor.match, this.mayChange ? revert : null);
    this.events = listing("Events", ["Event", "Match time ", "Session ", "Change "], this.#cells);
    this.events.element.append(this.#add);
    /** What is being edited stands next to the timeline, whose cursor it uses. */
    this.desk = h("div", "desk", this.editor.element, this.draft.element);
    this.element = h("div", "columns", this.events.element, this.trail.list.element);
    addEventListener(
      "beforeunload",
      (event) => (!this.draft.isEmpty || this.editor.hasTyped) && event.preventDefault(),
    );
  }

  /** @param {StoredEvent} event */
  #cells = (event) => {
    const seen = this.#correctable;
    const label = event.event === "hud" ? event.hud_label : event.label;
    return [
      h(
        "span",
        {},
        h("span", "quiet", `${event.number} `),
        button(event.event === "hud" ? "HUD" : event.event, () => this.goTo(event), "link"),
        label && ` ${label}`,
      ),
      clock(event.match_us, 1, true),
      clock(event.session_us, 1, true),
      seen && button("Correct", () => this.editor.edit(event, seen), "link"),
    ];
  };

  /** @param {string} code */
  settle(code) {
    this.draft.add({ text: `Settle the doubt ${code}`, edit: () => ({ settle: code }) });
  }

  /** @param {Contents} contents */
  load({ summary, events, versions }) {
    this.#correctable = this.mayChange && summary.outcome ? summary : null;
    this.#add.hidden = !this.#correctable;
    this.events.show(events);
    this.trail.show(versions);
    this.draft.load(summary, events, versions);
  }
}
