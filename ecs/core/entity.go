package core

import "strconv"

// maxSlots is the most slots that an Entity can tell apart on every platform.
const maxSlots = 1<<31 - PageSize

// Entity is generation<<32 | slot+1, so that zero is no entity.
type Entity uint64

// NewEntity returns the handle for a slot and a generation.
func NewEntity(slot int, generation uint32) Entity {
	return Entity(generation)<<32 | Entity(uint32(slot+1))
}

// Slot returns the entity's slot, or -1 for no entity.
func (e Entity) Slot() int { return int(uint32(e)) - 1 }

// Generation returns how many entities had the slot before this one.
func (e Entity) Generation() uint32 { return uint32(e >> 32) }

func (e Entity) String() string {
	if e == 0 {
		return "ENTITY_NIL"
	}
	return "#" + strconv.Itoa(e.Slot()) + ":" + strconv.FormatUint(uint64(e.Generation()), 10)
}
