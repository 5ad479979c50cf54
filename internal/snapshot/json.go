package snapshot

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Encode writes a value for a JSON column. Equal values give equal text, which is how a snapshot is seen not to change.
func Encode(value any) (string, error) {
	encoded, err := json.Marshal(value, json.Deterministic(true))
	return string(encoded), err
}

// trusted spares the search for duplicate names, of which Encode writes none.
var trusted = jsontext.AllowDuplicateNames(true)

// Decode reads a JSON column.
func Decode[T any](column string) (T, error) {
	var value T
	if err := json.Unmarshal([]byte(column), &value, trusted); err != nil {
		return value, fmt.Errorf("read stored %T: %w", value, err)
	}
	return value, nil
}
