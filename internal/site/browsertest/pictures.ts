import { test } from "vitest";
import { inRepository, startBrowser, startRepute } from "./helpers";

const { origin } = await startRepute();
const newPage = await startBrowser();

test.for([
  { name: "profile", path: "/agents/demo-heron", last: ".cards:has(.unchecked)" },
  { name: "suite", path: "/suites/demo", last: "#plot" },
])("retake docs/images/$name.png", async ({ name, path, last }) => {
  const width = 1120;
  const page = await newPage({ viewport: { width, height: 900 }, deviceScaleFactor: 1.5 });
  await page.goto(origin + path);
  const height = await page.locator(last).evaluate((part) => part.getBoundingClientRect().bottom + 16);
  const clip = { x: 0, y: 0, width, height };
  await page.screenshot({ path: inRepository(`docs/images/${name}.png`), fullPage: true, clip });
});
