/** What a file's name tells. */
/** @import {Query} from "./tickline.js" */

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
export function headersFor({ name }) {
  const [, extension, gzipped] = name.match(EXTENSION) ?? [];
  const type = TYPES[extension?.toLowerCase()];
  return { "Content-Type": type ?? "application/octet-stream", ...(type && gzipped && { "Content-Encoding": "gzip" }) };
}

/**
 * An id has no letters but English ones. Where others are lost, the digest tells the names apart.
 * @type {(file: File, digest: string, pick: Query[string]) => string}
 */
export function idFor({ name }, digest, pick) {
  const stem = name.replace(EXTENSION, "").normalize("NFKD").replace(/\p{M}/gu, "");
  const id = stem
    .replace(/[^\w.:-]+/g, "-")
    .replace(/^[^a-z0-9]+|-+$/gi, "")
    .slice(0, 100);
  const lostLetters = /\p{L}/u.test(stem.replace(/\w/g, ""));
  return [id || "match", (lostLetters || !id) && digest.slice(0, 8), pick].filter(Boolean).join("-");
}
