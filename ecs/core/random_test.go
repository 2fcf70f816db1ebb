package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRandIsSplitMix64(t *testing.T) {
	var r Rand
	assert.Equal(t, []uint64{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4}, []uint64{r.Uint64(), r.Uint64()})
}

func TestStreamsDependOnSeedAndNameAlone(t *testing.T) {
	a, b := NewRegistry(), NewRegistry()
	a.Actor("other").Rand.Uint64()
	a.Actor("s").Rand.Uint64()
	a.Reseed(7)
	assert.NotEqual(t, a.Actor("s").Rand, b.Actor("s").Rand)
	b.Reseed(7)
	assert.Equal(t, a.Actor("s").Rand, b.Actor("s").Rand)
	assert.Equal(t, a.Actor("other").Rand, b.Actor("other").Rand)
	assert.NotEqual(t, a.Actor("s").Rand, a.Actor("other").Rand)
}

func TestEntitiesDrawEvenly(t *testing.T) {
	const n = 60_000
	var faces [6]int
	sum := 0.0
	for slot := range n {
		r := EntityRand(42, slot)
		faces[r.Intn(6)]++
		sum += r.Float()
	}
	assert.InDelta(t, 0.5, sum/n, 0.01)
	for _, count := range faces {
		assert.InDelta(t, n/6, count, 400)
	}
}
