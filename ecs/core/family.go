package core

import (
	"cmp"
	"errors"
	"slices"
)

// Errors of SetParent.
var (
	ErrCycle = errors.New("an entity cannot be its own ancestor")
	ErrDead  = errors.New("the entity is not alive")
)

// linkBytes is about what the index takes for each child.
const linkBytes = 64

// family indexes the Parent store, which has each child's parent, the other way round.
type family struct {
	children map[Entity][]Entity // in no order
	place    map[Entity]int      // of each child among its parent's children
}

func (f *family) link(child, parent Entity) {
	if f.place == nil {
		f.children, f.place = map[Entity][]Entity{}, map[Entity]int{}
	}
	f.place[child] = len(f.children[parent])
	f.children[parent] = append(f.children[parent], child)
}

func (f *family) unlink(child, parent Entity) {
	siblings := f.children[parent]
	last, at := len(siblings)-1, f.place[child]
	siblings[at] = siblings[last]
	f.place[siblings[at]] = at
	delete(f.place, child)
	if last == 0 {
		delete(f.children, parent)
	} else {
		f.children[parent] = siblings[:last]
	}
}

// SetParent makes child a child of parent, or of nothing if parent is zero.
func (w *World) SetParent(child, parent Entity) error {
	if !w.Alive(child) || parent != 0 && !w.Alive(parent) {
		return ErrDead
	}
	if parent == 0 {
		w.detach(child)
		return nil
	}
	if w.descends(parent, child) {
		return ErrCycle
	}
	w.meter.ask(linkBytes)
	old := w.Parent(child)
	w.Store(ParentID).Add(child.Slot()).Words[child.Slot()&laneMask] = uint64(parent)
	if old != 0 {
		w.family.unlink(child, old)
	} else {
		w.meter.bytes.Add(linkBytes)
	}
	w.family.link(child, parent)
	return nil
}

// descends reports whether e is root or one of its descendants. It climbs from e no further than
// root has descendants, so that a deep tree can be built from small ones in linear time.
func (w *World) descends(e, root Entity) bool {
	if len(w.family.children[root]) == 0 {
		return e == root
	}
	const shortClimb = 32
	for steps := 0; e != 0 && e != root; steps++ {
		if steps >= shortClimb && steps&(steps-1) == 0 && !w.family.exceeds(root, steps) {
			return false
		}
		e = w.Parent(e)
	}
	return e == root
}

// exceeds reports whether root has more than n descendants, in time that follows n.
func (f *family) exceeds(root Entity, n int) bool {
	found := []Entity{root}
	for i := 0; i < len(found); i++ {
		children := f.children[found[i]]
		if len(found)-1+len(children) > n {
			return true
		}
		found = append(found, children...)
	}
	return false
}

func (w *World) detach(child Entity) {
	if parent := w.Parent(child); parent != 0 {
		w.Store(ParentID).Remove(child.Slot())
		w.family.unlink(child, parent)
		w.meter.bytes.Add(-linkBytes)
	}
}

// Parent returns the parent of e, or zero.
func (w *World) Parent(e Entity) Entity {
	if p := w.Store(ParentID).Find(e.Slot()); p != nil && w.Alive(e) {
		return Entity(p.Words[e.Slot()&laneMask])
	}
	return 0
}

// Children returns the children of e, in slot order.
func (w *World) Children(e Entity) []Entity {
	children := slices.Clone(w.family.children[e])
	slices.SortFunc(children, func(a, b Entity) int { return cmp.Compare(a.Slot(), b.Slot()) })
	return children
}

// despawnFamily despawns root and then its descendants, a generation at a time.
func (w *World) despawnFamily(root Entity) {
	w.detach(root)
	doomed := []Entity{root}
	for i := 0; i < len(doomed); i++ {
		for _, child := range w.Children(doomed[i]) {
			w.detach(child)
			doomed = append(doomed, child)
		}
		w.erase(doomed[i].Slot())
	}
}
