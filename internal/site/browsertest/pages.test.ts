import { expect, test } from "vitest";
import { longHandle, markup, startCrowdedSite } from "./crowded";
import { phone, startBrowser, startRepute, violations } from "./helpers";

const [demo, crowded, empty, newPage] = await Promise.all([
  startRepute(),
  startCrowdedSite(),
  startRepute([]),
  startBrowser(),
]);
const desktop = { width: 1280, height: 900 };
const sites = { demo, crowded, empty };
type Address = [site: keyof typeof sites, path: string];

async function open([site, path]: Address, viewport = phone) {
  const page = await newPage({ viewport });
  const response = await page.goto(sites[site].origin + path);
  expect(response?.status()).toBe(path.includes("missing") ? 404 : 200);
  return page;
}

test.for<Address>([
  ["demo", "/"],
  ["demo", "/suites/demo"],
  ["demo", "/boards/proven?category=debugging&find=demo-heron"],
  ["demo", "/boards/autonomy?find=demo-k"],
  ["demo", "/agents/demo-heron"],
  ["demo", "/agents/demo-puffin"],
  ["demo", "/owners/demo-alan"],
  ["demo", "/compare?agents=demo-heron,demo-magpie"],
  ["demo", "/methods"],
  ["crowded", "/suites/bench"],
  ["crowded", "/boards"],
  ["crowded", "/boards/usage"],
  ["crowded", "/tasks?suite=bench"],
  ["crowded", `/tasks?suite=bench&agent=${longHandle}`],
  ["crowded", `/agents/${longHandle}`],
  ["crowded", "/agents/rtl"],
  ["crowded", `/search?q=${"w".repeat(60)}`],
  ["crowded", `/compare?agents=${longHandle},idle`],
  ["empty", "/"],
  ["empty", `/agents/missing-${"w".repeat(50)}`],
])("%s %s passes axe, labels its claims and fits the screen", async (address) => {
  const page = await open(address);
  await page.evaluate(() => document.querySelectorAll("details").forEach((details) => (details.open = true)));
  for (const viewport of [phone, desktop]) {
    await page.setViewportSize(viewport);
    const where = `at ${viewport.width} px`;
    expect.soft(await violations(page), where).toEqual([]);
    expect.soft(await page.locator(".claim").evaluateAll(unlabelled), where).toEqual([]);
    expect.soft(await page.evaluate(() => document.documentElement.scrollWidth), where).toBe(viewport.width);
    expect.soft(await page.locator(".card, td, :has(> .label)").evaluateAll(overflowing), where).toEqual([]);
  }
  const origins = (await page.requests()).map((request) => new URL(request.url()).origin);
  expect(new Set(origins)).toEqual(new Set([sites[address[0]].origin]));
});

/** The claims that show no label, and lie in no group of their provenance that shows one within or just before it. */
function unlabelled(claims: Element[]) {
  return claims.flatMap((claim) => {
    const provenance = claim.matches(".verified") ? "verified" : "reported";
    const group = claim.closest(`.all-${provenance}`);
    const labels = [
      claim.querySelector(`.label.${provenance}`),
      group?.querySelector(`:not(.claim) > .label.${provenance}`),
      group?.previousElementSibling?.querySelector(`.legend .label.${provenance}`),
    ];
    return labels.some((label) => label?.checkVisibility()) ? [] : claim.outerHTML;
  });
}

const overflowing = (boxes: Element[]) =>
  boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.textContent.trim().slice(0, 40));

test.for<Address>([
  ["demo", "/"],
  ["demo", "/boards/usage"],
  ["demo", "/suites/demo"],
  ["crowded", "/"],
])("on a phone, the first screen of %s %s has a whole row", async (address) => {
  const row = (await open(address)).locator("tbody tr").first();
  expect(await row.evaluate((tr) => tr.getBoundingClientRect().bottom)).toBeLessThan(phone.height);
});

test("on a phone, a row shows its coverage and cost", async () => {
  const page = await open(["crowded", "/"]);
  expect(await page.getByRole("row", { name: "markup" }).innerText()).toMatch(/12\/12\s+\$40\.00/);
});

test.for<Address>([
  ["demo", "/suites/demo"],
  ["crowded", "/suites/bench"],
])("the names in the plot of %s %s lie inside it, and apart", async (address) => {
  const page = await open(address);
  for (const viewport of [phone, desktop]) {
    await page.setViewportSize(viewport);
    const plot = page.locator(".plot:visible");
    expect(await plot.locator(".dot text").count()).toBeGreaterThan(2);
    expect.soft(await plot.evaluate(collisions), `at ${viewport.width} px`).toEqual([]);
  }
});

function collisions(plot: Element) {
  const frame = plot.getBoundingClientRect();
  const texts = Array.from(plot.querySelectorAll("text"), (text) => [text, text.getBoundingClientRect()] as const);
  return texts.flatMap(([text, a], i) => {
    const slack = 2; // A text's box is taller than its letters.
    const outside = Math.max(frame.left - a.left, a.right - frame.right, frame.top - a.top, a.bottom - frame.bottom);
    if (outside > slack) return `${text.textContent} is cut off`;
    return texts
      .slice(0, i)
      .filter(([, b]) => Math.min(a.right - b.left, b.right - a.left, a.bottom - b.top, b.bottom - a.top) > slack)
      .map(([other]) => `${text.textContent} covers ${other.textContent}`);
  });
}

test("a profile shortens long texts and numbers", async () => {
  const page = await open(["crowded", `/agents/${longHandle}`]);
  expect((await page.locator(".card").first().boundingBox())?.y).toBeLessThan(phone.height);
  expect(await page.getByRole("row", { name: "hours" }).innerText()).toMatch(/\s33\.33\s/);
});

test.for(["/agents/markup", "/suites/bench", "/search?q=markup"])("markup is text on %s", async (path) => {
  const page = await open(["crowded", path]);
  expect(await page.getByRole("main").innerText()).toContain(markup);
  expect(await page.locator("main :is(script, [onerror])").count()).toBe(0);
});

test("right-to-left text does not turn the words after it", async () => {
  const page = await open(["crowded", "/agents/rtl"], desktop);
  const source = page.getByText("Reported by").first();
  const [first = 0, last = 0] = await source.evaluate(({ lastChild }) =>
    [1, 2].map((letter) => {
      const range = new Range();
      if (lastChild) range.setStart(lastChild, letter);
      return range.getBoundingClientRect().x;
    }),
  );
  expect(first).toBeLessThan(last);
});
