/** A match's videos. A file plays beside the timeline, and each follows the other. A site's video is a link. */
/** @import {Cursor} from "./cursor.js" */
import { field, fill, h, patch, select } from "./dom.js";
import { clock } from "./format.js";
import { hasCode } from "./tickline.js";

const FILE = /^https?:\/\/[^?#]+\.(mp4|m4v|mov|webm|mkv|ogv|ogg)([?#]|$)/i;

export class Player {
  #choice = select([]);
  #choiceField = field("Video", this.#choice);
  #link = h("span");
  #video = h("video", { controls: true, preload: "metadata", playsInline: true });
  #note = h("p", "quiet");
  /** @type {Record<string, string>} Each video's digest, by its name. */
  #digests = {};
  #loaded = "";
  /** The video's time as the cursor last set it, which is not to come back as a seek. */
  #set_s = 0;
  controls = h("span", "buttons", this.#choiceField, this.#link);
  element = h("div", { className: "player", hidden: true }, this.#video, this.#note);

  /** @param {Cursor} cursor */
  constructor(cursor) {
    this.cursor = cursor;
    this.#choice.name = "video";
    this.#choice.onchange = () =>
      this.load(this.#digests).then(
        () => cursor.refresh(),
        () => null,
      );
    this.#video.onloadedmetadata = () => this.show("page");
    this.#video.ontimeupdate = () => this.#lead();
    this.#video.onerror = () => fill(this.#note, ["This browser cannot play the video. Try its link."]);
  }

  /** @param {Record<string, string>} digests */
  async load(digests) {
    const names = Object.keys(digests);
    const name = names.includes(this.#choice.value) ? this.#choice.value : (names[0] ?? "");
    this.#digests = digests;
    patch(
      this.#choice,
      names.map((each) => h("option", {}, each)),
    );
    this.#choice.value = this.cursor.video = name;
    this.#choiceField.hidden = names.length < 2;
    if (this.#loaded === `${name} ${digests[name]}`) return;

    const url = name && (await this.cursor.match.get(`/videos/${encodeURIComponent(name)}`)).url;
    this.#loaded = `${name} ${digests[name]}`;
    this.element.hidden = !FILE.test(url);
    if (this.element.hidden) this.#video.pause();
    else if (this.#video.getAttribute("src") !== url) this.#video.src = url;
    this.#set_s = this.#video.currentTime;
  }

  async #lead() {
    const { currentTime, readyState } = this.#video;
    if (
      this.element.hidden ||
      this.cursor.isDragging ||
      readyState === 0 ||
      Math.abs(currentTime - this.#set_s) < 0.002
    )
      return;
    this.#set_s = NaN;
    await this.cursor.seek({ video_us: Math.round(currentTime * 1e6) }, "video").catch((error) => {
      if (hasCode(error, "not_recorded")) fill(this.#note, ["This part of the video is outside the recording."]);
    });
  }

  /** @param {"user" | "video" | "page"} cause */
  show(cause) {
    const { video, position } = this.cursor;
    const video_us = position?.video_us ?? null;
    const link = { href: position?.video_url ?? "", target: "_blank", rel: "noopener noreferrer", className: "button" };
    patch(this.#link, [
      video &&
        (/^https?:\/\//i.test(link.href)
          ? h("a", link, `Open the video at ${clock(video_us, 0)}`)
          : h("button", { disabled: true }, position ? "Not in the video" : "Open the video")),
    ]);
    if (!position || this.element.hidden || this.#video.error) return;
    // Without a `length`, the service takes a video to go on for ever.
    const isShown = video_us !== null && !(video_us / 1e6 > this.#video.duration);
    const leads = cause === "video" || (cause === "page" && !this.#video.paused);
    fill(this.#note, [!isShown && "The video does not show this moment."]);
    if (leads || this.#video.readyState === 0) return;
    if (isShown) this.#video.currentTime = video_us / 1e6;
    else this.#video.pause();
    this.#set_s = this.#video.currentTime;
  }
}
