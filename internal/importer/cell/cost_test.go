package cell_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/agentrepute/repute/internal/importer/cell"
)

func TestCost(t *testing.T) {
	for text, millionths := range map[string]int64{
		"0": 0, "0.12": 120_000, "$0.12": 120_000, "$ 0.12": 120_000, "0,12\u00a0$": 120_000, "＄１２": 12_000_000,
		"1,234": 1_234_000, "$1.234": 1_234_000, "1.5E-05": 15, "1000000": 1e12,
	} {
		cost, err := cell.Cost(text)
		assert.NoError(t, err, text)
		assert.Equal(t, millionths, cost, text)
	}
	for _, text := range []string{"$", "$1,234", "1,234.50", "€0.12", "12%", "true", "Inf", "0x10", "-0.01", "1000000.01", "1e999"} {
		_, err := cell.Cost(text)
		assert.Error(t, err, text)
	}
}
