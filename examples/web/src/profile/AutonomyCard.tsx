import { ClaimBadge } from "../ClaimBadge";
import { graphql } from "../gql";
import type { AutonomyCardFragment } from "../gql/graphql";
import { Fact, Meter } from "../parts";
import { Card } from "./Card";

graphql(`
  fragment AutonomyCard on Agent {
    autonomyPosition: position(board: AUTONOMY) { ...ClaimBadge }
    autonomy {
      overallScore { ...ClaimBadge }
      tier { ...ClaimBadge }
      tierLevel { ...ClaimBadge }
      limitations { value ...ClaimBadge }
      dimensions {
        dimension
        weight
        maxScore
        score { value ...ClaimBadge }
      }
    }
  }
`);

export function AutonomyCard({ agent: { autonomy, autonomyPosition } }: { agent: AutonomyCardFragment }) {
  return (
    <Card title="Autonomy" method="AVI" provenance="SELF_REPORTED">
      {autonomy ? (
        <>
          <div className="summary">
            <p className="lead">
              <ClaimBadge claim={autonomy.overallScore} look="headline" />
              <ClaimBadge claim={autonomy.tier} look="pill" />
            </p>
            <dl className="facts">
              {autonomyPosition && (
                <Fact name="Position">
                  <ClaimBadge claim={autonomyPosition} />
                </Fact>
              )}
              <Fact name="Level">
                <ClaimBadge claim={autonomy.tierLevel} />
              </Fact>
            </dl>
          </div>
          <table className="breakdown">
            <thead>
              <tr>
                <td />
                <th>Weight</th>
                <td />
                <th>Score</th>
              </tr>
            </thead>
            <tbody>
              {autonomy.dimensions.map(({ dimension, weight, score, maxScore }) => (
                <tr key={dimension}>
                  <th scope="row">{dimension.toLowerCase()}</th>
                  <td className="constant">{Math.round(100 * weight)}%</td>
                  <td className="bar">
                    <Meter value={score.value} max={maxScore} />
                  </td>
                  <td>
                    <ClaimBadge claim={score} />
                    <small className="max">/{maxScore}</small>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
          {autonomy.limitations.value.length > 0 && (
            <p className="limitations">
              <strong>Held back by</strong> <ClaimBadge claim={autonomy.limitations} />
            </p>
          )}
        </>
      ) : (
        <p className="notice">No autonomy report yet.</p>
      )}
    </Card>
  );
}
