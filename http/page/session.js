/** The tokens that the page holds. They last as long as the tab. */
import { button, field, fill, form, h } from "./dom.js";
import { problem } from "./parts.js";
import { Tickline, hasCode } from "./tickline.js";

const PATIENCE_MS = 8000;

/** The token for changes is kept apart, so that a wrong one cannot sign its user out. */
export const reader = new Tickline({ token: sessionStorage.getItem("token"), patience_ms: PATIENCE_MS });
export const writer = () => new Tickline({ token: sessionStorage.getItem("writeToken") ?? reader.token });

/** Whether the page was opened by a link that has its token. Such a visitor is offered no changes. */
export const isGuest = () => sessionStorage.getItem("guest") !== null;

/** @type {(match: import("./tickline.js").Match) => boolean} An earlier version can only be read. */
export const mayChange = ({ version }) => !isGuest() && version === null;

/** @type {(error: unknown) => boolean} */
export const needsToken = (error) => hasCode(error, "unauthorized") || hasCode(error, "forbidden");

export function showSignOut() {
  const signOut = () => (sessionStorage.clear(), location.reload());
  fill(/** @type {HTMLElement} */ (document.querySelector("header span")), [
    writer().token && button("Sign out", signOut),
  ]);
}

/** @param {?string} token */
export function signIn(token) {
  reader.token = token;
  sessionStorage.clear();
  if (token) sessionStorage.setItem("token", token);
}

/**
 * It leaves the address, so that a link which is copied from there gives nobody the token.
 * @param {?string} token
 */
export function signInAsGuest(token) {
  if (!token) return;
  signIn(token);
  sessionStorage.setItem("guest", "");
  history.replaceState(null, "", location.pathname + location.search);
}

/** @type {(use: (token: string) => unknown) => HTMLElement} */
export function tokenForm(use) {
  const input = h("input", { type: "password", name: "token", required: true, pattern: "\\s*[!-~]+\\s*" });
  setTimeout(() => input.focus());
  return form(() => use(input.value.trim()), field("Token", input), h("button", "main", "Continue"));
}

/**
 * Makes a change, and asks for a token in `place` for as long as the service refuses it for want of one.
 * @template Result
 * @param {HTMLElement} place
 * @param {string} need Like "Uploading needs a write or append token."
 * @param {(service: Tickline) => Promise<Result>} change
 * @param {AbortSignal} [signal] Ends the wait for a token.
 * @returns {Promise<Result>}
 */
export async function withToken(place, need, change, signal) {
  for (let service = writer(), isTyped = false; ; isTyped = true) {
    try {
      const result = await change(service);
      if (isTyped) keepWriteToken(service);
      return result;
    } catch (error) {
      if (!needsToken(error)) {
        if (isTyped) keepWriteToken(service);
        throw error;
      }
      const cause = hasCode(error, "forbidden")
        ? "That token does not cover this match. "
        : isTyped
          ? "That token was refused. "
          : "";
      signal?.throwIfAborted();
      const token = await new Promise((use, giveUp) => {
        signal?.addEventListener("abort", giveUp);
        fill(place, [problem(cause + need, tokenForm(use))]);
      });
      fill(place, []);
      service = new Tickline({ token });
    }
  }
}

/** @param {Tickline} service */
function keepWriteToken({ token }) {
  sessionStorage.setItem("writeToken", token ?? "");
  showSignOut();
  // If the token that reads has expired, this one takes its place. A guest's is in every link, so there it must not.
  reader.time().catch((error) => {
    if (hasCode(error, "unauthorized") && token && !isGuest()) sessionStorage.setItem("token", (reader.token = token));
  });
}
