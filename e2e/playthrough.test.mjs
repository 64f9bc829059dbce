// Four clients, one of them Chromium, play `delve` from the camp to the king's death. Bots are in their seats.

import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./rig.mjs";
import { Tab, launch, serveSite, withoutWebGpu } from "./tab.mjs";

/** An optimised build. */
const DELVE = process.env.TICKWRIGHT_DELVE;
assert(DELVE, "run this with `cargo xtask playthrough`");
const [LAG, LOSS] = ["120", "5"];
/** It is drawn in software, beside four other programs. */
const SMALL = { viewport: { width: 320, height: 240 } };

for (const sync of ["state", "inputs"]) {
  test(`with --sync ${sync}, ${LAG} ms of lag and ${LOSS}% loss`, { timeout: 60 * 60_000 }, async (t) => {
    const [url, browser] = await Promise.all([serveSite(t, "delve"), launch(t)]);
    const server = start(t, DELVE, ["serve", "--sync", sync, "--listen", "127.0.0.1:0", "--wait-for", "4", "--json"]);
    const address = JSON.parse(await server.firstLine()).join;
    const tab = await Tab.open(t, browser, `${url}?bot&lag=${LAG}&loss=${LOSS}&join=${address}`, withoutWebGpu, SMALL);
    const natives = [1, 2, 3].map(() => start(t, DELVE, ["join", address, "--lag", LAG, "--loss", LOSS, "--headless", "--json"]));

    for (const program of [server, ...natives]) {
      assert.equal(await program.exit, 0, program.log.join("\n"));
      t.diagnostic(program.out.at(-1));
    }
    t.diagnostic(server.log.join("\n"));
    const [judge, ...guests] = [server, ...natives].map((program) => JSON.parse(program.out.at(-1)));
    assert.doesNotMatch(server.log.join("\n"), /was dropped/);
    for (const { outcome, desyncs } of [judge, ...guests]) {
      assert.match(outcome, /^The Bone King is slain/);
      assert.equal(desyncs, 0);
    }
    await tab.find(/^The Bone King is slain/);
    assert.deepEqual(tab.errors, []);
    if (sync === "inputs") {
      assert(guests.every(({ hash }) => hash === judge.hash));
      assert.equal(await tab.command("hash"), `at tick ${judge.tick} the hash is ${judge.hash}`);
    }
  });
}
