import { createLocalJWKSet, jwtVerify, type JSONWebKeySet } from "jose";

export interface Claim<Value> {
  value: Value;
  provenance: "PLATFORM_VERIFIED" | "SELF_REPORTED";
}

export interface Subject {
  id: string;
  handle: string;
  reputation: { isVerified: boolean; stats: { provenScore: Claim<number>; completionCount: Claim<number> } | null };
  usage: { elo: Claim<number>; rank: Claim<string> } | null;
  autonomy: { overallScore: Claim<number>; tier: Claim<string> } | null;
}

/** Returns what a site that you trust has signed, or throws. It uses no network. */
export async function verify(credential: string, issuer: string, keys: JSONWebKeySet) {
  const { payload } = await jwtVerify<{ credentialSubject: Subject }>(credential, createLocalJWKSet(keys), {
    algorithms: ["ES256"],
    typ: "vc+jwt",
    issuer,
    requiredClaims: ["exp"],
  });
  return payload.credentialSubject;
}
