/** A match's videos. A file plays beside the timeline, and each follows the other. A site's video is a link. */
/** @import {Cause, Cursor} from "./cursor.js" */
import { button, field, fill, h, patch, select } from "./dom.js";
import { clock } from "./format.js";
import { Turns } from "./turns.js";

const FILE = /^https?:\/\/[^?#]+\.(mp4|m4v|mov|webm|mkv|ogv|ogg)([?#]|$)/i;

/**
 * Browsers have one code for a file that did not come and for one that they cannot read. Only their message differs.
 * @type {(video: HTMLVideoElement) => string}
 */
function causeOf({ error, src }) {
  const { host, protocol } = new URL(src);
  if (protocol === "http:" && location.protocol === "https:")
    return `This page is secure and ${host} is not, so the browser blocks the video. Link it by https.`;
  if (error?.code === MediaError.MEDIA_ERR_NETWORK) return `The connection to ${host} broke off.`;
  if (error?.code === MediaError.MEDIA_ERR_DECODE || /demux|decod|metadata/i.test(error?.message ?? ""))
    return "The video's file is damaged, or in a format that this browser cannot play.";
  return `The video did not come from ${host}. That host is down or wants a sign-in, or the address is wrong.`;
}

export class Player {
  #choice = select([]);
  #choiceField = field("Video", this.#choice);
  #link = h("span");
  #video = h("video", { controls: true, preload: "metadata", playsInline: true });
  #note = h("p", "quiet");
  /** @type {Record<string, string>} Each video's digest, by its name. */
  #digests = {};
  #loaded = "";
  #turns = new Turns();
  /** The video's time as the cursor last knew it, which is not to come back as a seek. */
  #known_s = 0;
  controls = h("span", "buttons", this.#choiceField, this.#link);
  element = h("div", { className: "player", hidden: true }, this.#video, this.#note);

  /** @param {Cursor} cursor */
  constructor(cursor) {
    this.cursor = cursor;
    this.#choice.name = "video";
    this.#choice.onchange = () => {
      cursor.video = this.#choice.value;
      this.load(this.#digests).then(
        () => (cursor.isLeaving ? cursor.refresh() : cursor.tryTo(cursor.query)),
        () => fill(this.#link, ["The service does not answer. Choose the video again in a moment."]),
      );
    };
    this.#video.onloadedmetadata = () => this.#moveToCursor();
    this.#video.onseeking = () => this.#lead((video_us) => cursor.tryTo({ video_us }, "video", "user"));
    this.#video.ontimeupdate = () => this.#lead((video_us) => cursor.follow(video_us));
    this.#video.onerror = () =>
      fill(this.#note, [`${causeOf(this.#video)} `, button("Try again", () => this.#video.load(), "link")]);
  }

  /** The name that a link must have, to open the same video. */
  get chosen() {
    return this.#choice.length > 1 ? this.cursor.video : null;
  }

  /** @param {Record<string, string>} digests */
  async load(digests) {
    const isLatest = this.#turns.take();
    const names = Object.keys(digests);
    const name = names.includes(this.cursor.video) ? this.cursor.video : (names[0] ?? "");
    this.#digests = digests;
    patch(
      this.#choice,
      names.map((each) => h("option", { value: each }, each)),
    );
    this.#choice.value = this.cursor.video = name;
    this.#choiceField.hidden = names.length < 2;
    if (this.#loaded === `${name} ${digests[name]}`) return;

    const url = (name && (await this.cursor.match.video(name)).url) ?? "";
    if (!isLatest()) return;
    this.#loaded = `${name} ${digests[name]}`;
    this.element.hidden = !FILE.test(url);
    if (this.element.hidden) this.#video.pause();
    else if (this.#video.getAttribute("src") !== url) this.#video.src = url;
    this.#known_s = this.#video.currentTime;
  }

  /** @param {(video_us: number) => unknown} move */
  #lead(move) {
    const { currentTime, readyState } = this.#video;
    if (this.element.hidden || readyState === 0 || Math.abs(currentTime - this.#known_s) < 0.002) return;
    this.#known_s = currentTime;
    move(Math.round(currentTime * 1e6));
  }

  /** @returns {?number} The cursor's time in the video. Without a `length`, the service takes one to go on for ever. */
  #shownAt() {
    const video_us = this.cursor.position?.video_us ?? null;
    return video_us === null || video_us / 1e6 > this.#video.duration ? null : video_us / 1e6;
  }

  #moveToCursor() {
    if (!this.cursor.position || this.#video.readyState === 0) return;
    const seconds = this.#shownAt();
    if (seconds !== null) this.#video.currentTime = seconds;
    else this.#video.pause();
    this.#known_s = this.#video.currentTime;
    fill(this.#note, [seconds === null && "The video does not show this moment."]);
  }

  /** @param {Cause} cause */
  show(cause) {
    const { video, instant, position, isLeaving } = this.cursor;
    const link = { href: position?.video_url ?? "", target: "_blank", rel: "noopener noreferrer", className: "button" };
    patch(this.#link, [
      video &&
        (/^https?:\/\//i.test(link.href)
          ? h("a", link, `Open the video at ${clock(position?.video_us ?? null, 0)}`)
          : h("button", { disabled: true }, position ? "Not in the video" : "Open the video")),
    ]);
    if (this.element.hidden || this.#video.error || isLeaving) return;
    if (cause === "user" || (cause === "page" && position && this.#video.paused)) this.#moveToCursor();
    else fill(this.#note, [!instant && "This part of the video is outside the recording."]);
  }
}
