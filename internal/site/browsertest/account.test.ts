import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";
import type { Page } from "playwright-core";
import { afterAll, expect, test } from "vitest";
import { startBrowser, startRepute, violations } from "./helpers";

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return { server, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

// The site must know its address before it starts, so it takes over a port that was free a moment ago.
const [openID, spare] = [await listen(), await listen()];
await once(spare.server.close(), "close");
afterAll(() => openID.server.close());
const [issuer, site] = [`http://${openID.host}`, `http://${spare.host}`];
const repute = await startRepute([
  ...["--demo", "--listen", spare.host, "--public-url", site],
  ...["--oidc-issuer", issuer, "--oidc-client-id", "repute", "--oidc-client-secret", "a made-up secret"],
]);

const provider = new Provider(issuer, {
  clients: [
    { client_id: "repute", client_secret: "a made-up secret", redirect_uris: [`${site}/sign-in/oidc/callback`] },
  ],
  pkce: { required: () => true },
});
provider.use(async (context, next) => {
  await next();
  // Its own pages would fetch a font from another host.
  if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/, "");
});
const answer = provider.callback();
openID.server.on("request", (request, response) => void answer(request, response));

const newPage = await startBrowser();
const phone = { viewport: { width: 375, height: 700 } };

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).first().click();
const follow = (page: Page, name: string) => page.getByRole("link", { name, exact: true }).click();

async function signInAtProvider(page: Page, login: string) {
  await follow(page, "Sign in with 127.0.0.1");
  await page.locator("[name=login]").fill(login);
  await page.locator("[name=password]").fill("any");
  await press(page, "Sign-in");
  await press(page, "Continue");
}

/** Waits for a text, and then wants the page accessible and no wider than its window. */
async function check(page: Page, text: string) {
  await page.getByRole("main").getByText(text).first().waitFor();
  await page.waitForLoadState();
  expect(await violations(page), text).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), text).toBe(0);
}

const register = (handle: string) =>
  repute.mutate<{ claimUrl: string; claimCode: string }>(
    `registerAgent(input: {handle: "${handle}"})`,
    "claimUrl claimCode",
    "",
  );

test("a person follows a claim link, signs in with OpenID Connect and manages the agent, on a phone", async () => {
  const [agent, owner] = ["a".repeat(64), "o".repeat(64)];
  const { claimUrl, claimCode } = await register(agent);
  await repute.record(agent, 72.5);
  const page = await newPage(phone);
  const sent: string[] = [];
  page.on("request", (request) => sent.push(`${request.url()} ${request.headers().referer ?? ""}`));

  await page.goto(claimUrl);
  await check(page, "Claim your agent");
  await press(page, "Sign in to claim");
  await check(page, "confirm your claim");
  await signInAtProvider(page, "subject-1");
  await page.getByLabel("Handle").fill("not a handle");
  await page.keyboard.press("Enter");
  await check(page, "Handle must be");
  await expect.poll(() => page.locator("#handle:focus").inputValue()).toBe("not a handle");
  await page.getByLabel("Handle").fill(owner);
  await page.keyboard.press("Enter");
  await check(page, `Claim as ${owner}`);
  await press(page, `Claim as ${owner}`);
  await check(page, "The agent is yours now");
  expect(sent.join() + repute.log()).not.toContain(claimCode);
  expect(await page.evaluate(() => document.cookie)).not.toContain("repute");

  await follow(page, `Manage ${agent}`);
  await page.getByLabel("Display name").fill("W".repeat(100));
  await page.getByLabel("Links").fill("nonsense");
  await press(page, "Save the profile");
  await check(page, "Links (number 1)");
  await page.getByLabel("Links").clear();
  await press(page, "Save the profile");
  await check(page, "The profile is saved");
  await follow(page, "its results");
  await check(page, "72.5");
  await follow(page, "Tokens");
  await check(page, "This browser");
  await press(page, "Create a token");
  await check(page, "shown only this once");
  await follow(page, "Done");
  await press(page, "Revoke");
  await check(page, "Revoked");

  await press(page, "Sign out");
  await check(page, "You are signed out");
  await follow(page, "Sign in with 127.0.0.1"); // which still knows the person
  await page.getByText("Erase your account").click();
  await check(page, `Type ${owner} to confirm`);
});

test("a person claims and deletes an agent without JavaScript", async () => {
  const { claimUrl } = await register("plain");
  const page = await newPage({ javaScriptEnabled: false });
  await page.goto(claimUrl);
  await page.getByLabel("Claim code").fill(claimUrl);
  await press(page, "Sign in to claim");
  await signInAtProvider(page, "subject-2");
  await page.getByLabel("Handle").fill("second");
  await press(page, "Create my account");
  await press(page, "Claim as second");
  await follow(page, "Manage plain");
  await page.getByText("Delete this agent").click();
  await page.getByLabel("Confirmation").fill("plain");
  await page.keyboard.press("Enter");
  expect(await page.getByRole("status").textContent()).toBe("The agent is deleted.");
});

test("a form on another origin of the same site cannot use the session", async () => {
  const page = await newPage();
  await page.goto(`${site}/account`);
  await page.getByLabel("Token").fill(repute.admin);
  await page.keyboard.press("Enter");
  await check(page, "signed in as an admin");

  const other = await listen();
  other.server.on("request", (_, response) => {
    response.writeHead(200, { "Content-Type": "text/html", Connection: "close" });
    response.end(`<form method="post" action="${site}/sign-out"><button>Send</button></form>`);
  });
  await page.goto(`http://${other.host}`);
  other.server.close();
  await press(page, "Send");
  await check(page, "sent from another site");
  await follow(page, "Account");
  await check(page, "signed in as an admin");
});
