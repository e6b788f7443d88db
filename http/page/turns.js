/** Replies come in any order, and after the user has moved on. These two keep an old one from having the last word. */

/** Only the latest of several requests may show its reply. */
export class Turns {
  #latest = 0;

  /** @returns {() => boolean} Whether this turn is still the latest. */
  take() {
    const turn = ++this.#latest;
    return () => turn === this.#latest;
  }
}

/** @returns {(work: () => Promise<unknown>) => Promise<unknown>} Runs each piece of work after those before it. */
export function queue() {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  return (work) => (last = last.then(work, work));
}
