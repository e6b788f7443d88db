/**
 * The correction under way. It is tried on the service after each edit, and stored only with its reason. Its edits name
 * events and not their numbers, so they outlast other versions, and only their user or a store takes one away.
 */
/** @import {Child} from "./dom.js" */
/** @import {Corrected, Durations, Edit, StoredEvent, Summary, Version} from "./tickline.js" */
import { changeAsSeen, digestsOf, refusalOf } from "./changing.js";
import { button, field, fill, form, h, patch, table } from "./dom.js";
import { clock, counted } from "./format.js";
import { problem } from "./parts.js";
import { hasCode } from "./tickline.js";
import { Turns } from "./turns.js";

/** @typedef {{text: string, of?: StoredEvent, edit: (number: number) => Edit}} Item `of` is the event that it changes. */
/** @typedef {{reason: string, edits?: Edit[], revert?: number}} Correction */

/** @type {[key: keyof Durations, name: string][]} */
const COMPARED = [
  ["match_us", "Official duration"],
  ["paused_us", "Pauses"],
  ["superseded_us", "Play taken back"],
  ["unrecorded_us", "Play not recorded"],
  ["lobby_us", "Lobby"],
  ["post_us", "After the end"],
];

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

/** @type {(events: StoredEvent[], old: StoredEvent) => number} Its number now, or -1. */
function numberOf(events, old) {
  const keys = /** @type {const} */ (["event", "epoch", "session_us", "label"]);
  const same = events.filter((each) => keys.every((key) => each[key] === old[key]));
  return (same.find(({ number }) => number === old.number) ?? same[0])?.number ?? -1;
}

/** @type {(later: Item, earlier: Item) => boolean} An event is removed, or else moved once and labelled once. */
function overrules(later, earlier) {
  const [kind, earlierKind] = [later, earlier].map(({ edit }) => Object.keys(edit(0))[0]);
  if (!later.of || !earlier.of) return kind === "settle" && later.text === earlier.text;
  return (
    numberOf([later.of], earlier.of) >= 0 &&
    later.of.number === earlier.of.number &&
    (kind === earlierKind || [kind, earlierKind].includes("drop"))
  );
}

/** @type {(version: Version | undefined, sent: Correction) => boolean} Another admin may give the same reason. */
const isVersionOf = (version, { reason, edits = [], revert }) =>
  version?.reason === reason &&
  (version.revert ?? undefined) === revert &&
  JSON.stringify(version.edits) === JSON.stringify(edits);

export class Draft {
  /** @type {Item[]} */
  #items = [];
  /** @type {?number} While this is set, the edits wait. */
  #revert = null;
  /** @type {?{summary: Summary, events: StoredEvent[]}} The match as it is. */
  #now = null;
  /** @type {?Summary} And as it was for the first of the edits. */
  #began = null;
  /** @type {?Item[]} Those that are being stored. */
  #sent = null;
  /** @type {?Correction & {items: Item[], version: number}} The latest store, until its version has been seen. */
  #unconfirmed = null;
  #turns = new Turns();
  #list = h("div");
  #outcome = h("div");
  #reason = h("input", { name: "reason", required: true, maxLength: 250, className: "wide" });
  #submit = h("button", "main", "Store the correction");
  #discard = button("Discard", () => this.#drop());
  #form = form(() => this.#store(), field("Reason", this.#reason), this.#submit, this.#discard);
  #panel = h("div", { className: "question draft", hidden: true }, this.#list, this.#outcome, this.#form);
  #said = h("p", { role: "status" });
  element = h("div", {}, this.#said, this.#panel);

  /**
   * @param {() => Promise<unknown>} refresh Has `load` called with the match as it is.
   * @param {() => void} takeTyped Has what is only typed so far added.
   */
  constructor(refresh, takeTyped) {
    this.refresh = refresh;
    this.takeTyped = takeTyped;
  }

  get isEmpty() {
    return this.#items.length === 0 && this.#revert === null;
  }

  /** @type {(summary: Summary, events: StoredEvent[], versions: Version[]) => void} */
  load(summary, events, versions) {
    const stored = this.#unconfirmed;
    if (stored && isVersionOf(versions[stored.version], stored)) this.#confirm(summary);
    const before = this.#now?.summary;
    this.#now = { summary, events };
    if (before?.version !== summary.version || before.digest !== summary.digest) this.#try();
  }

  /** @type {(item: Item, seen?: Summary) => void} `seen` is the match as its user had it, if that may be a while ago. */
  add(item, seen = this.#now?.summary) {
    if (this.#items.length === 0) this.#began = seen ?? null;
    this.#items = [...this.#items.filter((each) => this.#sent?.includes(each) || !overrules(item, each)), item];
    if (!this.#sent) this.#revert = null;
    this.#changed();
  }

  /** @param {number} version */
  revert(version) {
    if (this.#sent) return;
    if (this.#items.length === 0) this.#began = this.#now?.summary ?? null;
    this.#revert = version;
    this.#changed();
  }

  #drop() {
    if (this.#revert === null) this.#items = [];
    this.#revert = null;
    if (this.isEmpty) this.#reason.value = "";
    this.#try();
  }

  #changed() {
    fill(this.#said, []);
    this.#try();
    this.element.scrollIntoView({ block: "nearest" });
  }

  /** @type {(item: Item) => number} */
  #numberFor = ({ of }) => (of ? numberOf(this.#now?.events ?? [], of) : 0);

  #draw() {
    const items = this.#items.map((item) =>
      h(
        "li",
        {},
        `${item.text} `,
        this.#sent?.includes(item)
          ? h("span", "quiet", "is being stored")
          : button("Undo", () => ((this.#items = this.#items.filter((each) => each !== item)), this.#try()), "link"),
      ),
    );
    const waiting = items.length > 0 && h("p", {}, `Your ${counted(items.length, "other edit")} will wait for that.`);
    patch(
      this.#list,
      this.#revert === null
        ? [h("h3", {}, "This correction is not stored yet"), h("ol", {}, ...items)]
        : [h("h3", {}, `Going back to version ${this.#revert}`), waiting],
    );
    this.#panel.hidden = this.isEmpty;
    this.#submit.disabled = true;
    this.#discard.disabled = this.#sent !== null;
  }

  /** @type {(summary: Summary) => ?HTMLElement} Why the edits cannot be tried on the match as it is now. */
  #obstacle(summary) {
    if (this.#began && !digestsOf(this.#began).some((digest) => digestsOf(summary).includes(digest)))
      return problem(
        "The match under this id has other records now than this was meant for.",
        button("Try it on this match", () => ((this.#began = summary), this.#try())),
      );
    const lost = this.#revert === null ? this.#items.findIndex((item) => this.#numberFor(item) < 0) : -1;
    return lost < 0 ? null : problem(`The event of edit ${lost + 1} has been changed meanwhile. Undo that edit.`);
  }

  /** @type {(reason: string) => Correction} */
  #correctionFor(reason) {
    const edits = this.#items.map((item) => item.edit(this.#numberFor(item)));
    return this.#revert === null ? { reason, edits } : { reason, revert: this.#revert };
  }

  /** @type {(summary: Summary, reason: string, dry_run: boolean) => Promise<Corrected>} */
  #send(summary, reason, dry_run) {
    const correction = this.#correctionFor(reason);
    return changeAsSeen(this.#outcome, summary, (match, headers) => match.correct(correction, { dry_run }, headers));
  }

  /** @type {(error: unknown) => Promise<Child[]>} A change by somebody else is shown, and then tried on. */
  async #refusal(error) {
    if (hasCode(error, "precondition_failed")) await this.refresh();
    return [
      problem(
        refusalOf(error),
        button("Try again", () => this.#try()),
      ),
    ];
  }

  async #try() {
    const isLatest = this.#turns.take();
    this.#draw();
    if (this.#sent || this.isEmpty || !this.#now) return;
    const { summary } = this.#now;
    const obstacle = this.#obstacle(summary);
    fill(this.#outcome, [obstacle ?? h("p", "quiet", "Working out what it changes…")]);
    if (obstacle) return;
    const isNewer = summary.version !== this.#began?.version;
    const effect = this.#revert === null ? "This now builds on it." : "Going back undoes that too.";
    const note = isNewer && h("p", {}, `Version ${summary.version} was stored meanwhile. ${effect}`);
    try {
      const corrected = await this.#send(summary, "A trial", true);
      if (!isLatest()) return;
      fill(this.#outcome, [note, ...comparison(corrected)]);
      this.#submit.disabled = false;
    } catch (error) {
      const refusal = await this.#refusal(error);
      if (isLatest()) fill(this.#outcome, refusal);
    }
  }

  /** @param {Summary} summary A store is known by its reply or, if that is lost, by the trail. */
  #confirm(summary) {
    if (!this.#unconfirmed) return;
    const { items, reason, version } = this.#unconfirmed;
    this.#items = this.#items.filter((item) => !items.includes(item));
    [this.#revert, this.#unconfirmed, this.#began] = [null, null, { ...summary, version }];
    if (this.#reason.value === reason) this.#reason.value = "";
    fill(this.#said, [`Stored as version ${version}.`]);
    this.#draw();
  }

  async #store() {
    const [isRevert, reason] = [this.#revert !== null, this.#reason.value];
    if (!this.#now) return;
    if (!isRevert) this.takeTyped();
    const { summary } = this.#now;
    this.#sent = isRevert ? [] : [...this.#items];
    this.#unconfirmed = { ...this.#correctionFor(reason), items: this.#sent, version: summary.version + 1 };
    const storing = this.#send(summary, reason, false);
    this.#try();
    fill(this.#outcome, ["Storing…"]);
    try {
      await storing;
      this.#confirm(summary);
      await this.refresh();
      this.#sent = null;
      this.#try();
    } catch (error) {
      if (!hasCode(error, "unavailable")) this.#unconfirmed = null;
      const refusal = await this.#refusal(error);
      this.#sent = null;
      this.#draw();
      fill(this.#outcome, refusal);
    }
  }
}
