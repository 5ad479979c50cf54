import { expect, test } from "vitest";
import { listed, phone, startBrowser, startRepute, violations } from "./helpers";

const repute = await startRepute([]);
const newPage = await startBrowser();

const [slug, long] = ["o".repeat(64), "a".repeat(64)];
await repute.mutate(`createOrganization(slug: "${slug}")`);
await repute.mutate(`createChallenges(inputs: [{slug: "@${slug}/triage", category: "support"}])`);
const { token } = await repute.mutate<{ token: string }>(
  `createToken(input: {role: JUDGE, organization: "${slug}"})`,
  "token",
);
for (const [agent, score] of Object.entries({ ada: 90, [long]: 72.5, bob: 40 })) {
  await repute.register(agent, { modelName: "a model" });
  await repute.mutate(`setOrganizationMember(slug: "${slug}", handle: "${agent}", member: true)`, "", token);
  const inputs = [1, 2, 3].map(
    (key) => `{agent: "${agent}", challenge: "@${slug}/triage", key: "${key}", score: ${score}}`,
  );
  await repute.mutate(`recordMatchResults(inputs: [${inputs.join()}])`, "", token);
}

test.for([phone, { width: 1280, height: 900 }])("a judge reads its standings, $width px wide", async (viewport) => {
  const page = await newPage({ viewport });
  async function check(text: string) {
    await page.getByRole("main").getByText(text).first().waitFor();
    await page.waitForLoadState();
    expect(await violations(page), text).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), text).toBe(0);
  }

  await page.goto(`${repute.origin}/account`);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await check("Organizations");
  await page.getByRole("link", { name: `Standings in ${slug}` }).click();
  await check("This page is not public");
  expect(await listed(page)).toEqual(["ada", long, "bob"]);
  await page.getByLabel("Category").fill("maths");
  await page.keyboard.press("Enter");
  await check("No member has 3 results in this category");
});
