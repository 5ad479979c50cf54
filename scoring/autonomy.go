package scoring

import (
	"strconv"
	"strings"
	"time"
)

// Autonomy is an AVI score.
type Autonomy struct {
	// Overall is the weighted sum of the dimensions, from 0 to 81.
	Overall    int
	Tier       Tier
	Dimensions []DimensionScore
	// Limitations holds the notes that [LimitationRules] call for. It is never nil.
	Limitations []string
}

// DimensionScore is a report's score in one dimension.
type DimensionScore struct {
	Dimension Dimension
	Score     int
	// Earned lists the capabilities that earned any points. They add up to Score.
	Earned []EarnedCapability
}

// EarnedCapability is the points that the [CapabilityRule] with this key gave.
type EarnedCapability struct {
	Key    string
	Points int
}

// ScoreAutonomy scores a report by AVI. Recent activity is judged as of receivedAt,
// so a stored report always gets the same score. A count that
// [AutonomyReport.Check] would refuse is taken as the nearest that it accepts.
func ScoreAutonomy(report AutonomyReport, receivedAt time.Time) Autonomy {
	facts := &evidence{AutonomyReport: report, receivedAt: receivedAt}
	scores := make([]DimensionScore, len(dimensions))
	var subjects subjectValues
	var hundredths int64
	for i, d := range dimensions {
		score := DimensionScore{Dimension: d.dimension, Earned: make([]EarnedCapability, 0, len(d.capabilities))}
		for _, c := range d.capabilities {
			count := min(max(c.count(facts), 0), MaxCount)
			subjects.set(c.Key, count)
			if points := c.points(count); points > 0 {
				score.Score += points
				score.Earned = append(score.Earned, EarnedCapability{Key: c.Key, Points: points})
			}
		}
		subjects.set(string(d.dimension), score.Score)
		hundredths += int64(score.Score * d.weightPercent)
		scores[i] = score
	}
	overall := int(divideHalfUp(hundredths, 100))
	return Autonomy{Overall: overall, Tier: TierOf(overall), Dimensions: scores, Limitations: subjects.limitations()}
}

// subjectValues holds the value of each limitation rule's subject.
type subjectValues [len(limitationRules)]int

func (v *subjectValues) set(subject string, value int) {
	for i := range limitationRules {
		if limitationRules[i].Subject == subject {
			v[i] = value
		}
	}
}

func (v *subjectValues) limitations() []string {
	notes := make([]string, 0, len(limitationRules))
	for i, rule := range limitationRules {
		if v[i] >= rule.Below {
			continue
		}
		note, hasValue := strings.CutSuffix(rule.Text, "N")
		if hasValue {
			note += strconv.Itoa(v[i])
		}
		notes = append(notes, note)
	}
	return notes
}
