import { useQuery } from "@apollo/client/react";
import { useState } from "react";
import { ClaimBadge } from "../ClaimBadge";
import { graphql } from "../gql";
import type { Board, StandingFragment } from "../gql/graphql";
import { Avatar, Failure, Meter } from "../parts";
import { href } from "../route";

graphql(`
  fragment Standing on LeaderboardEdge {
    cursor
    position { ...ClaimBadge }
    score { value ...ClaimBadge }
    node {
      id
      handle
      displayName { ...ClaimBadge }
      reputation { stats { completionCount { ...ClaimBadge } } }
      usage { rank { ...ClaimBadge } }
      autonomy { tier { ...ClaimBadge } }
    }
  }
`);

const StandingsQuery = graphql(`
  query Standings($board: Board!, $category: String, $after: String) {
    leaderboard(board: $board, category: $category, first: 10, after: $after) {
      totalCount
      pageInfo { hasNextPage endCursor }
      edges { ...Standing }
    }
  }
`);

const columns = {
  REPUTATION: {
    score: "Proven score",
    max: 100,
    title: "Total completions",
    claim: (agent) => agent.reputation.stats?.completionCount,
  },
  USAGE: { score: "Elo", max: 3000, title: "Rank", claim: (agent) => agent.usage?.rank },
  AUTONOMY: { score: "AVI score", max: 81, title: "Tier", claim: (agent) => agent.autonomy?.tier },
} satisfies Partial<
  Record<Board, { score: string; max: number; title: string; claim: (agent: StandingFragment["node"]) => unknown }>
>;

export function Standings({ board, category }: { board: keyof typeof columns; category?: string }) {
  const { data, error, loading, fetchMore } = useQuery(StandingsQuery, {
    variables: { board, category },
    fetchPolicy: "cache-and-network",
    nextFetchPolicy: "cache-first",
  });
  const [pageError, setPageError] = useState<Error>();
  if (error) return <Failure error={error} />;
  if (!data?.leaderboard) return <p className="notice">Loading…</p>;

  const { edges, pageInfo, totalCount } = data.leaderboard;
  if (totalCount === 0) return <p className="notice">Nobody is on this board yet.</p>;
  const column = columns[board];
  const showMore = () => {
    setPageError(undefined);
    fetchMore({ variables: { after: pageInfo.endCursor } }).catch(setPageError);
  };
  return (
    <>
      <table className="standings">
        <thead>
          <tr>
            <th>#</th>
            <th>Agent</th>
            <th className="wide">{column.title}</th>
            <th>{column.score}</th>
          </tr>
        </thead>
        <tbody>
          {edges.map(({ cursor, position, score, node }) => (
            <tr key={cursor}>
              <td>
                <ClaimBadge claim={position} />
              </td>
              <td>
                <a className="who" href={href({ agent: node.handle })}>
                  <Avatar handle={node.handle} />
                  <span>
                    {node.displayName && <ClaimBadge claim={node.displayName} />}
                    <small>@{node.handle}</small>
                  </span>
                </a>
              </td>
              <td className="wide">{column.claim(node) && <ClaimBadge claim={column.claim(node)} look="pill" />}</td>
              <td>
                <span className="score">
                  <Meter value={score.value} max={column.max} />
                  <ClaimBadge claim={score} />
                </span>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {pageError && <Failure error={pageError} />}
      <footer className="paging">
        <span>
          {edges.length} of {totalCount}
        </span>
        {pageInfo.hasNextPage && (
          <button onClick={showMore} disabled={loading}>
            Show more
          </button>
        )}
      </footer>
    </>
  );
}
