package core

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGuard(t *testing.T) {
	r := NewRegistry()
	ids := intKeys(r, 200)
	inSystem(&Access{Actor: r.Actor("s"), Reads: NewSet(ids[3]), Writes: NewSet(ids[130], ids[199])}, nil, func(sc *Scope) {
		for i, id := range ids {
			assert.Equal(t, i == 3 || i == 130 || i == 199, sc.CanRead(id))
			assert.Equal(t, i == 130 || i == 199, sc.CanWrite(id))
		}
		assert.False(t, sc.Alone())
	})
	assert.True(t, NewScope(r).CanWrite(ids[0]))
}

func TestBirthWaitsForTheSystemsEnd(t *testing.T) {
	r := NewRegistry()
	w, ids := NewWorld(r), intKeys(r, 1)
	e := NewEntity(5000, 0)
	inSystem(&Access{Actor: r.Actor("s"), Writes: NewSet(ids...)}, w, func(sc *Scope) {
		_, err := sc.AddAt(w, w.Store(ids[0]), e.Slot())
		require.NoError(t, err)
		assert.True(t, w.Store(ids[0]).Has(e.Slot()) && sc.Sees(w, e) && w.Current(e))
		assert.False(t, w.Alive(e))
		assert.Zero(t, w.CountWith(ids...))
		assert.Empty(t, drain(sc.Open(w, &Query{With: ids})))
	})
	assert.True(t, w.Alive(e))
	assert.Equal(t, 1, w.Count)
	assert.True(t, w.Despawn(e))
	assert.Zero(t, w.Store(ids[0]).Count)
}

func TestBirthOutsideSystemsActsAtOnce(t *testing.T) {
	r := NewRegistry()
	r.MaxSlots = 100
	w, sc := NewWorld(r), NewScope(r)
	s := w.Store(intKeys(r, 1)[0])
	_, err := sc.AddAt(w, s, 0)
	require.NoError(t, err)
	assert.Equal(t, 1, spawn(t, w, words()).Slot())
	_, err = sc.AddAt(w, s, 100)
	require.ErrorIs(t, err, ErrSlots)
	_, err = sc.AddAt(w, s, -1)
	require.ErrorIs(t, err, ErrNegativeSlot)
}

func TestSystemsOfAWaveBearTheSameSlots(t *testing.T) {
	hashes := map[uint64]bool{}
	for _, workers := range []int{1, 2, 8} {
		r := NewRegistry()
		w, runner := NewWorld(r), &funcRunner{}
		var systems []*Access
		for _, id := range intKeys(r, 8) {
			systems = append(systems, &Access{Actor: r.Actor(r.Key(id).Name), Writes: NewSet(id), Traits: SetsBySlot})
			runner.systems = append(runner.systems, func(sc *Scope) error {
				for slot := 0; slot < 3000; slot += int(id) {
					p, err := sc.AddAt(w, w.Store(id), slot)
					if err != nil {
						return err
					}
					p.Save(slot&laneMask, words(uint64(slot)))
				}
				return nil
			})
		}
		s := NewSchedule(systems)
		require.Len(t, s.Waves, 1)
		require.NoError(t, s.Run(forcedPool(t, workers), w, runner))
		require.Equal(t, 3000, w.Count)
		w.Despawn(NewEntity(840, 0))
		hashes[w.Hash(nil)] = true
	}
	assert.Len(t, hashes, 1)
}
