package limits

import "github.com/vektah/gqlparser/v2/ast"

// GrowingList is the one field whose length neither an argument nor a rule bounds: judges choose
// how many categories there are. An estimate takes it to have AssumedLength items.
const (
	GrowingList   = "categoryStrengths"
	AssumedLength = 20
)

// Item estimates one item of the GrowingList that an operation selects under an alias.
func (d *Document) Item(operation *ast.OperationDefinition, alias string) Estimate {
	return largestItem(d.plans[operation], alias)
}

func largestItem(plans []plan, alias string) (largest Estimate) {
	for i := range plans {
		p := &plans[i]
		item := largestItem(p.children, alias)
		if p.field.Name == GrowingList && p.field.Alias == alias {
			cost, bytes := inputs{}.sum(p.children, unsized) // nothing in an item takes an argument
			item = Estimate{Cost: int(cost), Bytes: int(bytes) + p.itemBytes}
		}
		largest = Estimate{Cost: max(largest.Cost, item.Cost), Bytes: max(largest.Bytes, item.Bytes)}
	}
	return largest
}
