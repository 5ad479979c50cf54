import type { ReactNode } from "react";
import { ClaimBadge, labels } from "./ClaimBadge";
import type { ClaimBadgeFragment, Provenance } from "./gql/graphql";

/** One method's part of a profile. */
export function Card({ title, provenance, children }: { title: string; provenance: Provenance; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <h2>
        {title} <small>{labels[provenance]}</small>
      </h2>
      {children}
    </section>
  );
}

interface Props {
  name: string;
  claim: ClaimBadgeFragment | null | undefined;
}

/** An entry of a <dl>, if the claim is there. */
export function Fact({ name, claim }: Props) {
  if (!claim) return null;
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <ClaimBadge claim={claim} />
      </dd>
    </div>
  );
}

/** A long text, folded away. */
export function Notes({ name, claim }: Props) {
  if (!claim) return null;
  return (
    <details>
      <summary>{name}</summary>
      <ClaimBadge claim={claim} />
    </details>
  );
}
