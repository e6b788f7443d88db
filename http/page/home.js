/** The home page: uploads, the chart and the list, kept fresh by the feed of changes. */
import { dayChart } from "./chart.js";
import { card, fill, h, patch } from "./dom.js";
import { FilterForm, currentFilter, hasChart, narrows } from "./filter.js";
import { List, fetchLeads, fetchPage, respelt } from "./list.js";
import { lostContact, problem, withoutToken } from "./parts.js";
import { fetchServers, serverList } from "./servers.js";
import { isGuest, needsToken, reader } from "./session.js";
import { sleep } from "./sleep.js";
import { hasCode } from "./tickline.js";
import { Turns } from "./turns.js";
import { uploadCard } from "./upload.js";
import { welcome } from "./welcome.js";

const WAIT_S = 5;
const REST_MS = 700;
const TICK_MS = 250;
const CHART_EVERY_MS = 10_000;
const SERVERS_EVERY_MS = 3000;

class Home {
  #trouble = h("div");
  #welcome = h("div");
  #chart = h("div", "days");
  #list = new List();
  #form = new FilterForm((address, replace) => this.#go(address, replace));
  #matches = card("Matches", this.#form.element, this.#list.element);
  #servers = serverList();
  #turns = new Turns();
  #chartAt = -Infinity;

  elements() {
    this.#form.show(currentFilter());
    return [
      h("h1", "unseen", "All matches"),
      this.#trouble,
      !isGuest() && uploadCard(),
      this.#servers.element,
      this.#welcome,
      this.#chart,
      this.#matches,
    ];
  }

  /** Filters change without a new page, so that uploads go on. @param {HTMLElement} main */
  keepLinksInside(main) {
    addEventListener("popstate", () => this.#go(location.href, true, true));
    main.onclick = (event) => {
      const link = event.target instanceof Element ? event.target.closest("a") : null;
      if (!link || new URL(link.href).searchParams.has("match") || event.ctrlKey || event.metaKey || event.shiftKey)
        return;
      event.preventDefault();
      this.#go(link.href);
    };
  }

  /** @type {(address: string, replace?: boolean, redraw?: boolean) => void} */
  #go(address, replace = false, redraw = !replace) {
    history[replace ? "replaceState" : "pushState"](null, "", withoutToken(address));
    if (redraw) this.#form.show(currentFilter());
    this.refresh(true).catch((error) => this.#showContact(error));
  }

  /** @param {boolean} withChart */
  async refresh(withChart) {
    const isLatest = this.#turns.take();
    if (withChart) this.#chartAt = -Infinity;
    const needsChart = performance.now() - this.#chartAt > CHART_EVERY_MS;
    const { filter, leads } = await respelt(reader, currentFilter());
    const [page, waiting, chart] = await Promise.all([
      fetchPage(reader, filter),
      fetchLeads(reader, filter),
      needsChart && (hasChart(filter) ? dayChart(reader, filter) : null),
    ]);
    if (!isLatest()) return;
    if (chart !== false) {
      patch(this.#chart, [chart]);
      this.#chartAt = performance.now();
    }
    this.#matches.hidden = page.matches.length === 0 && !narrows(filter) && !filter.after && !isGuest();
    if (this.#matches.hidden !== this.#welcome.hasChildNodes())
      fill(this.#welcome, [this.#matches.hidden && welcome(reader)]);
    this.#list.show(page, filter, [...leads, ...waiting]);
    this.#showContact();
  }

  /** @param {unknown} [error] */
  #showContact(error) {
    const isMistyped = hasCode(error, "bad_request");
    const mistyped =
      "No match can fit this filter. An id has only English letters, digits and . _ : - and a tag is written name: value.";
    this.#list.isInContact = !error || isMistyped;
    this.#list.element.hidden = this.#chart.hidden = isMistyped;
    patch(this.#trouble, [isMistyped ? problem(mistyped) : Boolean(error) && lostContact(error)]);
  }

  /** @param {unknown} error */
  failIfFatal(error) {
    if (needsToken(error) || hasCode(error, "unavailable")) throw error;
    this.#showContact(error);
  }

  /** A post that changes no match is not in the feed. */
  async followServers() {
    for (; ; await sleep(SERVERS_EVERY_MS))
      if (!document.hidden) await fetchServers(reader).then(this.#servers.show, () => null);
  }

  /** The feed only says when to look again. A wait that ends without news does too, since matches go idle. */
  async follow() {
    setInterval(() => document.hidden || this.#list.draw(), TICK_MS);
    for (let after = "now"; ; await sleep(REST_MS)) {
      if (document.hidden) continue;
      try {
        const { changes, next } = await reader
          .changes({ after, wait: after !== "now" && this.#list.isInContact ? WAIT_S : 0 })
          .catch((error) => {
            // A store that was restored does not know the cursor.
            if (hasCode(error, "bad_request")) return { changes: [], next: "now" };
            throw error;
          });
        await this.refresh(after === "now" || changes.some(({ deleted, outcome }) => deleted || outcome));
        after = next;
      } catch (error) {
        this.#showContact(error);
      }
    }
  }
}

/** @param {HTMLElement} main */
export async function showHome(main) {
  const home = new Home();
  await home.refresh(true).catch((error) => home.failIfFatal(error));
  fill(main, home.elements());
  home.keepLinksInside(main);
  home.follow();
  home.followServers();
}
