// The games in a real window, under Xvfb, with real key and mouse events.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import { run, until } from "./rig.mjs";
import { Windowed, display } from "./window.mjs";

test("skirmish is played from its menu to its result", async (t) => {
  const game = await Windowed.open(t, "skirmish");
  await game.click("Player");
  await game.type("<b>Ada</b>");
  await game.click("Duel");
  await game.click("Play");
  await game.find(/^<b>Ada<\/b> \(you\): \d+ ships/);

  // The carrier's bow, far from its middle.
  await game.click({ x: 90, y: 299 });
  await game.find("1 selected");
  await game.drag({ x: 10, y: 130 }, { x: 440, y: 430 });
  await game.find("9 selected");
  await game.click({ x: 300, y: 200 }, "right");
  await until("the order", async () => /Course = \{ Advance/.test(await game.command("inspect west-flagship")));
  await game.key("h");
  await until("the next order", async () => /Course = "Hold"/.test(await game.command("inspect west-flagship")));

  await game.key("space", "l");
  await until("the fighters that are launched to be selected too", async () => {
    const shown = (await game.texts()).map(({ text }) => text).join("\n");
    return Number(shown.match(/(\d+) selected/)?.[1]) > 9;
  });

  await game.key("Escape");
  await game.find("Paused");
  const paused = await game.command("hash");
  await game.key("F5");
  await until("the save", () => readdirSync(game.program.home, { recursive: true }).some((path) => /quick\.\w+$/.test(path)));
  assert.equal(await game.command("hash"), paused);
  await game.click("Resume");
  await game.ticks(20);
  await game.command("slow 0");
  await game.key("F9");
  await until("the save to load", async () => (await game.command("hash")) === paused);
  await game.command("slow 1");

  await game.click("Surrender");
  await game.click("Yes, give up");
  await game.click("Go on (Enter)");
  await game.find("Play again");
  await game.find(/^Blue wins/);
  await game.quit();
  assert.match(JSON.parse(game.program.out[0]).outcome, /^Blue wins.*<b>Ada<\/b> has/);
});

test("a key is changed from the menu, works, is shown, and is kept for the next run", async (t) => {
  const game = await Windowed.open(t, "skirmish");
  await game.click("Controls");
  await game.click("Space");
  await game.find(/^Press a key/);
  await game.key("g");
  await game.find("G");
  await game.click("Back");
  await game.click("Duel");
  await game.click("Play");
  await game.find("select all");
  await game.key("g");
  await game.find(/^\d+ selected/);
  await game.key("Escape");
  await game.quit();

  const again = await Windowed.open(t, "skirmish", ["--level", "duel.toml"], { XDG_DATA_HOME: game.program.home });
  await again.find("G");
  await again.key("Escape");
  await again.click("Controls");
  await again.click("Reset to defaults");
  await again.find("Space");
  await again.click("Back");
  await again.quit();
});

test("what is saved is the match that the window opened with, though another follows", async (t) => {
  const game = await Windowed.open(t, "skirmish", ["--level", "duel.toml", "--save", "first.save"]);
  await game.ticks(30);
  await game.key("Escape");
  await game.find("Paused");
  const left = await game.command("hash");
  await game.click("Leave");
  await game.click("Play");
  await game.find(/\(you\): \d+ ships/);
  await game.key("Escape");
  await game.quit();
  assert(left.includes(JSON.parse(game.program.out[0]).hash), left);
});

test("the timeline is dragged back, a field is edited, and the game and its recording go on", async (t) => {
  const game = await Windowed.open(t, "skirmish", ["--level", "duel.toml", "--record", "own.replay"]);
  await game.ticks(60);
  await game.key("F1");
  await game.click("Pause");
  const [last, { x, y }] = [await game.tick(), await game.find(/^tick /)];
  await game.drag({ x: 490, y }, { x: x + 120, y });
  const tick = await game.tick();
  assert(tick > 0 && tick < last / 2, `${tick} of ${last}`);

  await game.click(/^west-flagship {2}Carrier$/);
  const damage = await game.find("Damage");
  await game.click((await game.texts()).find((own) => Math.abs(own.y - damage.y) < 5 && own.x > damage.x));
  await game.type("77");
  await game.key("Return");
  await game.click("Play on");
  await game.ticks(5);
  assert.match(await game.command("inspect west-flagship"), /Damage = 77/);
  await game.click("Damage");
  await game.find(`Damage was last changed in tick ${tick}, by an edit, from 0 to 77.`);

  await game.key("F1", "Escape");
  await game.quit();
  const replay = run(t, "skirmish", ["replay", join(game.program.home, "own.replay"), "--headless", "--json"]);
  assert.equal(await replay.exit, 0);
  assert.equal(JSON.parse(replay.out[0]).hash, JSON.parse(game.program.out[0]).hash);
});

test("arena is hosted from its menu, joined, and played with keys and the mouse", async (t) => {
  const game = await Windowed.open(t, "arena");
  await game.click("Host");
  const address = (await game.find(/^https:\/\/127\.0\.0\.1:/)).text;
  const guest = run(t, "arena", ["join", address, "--headless", "--json"]);
  await until("the guest", () => game.program.log.some((line) => line.includes("in the seats [1]")));
  await game.click("Start");

  const before = await game.runner();
  await game.x("keydown", "w");
  await until("the runner to run", async () => (await game.runner()).x > before.x + 1);
  await game.x("keyup", "w");
  const { facing } = await game.runner();
  await game.x("mousemove_relative", "200", "0");
  await until("the runner to turn", async () => (await game.runner()).facing !== facing);

  // Longer than a silent server keeps its clients.
  await game.command("pause");
  await sleep(3000);
  const paused = await game.tick();
  await sleep(9000);
  assert.equal(await game.tick(), paused);
  await game.command("resume");
  await game.ticks(10);
  assert.doesNotMatch([...game.program.log, ...guest.log].join("\n"), /was dropped|was lost/);

  await game.key("F1");
  await game.click("Network");
  await game.find(/ms round trip/);
  await game.key("F1", "Escape");
  await game.click("Leave");
  await game.find("ARENA");
  assert.equal(await guest.exit, 0, guest.log.join("\n"));
  await game.quit();
});

test("voyage lifts off, plans on the map, warps, and walks and builds on the Moon", async (t) => {
  const game = await Windowed.open(t, "voyage");
  await game.click("From the Moon");
  await game.click("Play");
  await game.find("The ship is on its pad on Moon");
  // Keys that come within one tick are all taken as the pilot was before it.
  const press = async (...names) => {
    for (const name of names) await game.key(name).then(() => game.ticks(2));
  };
  await press("f", "b");
  const newest = async () => (await game.command("list")).match(/^\d+/gm).at(-1);
  await until("the hut", async () => /hut 0\.0/.test(await game.command(`inspect ${await newest()}`)));
  await press("f", "z");
  await game.find("The ship is flying near Moon");
  await press("period", "period", "period");
  await game.find("Warp 100");
  await game.find(/^\d{3,} km$/);
  await game.key("x", "m");
  await game.find("The ship is coasting near Moon");
  await game.click("Plan a burn");
  await game.find("Drop it");
  await game.key("Escape");
  await game.quit();
  assert.equal(JSON.parse(game.program.out[0]).outcome, "ship 0 is coasting near Moon");
});

test("the surface follows the window and its pixel ratio, and a game that is hidden goes on", async (t) => {
  const game = await Windowed.open(t, "skirmish", ["--level", "duel.toml", "--backend", "gl"], { WINIT_X11_SCALE_FACTOR: "0.5" });
  const size = (wanted) => until(wanted, async () => (await game.command("drawn")).endsWith(`${wanted} through gl`));
  await size("450 by 300");
  for (const [width, height] of [["1", "1"], ["640", "480"]]) {
    await game.x("windowsize", game.id, width, height);
    await size(`${width} by ${height}`);
  }
  await game.x("windowunmap", "--sync", game.id);
  await game.ticks(10);
  await game.x("windowmap", "--sync", game.id);
  await game.find(/\(you\)/);
});

test("a hundred thousand ships take no more draw calls than a few dozen", async (t) => {
  const calls = [];
  for (const [level, ships] of [["duel.toml", 10], ["armada.toml", 10_000]]) {
    const game = await Windowed.open(t, "skirmish", ["--level", level]);
    await game.command("pause");
    const drawn = async () => (await game.command("drawn")).match(/(\d+) calls, \d+ triangles, (\d+) instances/m);
    await game.move({ x: 450, y: 300 });
    // The wheel takes the camera out.
    await until(`${ships} ships to be in view`, async () => (await drawn())[2] > ships || game.x("click", "5").then(() => false));
    const [, own] = await drawn();
    calls.push(own);
    game.program.child.kill();
  }
  assert.deepEqual(calls, ["4", "4"]);
});

test("a screenshot is of the very run that --headless gives", async (t) => {
  for (const [name, ...args] of [["skirmish", "--ticks", "150"], ["arena", "--ticks", "100"], ["delve", "--level", "throne", "--ticks", "300"], ["voyage", "--ticks", "16000000"]]) {
    const ways = [["--headless"], ["--screenshot", "own.png", "--size", "320x200"]];
    const [plain, drawn] = ways.map((way) => run(t, name, [...args, ...way, "--json"]));
    assert.deepEqual([await plain.exit, await drawn.exit], [0, 0], drawn.log.join("\n"));
    assert.equal(JSON.parse(drawn.out[0]).hash, JSON.parse(plain.out[0]).hash);
    const { width, height, data } = PNG.sync.read(readFileSync(join(drawn.home, "own.png")));
    assert(width === 320 && height === 200 && new Set(new Uint32Array(data.buffer, data.byteOffset, width * height)).size > 200);
  }
});

test("with no display it says so and plays, and with no driver it says so and stops", async (t) => {
  const blind = run(t, "skirmish", ["--ticks", "5", "--json"]);
  assert.equal(await blind.exit, 0);
  assert.match(blind.log[0], /^There is no display \(.*DISPLAY.*\), so bots play headless\.$/);
  assert.equal(JSON.parse(blind.out[0]).tick, 5);

  const env = { ...(await display(t)), VK_DRIVER_FILES: "/none", VK_ICD_FILENAMES: "/none", __EGL_VENDOR_LIBRARY_FILENAMES: "/none" };
  for (const [args, words] of [[[], /nothing to draw with[^]*--headless/], [["--backend", "vulkan"], /`vulkan` cannot start/], [["--backend", "metal"], /`metal` cannot start/]]) {
    const game = run(t, "skirmish", args, env);
    assert.equal(await game.exit, 2);
    assert.match(game.log.join("\n"), words);
  }
});
