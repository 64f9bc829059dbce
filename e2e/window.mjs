// A game in a real window, under Xvfb, with real key and mouse events.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { Shown, run, start, until } from "./rig.mjs";

export async function display(t) {
  const server = start(t, "Xvfb", ["-displayfd", "1", "-screen", "0", "1000x700x24", "-nolisten", "tcp", "-noreset"]);
  return { DISPLAY: `:${await server.firstLine()}` };
}

export class Windowed extends Shown {
  static async open(t, name, args = [], env = {}, size = "900x600") {
    const own = new Windowed();
    own.env = { ...(await display(t)), ...env };
    own.program = run(t, name, [...args, "--console", "--size", size, "--json"], own.env);
    await own.frames();
    own.id = (await own.x("search", "--name", `^${name}$`)).trim();
    await own.x("windowmove", own.id, "0", "0", "windowfocus", "--sync", own.id);
    return own;
  }

  async x(...args) {
    return (await promisify(execFile)("xdotool", args, { env: { ...process.env, ...this.env } })).stdout;
  }

  /** An answer has no end of its own, so it is followed by a question whose answer is known. */
  async command(line) {
    const { child, log, isAlive } = this.program;
    const [first, isEnd] = [log.length, (line) => line.startsWith("the log's level is")];
    child.stdin.write(`${line}\nlog\n`);
    await until(`an answer to ${line}`, () => log.slice(first).some(isEnd) || isAlive());
    return log.slice(first, log.findLastIndex(isEnd)).join("\n");
  }

  /** The console takes one line in a frame. */
  frames = () => this.command("");
  move = ({ x, y }) => this.x("mousemove", `${x}`, `${y}`);
  button = (name, isDown) => this.x({ true: "mousedown", false: "mouseup" }[isDown] ?? "click", name === "left" ? "1" : "3");

  async key(...names) {
    await this.x("key", ...names);
    await this.frames();
  }

  async type(text) {
    await this.key("ctrl+a");
    await this.x("type", text);
    await this.frames();
  }

  async quit() {
    await this.click("Quit").catch(() => {});
    assert.equal(await this.program.exit, 0, this.program.log.join("\n"));
  }
}
