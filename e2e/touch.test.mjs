// `arena` on a phone's page, with fingers and no keys.

import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "./rig.mjs";
import { Phone, launch, serveSite } from "./tab.mjs";

test("arena is played by touch on a phone's page", async (t) => {
  const [url, browser] = await Promise.all([serveSite(t, "arena"), launch(t)]);
  const phone = await Phone.at(t, browser, url);
  // Time stands still, or passes slowly, so that a long frame cannot hide a jump.
  await phone.command("slow 0");

  await phone.tap("Player", () => phone.page.isVisible("input:focus"));
  await until("the field to have the name", async () => (await phone.page.inputValue("input")) === "Player");
  await phone.frames();
  await phone.page.keyboard.insertText("Zoë");
  await phone.key("Return");
  await phone.find("Zoë");
  assert(await phone.page.isHidden("input"));

  await phone.tap("Play", async () => !(await phone.shows(/^Play$/)));
  const [stick, jump] = [await phone.find("run"), await phone.find("jump")];
  assert(!(await phone.shows(/Esc/)));
  await phone.command("step 310");
  await phone.command("resume");
  await phone.find("jump");
  const before = await phone.runner();
  const pushed = { x: stick.x, y: stick.y - 60 };
  await phone.touch("touchStart", stick);
  await phone.touch("touchMove", pushed);
  await phone.touch("touchStart", pushed, jump);
  await phone.command("slow 0.1");
  await until("the runner to run and jump", async () => {
    const now = await phone.runner();
    return now.x > before.x + 0.3 && now.y > before.y + 0.3;
  });
  await phone.touch("touchEnd");

  await phone.page.setViewportSize({ width: 640, height: 360 });
  await until("the controls to move", async () => (await phone.find("jump")).x > 400);
  await phone.tap("Menu", () => phone.shows(/Paused/));
  await phone.tap("Quick save", () => phone.page.evaluate(() => localStorage.length > 0));
  await phone.find("Quick load");
  assert.deepEqual(await phone.page.evaluate(() => [scrollX, scrollY, visualViewport.scale]), [0, 0, 1]);
  assert.deepEqual(phone.errors, []);
});
