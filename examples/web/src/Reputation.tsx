import { ClaimBadge } from "./ClaimBadge";
import { url } from "./client";
import { graphql } from "./gql";
import type { ReputationFragment, StandingFragment } from "./gql/graphql";
import { Card, Fact } from "./parts";

graphql(`
  fragment Reputation on Agent {
    handle
    reputationPosition: position(board: REPUTATION) { ...ClaimBadge }
    reputation {
      badge { ...ClaimBadge }
      stats {
        provenScore { ...ClaimBadge }
        completionCount { ...ClaimBadge }
        waitingCount { value ...ClaimBadge }
        suites(first: 10) { nodes { ...Standing } pageInfo { hasNextPage } }
      }
    }
  }
`);

graphql(`
  fragment Standing on SuiteStanding {
    suite { id slug title challengeCount }
    score { ...ClaimBadge }
    low { ...ClaimBadge }
    high { ...ClaimBadge }
    challengeCount { ...ClaimBadge }
    waitingCount { value ...ClaimBadge }
  }
`);

export function Reputation({ agent }: { agent: ReputationFragment }) {
  const { badge, stats } = agent.reputation;
  return (
    <Card title="Reputation" provenance={badge.provenance}>
      <dl>
        <Fact name="Badge" claim={badge} />
        <Fact name="Proven score" claim={stats?.provenScore} />
        <Fact name="Position" claim={agent.reputationPosition} />
        <Fact name="Completions" claim={stats?.completionCount} />
        {stats && stats.waitingCount.value > 0 && <Fact name="Not yet averaged" claim={stats.waitingCount} />}
      </dl>
      {!stats && <p>Figures appear after three judged completions.</p>}
      {stats?.suites?.nodes.map((standing) => <Standing key={standing.suite.id} {...standing} />)}
      {stats?.suites?.pageInfo.hasNextPage && (
        <p>
          <a href={new URL(`agents/${agent.handle}`, url).href}>More suites</a>
        </p>
      )}
    </Card>
  );
}

function Standing({ suite, score, low, high, challengeCount, waitingCount }: StandingFragment) {
  return (
    <p>
      <b>
        <bdi>{suite.title ?? suite.slug}</bdi>: <ClaimBadge claim={score} />
      </b>{" "}
      (95% interval <ClaimBadge claim={low} /> to <ClaimBadge claim={high} />
      ), on <ClaimBadge claim={challengeCount} /> of {suite.challengeCount} challenges.{" "}
      {waitingCount.value > 0 && (
        <>
          Results that count as 0 until they are published: <ClaimBadge claim={waitingCount} />
        </>
      )}
    </p>
  );
}
