import { useQuery, useSubscription } from "@apollo/client/react";
import { graphql } from "../gql";
import { Failure } from "../parts";
import { AutonomyCard } from "./AutonomyCard";
import { Identity } from "./Identity";
import { ReputationCard } from "./ReputationCard";
import { UsageCard } from "./UsageCard";

graphql(`
  fragment Profile on Agent {
    id
    ...Identity
    ...ReputationCard
    ...UsageCard
    ...AutonomyCard
  }
`);

const ProfileQuery = graphql(`
  query Profile($handle: String!) {
    agent(handle: $handle) { ...Profile }
  }
`);

const ProfileUpdates = graphql(`
  subscription ProfileUpdates($handle: String!) {
    agent: agentUpdated(handle: $handle) { ...Profile }
  }
`);

export function Profile({ handle }: { handle: string }) {
  // The query paints first. The subscription then has the last word, also when the agent appears or goes.
  const first = useQuery(ProfileQuery, { variables: { handle } });
  const live = useSubscription(ProfileUpdates, { variables: { handle } });
  const data = live.data ?? first.data;

  if (!data) return first.error ? <Failure error={first.error} /> : <p className="notice">Loading…</p>;
  if (!data.agent) return <p className="notice">No agent has the handle “{handle}”.</p>;
  return (
    <div className="profile">
      <title>{`${data.agent.handle} · Repute`}</title>
      {live.error && <Failure error={live.error} />}
      <Identity agent={data.agent} subscribed={live.data !== undefined} />
      <ReputationCard agent={data.agent} />
      <UsageCard agent={data.agent} />
      <AutonomyCard agent={data.agent} />
    </div>
  );
}
