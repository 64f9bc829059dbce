// Players of `arena` with a hub on loopback: two friends and a stranger at the menus of real windows, and quick matches.

import assert from "node:assert/strict";
import { test } from "node:test";
import { run, until } from "./rig.mjs";
import { Windowed } from "./window.mjs";

const CODE = /^[A-Z2-9]{6}$/;
const SMALL = "480x640";

async function startHub(t) {
  const hub = run(t, "tickwright", ["hub", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--json"]);
  return JSON.parse(await hub.firstLine());
}

async function enter(player, field, text) {
  await player.click(field);
  await player.type(text);
  await player.key("Return");
}

/** The seat that a lobby shows beside a name. */
async function seatOf(player, name) {
  const { y } = await player.find(name);
  return (await player.texts()).find((other) => Math.abs(other.y - y) < 4 && /^\d+$/.test(other.text))?.text;
}

test("friends host, join, talk, kick, save and resume from the menu", async (t) => {
  const { hub } = await startHub(t);
  const open = (name) => Windowed.open(t, "arena", ["--hub", hub, "--name", name], {}, SMALL);
  const [ada, bob] = [await open("Ada"), await open("Bob")];
  let code;

  await t.test("a wrong code is explained", async () => {
    await enter(bob, "A room's code", "ccc ccc");
    await bob.find(/no room has the code CCCCCC/i);
    await bob.click("Leave");
  });

  await t.test("one reads out the code and the other types it", async () => {
    await ada.click("List the room for anyone");
    await ada.click("Host");
    code = (await ada.find(CODE)).text;
    // The stranger comes first, so that Bob's seat is not the first that is free when the match is resumed.
    const stranger = run(t, "arena", ["join", "--quick", "--hub", hub, "--name", "<b>Eve", "--headless"]);
    await ada.find("<b>Eve");
    await enter(bob, "CCCCCC", code.toLowerCase());
    assert.equal(await seatOf(bob, "Bob"), "3");

    const { y } = await ada.find("<b>Eve");
    await ada.click((await ada.texts()).find((other) => other.text === "Kick" && Math.abs(other.y - y) < 4));
    assert.notEqual(await stranger.exit, 0);
    assert.match(stranger.log.join("\n"), /the host has removed you/);
  });

  await t.test("they talk, and start when ready", async () => {
    await enter(bob, "Say something", "hello <i>there");
    await ada.find("Bob: hello <i>there");
    await bob.click("Ready");
    await ada.find("ready");
    await ada.find(/^\d+ ms$/);
    await ada.click("Start");
    await bob.ticks(30);
  });

  await t.test("the host saves and leaves, and the guest carries on under the same code", async () => {
    await ada.key("Escape");
    await ada.click("Save match");
    await ada.find(/Saved/);
    await ada.click("Leave");
    await until("Bob to take over", () => bob.program.log.some((line) => line.includes("this machine is now the host")));
    await bob.ticks(30);
    await bob.key("Escape");
    await bob.find(code);
    await bob.click("Leave");
  });

  await t.test("the match is resumed and found in the list, with everyone in their own seat", async () => {
    await ada.click("Resume match");
    await ada.find("away");
    await bob.click("Find a room");
    await bob.click(/^Ada/);
    await bob.find("Ready");
    await until("Bob to be back", async () => !(await ada.shows(/^away$/)));
    assert.deepEqual([await seatOf(bob, "Ada"), await seatOf(bob, "Bob")], ["1", "3"]);
    await ada.click("Start");
    await bob.ticks(30);
  });
});

test("quick matches that come at once all go to a fresh server that has registered", async (t) => {
  const hub = await startHub(t);
  const server = run(t, "arena", ["serve", "--matches", "1", "--listen", "127.0.0.1:0", "--hub", hub.hub, "--json"]);
  await server.firstLine();
  await until("it to register", async () => /hub_servers 1/.test(await (await fetch(hub.metrics)).text()));
  const players = [1, 2, 3].map(() => run(t, "arena", ["join", "--quick", "--hub", hub.hub, "--headless", "--json"]));
  await until("three players", () => server.log.filter((line) => line.includes("in the seats")).length === 3);
  server.child.kill("SIGINT");
  for (const player of players) assert.equal(await player.exit, 0, player.log.join("\n"));
});

test("options that would be ignored are refused", async (t) => {
  for (const [line, words] of [
    ["host --relay --headless", /needs a hub/],
    ["host --relay --hub 127.0.0.1:9 --listen 0 --headless", /no --listen/],
    ["join 127.0.0.1:9 --relay --headless", /needs a code/],
    ["serve --hub-secret secret.txt", /--hub/],
  ]) {
    const program = run(t, "arena", line.split(" "));
    assert.equal(await program.exit, 2, line);
    assert.match(program.log.join("\n"), words);
  }
});
