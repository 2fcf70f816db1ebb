package core

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/ecs/data"
)

// watch runs a system that asks what was added and what changed.
func watch(w *World, name string, id ID) (added, changed []Entity) {
	inSystem(&Access{Actor: w.Registry.Actor(name), Reads: NewSet(id)}, w, func(sc *Scope) {
		added = drain(sc.Open(w, &Query{Added: []ID{id}}))
		changed = drain(sc.Open(w, &Query{Changed: []ID{id}}))
	})
	return added, changed
}

func TestChangesAreByBitsWithNaNsAlike(t *testing.T) {
	otherNaN := math.Float64frombits(math.Float64bits(math.NaN()) ^ 2)
	r := NewRegistry()
	w, id := NewWorld(r), r.Define("F", Component, structOf(data.FloatType, "x")).ID
	zero, nan, same, reborn := spawn(t, w, floats(0), id), spawn(t, w, floats(math.NaN()), id), spawn(t, w, floats(1), id), spawn(t, w, floats(2), id)
	added, changed := watch(w, "a", id)
	assert.Equal(t, []Entity{zero, nan, same, reborn}, added)
	assert.Equal(t, added, changed)

	w.Store(id).Put(zero.Slot(), floats(math.Copysign(0, -1)))
	w.Store(id).Put(nan.Slot(), floats(otherNaN))
	w.Store(id).Put(same.Slot(), floats(1))
	w.Despawn(reborn)
	reborn = spawn(t, w, floats(2), id)
	added, changed = watch(w, "a", id)
	assert.Equal(t, []Entity{reborn}, added)
	assert.Equal(t, []Entity{zero, reborn}, changed)

	added, _ = watch(w, "b", id)
	assert.Len(t, added, 4, "each system has its own marks")
}

func TestIntsThatLookLikeNaNsDiffer(t *testing.T) {
	r := NewRegistry()
	w, id := NewWorld(r), intKeys(r, 1)[0]
	e := spawn(t, w, words(math.MaxUint64), id)
	watch(w, "a", id)
	w.Store(id).Put(e.Slot(), words(math.MaxUint64-1))
	_, changed := watch(w, "a", id)
	assert.Equal(t, []Entity{e}, changed)
}

func TestChangeInsideAVecIsSeen(t *testing.T) {
	r := NewRegistry()
	w, id := NewWorld(r), r.Define("Bag", Component, structOf(data.VecOf(data.IntType), "items")).ID
	e := spawn(t, w, data.Value{Refs: []data.Ref{data.NewVec(data.IntType, 1, nil).Ref()}}, id)
	watch(w, "a", id)
	items := &w.Store(id).Pages[0].Refs[0]
	data.OwnVec(items, nil).Words[0] = 0
	_, changed := watch(w, "a", id)
	assert.Empty(t, changed)
	data.OwnVec(items, nil).Words[0] = 1
	_, changed = watch(w, "a", id)
	assert.Equal(t, []Entity{e}, changed)
}

func TestMarksMoveEvenIfTheSystemDidNotLook(t *testing.T) {
	r := NewRegistry()
	w, id := NewWorld(r), intKeys(r, 1)[0]
	spawn(t, w, words(1), id)
	inSystem(&Access{Actor: r.Actor("a"), Reads: NewSet(id), Watches: []ID{id}}, w, func(*Scope) {})
	added, _ := watch(w, "a", id)
	assert.Empty(t, added)
}
