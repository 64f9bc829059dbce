// A game in Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { Shown, programs, start, until } from "./rig.mjs";

const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--autoplay-policy=document-user-activation-required",
];

/** These two take a machine of `internet.mjs` to run on, in place of this one. */
export async function launch(t, machine) {
  let executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  if (machine) {
    const folder = mkdtempSync(join(tmpdir(), "tickwright-"));
    t.after(() => rmSync(folder, { recursive: true, force: true }));
    const script = `#!/bin/sh\nexec ${machine.enter.join(" ")} "${executablePath}" "$@"\n`;
    executablePath = join(folder, "chromium");
    writeFileSync(executablePath, script, { mode: 0o755 });
  }
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  t.after(() => browser.close());
  return browser;
}

/** Has `tickwright web` make a game's site and serve it, and gives its address. */
export async function serveSite(t, game, machine = { start }) {
  const site = mkdtempSync(join(tmpdir(), "tickwright-site-"));
  const folder = fileURLToPath(new URL(`../games/${game}`, import.meta.url));
  const module = join(process.env.TICKWRIGHT_MODULES, `${game}.wasm`);
  const server = machine.start(t, join(programs, "tickwright"), ["web", "--module", module, "--out", site, "--port", "0", "--json"], {}, folder);
  t.after(() => rmSync(site, { recursive: true, force: true }));
  return JSON.parse(await server.firstLine()).url;
}

export class Tab extends Shown {
  static async open(t, browser, url, prepare = () => {}, device = { viewport: { width: 480, height: 480 } }) {
    const own = new this();
    own.page = await browser.newPage(device);
    own.page.setDefaultTimeout(120_000);
    own.errors = [];
    own.page.on("pageerror", (error) => own.errors.push(error.message));
    t.after(() => own.page.close());
    await prepare(own.page);
    await own.page.goto(url);
    return own;
  }

  async command(line) {
    await until("the game to start", async () => {
      assert.match(await this.status(), /^(Loading|Starting|$)/);
      return this.page.evaluate(() => typeof tickwright === "function");
    });
    return this.page.evaluate((line) => tickwright(line), line);
  }

  frames = () => this.page.evaluate(async () => [await new Promise(requestAnimationFrame), await new Promise(requestAnimationFrame)]);
  move = ({ x, y }) => this.page.mouse.move(x, y);
  status = () => this.page.textContent("#tickwright-status");
  says = (where, words) => until(`the page to say ${words}`, async () => words.test(await this.page.textContent(`#tickwright-${where}`)));
  drawsThrough = (backend) => until(backend, async () => new RegExp(`[1-9]\\d* instances.* through ${backend}$`).test(await this.command("drawn")));

  async button(button, isDown) {
    if (isDown !== false) await this.page.mouse.down({ button });
    if (isDown !== true) await this.page.mouse.up({ button });
  }

  /** It takes the names that X has, as a window does. */
  async key(...names) {
    for (const name of names) await this.page.keyboard.press({ Return: "Enter", space: "Space" }[name] ?? name);
    await this.frames();
  }

  /** Pastes over what the field has. */
  async type(text) {
    await this.key("Control+a");
    await this.page.evaluate((text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text", text);
      dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }, text);
    await this.frames();
  }

  picture = async (clip) => PNG.sync.read(await this.page.screenshot({ clip, timeout: 120_000 })).data;

  /** What share of the page is sky, and what share is grass. */
  async scenery() {
    const data = await this.picture();
    const counts = { sky: 0, grass: 0 };
    for (let at = 0; at < data.length; at += 4) {
      const [red, green, blue] = data.subarray(at);
      counts.sky += (4 * (blue > 200 && blue > red + 25)) / data.length;
      counts.grass += (4 * (green > 1.4 * red && green > 1.4 * blue)) / data.length;
    }
    return counts;
  }
}

export const withoutWebGpu = (page) => page.addInitScript(() => delete Navigator.prototype.gpu);

/** Enough to tell pixels from points. A real phone's 3 takes four times as long to draw in software. */
const PIXEL_RATIO = 1.5;

/** A tab with a touch screen. Its places are in points, as the page's are. */
export class Phone extends Tab {
  static async at(t, browser, url, prepare = withoutWebGpu) {
    const device = { viewport: { width: 360, height: 640 }, deviceScaleFactor: PIXEL_RATIO, isMobile: true, hasTouch: true };
    const own = await this.open(t, browser, url, prepare, device);
    own.session = await own.page.context().newCDPSession(own.page);
    return own;
  }

  async texts() {
    return (await super.texts()).map(({ x, y, text }) => ({ x: x / PIXEL_RATIO, y: y / PIXEL_RATIO, text }));
  }

  /** A frame that falls within a tap can be so slow that it is a long press, so it taps until that has worked. */
  async tap(wanted, hasWorked) {
    const { x, y } = await this.find(wanted);
    await until(`a tap on ${wanted} to work`, async () => {
      await this.page.touchscreen.tap(x, y);
      await this.frames();
      return hasWorked();
    });
  }

  /** It takes all of the fingers that are down. */
  async touch(type, ...fingers) {
    await this.session.send("Input.dispatchTouchEvent", { type, touchPoints: fingers.map(({ x, y }, id) => ({ x, y, id })) });
    await this.frames();
  }
}
