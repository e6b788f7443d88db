/** The address says what to show, so every view can be linked to and the browser's history works. */
import { card, fill, h } from "./dom.js";
import { showHome } from "./home.js";
import { showMatch } from "./match.js";
import { problem, tokenForm } from "./parts.js";
import { Tickline, hasCode } from "./tickline.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const service = new Tickline({ token: sessionStorage.getItem("token") });

async function show() {
  const query = new URLSearchParams(location.search);
  const id = query.get("match");
  try {
    await (id ? showMatch(main, service.match(id), query) : showHome(main, service, query));
  } catch (error) {
    const hint = service.token ? problem("That token cannot read here. Give a read or write token.") : null;
    fill(main, [
      hasCode(error, "unauthorized")
        ? card("This service needs a token", hint, tokenForm(service, show))
        : card("This cannot be shown", problem(error), h("a", { href: "./" }, "All matches")),
    ]);
  }
}

show();
