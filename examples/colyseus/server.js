/** A Colyseus room that records its match, and keeps its clients' timers right. Run: node server.js SERVICE_URL PORT */
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { Pool } from "tickline/recorder";

const [url, port] = process.argv.slice(2);
const pool = await Pool.open("spool", { url, token: process.env.TICKLINE_TOKEN });

class Duel extends Room {
  // A room's id may come again after a restart, and a match's must not.
  recorder = pool.recorder(`duel-${crypto.randomUUID()}`, { tick_rate: 60 });
  frame = 0;
  isPaused = false;

  onCreate() {
    this.recorder.start();
    this.setSimulationInterval(() => this.recorder.frame(this.isPaused ? this.frame : ++this.frame), 1000 / 60);
    this.clock.setInterval(() => this.tell(), 250);

    this.onMessage("time", (client, request) => {
      if (Number.isSafeInteger(request)) client.send("time", this.recorder.answer(request));
    });
    this.onMessage("pause", () => this.setPaused(true));
    this.onMessage("resume", () => this.setPaused(false));
    this.onMessage("end", () => {
      this.recorder.end();
      this.tell();
    });
  }

  tell() {
    this.broadcast("snapshot", this.recorder.snapshot());
  }

  /** @param {boolean} isPaused */
  setPaused(isPaused) {
    this.isPaused = isPaused;
    if (isPaused) this.recorder.pause("timeout");
    else this.recorder.resume();
    this.tell();
  }

  /**
   * @param {import("@colyseus/core").Client} client
   * @param {boolean} isOnPurpose
   */
  async onLeave(client, isOnPurpose) {
    if (!isOnPurpose) await this.allowReconnection(client, 60).catch(() => {});
  }

  async onDispose() {
    this.recorder.abandon(); // It changes nothing in a match that has ended.
    await this.recorder.close();
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("duel", Duel);
server.onShutdown(() => pool.close());
await server.listen(Number(port), "127.0.0.1");
console.log("listening");
