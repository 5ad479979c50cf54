package publish

import (
	"time"

	"github.com/agentrepute/repute/ent"
	"github.com/agentrepute/repute/ent/snapshot"
)

// values lists a snapshot in the order of snapshot.Columns, in forms that == can compare.
func values(s *ent.Snapshot) []any {
	return []any{
		s.ID, s.PublicID, s.Handle, s.HandleKey, moment(s.RegisteredAt), s.Revision, moment(s.UpdatedAt),
		s.Texts, text(s.NameKey), text(s.FrameworkKey), text(s.ModelKey),
		s.ReputationVersion, s.Participation, s.Completions, s.Consistency, s.Average, s.Proven, s.Categories, s.Months, moment(s.ComputedAt),
		s.UsageVersion, s.UsageReports, s.Elo, text(s.Rank), s.Usage, moment(s.UsageAt),
		s.AutonomyVersion, s.AutonomyReports, s.Avi, text(s.Tier), s.Autonomy, moment(s.AutonomyAt),
	}
}

// differences names the columns in which next departs from old, which may be nil.
func differences(old, next *ent.Snapshot) []string {
	if old == nil {
		return []string{"snapshot"}
	}
	var names []string
	before := values(old)
	for i, value := range values(next) {
		if value != before[i] {
			names = append(names, snapshot.Columns[i])
		}
	}
	return names
}

func moment(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC()
}

func text(s *string) any {
	if s == nil {
		return nil
	}
	return *s
}
