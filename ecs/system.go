package ecs

import "github.com/ecslisp/ecslisp/ecs/core"

// Mask is a set of component ids, from 0 to 62. A world gives ids to its components, resources and
// events in order of first use, modulo 63. Types that share one only make their systems take turns.
type Mask uint64

// CIDBit returns the mask with only the given id. An id outside 0 to 62 is an error.
func CIDBit(cid int) (Mask, error) {
	bit, err := core.CIDBit(int64(cid))
	return Mask(bit), err
}

// System is a function with a declaration of what it touches.
type System struct {
	// Name identifies the system in errors, and keys what [Query.Changed] remembers for it.
	Name string
	// Reads and Writes are what it may use. Writing includes reading, adding and removing.
	Reads, Writes Mask
	// Alone lets it spawn and despawn, and keeps every other system from running meanwhile.
	// Set it too if the system shares anything else with others, such as a Go variable.
	Alone bool
	// Run is handed a guarded view of the world, which it must not keep. It reaches stores through
	// that view, with [Store.In]; a store of the unguarded world checks nothing.
	Run func(w *World) error
}

// Conflicts reports whether either system writes what the other reads or writes, by their masks alone.
func (s System) Conflicts(other System) bool {
	return core.MasksConflict(core.Mask(s.Reads), core.Mask(s.Writes), core.Mask(other.Reads), core.Mask(other.Writes))
}

// access spells the masks out as the keys of a registry.
func (s System) access(registry *core.Registry) *core.Access {
	a := &core.Access{Actor: registry.Actor(s.Name), ReadMask: core.Mask(s.Reads), WriteMask: core.Mask(s.Writes)}
	if s.Alone {
		a.Traits = core.Alone
	}
	a.Reads, a.Writes = core.NewSet(registry.KeysIn(a.ReadMask)...), core.NewSet(registry.KeysIn(a.WriteMask)...)
	return a
}
