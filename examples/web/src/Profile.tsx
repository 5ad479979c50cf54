import { useQuery, useSubscription } from "@apollo/client/react";
import { graphql } from "./gql";
import { Identity } from "./Identity";
import { Reports } from "./Reports";
import { Reputation } from "./Reputation";
import { useConnected } from "./useConnected";

graphql(`
  fragment Profile on Agent {
    id
    ...Identity
    ...Reputation
    ...Reports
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
  const variables = { handle };
  // Positions and percentiles move with other agents and send no event, so the query polls.
  const query = useQuery(ProfileQuery, {
    variables,
    pollInterval: 10_000,
    skipPollAttempt: () => document.hidden,
    notifyOnNetworkStatusChange: false,
  });
  // Events replace the query's result, so the page shows whichever came last.
  const updates = useSubscription(ProfileUpdates, {
    variables,
    onData({ client, data: { data } }) {
      if (data) client.writeQuery({ query: ProfileQuery, variables, data: { agent: data.agent } });
    },
  });
  const error = query.error ?? updates.error;
  const live = useConnected() && updates.data !== undefined && !error;
  const data = query.data ?? query.previousData; // A failed poll has no data.

  return (
    <main>
      <title>{`${handle} · Repute`}</title>
      <p role="status">{live ? "Live" : "Not live"}</p>
      {error && <p role="alert">Repute did not answer as expected: {error.message}</p>}
      {!data && !error && <p>Loading…</p>}
      {data && !data.agent && <p>No agent has the handle “{handle}”.</p>}
      {data?.agent && (
        <>
          <Identity agent={data.agent} />
          <Reputation agent={data.agent} />
          <Reports agent={data.agent} />
        </>
      )}
    </main>
  );
}
