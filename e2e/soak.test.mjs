// Each sample as a server for a long while, with bots that join, lag, leave and are killed.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { run } from "./rig.mjs";

const SECONDS = 60 * Number(process.env.TICKWRIGHT_MINUTES);
assert(SECONDS >= 240, "a soak takes at least 4 minutes");

/** Waves of ships that meet one after another, so that the battle lasts. */
function waves(folder) {
  const wave = (side, nth) => {
    const muster = `{ at = [${(2 * side - 1) * (900 + 2500 * nth)}, 0], size = [100, 300] }`;
    return `[[spawn]]\nclass = "Ship"\ncount = 6\nstate = { side = ${side}, model = "frigate", muster = ${muster} }\n`;
  };
  const terms = `[resources.Terms]\nbattle_time = ${2 * SECONDS}\nbreaking_point = 1\n`;
  const ships = Array.from({ length: SECONDS / 30 }, (_, nth) => wave(0, nth) + wave(1, nth));
  writeFileSync(join(folder, "soak.toml"), `name = "waves"\ntick_rate = 20\n${terms}${ships.join("")}`);
  return ["--level", join(folder, "soak.toml")];
}

/** The court, over and over. */
function rematches(folder) {
  cpSync(new URL("../games/arena/assets", import.meta.url), folder, { recursive: true });
  writeFileSync(join(folder, "soak.toml"), readFileSync(join(folder, "court.toml"), "utf8").replace("ramps.toml", "soak.toml"));
  return ["--level", join(folder, "soak.toml")];
}

const kilobytes = ({ child }) => Number(readFileSync(`/proc/${child.pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1]);
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

async function soak(t, game, sync, level = () => []) {
  const folder = mkdtempSync(join(tmpdir(), "tickwright-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const server = run(t, game, ["serve", "--sync", sync, "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--json", ...level(folder)]);
  const { join: address, metrics } = JSON.parse(await server.firstLine());
  const guest = (...args) => run(t, game, ["join", address, "--headless", "--json", ...args]);

  const [watcher, sizes] = [guest("--spectate"), []];
  let visits = 0;
  for (const start = Date.now(); Date.now() - start < 1000 * SECONDS; visits++) {
    const visitor = guest("--lag", `${[0, 80, 250][visits % 3]}`, "--loss", `${[0, 2, 10, 5][visits % 4]}`);
    // A seat is kept for 40 seconds after a kill, and `skirmish` has two.
    await sleep(20_000);
    [server, watcher, visitor].forEach((program) => program.isAlive());
    sizes.push([server, watcher].map(kilobytes));
    visitor.child.kill(visits % 5 === 4 ? "SIGKILL" : "SIGTERM");
    assert.equal((await visitor.exit) ?? 0, 0, visitor.log.join("\n"));
  }

  const page = await (await fetch(metrics)).text();
  assert.match(page, /desyncs_total 0$/m);
  const quarter = (nth, who) => median(sizes.slice(((nth - 1) * visits) >> 2, (nth * visits) >> 2).map((pair) => pair[who]));
  for (const [who, name] of ["server", "spectator"].entries()) {
    const [early, late] = [quarter(2, who), quarter(4, who)];
    t.diagnostic(`${visits} visits; the ${name} held ${early} kB in the second quarter, and ${late} kB in the last`);
    assert(late < 1.1 * early, `the ${name} has grown`);
  }
  server.child.kill();
  assert.deepEqual([await server.exit, await watcher.exit], [0, 0]);
}

describe("a soak", { concurrency: true }, () => {
  for (const sync of ["state", "inputs"]) {
    test(`skirmish, with --sync ${sync}`, (t) => soak(t, "skirmish", sync, waves));
    test(`arena, with --sync ${sync}`, (t) => soak(t, "arena", sync, rematches));
  }
  test("voyage", (t) => soak(t, "voyage", "inputs"));
});
