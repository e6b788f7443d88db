/** All that a match's page shows of it, fetched again only as far as it has changed. */
/** @import {Annotation, Mark, Match, Pauses, Period, StoredEvent, Summary, Version} from "./tickline.js" */
import { Axis } from "./tickline.js";

const MOST_ANNOTATIONS = 5000;

/**
 * @typedef {{name: string, annotations: Annotation[], next: ?string}} AnnotationSet
 * @typedef {{key: string, events: StoredEvent[], sets: AnnotationSet[], versions: Version[]}} Notes
 * @typedef {Notes & {summary: Summary, axis: Axis, marks: Mark[], periods: Period[], pauses: Pauses}} Contents
 */

/**
 * An epoch in which no time passed has no span, as when a match is ended on the first record after a crash. It is given
 * an empty one, so that the outage before it shows.
 * @type {(match: Match, summary: Summary) => Promise<Axis>}
 */
async function fetchAxis(match, { epochs }) {
  const instants = epochs.filter(({ from_us, to_us }) => from_us === to_us && epochs.length > 1).slice(-100);
  const [spans, ...points] = await Promise.all([
    match.spans(),
    ...instants.map(({ epoch, from_us }) => match.seek({ epoch, session_us: from_us })),
  ]);
  const all = [...spans, ...points.map((at) => ({ ...at, label: null, length_us: 0 }))];
  return new Axis(
    all.sort((a, b) => a.epoch - b.epoch),
    epochs,
  );
}

/**
 * Annotations may be many, and their positions change only when the clock is set, which begins a span.
 * @type {(match: Match, summary: Summary, axis: Axis, known?: Notes) => Promise<Notes>}
 */
async function fetchNotes(match, { version, annotations, outcome, digest }, axis, known) {
  const key = JSON.stringify([axis.spans.length, version, annotations, outcome && digest]);
  if (known?.key === key) return { ...known, events: await match.events() };
  const [events, versions, ...sets] = await Promise.all([
    match.events(),
    version > 0 || match.version !== null ? match.service.match(match.id).versions() : [],
    ...Object.keys(annotations).map(async (name) => ({
      name,
      ...(await match.annotations(name, { limit: MOST_ANNOTATIONS })),
    })),
  ]);
  return { key, events, versions, sets };
}

/** @type {(match: Match, summary: Summary, before?: Contents) => Promise<Contents>} */
export async function fetchContents(match, summary, before) {
  const [axis, marks, periods, pauses] = await Promise.all([
    fetchAxis(match, summary),
    match.marks(),
    match.periods(),
    match.pauses(),
  ]);
  return { ...(await fetchNotes(match, summary, axis, before)), summary, axis, marks, periods, pauses };
}
