package core

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// maxGrids bounds the cell sizes that one set of positions is indexed by.
	maxGrids = 6
	// scansBeforeGrid searches look at every position before a grid is thought worth building.
	scansBeforeGrid = 3
	// minGridPoints is the fewest positions that get a grid.
	minGridPoints = 32
)

// nearIndex is a frozen copy of the positions in a store. Forks of its Scope search it at once.
type nearIndex struct {
	key   *Key
	store *Store
	positions
	lost slotSet // slots that lost the component since the freeze

	frozen, watching bool

	mu    sync.Mutex
	scans int
	built atomic.Int32
	grids [maxGrids]grid
}

// OpenNear starts a loop over the entities that match q, and whose component id was within radius
// of a centre when the outermost open loop began. z is ignored unless the component has one.
func (sc *Scope) OpenNear(w *World, q *Query, id ID, x, y, z, radius float64) *Cursor {
	c := sc.push(w, q.Near)
	index := sc.frozenIndex(w, w.Store(id))
	c.prepare(sc, w, q)
	c.index = index
	if !index.is3D() {
		z = 0
	}
	c.near = index.search(sc.hits.ball(x, y, z, radius), &sc.hits, c.near)
	if len(index.lost)+len(c.without)+len(c.changes) > 0 {
		c.near = slices.DeleteFunc(c.near, func(slot int32) bool { return !c.Matches(int(slot)) })
		return c
	}
	for _, s := range c.with {
		// Neither the index's own store nor one that every entity is in can rule any out.
		if s != index.store && (s.Count != w.Count || sc.mayHaveUnborn()) {
			c.near = s.keepPresent(c.near)
		}
	}
	return c
}

func (sc *Scope) mayHaveUnborn() bool { return sc.Access != nil && sc.Access.Traits&SetsBySlot != 0 }

// keepPresent drops the slots that s lacks.
func (s *Store) keepPresent(slots []int32) []int32 {
	kept := slots[:0]
	for _, slot := range slots {
		if s.Has(int(slot)) {
			kept = append(kept, slot)
		}
	}
	return kept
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
	// Unless something in this run may change the store, a copy made earlier in it is still right.
	index, changeable := sc.indexes[at], sc.Alone() || sc.CanWrite(s.Key.ID)
	if (changeable || index.store != s) && index.update(w, s) {
		index.scans = 0
		index.built.Store(0)
	}
	index.store = s
	index.frozen = true
	if sc.parent == nil && changeable {
		index.watching = true
		s.watchers = append(s.watchers, index)
	}
	return index
}

// forgetIndexes keeps only their memory, since the world may change before the Scope runs again.
func (sc *Scope) forgetIndexes() {
	for _, index := range sc.indexes {
		index.store = nil
	}
}

func (index *nearIndex) losing(slot int) { index.lost.add(slot) }

func (index *nearIndex) thaw() {
	if index.watching {
		index.store.unwatch(index)
	}
	index.frozen, index.watching, index.lost = false, false, index.lost[:0]
}

// search returns the slots in a ball, in order. It reuses the memory of slots.
func (index *nearIndex) search(b ball, hits *nearHits, slots []int32) []int32 {
	if !(b.radius >= 0) || math.IsNaN(b.x) || math.IsNaN(b.y) || math.IsNaN(b.z) {
		return slots[:0]
	}
	if b.radius > hugeRadius {
		return b.collectHuge(index.points, slots[:0])
	}
	if g := index.gridFor(b.radius); g != nil {
		if found, ok := g.collect(&b, slots[:0]); ok {
			return hits.order(found, int(index.points[len(index.points)-1].slot))
		}
	}
	return b.collect(index.points, slots[:0])
}

// gridFor returns a grid that suits a radius, or nil if it is better to look at every position.
func (index *nearIndex) gridFor(radius float64) *grid {
	if len(index.points) < minGridPoints {
		return nil
	}
	want := cellExponent(radius, index.is3D())
	if g := index.closestGrid(want); g != nil {
		return g
	}
	index.mu.Lock()
	defer index.mu.Unlock()
	if g := index.closestGrid(want); g != nil {
		return g
	}
	if index.scans++; index.scans <= scansBeforeGrid {
		return nil
	}
	g := &index.grids[index.built.Load()]
	g.build(index.points, want, index.is3D())
	index.built.Add(1)
	return g
}

// closestGrid returns the grid whose cells are nearest in size to 2^want, unless a better one can be built.
func (index *nearIndex) closestGrid(want int) *grid {
	built := index.grids[:index.built.Load()]
	var best *grid
	gap := math.MaxInt
	for i := range built {
		if d := max(built[i].exponent-want, want-built[i].exponent); d < gap {
			best, gap = &built[i], d
		}
	}
	if gap > 1 && len(built) < maxGrids {
		return nil
	}
	return best
}

// nearHits is a two-level bitset, empty between uses, that sorts slots faster than comparing them.
type nearHits struct {
	slots, blocks []uint64
	last          ball
}

// ball is newBall, without its square roots when the radius is that of the last search.
func (h *nearHits) ball(x, y, z, radius float64) ball {
	if radius != h.last.radius {
		h.last = newBall(x, y, z, radius)
	}
	return ball{x: x, y: y, z: z, radius: radius, limit: h.last.limit}
}

// order sorts found, whose slots are at most highest, and drops repeats.
func (h *nearHits) order(found []int32, highest int) []int32 {
	summary := highest>>(2*blockShift) + 1
	if len(found) < 2 || len(found)*16 < summary {
		slices.Sort(found)
		return slices.Compact(found)
	}
	h.slots = lengthen(h.slots, summary*blockSize)
	h.blocks = lengthen(h.blocks, summary)
	slots, blocks := h.slots, h.blocks[:summary]
	for _, slot := range found {
		b := int(slot) >> blockShift
		slots[b] |= laneBit(int(slot))
		blocks[b>>blockShift] |= laneBit(b)
	}
	n := 0
	for i, used := range blocks {
		for ; used != 0; used &= used - 1 {
			b := i<<blockShift + bits.TrailingZeros64(used)
			for word := slots[b]; word != 0; word &= word - 1 {
				found[n] = int32(b<<blockShift + bits.TrailingZeros64(word))
				n++
			}
			slots[b] = 0
		}
		blocks[i] = 0
	}
	return found[:n]
}
