package importer

import "fmt"

// maxNamed is how many things of one kind a report names.
const maxNamed = 10

// Report says what an import did, or in a dry run what it would do.
type Report struct {
	Changes
	Suite *Coverage // nil without --suite

	Rows          int // each is new, already present or skipped
	SkippedTotals Lines
	KeptTotals    Lines // labelled like totals, but read as results while others were skipped
	DroppedCosts  Lines // each with its cause

	WithheldProfiles Lines // private or sandbox rows that give profile text

	IgnoredColumns []string
	DateColumn     string // an ignored column that may hold the rows' times
	CostColumn     string // likewise for their costs
	Encoding       string // set if it had to be assumed
	TitleLines     int
}

// Changes is how a file's results relate to the database.
type Changes struct {
	New     int
	Present int
	// Errored, Undated and NotPublic are among the new rows.
	Errored, Undated, NotPublic int
	// CostsAdded is among the present rows.
	CostsAdded int

	SkippedDeleted int   // rows of deleted agents
	SkippedUnknown int   // rows of agents that do not exist and have no public row
	SkippedSandbox Lines // rows at public challenges that do not exist and have no production row

	Agents, Challenges, Organizations Created
	NewSuite                          bool
}

// Lines counts some rows or challenges, and describes the first few.
type Lines struct {
	Count int
	First []string
}

func (l *Lines) add(line any) {
	if l.Count++; l.Count <= maxNamed {
		l.First = append(l.First, fmt.Sprint(line))
	}
}

// Created counts the new things of one kind, and names the first few.
type Created struct {
	Count int
	First []string
}

func (c *Changes) created(e entity) {
	created := map[field]*Created{agentKind: &c.Agents, challengeKind: &c.Challenges, organizationKind: &c.Organizations}[e.kind]
	if created.Count++; created.Count <= maxNamed {
		created.First = append(created.First, e.id)
	}
}
