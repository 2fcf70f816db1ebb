package eval

import "github.com/ecslisp/ecslisp/ecs/core"

// visitSlots runs a for-each whose slots cannot be listed when it begins. It returns the signal that ended it early, or zero.
func (l *entityLoop) visitSlots(f *frame, cursor *core.Cursor, seed uint64) uint64 {
	for from, bound := 0, cursor.Bound(); cursor.SeekHeld(from, bound); {
		from = cursor.Slot + 1
		if signal := l.visit(f, cursor, seed, l.body); l.ends(signal) {
			return signal
		}
	}
	return 0
}
