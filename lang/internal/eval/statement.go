package eval

import (
	"slices"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

// sequence runs steps until one signals, and returns what the last that ran returned.
// So the last may compute a word instead.
func sequence(steps ...statement) statement {
	steps = withoutNils(steps)
	switch len(steps) {
	case 0:
		return nil
	case 1:
		return steps[0]
	case 2:
		a, b := steps[0], steps[1]
		return func(f *frame) uint64 {
			if signal := a(f); signal != 0 {
				return signal
			}
			return b(f)
		}
	case 3:
		a, b, c := steps[0], steps[1], steps[2]
		return func(f *frame) uint64 {
			if signal := a(f); signal != 0 {
				return signal
			}
			if signal := b(f); signal != 0 {
				return signal
			}
			return c(f)
		}
	}
	return func(f *frame) uint64 { return runAll(steps, f) }
}

func runAll(steps []statement, f *frame) uint64 {
	for _, step := range steps {
		if signal := step(f); signal != 0 {
			return signal
		}
	}
	return 0
}

func withoutNils(steps []statement) []statement {
	return slices.DeleteFunc(slices.Clone(steps), func(s statement) bool { return s == nil })
}

func nothing(*frame) uint64 { return 0 }

func orNothing(s statement) statement {
	if s == nil {
		return nothing
	}
	return s
}

// thenRead computes the word that a statement leaves in a slot.
//
//go:noinline
func thenRead(s statement, at int) wordCode {
	s = orNothing(s)
	return func(f *frame) uint64 {
		s(f)
		return *f.Word(at)
	}
}

//go:noinline
func storeWord(to int, word wordCode) statement {
	return func(f *frame) uint64 {
		value := word(f)
		*f.Word(to) = value
		return 0
	}
}

//go:noinline
func storeRef(to int, ref refCode) statement {
	return func(f *frame) uint64 {
		value := ref(f)
		f.R[to] = value
		return 0
	}
}

// copySlot copies a value within the frame.
func copySlot(to, from rt.Slot, t *data.Type) statement {
	switch {
	case isEmpty(t) || to == from:
		return nil
	case rt.IsWord(t):
		return func(f *frame) uint64 {
			*f.Word(to.Word) = *f.Word(from.Word)
			return 0
		}
	case t.Words == 2 && t.Refs == 0:
		return func(f *frame) uint64 {
			*f.Word(to.Word), *f.Word(to.Word + 1) = *f.Word(from.Word), *f.Word(from.Word + 1)
			return 0
		}
	}
	return func(f *frame) uint64 {
		copyIn(f, to, t, data.Value{Words: f.W[from.Word:], Refs: f.R[from.Ref:]})
		return 0
	}
}

// copyIn copies the value of type t that starts from into a slot. For the few words of a
// usual value, a loop is quicker than a call of copy.
func copyIn(f *frame, to rt.Slot, t *data.Type, from data.Value) {
	for i, word := range from.Words[:t.Words] {
		*f.Word(to.Word + i) = word
	}
	for i, r := range from.Refs[:t.Refs] {
		f.R[to.Ref+i] = r
	}
}
