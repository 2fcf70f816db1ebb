package rt

import "github.com/ecslisp/ecslisp/ecs/data"

// Loc is where a value is now: in a frame, a cell or a collection, or across a page's columns.
// It holds only until other script code runs.
type Loc struct {
	Words []uint64
	Refs  []data.Ref
	// Word or reference i is at Lane + i*Stride.
	Lane, Stride int
}

// LocOf returns the location of a flat value.
func LocOf(v data.Value) Loc { return Loc{Words: v.Words, Refs: v.Refs, Stride: 1} }

// Word returns the address of word i.
func (l *Loc) Word(i int) *uint64 { return &l.Words[l.Lane+i*l.Stride] }

// Ref returns the address of reference i.
func (l *Loc) Ref(i int) *data.Ref { return &l.Refs[l.Lane+i*l.Stride] }

// Skip moves l to the part of its value that starts at an offset.
func (l *Loc) Skip(offset Slot) {
	l.Words, l.Refs = l.Words[offset.Word*l.Stride:], l.Refs[offset.Ref*l.Stride:]
}

// Load copies the value out, and marks nothing as shared.
func (l *Loc) Load(into data.Value) {
	for i := range into.Words {
		into.Words[i] = *l.Word(i)
	}
	for i := range into.Refs {
		into.Refs[i] = *l.Ref(i)
	}
}

// Store copies a value in, and marks nothing as shared.
func (l *Loc) Store(from data.Value) {
	for i, word := range from.Words {
		*l.Word(i) = word
	}
	for i, r := range from.Refs {
		*l.Ref(i) = r
	}
}

// Path finds a place, whose indices have been evaluated into the frame that owns it.
type Path interface {
	// Follow sets at to the place, or fails on t if that is gone. To write, it first makes each
	// collection on the way its own.
	Follow(owner *Frame, t *Thread, write bool, at *Loc)
}

// Alias is an ^inout binding: a Loc that cannot move, or else a Path in the frame that made it.
type Alias struct {
	Loc
	Path  Path
	Owner *Frame
}

// Follow finds the place of an alias that has a Path. The result holds until the next is found.
func (a *Alias) Follow(t *Thread, write bool) *Loc {
	a.Path.Follow(a.Owner, t, write, &t.Found)
	return &t.Found
}

// Cell holds a global. Its Value is never replaced, only written to.
type Cell struct {
	Value data.Value
	// Set says that its def has run.
	Set bool
}

// NewCell returns an unset cell for a value of type t.
func NewCell(t *data.Type) *Cell { return &Cell{Value: data.NewValue(t)} }
