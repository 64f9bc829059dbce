// `arena` in Chromium, as `tickwright web` builds and serves it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { Shown, programs, run, start, until } from "./rig.mjs";

const FLAGS = [
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--enable-unsafe-webgpu",
  "--use-webgpu-adapter=swiftshader",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--autoplay-policy=document-user-activation-required",
];

class Tab extends Shown {
  static async open(t, browser, url, prepare = () => {}) {
    const own = new Tab();
    own.page = await browser.newPage({ viewport: { width: 480, height: 480 } });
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

  /** What share of the page is sky, and what share is grass. */
  async scenery() {
    const { data } = PNG.sync.read(await this.page.screenshot({ timeout: 120_000 }));
    const counts = { sky: 0, grass: 0 };
    for (let at = 0; at < data.length; at += 4) {
      const [red, green, blue] = data.subarray(at);
      counts.sky += (4 * (blue > 200 && blue > red + 25)) / data.length;
      counts.grass += (4 * (green > 1.4 * red && green > 1.4 * blue)) / data.length;
    }
    return counts;
  }
}

const withoutWebGpu = (page) => page.addInitScript(() => delete Navigator.prototype.gpu);
const withSilentProbe = (page) =>
  page.addInitScript(() => {
    const ask = GPU.prototype.requestAdapter;
    GPU.prototype.requestAdapter = () => new Promise((answer) => (window.answerLate = () => answer(ask.call(navigator.gpu))));
  });

test("a game in a browser", async (t) => {
  const folder = fileURLToPath(new URL("../games/arena", import.meta.url));
  const server = start(t, join(programs, "tickwright"), ["web", "--port", "0", "--json"], {}, folder);
  const { url, compressed_bytes } = JSON.parse(await server.firstLine());
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: FLAGS });
  t.after(() => browser.close());

  await t.test("is under 5 MB", (t) => {
    t.diagnostic(`${compressed_bytes} bytes with gzip`);
    assert(compressed_bytes < 5e6);
  });

  for (const [backend, prepare] of [["webgpu", () => {}], ["webgl2", withoutWebGpu]]) {
    await t.test(`is played, heard and saved through ${backend}`, async (t) => {
      const tab = await Tab.open(t, browser, url, async (page) => {
        await prepare(page);
        await page.addInitScript(() => {
          const play = AudioBufferSourceNode.prototype.start;
          AudioBufferSourceNode.prototype.start = function (...options) {
            window.isHeard ||= this.context.state === "running" && this.buffer.getChannelData(0).some((sample) => Math.abs(sample) > 0.01);
            play.apply(this, options);
          };
        });
      });
      await tab.drawsThrough(backend);
      // A screenshot takes many seconds, in which a bot could walk up to the camera. So time stands still for it.
      await tab.command("slow 0");
      await tab.click("Play");
      await tab.find("first to 12");
      await tab.command("step 30");
      await tab.frames();
      const { sky, grass } = await tab.scenery();
      assert.equal(await tab.tick(), 30);
      assert(sky > 0.1 && grass > 0.2, `${sky} is sky, and ${grass} grass`);
      await tab.command("slow 1");
      await tab.command("resume");

      const before = await tab.runner();
      await tab.page.keyboard.down("w");
      await until("the runner to run", async () => (await tab.runner()).x > before.x + 1);
      await until("a sound", () => tab.page.keyboard.press("Space").then(() => tab.page.evaluate(() => window.isHeard)));

      await tab.command("pause");
      const saved = await tab.command("hash");
      await tab.page.keyboard.press("F5");
      await until("the save", () => tab.page.evaluate(() => localStorage.length > 0));
      await tab.page.reload();
      await tab.command("slow 0");
      await tab.click("Continue");
      await until("the save to load", async () => (await tab.command("hash")) === saved);
      assert.deepEqual(tab.errors.filter((error) => !/pointer ?lock/i.test(error)), []);
    });
  }

  await t.test("falls back when the probe never answers, and takes no notice of a late answer", async (t) => {
    const tab = await Tab.open(t, browser, url, withSilentProbe);
    await tab.says("notice", /did not say within 3 s/);
    await tab.drawsThrough("webgl2");
    await tab.page.evaluate(() => answerLate());
    await tab.ticks(10);
    await tab.drawsThrough("webgl2");
  });

  await t.test("falls back when WebGPU fails to start", async (t) => {
    const refuse = () => (GPUAdapter.prototype.requestDevice = () => Promise.reject(new Error("out of order")));
    const tab = await Tab.open(t, browser, url, (page) => page.addInitScript(refuse));
    await tab.says("notice", /webgpu is not used/);
    await tab.drawsThrough("webgl2");
  });

  const withNothing = (page) => withoutWebGpu(page).then(() => page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null)));
  const losing = (file) => (page) => page.route(`**/${file}`, (route) => route.fulfill({ status: 404 }));
  for (const [what, query, prepare, words] of [
    ["a forced back end is missing", "?backend=webgpu", withoutWebGpu, /`webgpu` cannot start: it has no adapter/],
    ["a forced back end does not answer", "?backend=webgpu&probe=0.2", withSilentProbe, /`webgpu` cannot start.*0\.2 s/],
    ["there is no adapter", "", withNothing, /nothing to draw with/],
    ["the wait is not positive", "?probe=0", undefined, /finite and above 0/],
    ["the module is not there", "", losing("game_bg.wasm"), /could not be loaded: game_bg.wasm answered 404/],
    ["the script is not there", "", losing("game.js"), /could not be loaded.*game\.js/],
    ["the address has markup, which stays text", "?backend=<img src=x>", undefined, /<img src=x>/],
  ]) {
    await t.test(`says so when ${what}`, async (t) => {
      const tab = await Tab.open(t, browser, url + query, prepare);
      await tab.says("status", words);
      assert.equal(await tab.page.locator("img").count(), 0);
    });
  }

  await t.test("says so when a level is missing, the canvas has no area, or the context is lost", async (t) => {
    const tab = await Tab.open(t, browser, `${url}?backend=webgl2&level=<img src=x>.toml`);
    await tab.says("notice", /<img src=x>\.toml/);
    assert.equal(await tab.page.locator("img").count(), 0);
    const setHeight = (height) => tab.page.evaluate((height) => (document.querySelector("canvas").style.height = height), height);
    await setHeight("0");
    await tab.says("notice", /no area/);
    await setHeight("300px");
    await until("the canvas to grow", async () => /480 by 300/.test(await tab.command("drawn")));
    await tab.page.evaluate(() => document.querySelector("canvas").getContext("webgl2").getExtension("WEBGL_lose_context").loseContext());
    await tab.says("status", /context was lost/);
  });

  await t.test("plays one match with a native client in input sync, to the same hash", async (t) => {
    const server = run(t, "arena", ["serve", "--listen", "127.0.0.1:0", "--sync", "inputs", "--wait-for", "2", "--ticks", "900", "--json"]);
    const address = JSON.parse(await server.firstLine()).join;
    const tab = await Tab.open(t, browser, `${url}?name=Ada&join=${address}`, (page) => page.setViewportSize({ width: 240, height: 200 }));
    await until("the browser to join", () => server.log.some((line) => line.includes("in the seats [0]")));
    await tab.drawsThrough("webgpu");
    const native = run(t, "arena", ["join", address, "--headless", "--json"]);
    await tab.page.focus("canvas");
    await tab.page.keyboard.down("w");
    await until("its runner to run", async () => (await tab.runner())?.x > -12);

    assert.deepEqual([await server.exit, await native.exit], [0, 0], server.log.join("\n"));
    const [judge, rival] = [server.out[1], native.out[0]].map((line) => JSON.parse(line));
    assert.deepEqual([judge.tick, judge.desyncs, rival.hash, rival.desyncs], [900, 0, judge.hash, 0]);
    await tab.find("The match has ended");
    assert.equal(await tab.command("hash"), `at tick 900 the hash is ${judge.hash}`);
  });
});
