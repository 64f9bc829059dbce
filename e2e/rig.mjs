// What the tests share: programs, waiting, and reading a game's screen through its console.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

export const programs = process.env.TICKWRIGHT_PROGRAMS;
assert(programs, "run these with `cargo xtask e2e`");

/** Drawing in software is slow, so this only keeps a test that has failed from hanging. The variable is in seconds. */
const PATIENCE_MS = 1000 * Number(process.env.TICKWRIGHT_PATIENCE ?? 300);

/** Asks until there is an answer, and gives that. */
export async function until(what, ask) {
  for (const start = Date.now(); Date.now() - start < PATIENCE_MS; await sleep(50)) {
    const answer = await ask();
    if (answer) return answer;
  }
  assert.fail(`gave up waiting for ${typeof what === "function" ? await what() : what}`);
}

/** Starts a program in a folder of its own, which is its home too. It is ended with the test. */
export function start(t, command, args, env = {}, cwd) {
  const home = mkdtempSync(join(tmpdir(), "tickwright-"));
  const outside = { DISPLAY: undefined, WAYLAND_DISPLAY: undefined, XDG_DATA_HOME: home, XDG_RUNTIME_DIR: home };
  const child = spawn(command, args, { cwd: cwd ?? home, env: { ...process.env, ...outside, ...env } });
  const [out, log, exit] = [[], [], once(child, "close").then(([code]) => code)];
  createInterface(child.stdout).on("line", (line) => out.push(line));
  createInterface(child.stderr).on("line", (line) => log.push(line));
  child.stdin.on("error", () => {});
  t.after(async () => {
    child.kill();
    await exit;
    rmSync(home, { recursive: true, force: true });
  });
  const isAlive = () => assert(child.exitCode === null && child.signalCode === null, `${command} has ended:\n${log.join("\n")}`);
  return { child, home, out, log, exit, isAlive, firstLine: () => until(`${command} to print`, () => out[0] ?? isAlive()) };
}

export const run = (t, name, args, env) => start(t, join(programs, name), args, env);

/** A game that is being shown. A subclass gives it `command`, `frames`, `move`, `button`, `key` and `type`. */
export class Shown {
  async texts() {
    const lines = (await this.command("texts")).split("\n").map((line) => line.match(/^(\d+) (\d+) (.*)$/));
    return lines.filter(Boolean).map(([, x, y, text]) => ({ x: Number(x), y: Number(y), text }));
  }

  /** Waits for a text to be on the screen, and to have stopped moving. */
  async find(wanted) {
    const matches = ({ text }) => (wanted instanceof RegExp ? wanted.test(text) : text === wanted);
    const look = async () => (await this.texts()).findLast(matches);
    return until(
      async () => `${wanted} among ${JSON.stringify(await this.texts())}`,
      async () => {
        const [first, , second] = [await look(), await this.frames(), await look()];
        return first && second && first.y === second.y && Math.abs(first.x - second.x) < 8 && second;
      },
    );
  }

  async shows(pattern) {
    return (await this.texts()).some(({ text }) => pattern.test(text));
  }

  async drag(from, to, button = "left") {
    for (const [place, isDown] of [[from, true], [to, false]]) {
      await this.move(place);
      await this.frames();
      await this.button(button, isDown);
    }
    await this.frames();
  }

  async click(wanted, button = "left") {
    await this.move(wanted.x === undefined ? await this.find(wanted) : wanted);
    await this.frames();
    await this.button(button);
    await this.frames();
  }

  async tick() {
    return Number((await this.command("hash")).match(/at tick (\d+)/)?.[1] ?? 0);
  }

  /** Waits for so many more ticks. */
  async ticks(count) {
    const first = await this.tick();
    await until(`${count} ticks`, async () => (await this.tick()) >= first + count);
  }

  /** Where the runner of the first seat of `arena` is along X and Y, and how it is turned. */
  runner() {
    // The bots' runners can be there a tick before it.
    return until("the first seat's runner", async () => {
      for (const number of (await this.command("list Runner")).match(/^\d+/gm) ?? []) {
        const state = await this.command(`inspect ${number}`);
        if (/seat = 0\b/.test(state)) {
          const [, x, y] = state.match(/translation = \{ x = ([^,]+), y = ([^,]+)/).map(Number);
          return { x, y, facing: state.match(/rotation = \{.*?\}/)[0] };
        }
      }
    });
  }
}
