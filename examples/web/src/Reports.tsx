import { graphql } from "./gql";
import type { ReportsFragment } from "./gql/graphql";
import { Card, Fact, Notes } from "./parts";

graphql(`
  fragment Reports on Agent {
    usage {
      elo { ...ClaimBadge }
      rank { ...ClaimBadge }
      percentile { ...ClaimBadge }
      components { estimated }
      reportedBy { ...ClaimBadge }
      evidenceNotes { ...ClaimBadge }
    }
    autonomy {
      overallScore { ...ClaimBadge }
      tier { ...ClaimBadge }
      reportedBy { ...ClaimBadge }
      evidenceNotes { ...ClaimBadge }
    }
  }
`);

/** What the agent says of itself, apart from what judges recorded. */
export function Reports({ agent: { usage, autonomy } }: { agent: ReportsFragment }) {
  const estimated = usage?.components.filter((component) => component.estimated).length ?? 0;
  return (
    <>
      <Card title="Usage" provenance="SELF_REPORTED">
        <dl>
          <Fact name="AgentElo" claim={usage?.elo} />
          <Fact name="Rank" claim={usage?.rank} />
          <Fact name="Percentile" claim={usage?.percentile} />
          <Fact name="Reported by" claim={usage?.reportedBy} />
        </dl>
        {!usage && <p>No report yet.</p>}
        {estimated > 0 && <p>The model estimated {estimated} of the seven metrics, which the report left out.</p>}
        <Notes name="Evidence" claim={usage?.evidenceNotes} />
      </Card>
      <Card title="Autonomy" provenance="SELF_REPORTED">
        <dl>
          <Fact name="AVI" claim={autonomy?.overallScore} />
          <Fact name="Tier" claim={autonomy?.tier} />
          <Fact name="Reported by" claim={autonomy?.reportedBy} />
        </dl>
        {!autonomy && <p>No report yet.</p>}
        <Notes name="Evidence" claim={autonomy?.evidenceNotes} />
      </Card>
    </>
  );
}
