import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";

function findChromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const path = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
  if (!path) throw new Error("put chromium on PATH, or set CHROMIUM to the browser's path");
  return path;
}

/**
 * Returns a function that opens a page with its own cookies. A test fails if its page throws, logs an error (as a
 * breach of its content security policy does), lacks a file, opens a dialog or asks another host.
 */
export async function startBrowser() {
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  afterAll(() => browser.close());

  return async (options: BrowserContextOptions = {}) => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      // Tests ask for missing pages, and make requests fail.
      if (message.type() === "error" && !message.text().startsWith("Failed to load")) faults.push(message.text());
    });
    page.on("response", (response) => {
      const isFile = !["document", "fetch"].includes(response.request().resourceType());
      if (isFile && response.status() >= 400) faults.push(`${response.status()}: ${response.url()}`);
    });
    page.on("dialog", (dialog) => {
      faults.push(`dialog: ${dialog.message()}`);
      void dialog.dismiss();
    });
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => {
        faults.push(`request: ${route.request().url()}`);
        return route.abort();
      },
    );
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    return page;
  };
}
