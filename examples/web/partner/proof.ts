import { createLocalJWKSet, jwtVerify, type JSONWebKeySet } from "jose";
import type { Claim, Subject } from "./verify";

type Interval = Record<"score" | "low" | "high", Claim<number>>;

interface Stats {
  adjusted: Interval | null;
  suites: {
    nodes: (Interval & { suite: { slug: string }; waitingCount: Claim<number> })[];
    pageInfo: { hasNextPage: boolean };
  };
}

interface Proof {
  nonce: string;
  agent: Subject & { owner: { handle: string } | null; reputation: { stats: Stats | null } };
}

interface Expected {
  issuer: string;
  /** Your own origin, from your settings and never from the request. */
  audience: string;
  /** What you gave this caller. Forget it before you call, so that it works only once. */
  nonce: string;
}

/** Returns the agent that made a proof for you, or throws. It uses no network. */
export async function verifyProof(proof: string, { issuer, audience, nonce }: Expected, keys: JSONWebKeySet) {
  const { payload } = await jwtVerify<Proof>(proof, createLocalJWKSet(keys), {
    algorithms: ["ES256"],
    typ: "repute-proof+jwt",
    issuer,
    requiredClaims: ["exp", "aud", "nonce"],
  });
  if (payload.aud !== audience) throw new Error("the proof is for another audience");
  if (payload.nonce !== nonce) throw new Error("the proof is for another nonce");
  return payload.agent;
}
