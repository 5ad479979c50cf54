package database

import entsql "entgo.io/ent/dialect/sql"

// NewestFirst is a query modifier for paging from the newest row down. It goes on below the row
// with the given public id, if any: a row id in a cursor would tell how much others have written.
func NewestFirst(afterPublicID string) func(*entsql.Selector) {
	return func(s *entsql.Selector) {
		s.OrderBy(entsql.Desc(s.C("id")))
		if afterPublicID == "" {
			return
		}
		s.Where(entsql.P(func(b *entsql.Builder) {
			b.WriteString(s.C("id") + " < (SELECT id FROM ").Ident(s.TableName()).
				WriteString(" WHERE public_id = ").Arg(afterPublicID).WriteString(")")
		}))
	}
}
