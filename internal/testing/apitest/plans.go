package apitest

import (
	"errors"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/agentrepute/repute/internal/database"
)

// Plans returns the plan of each query that some requests run. PostgreSQL's is JSON with the rows that it read.
func (s *Site) Plans(requests func()) (plans []string) {
	s.t.Helper()
	var mutex sync.Mutex
	queries := map[string][]any{}
	s.DB.Trace(func(query string, args []any) {
		mutex.Lock()
		defer mutex.Unlock()
		if strings.HasPrefix(query, "SELECT") {
			queries[query] = args
		}
	})
	requests()
	s.DB.Trace(func(string, []any) {})

	var line string
	explain, fields, prepare := "EXPLAIN QUERY PLAN ", []any{new(any), new(any), new(any), &line}, "SELECT 1"
	if strings.HasPrefix(s.Address, "postgres") {
		// A test's tables are small enough to read whole, and a large site's are not.
		// The price of an index-only scan would depend on whether autovacuum has run yet.
		explain, fields, prepare = "EXPLAIN (ANALYZE, FORMAT JSON) ", []any{&line},
			`SELECT set_config(name, 'off', true)
			FROM unnest(ARRAY['enable_seqscan', 'enable_bitmapscan', 'enable_indexonlyscan']) AS name`
	}
	require.NoError(s.t, s.DB.Write(s.t.Context(), func(tx *database.Tx) error {
		_, err := tx.ExecContext(s.t.Context(), prepare)
		for query, args := range queries {
			var plan strings.Builder
			keep := func() { plan.WriteString(line + "\n") }
			err = errors.Join(err, database.EachRow(s.t.Context(), tx.Client, explain+query, args, fields, keep))
			plans = append(plans, plan.String())
		}
		return err
	}))
	require.NotEmpty(s.t, plans)
	return plans
}
