package core

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/ecs/data"
)

// sampleWorld defines its keys in the given order, and fills in the same content whatever that is.
func sampleWorld(t *testing.T, order ...string) (w *World, id func(string) ID) {
	r := NewRegistry()
	for _, name := range order {
		r.Define(name, map[string]Role{"R": Resource, "E": Event}[name], structOf(data.IntType, "n"))
	}
	id = func(name string) ID { k, _ := r.Lookup(name); return k.ID }
	w = NewWorld(r)
	spawn(t, w, words(1), id("A"))
	spawn(t, w, words(2), id("A"), id("B"))
	return w, id
}

func TestHashIgnoresKeyOrderAndUntouchedStores(t *testing.T) {
	a, _ := sampleWorld(t, "A", "B")
	b, id := sampleWorld(t, "E", "R", "Unused", "B", "A")
	b.Store(id("R"))
	b.Store(id("E"))
	b.Store(id("Unused")).Put(0, words(1))
	b.Store(id("Unused")).Remove(0)
	assert.Equal(t, a.Hash(nil), b.Hash(nil))
}

func TestHashSeesEveryKindOfContent(t *testing.T) {
	w, id := sampleWorld(t, "A", "B", "R", "E")
	seen := []uint64{w.Hash(nil)}
	for i, change := range []func(){
		func() { w.Store(id("A")).Put(0, words(5)) },
		func() { w.Store(id("B")).Put(0, words(0)) },
		func() { w.Store(id("R")).Value.Words[0] = 1 },
		func() { w.Store(id("E")).Send(words(0)) },
		func() { _ = w.SetParent(w.EntityAt(0), spawn(t, w, words())) },
		func() { _ = w.SetParent(w.EntityAt(0), 0) },
		func() { w.Despawn(w.EntityAt(128)); spawn(t, w, words()) },
	} {
		change()
		assert.False(t, slices.Contains(seen, w.Hash(nil)), "change %d", i)
		seen = append(seen, w.Hash(nil))
	}
}
