// The games in Chromium, as `tickwright web` serves them. `skirmish` is in `clients.test.mjs`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run, until } from "./rig.mjs";
import { Tab, launch, serveSite, withoutWebGpu } from "./tab.mjs";

const withSilentProbe = (page) =>
  page.addInitScript(() => {
    const ask = GPU.prototype.requestAdapter;
    GPU.prototype.requestAdapter = () => new Promise((answer) => (window.answerLate = () => answer(ask.call(navigator.gpu))));
  });

test("arena in a browser", async (t) => {
  const [url, browser] = await Promise.all([serveSite(t, "arena"), launch(t)]);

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
    ["the loss is no share", "?loss=100&join=CCCCCC", undefined, /`loss` is a whole number up to 99/],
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

test("voyage in a browser lifts off and warps", async (t) => {
  const [url, browser] = await Promise.all([serveSite(t, "voyage"), launch(t)]);
  const tab = await Tab.open(t, browser, url, withoutWebGpu);
  await tab.click("From the Moon");
  await tab.click("Play");
  await tab.find("The ship is on its pad on Moon");
  await tab.drawsThrough("webgl2");
  await tab.key("z");
  await tab.find("The ship is flying near Moon");
  for (const key of "...") await tab.key(key).then(() => tab.ticks(2));
  await tab.find("Warp 100");
  assert.deepEqual(tab.errors, []);
});

test("delve in a browser", async (t) => {
  const [url, browser] = await Promise.all([serveSite(t, "delve"), launch(t)]);

  await t.test("goes from the camp down to the first floor", async (t) => {
    const tab = await Tab.open(t, browser, url, withoutWebGpu);
    await tab.click("Play");
    await tab.find("Gather at the stairs when all are ready");
    await tab.page.keyboard.down("w");
    await tab.find("Stand by the first brazier until it burns");
    await tab.page.keyboard.up("w");
    const data = await tab.picture();
    assert(new Set(new Uint32Array(data.buffer, data.byteOffset, data.length / 4)).size > 200);
    assert.deepEqual(tab.errors, []);
  });

  await t.test("joins by a room's code over a bad link, and is taken down the stairs", async (t) => {
    const { hub } = JSON.parse(await run(t, "tickwright", ["hub", "--listen", "127.0.0.1:0", "--json"]).firstLine());
    const host = run(t, "delve", ["host", "--hub", hub, "--sync", "inputs", "--wait-for", "2", "--headless", "--json"]);
    const { code } = JSON.parse(await host.firstLine());
    const address = `${url}?bot&lag=120&loss=5&hub=${encodeURIComponent(hub)}&join=${code}`;
    const tab = await Tab.open(t, browser, address, withoutWebGpu, { viewport: { width: 320, height: 240 } });
    await tab.find(/^Floor 1: The Crypt · \d+ foes/);
    host.child.kill("SIGINT");
    assert.equal(await host.exit, 0, host.log.join("\n"));
    assert.equal(JSON.parse(host.out.at(-1)).desyncs, 0);
    assert.deepEqual(tab.errors, []);
  });
});
