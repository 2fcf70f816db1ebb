package data

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func hashOf(t *Type, v Value, b Budget) uint64 {
	h := NewHasher(b)
	h.Value(t, v)
	return h.Sum()
}

func TestFloatsAreEqualAsNumbersAndSameAsBits(t *testing.T) {
	floats := VecOf(FloatType)
	nan, otherNaN := vecValue(floatValue(math.NaN())), vecValue(wordValue(0xfff8<<48))
	zero, minusZero := vecValue(floatValue(0)), vecValue(wordValue(1<<63))
	assert.False(t, Equal(floats, nan, nan, nil))
	assert.True(t, Same(floats, nan, otherNaN, nil))
	assert.Equal(t, hashOf(floats, nan, nil), hashOf(floats, otherNaN, nil))
	assert.True(t, Equal(floats, zero, minusZero, nil))
	assert.False(t, Same(floats, zero, minusZero, nil))
}

func TestTheOrderOfAMapDoesNotCount(t *testing.T) {
	m := MapOf(StrType, IntType)
	ab := mapValue(m, strValue("a"), wordValue(1), strValue("b"), wordValue(2))
	ba := mapValue(m, strValue("b"), wordValue(2), strValue("a"), wordValue(1))
	swapped := mapValue(m, strValue("a"), wordValue(2), strValue("b"), wordValue(1))
	assert.True(t, Equal(m, ab, ba, nil))
	assert.Equal(t, hashOf(m, ab, nil), hashOf(m, ba, nil))
	assert.False(t, Equal(m, ab, swapped, nil))
	assert.NotEqual(t, hashOf(m, ab, nil), hashOf(m, swapped, nil))
}

func TestSamenessHashesAndOrderAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 3000 {
		typ := arbitraryType(r, 2, false)
		x, y := arbitraryValue(r, typ), arbitraryValue(r, typ)
		require.Equal(t, Same(typ, x, y, nil), hashOf(typ, x, nil) == hashOf(typ, y, nil), "%s %s", printed(typ, x), printed(typ, y))
		require.Equal(t, -Compare(typ, y, x, nil), Compare(typ, x, y, nil))
		if printed(typ, x) == printed(typ, y) {
			require.True(t, Same(typ, x, y, nil))
			require.Zero(t, Compare(typ, x, y, nil))
		}
	}
}

func TestFloatsRankInOrderWithNaNLast(t *testing.T) {
	rising := []float64{math.Inf(-1), -2, -1e-300, 0, 1e-300, 3, math.Inf(1), math.NaN()}
	for i := 1; i < len(rising); i++ {
		assert.Equal(t, -1, Compare(FloatType, floatValue(rising[i-1]), floatValue(rising[i]), nil))
	}
	assert.Zero(t, Compare(FloatType, floatValue(0), wordValue(1<<63), nil))
}

// walks has each operation that goes through a whole value, given two equal Trees.
func walks(tree *Type) map[string]func(x, y Value, b Budget) {
	return map[string]func(x, y Value, b Budget){
		"equal":   func(x, y Value, b Budget) { Equal(tree, x, y, b) },
		"same":    func(x, y Value, b Budget) { Same(tree, x, y, b) },
		"compare": func(x, y Value, b Budget) { Compare(tree, x, y, b) },
		"hash":    func(x, _ Value, b Budget) { hashOf(tree, x, b) },
		"encode":  func(x, _ Value, b Budget) { NewEncoder(b).Values(tree, 1, x) },
		"print":   func(x, _ Value, b Budget) { AppendValue(nil, tree, x, b) },
		"json":    func(x, _ Value, b Budget) { AppendJSON(nil, tree, x, b) },
	}
}

func TestNestingIsLimitedOnBothSides(t *testing.T) {
	for name, walk := range walks(treeType(IntType)) {
		assert.NotPanics(t, func() { walk(towerOf(1000, 1), towerOf(1000, 1), usualLimits()) }, name)
		assert.PanicsWithValue(t, "nesting", func() { walk(towerOf(1001, 1), towerOf(1001, 1), usualLimits()) }, name)
	}
}

func TestADoubledValueCostsOnlyItsRealSize(t *testing.T) {
	x, y := towerOf(60, 2), towerOf(60, 2)
	for name, walk := range walks(treeType(IntType)) {
		budget := usualLimits()
		if name == "print" || name == "json" {
			assert.PanicsWithValue(t, "memory", func() { walk(x, y, budget) }, name)
		} else {
			walk(x, y, budget)
		}
		assert.Less(t, budget.worked, 200_000, name)
	}
	assert.True(t, Equal(treeType(IntType), x, y, nil))
	assert.False(t, Equal(treeType(IntType), x, towerOf(59, 2), nil))
}
