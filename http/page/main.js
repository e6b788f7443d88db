/** The address says what to show, so every view can be linked to and the browser's history works. */
import { card, fill, h } from "./dom.js";
import { showHome } from "./home.js";
import { showMatch } from "./match.js";
import { address, linkToken, problem, withoutToken } from "./parts.js";
import { isGuest, needsToken, reader, showSignOut, signIn, signInAsGuest, tokenForm } from "./session.js";
import { sleep } from "./sleep.js";
import { hasCode } from "./tickline.js";

const RETRY_MS = 3000;
const main = /** @type {HTMLElement} */ (document.querySelector("main"));

/** @type {(error: unknown) => HTMLElement} */
function askForToken(error) {
  const cause = hasCode(error, "forbidden")
    ? "That token does not cover this match."
    : isGuest()
      ? "This link's token has expired or is wrong. Ask for a new link."
      : "That token cannot read here. Give a read or write token.";
  return card(
    "This service needs a token",
    reader.token && problem(cause),
    tokenForm((token) => (signIn(token), show())),
  );
}

/** @type {(error: unknown, id: ?string) => HTMLElement} */
const failure = (error, id) =>
  card(
    "This cannot be shown",
    problem(
      hasCode(error, "no_such_match") ? `There is no match ${id}. It is shown here as soon as it begins.` : error,
    ),
    h("a", { href: address({}) }, "All matches"),
  );

async function show() {
  const query = new URLSearchParams(location.search);
  const id = query.get("match");
  const version = query.has("version") ? Number(query.get("version")) : null;
  showSignOut();
  document.querySelector("header a")?.setAttribute("href", address({}));
  try {
    await (id ? showMatch(main, reader.match(id, version), query) : showHome(main));
  } catch (error) {
    fill(main, [needsToken(error) ? askForToken(error) : failure(error, id)]);
    if (hasCode(error, "unavailable") || hasCode(error, "no_such_match")) sleep(RETRY_MS).then(show);
  }
}

/** @param {MouseEvent} event A guest's link has the token for other tabs. This one keeps it, and shows it to nobody. */
function followWithoutToken(event) {
  const link = /** @type {Element} */ (event.target).closest("a");
  const isHere = !(event.ctrlKey || event.metaKey || event.shiftKey || event.defaultPrevented);
  if (!isHere || !isGuest() || link?.origin !== location.origin) return;
  event.preventDefault();
  location.assign(withoutToken(link.href));
}

signInAsGuest(linkToken());
addEventListener("click", followWithoutToken);
addEventListener("hashchange", () => linkToken() && location.reload());
show();
