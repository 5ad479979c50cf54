import type { ReactNode } from "react";
import { ProvenanceLabel } from "../ClaimBadge";
import type { Provenance } from "../gql/graphql";

interface Props {
  title: string;
  method: string;
  provenance: Provenance;
  children: ReactNode;
}

/** One method's part of a profile. */
export function Card({ title, method, provenance, children }: Props) {
  return (
    <section className={`card ${title.toLowerCase()}`} aria-label={title} data-provenance={provenance}>
      <header>
        <h2>
          {title} <small>{method}</small>
        </h2>
        <ProvenanceLabel provenance={provenance} />
      </header>
      {children}
    </section>
  );
}
