/** What a service without matches shows. */
/** @import {Tickline} from "./tickline.js" */
import { h } from "./dom.js";

/** @type {(service: Tickline) => HTMLElement} */
export function welcome({ url }) {
  const first = [
    `curl ${url}/v1/matches/first/records \\`,
    "  -H 'Content-Type: text/csv' --data-binary '",
    "session,event,utc",
    `0:00,start,${new Date(Date.now() - 3600e3).toISOString().slice(0, 19)}Z`,
    "12:00,pause",
    "13:30,resume",
    "34:11,end'",
  ];
  /** @type {(text: string) => HTMLElement} */
  const code = (text) => h("pre", { tabIndex: 0 }, text);
  return h(
    "section",
    "card",
    h("h1", {}, "No matches yet"),
    h("p", "quiet", "Record a first one in any of these ways, and it will be listed here."),
    h("h2", {}, "Try one now"),
    code(first.join("\n")),
    h("h2", {}, "From a log or a timeline file"),
    code(`tickline push match.csv ${url}/v1/matches/first`),
    h("h2", {}, "Live, from a game server"),
    code(
      `struct tl_recorder_options options = {.tick_rate = 64, .url = "${url}/v1/matches/first"};\n` +
        'struct tl_recorder *recorder = tl_recorder_open("match.tkl", &options, &error);\n' +
        "tl_recorder_frame(recorder, frame); /* In each tick. */",
    ),
  );
}
