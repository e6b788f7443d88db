/** Files that are dropped on the page, or chosen. Each is read first, and its matches are shown before they are stored. */
/** @import {Child} from "./dom.js" */
/** @import {Columns} from "./reading.js" */
/** @import {Inspection, Query} from "./tickline.js" */
import { button, fill, h } from "./dom.js";
import { headersFor, idFor } from "./files.js";
import { calendar, clock, counted } from "./format.js";
import { causeOf, problem, stateBadge } from "./parts.js";
import { fetchLogOptions, questionFor, questionsAbout, readingForm } from "./reading.js";
import { withToken } from "./session.js";
import { NEED, Storing } from "./storing.js";
import { Problem } from "./tickline.js";
import { queue } from "./turns.js";

const MOST_BYTES = 32 << 20;

/** @type {import("./reading.js").LogOption[]} */
let logOptions = [];

/** @type {(file: File, error: Problem) => Promise<?HTMLElement>} The line at fault, in a file that has lines. */
async function quoteLine(file, error) {
  if (!error.line || !/\.(csv|tsv|jsonl|ndjson)$/i.test(file.name)) return null;
  const line = (await file.text()).split("\n", error.line)[error.line - 1] ?? "";
  return h("pre", { tabIndex: 0 }, `${error.line} │ ${line.slice(0, 300)}`);
}

/** @type {(inspection: Inspection) => HTMLElement} */
function preview({ summary, matches, skipped, ignored, warnings }) {
  const { durations, start_utc, frames } = summary;
  const picked = matches?.find(({ picked }) => picked);
  const facts = [
    picked?.map,
    picked && counted(picked.rounds, "round"),
    start_utc && `started ${calendar(start_utc)} UTC`,
    durations.paused_us > 0 && `paused for ${clock(durations.paused_us)}`,
    frames > 0 && counted(frames, "frame"),
    skipped > 0 && `skips ${counted(skipped, "record")} that went back`,
    ignored.length > 0 && `ignores ${ignored.join(", ")}`,
  ];
  return h(
    "div",
    "preview",
    h(
      "p",
      "title",
      h("b", {}, clock(durations.match_us, 1, true)),
      stateBadge(summary, false),
      facts.filter(Boolean).join(" · "),
    ),
    ...warnings.slice(0, 3).map((warning) => h("p", "warning sentence", `${causeOf(warning)}.`)),
  );
}

/** One file on its way. */
class Upload {
  #state = h("div");
  /** @type {Query} How the file is to be read. */
  #options = {};
  /** @type {Set<string>} The options that it has needed, which stay in sight. */
  #asked = new Set();
  #abort = new AbortController();
  #isSkipped = false;
  #skip = button("Skip this file", () => this.#giveUp(), "link");
  /** @type {Storing[]} */
  matches = [];

  /**
   * @param {File} file
   * @param {(work: () => Promise<unknown>) => unknown} enqueue
   * @param {() => void} onChange
   */
  constructor(file, enqueue, onChange) {
    this.file = file;
    this.enqueue = enqueue;
    this.onChange = () => {
      this.#skip.hidden = this.#isSkipped || this.matches.some(({ state }) => state === "busy" || state === "done");
      onChange();
    };
    this.element = h("li", {}, h("div", "title", h("b", {}, file.name), this.#skip), this.#state);
  }

  get isSettled() {
    return this.#isSkipped || (this.matches.length > 0 && this.matches.every(({ state }) => state === "done"));
  }

  /** @type {(said?: Child) => void} */
  #giveUp(said = "Skipped.") {
    this.#abort.abort();
    [this.#isSkipped, this.matches] = [true, []];
    fill(this.#state, [said]);
    this.onChange();
  }

  /** @param {Query} options */
  read(options) {
    if (this.file.size > MOST_BYTES)
      return this.#giveUp(problem("It is over the 32 MiB that the page takes. Send it with tickline push."));
    [this.#options, this.matches] = [options, []];
    fill(this.#state, ["Waiting…"]);
    this.onChange();
    return this.enqueue(async () => {
      const shown = await this.#look().catch((error) => this.#refusal(error));
      if (!this.#isSkipped) fill(this.#state, shown);
      this.onChange();
    });
  }

  /** @type {(options: Query) => Promise<Inspection>} */
  #inspect(options) {
    const [{ file }, { signal }] = [this, this.#abort];
    signal.throwIfAborted();
    fill(this.#state, ["Reading…"]);
    return withToken(this.#state, NEED, (service) => service.inspect(file, headersFor(file), options, signal), signal);
  }

  /** @returns {Promise<Child[]>} */
  async #look() {
    if (logOptions.length === 0) logOptions = await fetchLogOptions().catch(() => []);
    const first = await this.#inspect(this.#options);
    const questions = questionsAbout(first);
    for (const { fields } of questions) for (const name of fields) this.#asked.add(name);
    const texts = questions.map(({ text }) => h("p", "sentence", text));
    if (questions.some(({ bars }) => bars)) return [h("div", "question", ...texts, this.#form(first))];

    const count = this.#options.pick ? 1 : (first.matches?.length ?? 1);
    const found = count > 1 ? [] : [{ inspection: first, options: this.#options }];
    for (let pick = 1; count > 1 && pick <= count; pick++) {
      const options = { ...this.#options, pick };
      found.push({ inspection: await this.#inspect(options), options });
    }
    const form = this.#form(first);
    const again =
      texts.length > 0
        ? h("div", "question", ...texts, form)
        : h("details", {}, h("summary", {}, "Read it another way"), form);
    return [...found.flatMap((each) => this.#offer(each, count > 1, again)), again];
  }

  /** @type {(match: {inspection: Inspection, options: Query}, isOfSeveral: boolean, again: HTMLElement) => Child[]} */
  #offer({ inspection, options }, isOfSeveral, again) {
    const [{ file }, { summary }] = [this, inspection];
    const match = { file, options, summary, id: idFor(file, summary.digest, options.pick) };
    const storing = new Storing(match, this.enqueue, () => {
      again.hidden = this.matches.some(({ state }) => state === "busy");
      if (this.isSettled) again.remove();
      this.onChange();
    });
    storing.isClear = again.tagName === "DETAILS";
    storing.offer(isOfSeveral && button("Leave out", () => storing.finish("Left out.")));
    this.matches.push(storing);
    return [preview(inspection), storing.element];
  }

  /** @type {(columns: Columns) => HTMLElement} */
  #form = (columns) => readingForm(logOptions, this.#options, this.#asked, columns, (options) => this.read(options));

  /** @type {(error: unknown) => Promise<Child[]>} */
  async #refusal(error) {
    if (!(error instanceof Problem) || error.code === "unavailable")
      return [
        problem(
          "The service did not answer. Nothing is stored yet.",
          button("Try again", () => this.read(this.#options)),
        ),
      ];
    const { text, fields } = questionFor(error.message, error.remedy);
    for (const name of fields) this.#asked.add(name);
    return [problem(text, await quoteLine(this.file, error), this.#form(error))];
  }
}

/** @type {(take: (files: FileList) => void) => void} */
function acceptDrops(take) {
  document.ondragover =
    document.ondragleave =
    document.ondrop =
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dropping", event.type === "dragover");
        if (event.type === "drop") take(event.dataTransfer.files);
      };
}

/** @returns {HTMLElement} */
export function uploadCard() {
  /** @type {Upload[]} */
  const uploads = [];
  const [list, warning, enqueue] = [h("ul", { className: "uploads", ariaLive: "polite" }), h("p"), queue()];
  const unsent = () => uploads.filter(({ isSettled }) => !isSettled).length;
  const ready = () =>
    uploads.flatMap(({ matches }) => matches).filter(({ state, isClear }) => state === "ready" && isClear);
  const storeAll = button("", () => ready().forEach((match) => match.store()), "main");
  const bar = h("div", { className: "unsent title", hidden: true }, warning, storeAll);
  function show() {
    bar.hidden = unsent() === 0;
    storeAll.hidden = ready().length < 2;
    fill(warning, [`${counted(unsent(), "file is", "files are")} not stored yet.`]);
    fill(storeAll, [`Store all ${ready().length} matches`]);
  }
  addEventListener("beforeunload", (event) => unsent() > 0 && event.preventDefault());

  /** @param {FileList} files */
  function take(files) {
    for (const file of files) {
      const upload = new Upload(file, enqueue, show);
      uploads.push(upload);
      list.append(upload.element);
      upload.read({});
    }
    bar.scrollIntoView({ block: "nearest" });
  }

  const input = h("input", { type: "file", multiple: true, ariaLabel: "Files to upload" });
  input.onchange = () => (input.files && take(input.files), (input.value = ""));
  acceptDrops(take);
  const hint = h("span", "quiet", "Or drop them on this page: server logs, replays, .tkl, CSV or JSON.");
  return h("section", "card upload", h("div", "title", h("h2", {}, "Upload"), input, hint), bar, list);
}
