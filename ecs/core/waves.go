package core

import "math/bits"

// Cause is why one system must wait for another.
type Cause uint8

// The causes. A Reason's Key is an ID for ByKey, a number of state for ByState and a bit for ByMask.
const (
	ByNothing Cause = iota
	ByKey
	ByState
	ByMask
	BySameSystem
	ByStop
	ByEntities
	ByAlone
)

// Reason names the conflict that decided a system's wave. System is -1 in the first wave.
type Reason struct {
	System int
	Cause  Cause
	Key    int
}

// claim is something that systems take sides on. Systems on opposite sides conflict. A writer is on both.
type claim struct {
	cause Cause
	key   int
}

const (
	reading = iota
	writing
)

// planner places systems one at a time. It remembers only the system in the highest wave on each
// side of each claim, so its work is linear in the size of the access sets.
type planner struct {
	wave   []int
	latest map[claim]*[2]int
	actors map[*Actor]int
}

func planWaves(systems []*Access) (wave []int, after []Reason) {
	p := planner{latest: map[claim]*[2]int{}, actors: map[*Actor]int{}}
	for _, a := range systems {
		after = append(after, p.place(a))
	}
	return p.wave, after
}

func (p *planner) place(a *Access) Reason {
	self, wave, reason := len(p.wave), 0, Reason{System: -1}
	p.claims(a, func(c claim, side int) {
		if sides := p.latest[c]; sides != nil {
			if other := sides[1-side]; other >= 0 && p.wave[other] >= wave {
				wave, reason = p.wave[other]+1, Reason{other, c.cause, c.key}
			}
		}
	})
	p.wave = append(p.wave, wave)
	p.claims(a, func(c claim, side int) {
		sides := p.latest[c]
		if sides == nil {
			sides = &[2]int{-1, -1}
			p.latest[c] = sides
		}
		if other := sides[side]; other < 0 || p.wave[other] <= wave {
			sides[side] = self
		}
	})
	return reason
}

// claims calls take with each side that a system takes, the most telling causes first.
func (p *planner) claims(a *Access, take func(claim, int)) {
	write := func(c claim) {
		take(c, reading)
		take(c, writing)
	}
	if _, known := p.actors[a.Actor]; !known {
		p.actors[a.Actor] = len(p.actors)
	}
	write(claim{BySameSystem, p.actors[a.Actor]})
	for id := range a.Writes.All {
		write(claim{ByKey, int(id)})
	}
	for id := range a.Reads.All {
		take(claim{ByKey, int(id)}, reading)
	}
	for _, state := range a.WritesState {
		write(claim{ByState, state})
	}
	for _, state := range a.ReadsState {
		take(claim{ByState, state}, reading)
	}
	take(claim{cause: ByAlone}, reading)
	for _, t := range traitSides {
		if a.Traits&t.trait != 0 {
			take(claim{cause: t.cause}, t.side)
		}
	}
	for mask := uint64(a.WriteMask); mask != 0; mask &= mask - 1 {
		write(claim{ByMask, bits.TrailingZeros64(mask)})
	}
	for mask := uint64(a.ReadMask); mask != 0; mask &= mask - 1 {
		take(claim{ByMask, bits.TrailingZeros64(mask)}, reading)
	}
}

// traitSides puts each trait on one side only: two systems that both stop the world do not conflict.
var traitSides = [...]struct {
	trait Traits
	cause Cause
	side  int
}{
	{Alone, ByAlone, writing},
	{Stops, ByStop, writing},
	{AsksStopped, ByStop, reading},
	{SetsBySlot, ByEntities, writing},
	{AsksEntities, ByEntities, reading},
}
