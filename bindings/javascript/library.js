/** The C library, as WebAssembly. bindings/bridge/bridge.h has its calls. */
import { BINARY, ZONES } from "./binary.js";
import { Problem } from "./tickline.js";

const NO_ZONE = 1 << 30;

/** @type {Map<string, Intl.DateTimeFormat>} */
const zones = new Map();

/** @type {(zone: string, utcS: number) => number} */
function offsetS(zone, utcS) {
  // Intl also takes abbreviations that the tz database does not have, such as BST for Bangladesh.
  if (!ZONES.includes(zone)) return NO_ZONE;
  try {
    const format = zones.get(zone) ?? new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
    zones.set(zone, format);
    const [, sign, hours = 0, minutes = 0] = /GMT(?:(.)(\d+):(\d+))?/.exec(format.format(utcS * 1000)) ?? [];
    return (sign === "+" ? 60 : -60) * (Number(hours) * 60 + Number(minutes));
  } catch {
    return NO_ZONE;
  }
}

export class Library {
  /** @type {any} */
  #exports;
  /** @type {FinalizationRegistry<() => void>} */
  #owners = new FinalizationRegistry((free) => free());
  /** @type {Promise<Library> | undefined} */
  static #loaded;

  static load() {
    return (Library.#loaded ??= new Library().#start());
  }

  async #start() {
    const imports = {
      /** @type {(name: number, utcS: bigint) => number} */
      ask_zone: (name, utcS) => offsetS(this.#text(name), Number(utcS)),
    };
    // The C library asks for files only to say why it stops.
    const system = new Proxy({}, { get: () => () => -1 });
    const packed = new Blob([Uint8Array.from(atob(BINARY), (letter) => letter.charCodeAt(0))]);
    const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    const { instance } = await WebAssembly.instantiate(bytes, { tickline: imports, wasi_snapshot_preview1: system });
    this.#exports = instance.exports;
    this.#exports._initialize();
    return this;
  }

  #memory = () => new Uint8Array(this.#exports.memory.buffer);

  /** @param {number} pointer */
  #text(pointer) {
    const rest = this.#memory().subarray(pointer);
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)));
  }

  /** @param {number} pointer */
  #checked(pointer) {
    if (pointer === 0) throw new Problem({ code: "unavailable", detail: "out of memory; let go of some timelines" });
    return pointer >>> 0;
  }

  /** @param {string | Uint8Array} value */
  #copyIn(value) {
    const bytes = typeof value === "string" ? new TextEncoder().encode(value) : value;
    const pointer = this.#checked(this.#exports.malloc(bytes.length + 1));
    this.#memory().set(bytes, pointer);
    this.#memory()[pointer + bytes.length] = 0;
    return pointer;
  }

  /**
   * Makes something that is freed when the handle that it gives is collected.
   * @param {string} make
   * @param {string} free
   */
  own(make, free) {
    const pointer = this.#checked(this.#exports[make](0));
    const handle = { pointer };
    this.#owners.register(handle, this.#exports[free].bind(null, pointer));
    return handle;
  }

  /**
   * Calls the bridge, and gives its answer or throws its problem.
   * @param {string} name
   * @param {{pointer: number}} handle
   * @param {(string | Uint8Array | number)[]} values
   */
  call(name, handle, ...values) {
    /** @type {number[]} */
    const held = [];
    /** @type {(pointer: number) => number} */
    const hold = (pointer) => (held.push(pointer), pointer);
    try {
      const given = values.map((value) => (typeof value === "number" ? value : hold(this.#copyIn(value))));
      const answer = JSON.parse(this.#text(hold(this.#checked(this.#exports[name](handle.pointer, ...given)))));
      if (answer?.code) throw new Problem(answer);
      return answer;
    } finally {
      for (const pointer of held) this.#exports.tl_bridge_free(pointer);
    }
  }
}
