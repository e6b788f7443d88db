/** Files that are dropped on the page, or chosen. Each is read first, and becomes a new match once nothing is in doubt. */
/** @import {Brief, Inspection, Query, Receipt, Summary, Tickline} from "./tickline.js" */
import { button, field, fill, form, h } from "./dom.js";
import { counted } from "./format.js";
import { address, causeOf, problem } from "./parts.js";
import { doubtsOf, fetchLogOptions, questionFor, readingForm } from "./reading.js";
import { reader, withToken } from "./session.js";
import { Problem, hasCode } from "./tickline.js";

const MOST_BYTES = 32 << 20;

/** @type {import("./reading.js").LogOption[]} */
let logOptions = [];

/** @type {Record<string, string>} By extension. A test holds this to the service's table of formats. */
const TYPES = {
  tkl: "application/vnd.tickline",
  csv: "text/csv",
  tsv: "text/csv",
  jsonl: "application/x-ndjson",
  ndjson: "application/x-ndjson",
  json: "application/json",
};
const EXTENSION = /\.([a-z]+?)(\.gz)?$/i;

/** @type {(file: File) => Record<string, string>} The service tells any other file, such as a game's own, by its content. */
function headersFor({ name }) {
  const [, extension, gzipped] = name.match(EXTENSION) ?? [];
  const type = TYPES[extension?.toLowerCase()];
  return { "Content-Type": type ?? "application/octet-stream", ...(type && gzipped && { "Content-Encoding": "gzip" }) };
}

/**
 * An id has no letters but English ones. Where others are lost, the digest tells the names apart.
 * @type {(file: File, digest: string, pick: Query[string]) => string}
 */
function idFor({ name }, digest, pick) {
  const stem = name.replace(EXTENSION, "").normalize("NFKD").replace(/\p{M}/gu, "");
  const id = stem
    .replace(/[^\w.:-]+/g, "-")
    .replace(/^[^a-z0-9]+|-+$/gi, "")
    .slice(0, 100);
  const lostLetters = /\p{L}/u.test(stem.replace(/\w/g, ""));
  return [id || "match", (lostLetters || !id) && digest.slice(0, 8), pick].filter(Boolean).join("-");
}

/** @type {(file: File, error: unknown) => Promise<?HTMLElement>} The line at fault, in a file that has lines. */
async function quoteLine(file, error) {
  if (!(error instanceof Problem && error.line && /\.(csv|tsv|jsonl|ndjson)$/i.test(file.name))) return null;
  const line = (await file.text()).split("\n", error.line)[error.line - 1] ?? "";
  return h("pre", { tabIndex: 0 }, `${error.line} │ ${line.slice(0, 300)}`);
}

/** @type {(id: string, receipt: ?Receipt) => HTMLElement} The receipt is null if there was nothing to store. */
function success(id, receipt) {
  const link = h("a", { href: address({ match: id }) }, id);
  if (!receipt || receipt.duplicate) return h("p", {}, "Here already, as ", link, ".");
  const { records, skipped, ignored, warnings } = receipt;
  return h(
    "p",
    {},
    `Stored ${counted(records, "record")} as `,
    link,
    ".",
    skipped > 0 && ` Skipped ${counted(skipped, "record")} that went back.`,
    ignored.length > 0 && ` Ignored fields: ${ignored.join(", ")}.`,
    warnings.length > 0 && ` Warning${warnings[0].line ? `, line ${warnings[0].line}` : ""}: ${causeOf(warnings[0])}.`,
    warnings.length > 1 && ` There are ${warnings.length - 1} more.`,
  );
}

/** @type {(there: Brief & Partial<Summary>, digest: string) => boolean} */
const hasRecords = (there, digest) => [there.digest, there.original?.digest, there.thinned?.digest].includes(digest);

/** @type {(summary: Summary) => Promise<?string>} The id under which the file is here already, among its day's matches. */
async function findTwin({ day, digest }) {
  for (let after = /** @type {?string} */ (""); day && after !== null;) {
    const { matches, next } = await reader.matches({ day, after, limit: 1000 });
    const twin = matches.find((match) => hasRecords(match, digest));
    if (twin) return twin.id;
    after = next;
  }
  return null;
}

/** One file on its way. */
class Upload {
  #state = h("div", "quiet", "Waiting…");
  /** @type {Query} How the file is to be read. */
  #options = {};
  #id = "";
  #hasAsked = false;
  isSettled = false;

  /**
   * @param {File} file
   * @param {(work: () => Promise<void>) => void} enqueue
   * @param {() => void} onSettled
   */
  constructor(file, enqueue, onSettled) {
    this.file = file;
    this.retry = () => (fill(this.#state, ["Waiting…"]), enqueue(() => this.#attempt()));
    this.onSettled = onSettled;
    this.element = h("li", {}, h("b", {}, file.name), this.#state);
  }

  /** @param {HTMLElement} outcome */
  #settle(outcome) {
    this.isSettled = true;
    fill(this.#state, [outcome]);
    this.onSettled();
  }

  #giveUp = () => button("Skip this file", () => this.#settle(h("p", {}, "Skipped.")));

  /** @type {<Result>(change: (service: Tickline) => Promise<Result>) => Promise<Result>} */
  #ask = (change) =>
    withToken(
      this.#state,
      "Uploading needs a write or append token.",
      (service) => (fill(this.#state, ["Uploading…"]), change(service)),
    );

  async #attempt() {
    const { file } = this;
    if (file.size > MOST_BYTES)
      return this.#settle(problem("It is over the 32 MiB that the page takes. Send it with tickline push."));
    try {
      if (logOptions.length === 0) logOptions = await fetchLogOptions().catch(() => []);
      const inspection = await this.#ask((service) => service.inspect(file, headersFor(file), this.#options));
      const doubts = this.#hasAsked ? [] : doubtsOf(inspection);
      if (doubts.length === 0) return await this.#store(inspection);
      this.#hasAsked = true;
      const fields = doubts.flatMap((doubt) => doubt.fields);
      fill(this.#state, [
        h(
          "div",
          "question",
          ...doubts.map(({ text }) => h("p", "sentence", text)),
          this.#form(fields, inspection.ignored),
        ),
      ]);
    } catch (error) {
      fill(this.#state, [await this.#refusal(error)]);
    }
  }

  /** @type {(fields: string[], columns: string[]) => HTMLElement} */
  #form = (fields, columns) =>
    readingForm(
      logOptions,
      this.#options,
      fields,
      columns,
      (options) => ((this.#options = options), this.retry()),
      this.#giveUp(),
    );

  /**
   * With `seq` 0 a file can never be added to a match that is there already.
   * @param {Inspection} inspection
   */
  async #store({ summary }) {
    const [{ file }, { digest }] = [this, summary];
    const twin = await findTwin(summary).catch(() => null);
    if (twin) return this.#settle(success(twin, null));
    const id = this.#id || idFor(file, digest, this.#options.pick);
    /** @type {(service: Tickline) => Promise<?Receipt>} */
    const send = (service) =>
      service
        .match(id)
        .append(file, headersFor(file), { ...this.#options, seq: 0 })
        .catch(async (error) => {
          if (hasCode(error, "forbidden"))
            throw new Problem({ code: "bad_id", detail: `The token does not cover ${id}.` });
          if (!hasCode(error, "wrong_seq")) throw error;
          if (hasRecords(await service.match(id).summary(), digest)) return null;
          throw new Problem({ code: "bad_id", detail: `Another match is called ${id}.` });
        });
    this.#id = id;
    this.#settle(success(id, await this.#ask(send)));
  }

  /** @type {(error: unknown) => Promise<HTMLElement>} */
  async #refusal(error) {
    if (!(error instanceof Problem) || error.code === "unavailable")
      return problem(
        "The service did not take it.",
        h("div", "buttons", button("Try again", this.retry), this.#giveUp()),
      );
    if (error.code === "bad_id") {
      const id = h("input", { value: `${this.#id}-2`, required: true, pattern: "[A-Za-z0-9][A-Za-z0-9._:\\-]{0,127}" });
      const rename = () => ((this.#id = id.value), this.retry());
      return problem(
        `${error.message} Give this one a different id.`,
        form(rename, field("Match id", id), h("button", "main", "Upload"), this.#giveUp()),
      );
    }
    const { text, fields } = questionFor(error.message, error.remedy);
    return problem(text, await quoteLine(this.file, error), this.#form(fields, error.ignored));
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
  const list = h("ul", { className: "uploads", ariaLive: "polite" });
  const warning = h("p", "unsent");
  const unsent = () => uploads.filter(({ isSettled }) => !isSettled).length;
  const warn = () =>
    fill(warning, [
      unsent() > 0 && `${counted(unsent(), "file is", "files are")} not stored yet. Stay on this page until then.`,
    ]);
  addEventListener("beforeunload", (event) => unsent() > 0 && event.preventDefault());

  let last = Promise.resolve();
  /** @param {FileList} files */
  function take(files) {
    for (const file of files) {
      const upload = new Upload(file, (work) => (last = last.then(work)), warn);
      uploads.push(upload);
      list.append(upload.element);
      upload.retry();
    }
    warn();
    warning.scrollIntoView({ block: "nearest" });
  }

  const input = h("input", { type: "file", multiple: true, ariaLabel: "Files to upload" });
  input.onchange = () => (input.files && take(input.files), (input.value = ""));
  acceptDrops(take);
  const hint = h(
    "span",
    "quiet",
    "Or drop them on this page: server logs, replays, .tkl, CSV or JSON. Each becomes a match.",
  );
  return h("section", "card upload", h("div", "title", h("h2", {}, "Upload"), input, hint), warning, list);
}
