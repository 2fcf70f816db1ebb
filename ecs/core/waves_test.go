package core

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// disturbs is one direction of the rule for conflicts, spelled out.
func disturbs(a, b *Access) bool {
	for id := range a.Writes.All {
		if b.Reads.Has(id) || b.Writes.Has(id) {
			return true
		}
	}
	for _, state := range a.WritesState {
		if slices.Contains(b.ReadsState, state) || slices.Contains(b.WritesState, state) {
			return true
		}
	}
	return MasksConflict(a.ReadMask, a.WriteMask, b.ReadMask, b.WriteMask) || a.Actor == b.Actor || a.Traits&Alone != 0 ||
		a.Traits&Stops != 0 && b.Traits&AsksStopped != 0 || a.Traits&SetsBySlot != 0 && b.Traits&AsksEntities != 0
}

func randomAccess(rng *rand.Rand, r *Registry) *Access {
	a := &Access{Actor: r.Actor(fmt.Sprint(rng.IntN(100))), Reads: NewSet(ID(rng.IntN(20) * 9)), Writes: NewSet(ID(rng.IntN(20) * 9))}
	a.ReadMask, a.WriteMask = 1<<rng.IntN(63), 1<<rng.IntN(63)
	a.ReadsState, a.WritesState = []int{rng.IntN(30)}, []int{rng.IntN(30)}[:rng.IntN(2)]
	a.Traits = Traits(1 << rng.IntN(16) &^ rng.IntN(2))
	return a
}

func TestWavesFollowThePairwiseRule(t *testing.T) {
	rng, r := rand.New(rand.NewPCG(4, 4)), NewRegistry()
	for range 200 {
		systems, want := make([]*Access, 25), make([]int, 25)
		for i := range systems {
			systems[i] = randomAccess(rng, r)
			for j := range i {
				if disturbs(systems[i], systems[j]) || disturbs(systems[j], systems[i]) {
					want[i] = max(want[i], want[j]+1)
				}
			}
		}
		s := NewSchedule(systems)
		require.Equal(t, want, s.Wave)
		for i, reason := range s.After {
			require.True(t, reason.System < 0 && want[i] == 0 || want[reason.System] == want[i]-1)
		}
	}
}

func TestCIDBit(t *testing.T) {
	bit, err := CIDBit(62)
	require.NoError(t, err)
	assert.Equal(t, Mask(1<<62), bit)
	for _, cid := range []int64{-1, 63} {
		_, err = CIDBit(cid)
		require.ErrorIs(t, err, ErrCID)
	}
}
