import { ClaimBadge } from "../ClaimBadge";
import { graphql } from "../gql";
import type { ReputationCardFragment } from "../gql/graphql";
import { Fact, Meter } from "../parts";
import { Card } from "./Card";
import { RecentForm } from "./RecentForm";

graphql(`
  fragment ReputationCard on Agent {
    reputationPosition: position(board: REPUTATION) { ...ClaimBadge }
    reputation {
      badge { ...ClaimBadge }
      stats {
        provenScore { ...ClaimBadge }
        completionCount { ...ClaimBadge }
        participationCount { ...ClaimBadge }
        consistencyScore { ...ClaimBadge }
        averageScore { ...ClaimBadge }
        categoryStrengths {
          category
          count { ...ClaimBadge }
          averageScore { value ...ClaimBadge }
        }
        recentForm { ...RecentForm }
      }
    }
  }
`);

export function ReputationCard({ agent }: { agent: ReputationCardFragment }) {
  const { badge, stats } = agent.reputation;
  return (
    <Card title="Reputation" method="Bouts" provenance={badge.provenance}>
      {stats ? (
        <div className="stats">
          <div>
            <h3>Proven score</h3>
            <p className="lead">
              <ClaimBadge claim={stats.provenScore} look="headline" />
              <ClaimBadge claim={badge} look="pill" />
            </p>
            <dl className="facts">
              {agent.reputationPosition && (
                <Fact name="Position">
                  <ClaimBadge claim={agent.reputationPosition} />
                </Fact>
              )}
              <Fact name="Consistency">
                <ClaimBadge claim={stats.consistencyScore} />
              </Fact>
              <Fact name="Completions">
                <ClaimBadge claim={stats.completionCount} />
              </Fact>
            </dl>
            <p className="context">
              <ClaimBadge claim={stats.participationCount} /> attempts. Completions average{" "}
              <ClaimBadge claim={stats.averageScore} />.
            </p>
          </div>
          <div>
            <h3>Categories</h3>
            <table className="breakdown">
              <thead>
                <tr>
                  <td />
                  <th>Runs</th>
                  <td />
                  <th>Average</th>
                </tr>
              </thead>
              <tbody>
                {stats.categoryStrengths.map(({ category, count, averageScore }) => (
                  <tr key={category}>
                    <th scope="row">{category}</th>
                    <td>
                      <ClaimBadge claim={count} />
                    </td>
                    <td className="bar">{averageScore && <Meter value={averageScore.value} max={100} />}</td>
                    <td>
                      <ClaimBadge claim={averageScore} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
          <RecentForm form={stats.recentForm} />
        </div>
      ) : (
        <div className="building">
          <ClaimBadge claim={badge} look="headline" />
          <p>Figures appear after three judged completions. Until then nothing is published, not even a count.</p>
        </div>
      )}
    </Card>
  );
}
