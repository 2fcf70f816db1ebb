package core

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/ecs/data"
)

func TestUnreadTakesAnyCursor(t *testing.T) {
	for seen, want := range map[int64][2]int64{
		math.MinInt64: {0, 5}, -1: {0, 5}, 0: {0, 5}, 4: {0, 1}, 5: {0, 0}, 7: {2, 0}, 8: {3, 0}, math.MaxInt64: {3, 0},
	} {
		skip, missed, now := Unread(seen, 5, 3)
		assert.Equal(t, want, [2]int64{int64(skip), missed}, "seen %d", seen)
		assert.Equal(t, int64(8), now)
	}
}

func TestEachReaderHasItsOwnCursor(t *testing.T) {
	r := NewRegistry()
	w, quick := NewWorld(r), NewScope(r)
	s := w.Store(r.Define("Ping", Event, structOf(data.IntType, "n")).ID)
	for tick := range uint64(4) {
		s.Send(words(tick))
		from, to := quick.Read(w, s)
		assert.Equal(t, 1, to-from)
		assert.Equal(t, tick, s.Log.At(from).Words[0])
		w.EndTick()
	}
	assert.Zero(t, quick.Missed(w, s))
	inSystem(&Access{Actor: r.Actor("slow")}, w, func(slow *Scope) {
		assert.Zero(t, slow.Missed(w, s), "nothing is lost until it reads")
		from, to := slow.Read(w, s)
		assert.Equal(t, [2]int{0, 1}, [2]int{from, to})
		assert.Equal(t, int64(3), slow.Missed(w, s))
	})
}

func TestRemovalsThatNothingReadsAreBounded(t *testing.T) {
	r := NewRegistry()
	w, ids := NewWorld(r), intKeys(r, 2)
	r.TrackRemovals(ids[1])
	for range 1000 {
		w.Despawn(spawn(t, w, words(0), ids...))
	}
	assert.Equal(t, untrackedRemovals, w.Store(ids[0]).Log.Len)
	assert.Equal(t, 1000, w.Store(ids[1]).Log.Len)
}
