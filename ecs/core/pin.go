package core

import "github.com/ecslisp/ecslisp/ecs/data"

// Pin is a changeable binding of the current entity's component. Word k of it is
// Words[At+k*Step], and likewise for Refs. If the entity loses the component, those lead to a
// private copy until the cursor moves on.
type Pin struct {
	Words    []uint64
	Refs     []data.Ref
	At, Step int

	store *Store
	page  *Page // nil while it is a copy
	slot  int
	own   data.Value
}

// Pin returns a Pin of the query's With[i] that follows the cursor. It takes write access.
func (c *Cursor) Pin(i int) *Pin {
	n := len(c.pins)
	if n == cap(c.pins) {
		c.pins = append(c.pins, nil)
	}
	c.pins = c.pins[:n+1]
	if c.pins[n] == nil {
		c.pins[n] = &Pin{}
	}
	pin := c.pins[n]
	pin.store = c.with[i]
	pin.store.pins = append(pin.store.pins, pin)
	return pin
}

func (pin *Pin) move(slot int) {
	if p := pin.store.Pages[slot>>PageShift]; p != pin.page {
		pin.page, pin.Words, pin.Refs, pin.Step = p, p.Words, p.Refs, Stride
	}
	pin.slot, pin.At = slot, slot&laneMask
}

func (pin *Pin) losing(slot int) {
	if pin.page == nil || pin.slot != slot {
		return
	}
	pin.own.Words = appendLane(pin.own.Words[:0], pin.Words, pin.At)
	pin.own.Refs = appendLane(pin.own.Refs[:0], pin.Refs, pin.At)
	if len(pin.Refs) > 0 && len(pin.store.pins) > 1 {
		pin.own.Share() // another loop may take a copy too
	}
	pin.page, pin.Words, pin.Refs, pin.At, pin.Step = nil, pin.own.Words, pin.own.Refs, 0, 1
}

func appendLane[T any](to, columns []T, lane int) []T {
	for at := lane; at < len(columns); at += Stride {
		to = append(to, columns[at])
	}
	return to
}

func (pin *Pin) release() {
	pin.store.pins = without(pin.store.pins, pin)
	clear(pin.own.Refs)
	*pin = Pin{own: pin.own}
}
