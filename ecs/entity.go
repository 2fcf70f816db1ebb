package ecs

import "github.com/ecslisp/ecslisp/ecs/core"

// Entity is a handle to an entity of one world. It stays dead once the entity is despawned, even
// when its slot is used again. The zero Entity is no entity: a script's ENTITY_NIL.
type Entity uint64

// Slot returns the entity's place in its world, or -1 for the zero Entity. Loops go in slot order.
func (e Entity) Slot() int { return core.Entity(e).Slot() }

// Generation returns how many entities had the slot before this one.
func (e Entity) Generation() uint32 { return core.Entity(e).Generation() }

// String returns "#slot:generation", or "ENTITY_NIL", as a script prints it.
func (e Entity) String() string { return core.Entity(e).String() }
