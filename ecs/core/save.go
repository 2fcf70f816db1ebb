package core

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ecslisp/ecslisp/ecs/data"
)

// Save returns a snapshot of the world, its Registry's random streams, and globals of plain data.
// No system may be running.
func (w *World) Save(globals []Global, budget data.Budget) ([]byte, error) {
	s := saver{Encoder: data.NewEncoder(budget), world: w, numbers: map[ID]int{}}
	s.Reserve(w.leastSnapshot())
	s.clock()
	s.slots()
	s.stores()
	s.marks()
	s.Count(len(globals))
	for _, g := range globals {
		s.Text(g.Name)
		s.Uint(uint64(g.Flags))
		s.Type(g.Type)
		s.Values(g.Type, 1, g.Value)
	}
	schema, err := s.Schema()
	if err != nil {
		return nil, fmt.Errorf("cannot save: %w", err)
	}
	return seal(schema, s.Bytes()), nil
}

// leastSnapshot guesses the size of a snapshot, so that its buffer seldom has to grow.
func (w *World) leastSnapshot() int {
	size := 1<<10 + 5*len(w.Gens)
	for _, s := range w.made {
		size += s.Count*(8*s.Type.Words+s.Type.Refs) + len(s.Pages)*(2+8*blocksPerPage)
	}
	return size
}

type saver struct {
	*data.Encoder
	world   *World
	saved   []*Store
	numbers map[ID]int // of the saved stores
	room    data.Value
}

func (s *saver) clock() {
	w := s.world
	s.Words(uint64(w.Tick), math.Float64bits(w.DT), uint64(w.Registry.Seed))
	s.Bool(w.Stopped.Load())
	actors := w.Registry.Actors()
	s.Count(len(actors))
	for _, a := range actors {
		s.Text(a.Name)
		s.Words(uint64(a.Rand))
	}
}

func (s *saver) slots() {
	w := s.world
	s.Count(len(w.Gens) >> PageShift)
	s.Words(w.Live...)
	s.Words(w.Owners...)
	s.generations(w.Gens)
}

// generations writes an even number of them, two to a word.
func (s *saver) generations(gens []uint32) {
	for i := 0; i < len(gens); i += 2 {
		s.Words(uint64(gens[i]) | uint64(gens[i+1])<<32)
	}
}

func (s *saver) stores() {
	s.world.Store(ParentID) // as restoring makes it
	s.saved = slices.DeleteFunc(s.world.Stores(), func(store *Store) bool {
		return store.Key.Role == Marker && store.Key.ID != ParentID
	})
	slices.SortStableFunc(s.saved, func(a, b *Store) int { return cmp.Compare(a.Key.Name, b.Key.Name) })
	s.Count(len(s.saved))
	for i, store := range s.saved {
		s.numbers[store.Key.ID] = i
		s.Text(store.Key.Name)
		s.Count(slices.Index(savedRoles[:], store.Key.Role))
		s.Type(store.Type)
		s.Bool(store.hashedValues(s.Budget) > 0)
		s.store(store)
	}
}

// savedRoles gives each role its number in a snapshot.
var savedRoles = [...]Role{0: Component, 1: Resource, 2: Event, 3: Marker}

func (s *saver) store(store *Store) {
	if store.Key.Role == Resource {
		s.Values(store.Type, 1, store.Value)
		return
	}
	l := &store.Log
	s.Uint(uint64(l.Dropped))
	s.Count(l.Len)
	s.Count(l.Older)
	s.Values(l.Type, l.Len, data.Value{Words: l.Words, Refs: l.Refs})
	if store.Key.Role == Event {
		return
	}
	s.Count(min(store.High, len(s.world.Gens)))
	pages := store.Pages[:min(len(store.Pages), len(s.world.Gens)>>PageShift)]
	s.Count(len(pages))
	for _, p := range pages {
		s.page(p, store.Type)
	}
}

// page writes a page, which may be nil, and reports whether it had anything.
func (s *saver) page(p *Page, t *data.Type) bool {
	used := p != nil && !p.Bits.Empty()
	if s.Bool(used); used {
		s.Words(p.Bits[:]...)
		s.room = p.rows(t, s.room)
		s.Values(t, p.Bits.Count(), s.room)
	}
	return used
}

func (s *saver) marks() {
	names := slices.Sorted(maps.Keys(s.world.Marks))
	s.Count(len(names))
	for _, name := range names {
		marks := s.world.Marks[name]
		s.Text(name)
		for _, store := range writeStoresOf(s, marks.Cursors) {
			mark := marks.Cursors[store.Key.ID]
			s.Count(s.numbers[store.Key.ID])
			s.Words(uint64(mark.Seen), uint64(mark.Missed))
		}
		for _, store := range writeStoresOf(s, marks.Shadows) {
			s.Count(s.numbers[store.Key.ID])
			s.shadow(marks.Shadows[store.Key.ID], store.Type)
		}
	}
}

// writeStoresOf returns the saved stores that marks has an entry for, and writes how many they are.
func writeStoresOf[T any](s *saver, marks map[ID]T) []*Store {
	var stores []*Store
	for id := range marks {
		if number, saved := s.numbers[id]; saved {
			stores = append(stores, s.saved[number])
		}
	}
	slices.SortFunc(stores, func(a, b *Store) int { return s.numbers[a.Key.ID] - s.numbers[b.Key.ID] })
	s.Count(len(stores))
	return stores
}

func (s *saver) shadow(sh *Shadow, t *data.Type) {
	s.Count(len(sh.Pages))
	for _, p := range sh.Pages {
		if p == nil {
			s.page(nil, t)
		} else if s.page(&p.Page, t) {
			s.generations(p.Gens[:])
		}
	}
}
