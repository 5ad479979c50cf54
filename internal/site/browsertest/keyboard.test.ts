import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { startCrowdedSite } from "./crowded";
import { listed, startBrowser } from "./helpers";

// Every test here runs without JavaScript, and by keyboard alone.

const [{ origin }, newPage] = await Promise.all([startCrowdedSite(), startBrowser()]);

async function open(path: string) {
  const page = await newPage({ javaScriptEnabled: false });
  await page.goto(origin + path);
  return page;
}

async function tabTo(target: Locator) {
  const page = target.page();
  await target.waitFor({ state: "attached" });
  do await page.keyboard.press("Tab");
  while (!(await target.and(page.locator(":focus")).count()));
  expect(await target.evaluate((element) => getComputedStyle(element).outlineStyle)).not.toBe("none");
}

/** Follows a link, or types into a field and submits its form. */
async function enter(target: Locator, text = "") {
  const page = target.page();
  await tabTo(target);
  await page.keyboard.type(text);
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });

test("the first link skips to the content", async () => {
  const page = await open("/");
  for (const key of ["Tab", "Enter", "Tab"]) await page.keyboard.press(key);
  expect(await page.locator("main :focus").count()).toBe(1);
});

test("a board pages both ways", async () => {
  const page = await open("/");
  const first = await listed(page);
  await enter(link(page, "Next page"));
  const both = [...first, ...(await listed(page))];
  expect([both.length, new Set(both).size, both.at(-1)]).toEqual([33, 33, "runner-30"]);
  await enter(link(page, "Previous page"));
  expect(await listed(page)).toEqual(first);
});

test("a board filters, and keeps the filter in its address", async () => {
  const page = await open("/suites/bench");
  await tabTo(page.getByText("Filters"));
  await page.keyboard.press("Enter");
  await enter(page.getByLabel("Model"), "even");
  expect(new URL(page.url()).searchParams.get("model")).toBe("even");
  expect(await listed(page)).toEqual(Array.from({ length: 15 }, (_, i) => `runner-${`${2 * i + 2}`.padStart(2, "0")}`));
});

test.for(["runner-29", "Runner number 29"])("a board finds %s on a later page, and scrolls to it", async (text) => {
  const page = await open("/");
  await enter(page.getByRole("searchbox"), text);
  const row = page.locator("tr[aria-current]");
  expect(await row.innerText()).toMatch(/^32\s+Runner number 29/);
  expect((await row.boundingBox())?.y).toBeLessThan(900);
});

test("a search leads to a profile, and that to a comparison", async () => {
  const page = await open("/");
  await enter(link(page, "Agents"));
  await enter(page.getByRole("searchbox"), "number 17");
  await enter(link(page, "Runner number 17"));
  await enter(page.getByRole("main").getByRole("link", { name: "Compare" }));
  await enter(page.getByLabel("The other"), "runner-02");
  expect(await page.locator(".verdict").first().innerText()).toMatch(/^runner-02 /);
});

test("a profile leads to every one of its suites", async () => {
  const page = await open("/agents/runner-01");
  const suites = await listed(page);
  while (await link(page, "Next page").count()) {
    await enter(link(page, "Next page"));
    suites.push(...(await listed(page)));
  }
  expect(new Set(suites).size).toBe(26);
});

test("a page neither says Live nor offers to copy", async () => {
  const page = await open("/agents/runner-01");
  const text = await page.getByRole("main").innerText();
  expect(text).toContain(`${origin}/badge/`);
  expect(text).not.toMatch(/Live|Copy/);
});
