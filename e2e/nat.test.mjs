// Friends at home: matches of `arena` by room code, between machines that are each behind a router.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Internet } from "./internet.mjs";
import { until } from "./rig.mjs";
import { Tab, launch, serveSite, withoutWebGpu } from "./tab.mjs";

const TICKS = 480;

/** Starts a host and its guests, each in a home with a router of the kind given. */
async function gather(internet, [hostsRouter, ...guestsRouters], ticks = TICKS) {
  const common = ["--hub", internet.hubAddress, "--headless", "--json"];
  const hostsHome = await internet.home(hostsRouter);
  const host = hostsHome.run("arena", ["host", "--wait-for", `${guestsRouters.length + 1}`, "--ticks", `${ticks}`, ...common]);
  const { code } = JSON.parse(await host.firstLine());
  const guests = [];
  for (const router of guestsRouters) guests.push((await internet.home(router)).run("arena", ["join", code.toLowerCase(), ...common]));
  return { code, host, hostsHome, guests };
}

/** Waits for the players to finish with one hash, and gives their summaries. */
async function finish(players, ticks = TICKS) {
  const logs = () => players.map(({ log }) => log.join("\n")).join("\n--\n");
  await until(() => `the match to end:\n${logs()}`, () => players.every(({ child }) => child.exitCode !== null));
  for (const player of players) assert.equal(await player.exit, 0, logs());
  const summaries = players.map(({ out }) => JSON.parse(out.at(-1)));
  for (const { tick, hash, desyncs } of summaries) assert.deepEqual([tick, hash, desyncs], [ticks, summaries[0].hash, 0]);
  return summaries;
}

for (const [routers, paths] of [
  [["ordinary", "ordinary", "ordinary"], ["direct", "direct"]],
  [["symmetric", "symmetric", "symmetric"], ["relayed", "relayed"]],
  [["no UDP", "no UDP", "no UDP"], ["relayed over TCP", "relayed over TCP"]],
  [["ordinary", "ordinary", "no UDP"], ["direct", "relayed over TCP"]],
]) {
  test(`behind the routers ${routers.join(", ")}, the guests are ${paths.join(", ")}`, async (t) => {
    const internet = await Internet.open(t);
    const { host, guests } = await gather(internet, routers);
    const [, ...summaries] = await finish([host, ...guests]);
    assert.deepEqual(summaries.map(({ path }) => path), paths);
    const { relayed_bytes: relayed } = await internet.stopHub();
    const played = summaries[0].bytes_in + summaries[1].bytes_in;
    assert.equal(relayed < played / 2, paths[1] === "direct", `${relayed} bytes were relayed, and ${played} played`);
  });
}

for (const [fate, router, strike] of [
  ["is killed", "ordinary", ({ host }) => host.child.kill("SIGKILL")],
  ["leaves", "no UDP", ({ host }) => host.child.kill("SIGINT")],
  ["is unplugged", "symmetric", ({ hostsHome }) => hostsHome.unplug()],
]) {
  test(`when the host ${fate} behind the router ${router}, the guests finish the match`, async (t) => {
    const internet = await Internet.open(t);
    const room = await gather(internet, [router, router, router]);
    await until("both guests", () => room.host.log.filter((line) => line.includes("in the seats")).length === 3);
    await sleep(3000);
    strike(room);
    const summaries = await finish(room.guests);
    assert.deepEqual(summaries.map(({ code, migrations }) => [code, migrations]), [[room.code, 1], [room.code, 1]]);
    assert.deepEqual(summaries.map(({ seat }) => seat).sort(), [1, 2]);
    assert.equal(summaries.filter(({ host }) => host).length, 1);
  });
}

test("a browser behind a router", async (t) => {
  async function openTab(t, internet, router, query) {
    const home = await internet.home(router);
    const [url, browser] = await Promise.all([serveSite(t, "arena", home), launch(t, home)]);
    const address = `${url}?name=Ada&hub=${encodeURIComponent(internet.hubAddress)}${query}`;
    return Tab.open(t, browser, address, withoutWebGpu);
  }

  for (const [router, path] of [["ordinary", "direct"], ["symmetric", "relayed"]]) {
    await t.test(`hosts a native guest, who is ${path}, and who takes over when the tab is closed`, async (t) => {
      const internet = await Internet.open(t);
      const tab = await openTab(t, internet, router, "");
      await tab.click("Host");
      const { text: code } = await tab.find(/^[A-Z2-9]{6}$/);
      const guest = (await internet.home(router)).run("arena", ["join", code, "--hub", internet.hubAddress, "--name", "Bob", "--headless", "--json"]);
      await tab.find("Bob");
      await tab.click("Start");
      await tab.ticks(120);
      await tab.page.close();
      await until(() => `it to take over:\n${guest.log.join("\n")}`, () => guest.log.some((line) => line.includes("this machine is now the host")));
      await sleep(1000);
      guest.child.kill("SIGINT");
      assert.equal(await guest.exit, 0, guest.log.join("\n"));
      const summary = JSON.parse(guest.out.at(-1));
      assert.deepEqual([summary.path, summary.desyncs, summary.seat, summary.host], [path, 0, 1, true]);
      assert(summary.tick > 120 && tab.errors.every((error) => /pointer ?lock/i.test(error)), `${tab.errors}`);
    });
  }

  await t.test("joins by a link with UDP blocked, and finishes with the host's hash", async (t) => {
    const internet = await Internet.open(t);
    const host = (await internet.home("ordinary")).run("arena", ["host", "--wait-for", "2", "--ticks", `${TICKS}`, "--hub", internet.hubAddress, "--headless", "--json"]);
    const { code } = JSON.parse(await host.firstLine());
    const tab = await openTab(t, internet, "no UDP", `&join=${code}`);
    const [{ hash }] = await finish([host]);
    await tab.find("The match has ended");
    assert.equal(await tab.command("hash"), `at tick ${TICKS} the hash is ${hash}`);
  });
});
