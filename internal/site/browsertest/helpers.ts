import axe from "axe-core";
import type { Page } from "playwright-core";

export { startBrowser } from "../../../examples/web/test/browser";
export { inRepository, run, startRepute } from "../../../examples/web/test/repute";

export const phone = { width: 375, height: 667 };

/** The handles that a page's table lists. */
export const listed = (page: Page) =>
  page.locator("tbody a.name").evaluateAll((links) => links.map((link) => link.getAttribute("href")?.split("/").pop()));

/** What axe finds wrong with a page, in light and dark mode. */
export async function violations(page: Page) {
  // The content security policy would refuse a script tag, and the requests that axe makes to preload styles.
  await page.evaluate(axe.source);
  const found: string[] = [];
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const runOnly = colorScheme === "dark" ? ["color-contrast", "link-in-text-block"] : undefined; // The rest is alike.
    const options = JSON.stringify({ preload: false, resultTypes: ["violations"], runOnly });
    const results = await page.evaluate<axe.AxeResults>(`axe.run(${options})`);
    for (const { id, nodes } of results.violations) {
      found.push(...nodes.map(({ html, failureSummary = "" }) => `${colorScheme}, ${id}: ${html} ${failureSummary}`));
    }
  }
  return found;
}
