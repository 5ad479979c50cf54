import { verifyJWT, type JWTVerifyOptions } from "did-jwt";
import type { JSONWebKeySet } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { follow, type Mirror } from "../partner/mirror";
import { verifyProof } from "../partner/proof";
import { verify } from "../partner/verify";
import { startRepute } from "./repute";

const repute = await startRepute();

async function site(of = repute) {
  const { agents } = await of.request<{ agents: { nodes: { id: string }[] } }>(
    "{ agents(first: 100) { nodes { id handle links { value } reputation { isVerified } } } }",
    {},
    of.admin,
  );
  return new Map(agents.nodes.map(({ id, ...agent }) => [id, agent]));
}

const other = await startRepute();

test("the guide's mirror follows a site, resumes, and starts again on another history", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  onTestFinished(() => warn.mockRestore());
  const mirror: Mirror = { agents: new Map() };
  async function whileFollowing(of: typeof repute, change: () => Promise<unknown>) {
    const stop = new AbortController();
    const following = follow(of.url, mirror, stop.signal);
    await change();
    const want = await site(of);
    await expect.poll(() => mirror.agents).toEqual(want);
    stop.abort();
    await following;
  }

  await whileFollowing(repute, async () => {
    const token = await repute.register("newcomer");
    await repute.mutate(`updateProfile(input: {links: ["did:web:example.com"]})`, "", token);
  });
  await repute.hide("demo-puffin");
  await whileFollowing(repute, () => Promise.all([60, 70, 80].map((score) => repute.record("newcomer", score))));
  expect(warn).not.toHaveBeenCalled();
  await whileFollowing(other, () => other.register("stranger"));
  expect(warn.mock.calls.join()).toContain("read from the start");
});

const saved = async <Document>(name: string) =>
  (await (await fetch(`${repute.origin}/.well-known/${name}`)).json()) as Document;

type Resolver = NonNullable<JWTVerifyOptions["resolver"]>;
type Resolved = Awaited<ReturnType<Resolver["resolve"]>>;

const issuer = `did:web:127.0.0.1%3A${new URL(repute.origin).port}`;
const keys = await saved<JSONWebKeySet>("jwks.json");
const didDocument = await saved<Resolved["didDocument"]>("did.json");
const resolver: Resolver = {
  resolve: (did) =>
    Promise.resolve({ didDocument: did === issuer ? didDocument : null, didDocumentMetadata: {}, didResolutionMetadata: {} }),
};
const { verified, newcomer } = await repute.request<{ verified: string; newcomer: string }>(
  `{ verified: credential(handle: "demo-heron") newcomer: credential(handle: "demo-puffin") }`,
);

const verifiers = {
  jose: (credential: string) => verify(credential, issuer, keys),
  "did-jwt": async (credential: string) =>
    (await verifyJWT(credential, { resolver, proofPurpose: "assertionMethod" })).payload.credentialSubject as unknown,
};

test.for(Object.entries(verifiers))("%s checks a credential offline", async ([, check]) => {
  vi.stubGlobal("fetch", () => Promise.reject(new Error("offline")));
  onTestFinished(() => {
    vi.unstubAllGlobals();
    vi.useRealTimers();
  });
  expect(await check(verified)).toMatchObject({
    handle: "demo-heron",
    reputation: { isVerified: true, stats: { provenScore: { value: 82.9, provenance: "PLATFORM_VERIFIED" } } },
    usage: { rank: { provenance: "SELF_REPORTED" } },
  });
  expect(await check(newcomer)).toMatchObject({ reputation: { isVerified: false, stats: null } });

  const [header, payload = "", signature] = verified.split(".");
  const promoted = Buffer.from(payload, "base64url").toString().replace("SELF_REPORTED", "PLATFORM_VERIFIED");
  const altered = [header, Buffer.from(promoted).toString("base64url"), signature].join(".");
  await expect(check(altered)).rejects.toThrow(/signature/);

  vi.setSystemTime(Date.now() + 25 * 3600_000);
  await expect(check(verified)).rejects.toThrow(/exp/);
});

test("a proof passes only for its audience and nonce, and never as a credential", async () => {
  const expected = { issuer, audience: "https://market.example", nonce: crypto.randomUUID() };
  const token = await repute.register("prover");
  await Promise.all([70, 80, 90].map((score) => repute.record("prover", score)));
  const call = `proveIdentity(audience: "${expected.audience}", nonce: "${expected.nonce}")`;
  const { proof } = await repute.mutate<{ proof: string }>(call, "proof", token);

  expect(await verifyProof(proof, expected, keys)).toMatchObject({
    handle: "prover",
    owner: null,
    reputation: { isVerified: true, stats: { completionCount: { value: 3 }, suites: { pageInfo: { hasNextPage: false } } } },
  });
  for (const wrong of ["https://other.example", ""]) {
    await expect(verifyProof(proof, { ...expected, audience: wrong }, keys)).rejects.toThrow(/audience/);
    await expect(verifyProof(proof, { ...expected, nonce: wrong }, keys)).rejects.toThrow(/nonce/);
  }
  await expect(verifyProof(verified, expected, keys)).rejects.toThrow(/typ/);
  await expect(verifiers.jose(proof)).rejects.toThrow(/typ/);
  await expect(verifiers["did-jwt"](proof)).rejects.toThrow(/audience/);

  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(Date.now() + 5 * 60_000);
  await expect(verifyProof(proof, expected, keys)).rejects.toThrow(/exp/);
});
