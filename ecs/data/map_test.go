package data

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMapsAgreeWithAListOfPairs(t *testing.T) {
	keys := map[*Type]func(uint64) Value{
		IntType: wordValue,
		structType("Cell", member("x", IntType), member("y", IntType)): func(n uint64) Value {
			return structValue(wordValue(n/4), wordValue(n%4))
		},
		StrType:        func(n uint64) Value { return strValue(fmt.Sprint(n)) },
		VecOf(IntType): func(n uint64) Value { return vecValue(wordValue(n), wordValue(7)) },
	}
	for keyType, keyOf := range keys {
		for _, spread := range []uint64{6, 20, 300} {
			checkMap(t, MapOf(keyType, IntType), keyOf, spread)
		}
	}
}

func checkMap(t *testing.T, mapType *Type, keyOf func(uint64) Value, spread uint64) {
	t.Helper()
	r := rand.New(rand.NewPCG(4, spread))
	var current, kept Ref
	var model, keptModel [][2]uint64
	for step := range uint64(3000) {
		key := r.Uint64N(spread)
		i := slices.IndexFunc(model, func(pair [2]uint64) bool { return pair[0] == key })
		at := AsMap(current).Find(mapType, keyOf(key), nil)
		require.Equal(t, i >= 0, at >= 0)
		switch shrinking := step/500%2 == 1; {
		case r.IntN(50) == 0:
			Share(current)
			kept, keptModel = current, slices.Clone(model)
		case i >= 0 && (shrinking || r.IntN(4) == 0):
			OwnMap(&current, mapType, nil).Delete(at, nil)
			model = slices.Delete(model, i, i+1)
		case !shrinking:
			m := OwnMap(&current, mapType, nil)
			m.At(m.Put(mapType, keyOf(key), nil)).Words[0] += step
			if i < 0 {
				model = append(model, [2]uint64{key, step})
			} else {
				model[i][1] += step
			}
		}
		if step%20 == 0 {
			requireEntries(t, mapType, keyOf, model, AsMap(current))
			requireEntries(t, mapType, keyOf, keptModel, AsMap(kept))
		}
	}
}

func requireEntries(t *testing.T, mapType *Type, keyOf func(uint64) Value, want [][2]uint64, m *Map) {
	t.Helper()
	require.Equal(t, len(want), m.Len)
	at := -1
	for _, pair := range want {
		at = m.Next(at)
		require.True(t, Equal(mapType.Key, keyOf(pair[0]), m.Key(at), nil) && m.At(at).Words[0] == pair[1])
	}
	require.Equal(t, -1, m.Next(at))
}

func TestAMapThatChurnsStaysSmall(t *testing.T) {
	var r Ref
	m := OwnMap(&r, MapOf(IntType, IntType), nil)
	for key := range uint64(100_000) {
		m.PutWord(key, nil)
		if key >= 100 {
			m.Delete(m.FindWord(key-100), nil)
		}
	}
	assert.Equal(t, 100, m.Len)
	assert.Less(t, m.bytes(), int64(16<<10))
}

func BenchmarkMapOfInts(b *testing.B) {
	for b.Loop() {
		var r Ref
		m := OwnMap(&r, MapOf(IntType, IntType), nil)
		for key := range uint64(100_000) {
			at := m.PutWord(key*7919%50_021, nil)
			m.Words[m.WordAt(at)]++
		}
	}
}
