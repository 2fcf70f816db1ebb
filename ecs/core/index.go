package core

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// nearIndex is a copy of the positions in a store, frozen while a loop is open. Forks of its Scope
// search it at once. Between loops it follows a few changes by patching, and is remade after many.
type nearIndex struct {
	key   *Key
	store *Store
	positions

	frozen bool
	lost   slotSet // slots that lost the component since the freeze

	// following says that the store tells it of changes, and outdated that they are too many to list.
	following, outdated bool
	touched             []int32 // the slots that may differ from the copy
	isTouched           slotSet
	mostTouched         int
	patchesDue          bool
	// As of the freeze, patches stand in for what the copy has at the patched slots.
	patches []point
	patched slotSet

	mu    sync.Mutex
	scans int
	built atomic.Int32
	grids [maxGrids]grid
}

// frozenIndex returns the positions in s as the open loops see them. It freezes them if none has.
func (sc *Scope) frozenIndex(w *World, s *Store) *nearIndex {
	for outer := sc; outer != nil; outer = outer.parent {
		for _, index := range outer.indexes {
			if index.frozen && index.store == s {
				return index
			}
		}
	}
	at := slices.IndexFunc(sc.indexes, func(index *nearIndex) bool { return !index.frozen && index.key == s.Key })
	if at < 0 {
		at = len(sc.indexes)
		sc.indexes = append(sc.indexes, &nearIndex{key: s.Key})
	}
	index, changeable := sc.indexes[at], sc.Alone() || sc.CanWrite(s.Key.ID)
	switch {
	case index.store != s || index.outdated || changeable && !index.following:
		had := index.bytes()
		index.remake(w, s)
		w.meter.ask(index.bytes() - had)
	case index.patchesDue:
		index.patch(w)
	}
	// Only a Scope that has the store to itself may add to its list.
	if changeable && sc.parent == nil && !index.following {
		index.following, s.indexes = true, append(s.indexes, index)
	}
	index.frozen, index.outdated = true, sc.outerLoopWrites(s.Key.ID)
	return index
}

// bytes counts the points and the columns that they were copied from, and the grids.
func (index *nearIndex) bytes() int64 {
	const pointBytes = int64(unsafe.Sizeof(point{}))
	total := int64(cap(index.points))*pointBytes + int64(len(index.pages)*len(index.axes))*PageSize*8
	for i := range index.grids {
		total += int64(cap(index.grids[i].points))*pointBytes + 4*int64(cap(index.grids[i].starts))
	}
	return total
}

// outerLoopWrites reports whether a loop around the innermost one may still write to a key's pages.
func (sc *Scope) outerLoopWrites(id ID) bool {
	return slices.ContainsFunc(sc.cursors[:sc.depth-1], func(c *Cursor) bool { return slices.Contains(c.query.Writes, id) })
}

// DropIndexes lets go of the stores that have been searched. No loop may be open.
func (sc *Scope) DropIndexes() {
	for _, index := range sc.indexes {
		index.leave()
	}
}

// leave keeps the copy, since comparing it with a store is far cheaper than indexing that again.
func (index *nearIndex) leave() {
	if index.following {
		index.store.indexes = without(index.store.indexes, index)
	}
	index.store, index.following = nil, false
}

func (index *nearIndex) remake(w *World, s *Store) {
	index.leave()
	if index.update(w, s) {
		index.scans = 0
		index.built.Store(0)
	}
	index.store = s
	index.touched, index.isTouched, index.patchesDue = index.touched[:0], index.isTouched[:0], false
	index.patches, index.patched = index.patches[:0], index.patched[:0]
	// This balances the patches that each search scans against how often the copy is remade.
	index.mostTouched = 2 * int(math.Sqrt(float64(len(index.points))))
}

func (index *nearIndex) patch(w *World) {
	index.patches, index.patchesDue = index.patches[:0], false
	for _, touched := range index.touched {
		slot := int(touched)
		index.patched.add(slot)
		if page := index.store.Find(slot); page != nil && w.Occupied(slot) {
			index.patches = append(index.patches, index.pointAt(page, slot))
		}
	}
}

func (index *nearIndex) touch(slot int) {
	if index.outdated {
		return
	}
	index.patchesDue = true
	if !index.isTouched.has(slot) {
		index.isTouched.add(slot)
		index.touched = append(index.touched, int32(slot))
		index.outdated = len(index.touched) > index.mostTouched
	}
}

func (index *nearIndex) losing(slot int) {
	if index.frozen {
		index.lost.add(slot)
	}
	index.touch(slot)
}

func (index *nearIndex) thaw() { index.frozen, index.lost = false, index.lost[:0] }
