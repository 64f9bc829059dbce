// What a player's client goes through in a match of `skirmish`: the same in a window and in Chromium.

import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { run, until } from "./rig.mjs";
import { Tab, launch, serveSite, withoutWebGpu } from "./tab.mjs";
import { Windowed } from "./window.mjs";

const LEVEL = fileURLToPath(new URL("muster.toml", import.meta.url));
const TICKS_IN_A_SECOND = 20;
const WHOLE_SCREEN = [{ x: 475, y: 475 }, { x: 2, y: 2 }];
const PLAYING = /^Ada \(you\): 600 ships/;
const WAITING = /^(Waiting|Connecting|Reconnecting|The connection|The server)/;

/** A server that can be stopped, and started again with the same match at the same address. */
class Server {
  static async open(t) {
    const own = new Server();
    const folder = mkdtempSync(join(tmpdir(), "tickwright-"));
    Object.assign(own, { t, port: 0, checkpoint: join(folder, "match.save") });
    await own.start();
    t.after(() => own.stop("SIGKILL").then(() => rmSync(folder, { recursive: true, force: true })));
    return own;
  }

  async start() {
    const options = ["--listen", `127.0.0.1:${this.port}`, "--level", LEVEL, "--checkpoint", this.checkpoint, "--wait-for", "1", "--json"];
    this.program = run(this.t, "skirmish", ["serve", ...options]);
    this.address = JSON.parse(await this.program.firstLine()).join;
    this.port = new URL(this.address).port;
  }

  async stop(signal) {
    this.program.child.kill(signal);
    await this.program.exit;
  }

  /** Waits for one that was begun after now. */
  async nextCheckpoint() {
    const written = () => statSync(this.checkpoint, { throwIfNoEntry: false })?.mtimeMs;
    const now = Date.now();
    await until("a checkpoint", () => written() > now + 1000);
  }

  /** Does something, and gives the seat of whoever joins for it. */
  async seatAfter(action) {
    const [before, first] = [this.program, this.program.log.length];
    await action();
    const lines = () => this.program.log.slice(this.program === before ? first : 0).join("\n");
    const [, seat] = await until(() => `a player in ${lines()}`, () => lines().match(/in the seats \[(\d+)\]/));
    return Number(seat);
  }
}

/** One that this test has had, and on which nothing listens. */
async function closedPort() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1");
  await once(socket, "listening");
  const { port } = socket.address();
  socket.close();
  return port;
}

async function enter(client, field, address) {
  await client.click(field);
  await client.type(address);
  await client.key("Return");
}

/** It has to say so all the while. */
async function waits(client, seconds) {
  await until("it to say that it waits", () => client.shows(WAITING));
  for (const end = Date.now() + 1000 * seconds; Date.now() < end; await sleep(1000)) {
    assert(await client.shows(WAITING), JSON.stringify(await client.texts()));
  }
}

async function plays(client) {
  await client.find(PLAYING);
  await until("it to stop waiting", async () => !(await client.shows(WAITING)));
}

/** The server runs what it sends, and it hears of that. It gives the ticks and the looks that this took. */
async function isObeyed(client, order, course) {
  const follows = async () => new RegExp(`Course = .*${course}`).test(await client.command("inspect last"));
  assert(!(await follows()));
  await order();
  const first = await client.tick();
  let looks = 0;
  await until(`the course ${course}`, () => client.frames().then(() => looks++).then(follows));
  return { ticks: (await client.tick()) - first, looks };
}

/** Each goes on from the last. */
const SCENARIOS = {
  async "joins the right port after a wrong one"(t, client, server) {
    const wrong = server.address.replace(`:${server.port}/`, `:${await closedPort()}/`);
    await enter(client, "A server's join address", wrong);
    await waits(client, 12);
    await client.click("Leave");
    const seat = await timed(t, () => server.seatAfter(() => enter(client, wrong, server.address)));
    assert.equal(seat, 0);
    await plays(client);
  },

  async "has an order for 600 ships run at once"(t, client) {
    await client.drag(...WHOLE_SCREEN);
    await client.find("600 selected");
    const { ticks, looks } = await isObeyed(client, () => client.click({ x: 300, y: 240 }, "right"), "Advance");
    t.diagnostic(`${ticks} ticks`);
    // On a busy machine a few frames take more than a second.
    assert(ticks <= TICKS_IN_A_SECOND || looks <= 5, `${ticks} ticks, and ${looks} looks`);
  },

  async "says that it waits while the server is dead for 20 s, and is then back in its seat"(t, client, server) {
    await server.nextCheckpoint();
    await server.stop("SIGKILL");
    // This is what it says before it has given the connection up.
    await until("it to say so", () => client.shows(/^The server is not answering/));
    await waits(client, 19);
    assert.equal(await timed(t, () => server.seatAfter(() => server.start())), 0);
    await plays(client);
    await isObeyed(client, () => client.key("space", "h"), "Hold");
  },

  async "joins again a match that has ended"(t, client, server) {
    await server.stop("SIGTERM");
    await client.find("The match has ended");
    await server.start();
    assert.equal(await server.seatAfter(() => client.click("Join again")), 0);
    await plays(client);
  },

  async "leaves, which frees its seat, and joins again"(t, client, server) {
    await client.key("Escape");
    await client.click("Leave");
    await until("the server to hear", () => {
      const log = server.program.log.join("\n");
      assert.doesNotMatch(log, /was dropped/);
      return /it left/.test(log);
    });
    assert.equal(await server.seatAfter(() => client.click("Join")), 0);
    await plays(client);
  },
};

/** The limit is far above the few seconds that it takes, and far below a browser's longest penalty. */
async function timed(t, work) {
  const start = Date.now();
  const answer = await work();
  const seconds = (Date.now() - start) / 1000;
  t.diagnostic(`${seconds} s`);
  assert(seconds < 45, `it took ${seconds} s`);
  return answer;
}

async function playScenarios(t, client, server) {
  await client.click("Player");
  await client.type("Ada");
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    let hasPassed = false;
    await t.test(name, (t) => scenario(t, client, server).then(() => (hasPassed = true)));
    assert(hasPassed, "the rest cannot go on from there");
  }
}

// Most of their time goes on waiting, so they do that side by side.
test("a client", { concurrency: true }, async (t) => {
  const native = t.test("in a window", { concurrency: false }, async (t) => {
    await playScenarios(t, await Windowed.open(t, "skirmish", [], {}, "480x480"), await Server.open(t));
  });

  const web = t.test("in a browser", { concurrency: false }, async (t) => {
    const [url, browser, server] = await Promise.all([serveSite(t, "skirmish"), launch(t), Server.open(t)]);
    const tab = await Tab.open(t, browser, url, withoutWebGpu);
    await playScenarios(t, tab, server);

    await t.test("is back in its seat after a reload, with its name and its address", async () => {
      assert.equal(await server.seatAfter(() => tab.page.reload()), 0);
      await plays(tab);
      await tab.drag(...WHOLE_SCREEN);
      await isObeyed(tab, () => tab.click({ x: 200, y: 240 }, "right"), "Advance");

      await tab.key("Escape");
      await tab.click("Leave");
      await tab.find("SKIRMISH");
      await tab.page.reload();
      await tab.find("Ada");
      await tab.find(server.address);
    });

    await t.test("draws a name in letters that the game has no font for", async () => {
      const pictures = [];
      const field = await tab.find("Ada");
      for (const name of ["太郎", "次郎", "太郎"]) {
        await tab.click(field);
        await tab.type(name);
        await tab.key("Return");
        await tab.find(name);
        pictures.push(await tab.picture({ x: field.x - 10, y: field.y - 6, width: 30, height: 12 }));
      }
      assert(pictures[0].equals(pictures[2]) && !pictures[0].equals(pictures[1]));
    });

    await t.test("plays alone, and says in a player's words that the storage is full", async () => {
      await tab.click("Duel");
      await tab.click("Play");
      await tab.find(/^太郎 \(you\): \d+ ships/);
      await tab.drawsThrough("webgl2");
      await tab.page.evaluate(() => {
        for (let [size, nth] = [1 << 22, 0]; size > 0; nth++) {
          try {
            localStorage.setItem(nth, "x".repeat(size));
          } catch {
            size >>= 1;
          }
        }
      });
      await tab.key("F5");
      await tab.find(/^The game was not saved, since the storage is full/);
      assert.doesNotMatch(await tab.page.textContent("#tickwright-notice"), /slot|Quota/);
    });

    await t.test("wraps what the page says, on a phone", async () => {
      await tab.page.setViewportSize({ width: 375, height: 667 });
      await tab.page.goto(`${url}?join=${server.address.slice(0, -1)}`);
      await tab.says("status", /not a join address/);
      assert.equal(await tab.page.locator("#tickwright-status").evaluate((own) => own.scrollWidth), 375);
    });
    assert.deepEqual(tab.errors, []);
  });
  await Promise.all([native, web]);
});
