/** A player of that room. It runs in a browser too. */
import { Client } from "colyseus.js";
import { ClientClock } from "tickline";

export class Player {
  #client;
  #clock;
  #request = 0;
  /** @type {import("colyseus.js").Room} */
  room;

  /**
   * @param {Client} client
   * @param {ClientClock} clock
   * @param {import("colyseus.js").Room} room
   */
  constructor(client, clock, room) {
    this.#client = client;
    this.#clock = clock;
    this.room = this.#follow(room);
  }

  /** @param {string} url Like ws://127.0.0.1:2567 */
  static async join(url) {
    const client = new Client(url);
    return new Player(client, await ClientClock.create(), await client.joinOrCreate("duel"));
  }

  /** After a lost connection. The way to the server may be another now, so the clock starts afresh. */
  async reconnect() {
    const room = await this.#client.reconnect(this.room.reconnectionToken);
    this.#clock.reset();
    this.room = this.#follow(room);
  }

  /** Call it in each frame that is drawn. `match_us` is the timer. */
  draw() {
    return this.#clock.draw();
  }

  /** @param {import("colyseus.js").Room} room */
  #follow(room) {
    const asking = setInterval(() => {
      this.#clock.sent(++this.#request);
      room.send("time", this.#request);
    }, 100);
    room.onMessage("time", (reply) => this.#clock.reply(reply));
    room.onMessage("snapshot", (snapshot) => this.#clock.snapshot(snapshot));
    room.onLeave(() => clearInterval(asking));
    return room;
  }
}
