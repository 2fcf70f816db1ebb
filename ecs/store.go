package ecs

import (
	"errors"
	"iter"
	"reflect"
	"unsafe"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/ecs/data"
)

var errForeignStore = errors.New("the store is nil, or belongs to another world")

// Store holds the components of type T in one world. Values are copied in and out, their strings,
// slices and maps included.
type Store[T any] struct {
	handle handle
}

// Component is a *Store of any type.
type Component interface {
	// Mask returns what a system lists to use the component.
	Mask() Mask
	base() *handle
}

// keyIn returns the key of a component, or nil if it is not one of the registry's.
func keyIn(c Component, registry *core.Registry) *core.Key {
	if c == nil {
		return nil
	}
	h := c.base()
	if h == nil || h.key == nil || h.key.Role != core.Component || h.bound.Load().registry != registry {
		return nil
	}
	return h.key
}

// StoreOf returns the world's store of T. On an engine's world, T must have been registered.
func StoreOf[T any](w *World) (*Store[T], error) {
	return handleOf[Store[T]](w, reflect.TypeFor[T](), core.Component)
}

// In returns the store of T as w sees it. In a system, that is the store with the guard on.
func (*Store[T]) In(w *World) *Store[T] {
	return handleIn[Store[T]](w, reflect.TypeFor[T](), core.Component)
}

func (s *Store[T]) base() *handle { return (*handle)(unsafe.Pointer(s)) }

// Mask returns what a system lists to use the store.
func (s *Store[T]) Mask() Mask { return s.base().mask() }

// Len returns how many entities have the component.
func (s *Store[T]) Len() int {
	b, err := s.base().open(false)
	if err != nil {
		return 0
	}
	return b.store.Count
}

// find returns the page that has the component of e, or nil. Only the living have components, so
// the generation is all that is left to check.
func (b *binding) find(e Entity) *core.Page {
	slot, generations := e.Slot(), b.state.Gens
	if uint(slot) >= uint(len(generations)) || generations[slot] != e.Generation() {
		return nil
	}
	return b.store.Find(slot)
}

// Has reports whether e is alive and has the component.
func (s *Store[T]) Has(e Entity) bool {
	b, err := s.base().open(false)
	return err == nil && b.find(e) != nil
}

// Get returns the component of e, if e is alive and has one.
func (s *Store[T]) Get(e Entity) (value T, ok bool) {
	b := s.base().ready()
	if b == nil {
		if b, _ = s.base().open(false); b == nil {
			return value, false
		}
	}
	p := b.find(e)
	if p == nil {
		return value, false
	}
	if !b.verbatim {
		return decode[T](s.base(), b, cellsAt(p, e.Slot()))
	}
	return load[T](p, e.Slot()), true
}

// load reads a value that is exactly its words.
func load[T any](p *core.Page, slot int) (value T) {
	for k := range int(unsafe.Sizeof(value) / 8) {
		*(*uint64)(unsafe.Add(unsafe.Pointer(&value), k*8)) = p.Words[k*core.Stride+slot&laneMask]
	}
	return value
}

// Set adds the component to e or replaces it. It returns [ErrDead] if e is not alive.
// After an error, nothing has changed.
func (s *Store[T]) Set(e Entity, value T) (err error) {
	b := s.base().ready()
	if b == nil {
		if b, err = s.base().open(true); err != nil {
			return err
		}
	}
	if !b.state.Alive(core.Entity(e)) {
		return ErrDead
	}
	slot := e.Slot()
	if !b.verbatim || b.store.Page(slot>>core.PageShift) == nil {
		return put(b, slot, value)
	}
	words := b.store.Add(slot).Words
	for k := range int(unsafe.Sizeof(value) / 8) {
		words[k*core.Stride+slot&laneMask] = *(*uint64)(unsafe.Add(unsafe.Pointer(&value), k*8))
	}
	return nil
}

func put[T any](b *binding, slot int, value T) error {
	return encode(b, value, func() data.Cells { return cellsAt(b.store.Add(slot), slot) })
}

// Remove takes the component from e, and reports whether it had one.
func (s *Store[T]) Remove(e Entity) bool {
	b := s.base().ready()
	if b == nil {
		if b, _ = s.base().open(true); b == nil {
			return false
		}
	}
	slot, generations := e.Slot(), b.state.Gens
	return uint(slot) < uint(len(generations)) && generations[slot] == e.Generation() && b.store.Remove(slot)
}

// All yields each entity that has the component, with a copy of it, as [World.Entities] would.
func (s *Store[T]) All() iter.Seq2[Entity, T] {
	return func(yield func(Entity, T) bool) {
		h := s.base()
		b, err := h.open(false)
		if err != nil {
			return
		}
		l := h.world.begin(&b.all)
		defer l.end()
		for c := l.cursor; l.sound() && c.Next(); {
			value, ok := decode[T](h, b, cellsAt(c.Page(0), c.Slot))
			if !ok || !yield(Entity(c.Entity()), value) {
				return
			}
		}
	}
}
