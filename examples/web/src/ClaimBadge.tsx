import "./ClaimBadge.css";
import { graphql } from "./gql";
import type { ClaimBadgeFragment, Provenance } from "./gql/graphql";

graphql(`
  fragment ClaimBadge on Claim {
    text
    provenance
    asOf
  }
`);

export const labels: Record<Provenance, string> = {
  PLATFORM_VERIFIED: "Platform-verified",
  SELF_REPORTED: "Self-reported",
};

/** Draws any value on a profile, always with its provenance. */
export function ClaimBadge({ claim }: { claim: ClaimBadgeFragment }) {
  const label = labels[claim.provenance];
  return (
    <span className="claim" data-provenance={claim.provenance}>
      <bdi title={claim.text}>{claim.text}</bdi>
      <span role="img" aria-label={label} title={`${label}, as of ${new Date(claim.asOf).toLocaleString()}`} />
    </span>
  );
}
