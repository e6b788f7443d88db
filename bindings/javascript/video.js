/** Keeps a video element and a match in step. */
import { hasCode, Problem } from "./tickline.js";

/**
 * @import {Position, Video} from "./tickline.js"
 * @import {Seek, Timeline} from "./timeline.js"
 */

/**
 * @param {HTMLMediaElement} element
 * @param {Timeline} timeline
 * @param {Video | string} video The name of one of the match's videos, or points, as in `{points: [{video: "1:30", match: 0}]}`.
 * @param {(position: ?Position) => void} onMove Gets what the video shows whenever that changes, or null outside the match.
 */
export function keepInStep(element, timeline, video, onMove) {
  const stopping = new AbortController();
  let request = 0;

  function position() {
    try {
      return timeline.seek({ video_us: Math.round(element.currentTime * 1e6), in: video });
    } catch (error) {
      if (hasCode(error, "not_recorded")) return null;
      throw error;
    }
  }

  // The element tells its time only a few times a second, so while it plays it is asked in each drawn frame.
  function report() {
    cancelAnimationFrame(request);
    if (!element.paused) request = requestAnimationFrame(report);
    onMove(position());
  }

  for (const event of ["play", "pause", "seeking", "timeupdate"])
    element.addEventListener(event, report, { signal: stopping.signal });
  report();
  return {
    /** Moves the video to what a seek finds. @param {Seek} query */
    seek(query) {
      const found = timeline.seek({ ...query, in: video });
      if (typeof found.video_us !== "number")
        throw new Problem({ code: "not_recorded", detail: "the video does not show that moment" });
      element.currentTime = found.video_us / 1e6;
      return found;
    },
    stop() {
      stopping.abort();
      cancelAnimationFrame(request);
    },
  };
}
