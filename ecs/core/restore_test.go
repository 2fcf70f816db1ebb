package core

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// copyOf fills a new world from the exported state of w, as restoring a snapshot does.
func copyOf(w *World) *World {
	fresh := NewWorld(w.Registry)
	fresh.Gens, fresh.Live, fresh.Owners = slices.Clone(w.Gens), slices.Clone(w.Live), slices.Clone(w.Owners)
	for _, old := range w.Stores() {
		s := fresh.NewStore(old.Key, old.Type)
		for n, p := range old.Pages {
			if p != nil {
				s.MakePage(n).Bits = p.Bits
				copy(s.Pages[n].Words, p.Words)
			}
		}
		fresh.Install(s)
	}
	return fresh
}

func TestRebuiltWorldGoesOnLikeTheOriginal(t *testing.T) {
	rng, r := rand.New(rand.NewPCG(6, 6)), NewRegistry()
	original, restored, ids := NewWorld(r), NewWorld(r), intKeys(r, 7)
	for round := range 30 {
		fresh := copyOf(original)
		require.NoError(t, fresh.Rebuild())
		restored.Adopt(fresh)
		for range 1500 {
			e, other := original.EntityAt(rng.IntN(len(original.Gens)+1)), original.EntityAt(rng.IntN(64))
			with := slices.DeleteFunc(slices.Clone(ids), func(ID) bool { return rng.IntN(3) > 0 })
			if rng.IntN(30) >= round {
				require.Equal(t, spawn(t, original, words(1), with...), spawn(t, restored, words(1), with...))
				require.Equal(t, original.SetParent(e, other), restored.SetParent(e, other))
			} else {
				require.Equal(t, original.Despawn(e), restored.Despawn(e))
			}
		}
		require.Equal(t, original.Hash(nil), restored.Hash(nil))
	}
}

func TestRebuildRefusesNonsense(t *testing.T) {
	r := NewRegistry()
	w, ids := NewWorld(r), intKeys(r, 1)
	a, b := spawn(t, w, words(1), ids...), spawn(t, w, words(1), ids...)
	require.NoError(t, w.SetParent(a, b))
	for message, damage := range map[string]func(*World){
		"differ in length": func(w *World) { w.Gens = w.Gens[1:] },
		"holds no entity":  func(w *World) { w.Store(ids[0]).Put(9000, words(1)) },
		"is not alive":     func(w *World) { w.Gens[b.Slot()]++ },
		"its own ancestor": func(w *World) { w.Store(ParentID).Put(b.Slot(), words(uint64(a))) },
	} {
		fresh := copyOf(w)
		damage(fresh)
		assert.ErrorContains(t, fresh.Rebuild(), message)
	}
}
