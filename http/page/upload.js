/** Files that are dropped on the page, or chosen. Each becomes a new match. */
/** @import {Receipt, Tickline} from "./tickline.js" */
import { button, card, field, fill, form, h } from "./dom.js";
import { counted } from "./format.js";
import { address, problem, tokenForm } from "./parts.js";
import { Problem, hasCode } from "./tickline.js";

const MOST_BYTES = 32 << 20;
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

/** @typedef {{service: Tickline, file: File, id: string, backwards?: string}} Upload */

/** @type {(file: File) => string} */
const idFor = ({ name }) =>
  name
    .replace(EXTENSION, "")
    .replace(/[^\w.:-]+/g, "-")
    .replace(/^[^a-z0-9]+/i, "")
    .slice(0, 128) || "match";

/**
 * With `seq` 0 a file can never be added to a match that is there already.
 * @param {Upload} upload
 * @returns {Promise<Receipt>}
 */
async function send({ service, file, id, backwards }) {
  const [, extension, gzipped] = file.name.match(EXTENSION) ?? [];
  // The service tells any other file, such as a game's own, by its content.
  const type = TYPES[extension?.toLowerCase()];
  if (file.size > MOST_BYTES) throw new Error("it is over 32 MiB; send it with tickline push, which goes in batches");
  const headers = {
    "Content-Type": type ?? "application/octet-stream",
    ...(type && gzipped && { "Content-Encoding": "gzip" }),
  };
  return service.match(id).append(file, headers, { seq: 0, backwards });
}

/**
 * @param {File} file
 * @param {unknown} error
 * @returns {Promise<?HTMLElement>} The line at fault, in a file that has lines.
 */
async function quoteLine(file, error) {
  if (!(error instanceof Problem && error.line && /\.(csv|tsv|jsonl|ndjson)$/i.test(file.name))) return null;
  const line = (await file.text()).split("\n", error.line)[error.line - 1] ?? "";
  return h("pre", { tabIndex: 0 }, `${error.line} │ ${line.slice(0, 300)}`);
}

/**
 * @param {Upload} upload
 * @param {unknown} error
 * @param {(upload: Upload) => unknown} retry
 * @returns {Promise<HTMLElement>}
 */
async function refusal(upload, error, retry) {
  if (hasCode(error, "unauthorized")) {
    return problem(
      "Uploading needs a write or append token.",
      tokenForm(upload.service, () => retry(upload)),
    );
  }
  if (hasCode(error, "wrong_seq")) {
    const id = h("input", { value: `${upload.id}-2`, required: true, pattern: "[A-Za-z0-9][A-Za-z0-9._:\\-]{0,127}" });
    const rename = form(() => retry({ ...upload, id: id.value }), field("Match id", id), h("button", {}, "Upload"));
    return problem(`Another match is called ${upload.id}. Give this one a different id.`, rename);
  }
  // The service names this remedy only where it gives the right answer.
  const canSkip = !upload.backwards && error instanceof Problem && error.message.includes("backwards=skip");
  const skip = canSkip && button("Skip frames that go back", () => retry({ ...upload, backwards: "skip" }));
  return problem(error, await quoteLine(upload.file, error), skip);
}

/** @type {(id: string, receipt: Receipt) => HTMLElement} */
function success(id, { records, skipped, ignored, warnings, duplicate }) {
  return h(
    "p",
    {},
    duplicate ? "It is here already as " : `Stored ${counted(records, "record")} as `,
    h("a", { href: address({ match: id }) }, id),
    ".",
    skipped > 0 && ` Skipped ${counted(skipped, "record")} that went back.`,
    ignored.length > 0 && ` Ignored fields: ${ignored.join(", ")}.`,
    warnings.length > 0 && ` Warning${warnings[0].line ? `, line ${warnings[0].line}` : ""}: ${warnings[0].detail}.`,
    warnings.length > 1 && ` There are ${warnings.length - 1} more.`,
  );
}

/**
 * @param {Tickline} service
 * @param {() => unknown} onStored
 * @returns {HTMLElement}
 */
export function uploadCard(service, onStored) {
  const results = h("ul", { className: "uploads", ariaLive: "polite" });

  /** @type {(upload: Upload, item: HTMLElement) => Promise<void>} */
  async function attempt(upload, item) {
    const name = h("b", {}, upload.file.name);
    fill(item, [name, h("p", "quiet", "Uploading…")]);
    const outcome = await send(upload).then(
      async (receipt) => (await onStored(), success(upload.id, receipt)),
      (error) => refusal(upload, error, (again) => attempt(again, item)),
    );
    fill(item, [name, outcome]);
    item.scrollIntoView({ block: "nearest" });
  }

  /** @param {?FileList | undefined} files */
  async function take(files) {
    for (const file of [...(files ?? [])])
      await attempt({ service, file, id: idFor(file) }, results.appendChild(h("li")));
  }

  const input = h("input", { type: "file", multiple: true, ariaLabel: "Files to upload" });
  input.onchange = () => take(input.files).then(() => (input.value = ""));
  document.ondragover =
    document.ondragleave =
    document.ondrop =
      (event) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dropping", event.type === "dragover");
        if (event.type === "drop") take(event.dataTransfer.files);
      };
  const hint = h(
    "p",
    "quiet",
    "Drop a server's log, a replay, a .tkl, or a log as CSV or JSON anywhere on this page. Its name becomes the match's id.",
  );
  return card("Upload", hint, input, results);
}
