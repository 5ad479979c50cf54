import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { build, preview } from "vite";
import { afterAll, vi } from "vitest";
import { startBrowser } from "./browser";
import { startRepute } from "./repute";

/** Serves the production build on another origin than the API, as a team would deploy it. */
export async function startApp() {
  const repute = await startRepute();
  const newPage = await startBrowser();

  const outDir = mkdtempSync(join(tmpdir(), "repute-web-"));
  vi.stubEnv("VITE_REPUTE_URL", repute.url);
  vi.stubEnv("NODE_ENV", "production");
  await build({ logLevel: "error", build: { outDir } });
  const site = await preview({ logLevel: "error", build: { outDir }, preview: { host: "127.0.0.1", port: 0 } });
  const [home = ""] = site.resolvedUrls?.local ?? [];
  afterAll(async () => {
    await site.close();
    rmSync(outDir, { recursive: true });
  });

  /** Opens a page that does not poll, as it claims to be hidden. So whatever changes on it came by subscription. */
  async function open(route: string, viewport?: { width: number; height: number }) {
    const page = await newPage(viewport && { viewport });
    await page.addInitScript(() => Object.defineProperty(document, "hidden", { value: true }));
    await page.goto(`${home}#${route}`);
    return page;
  }
  return { repute, newPage, home, open };
}

/** The handles that a page lists. */
export const listed = async (page: Page) =>
  (await page.locator(".who small").allInnerTexts()).map((text) => text.slice(1));

/** Types into the form that has this button, and submits it. */
export async function submit(page: Page, action: string, text: string) {
  const button = page.getByRole("button", { name: action });
  await page.locator("form", { has: button }).getByRole("textbox").fill(text);
  await button.click();
}
