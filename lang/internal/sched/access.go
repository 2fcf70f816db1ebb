package sched

import (
	"slices"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
)

var traits = [...]struct {
	effects ir.Effect
	trait   core.Traits
}{
	{ir.RunsAlone, core.Alone},
	{ir.Stops, core.Stops},
	{ir.AsksStopped, core.AsksStopped},
	{ir.SetsBySlot, core.SetsBySlot},
	{ir.AsksEntities, core.AsksEntities},
}

// Access returns what the named system may touch, given its run function and its masks.
func (r *Roster) Access(run *ir.Func, name string, readsMask, writesMask int64) *core.Access {
	return r.access(run.Needs, name, readsMask, writesMask)
}

// declared returns what s may touch. Where the checker could not follow a hand-made system, its masks speak for it.
// It runs alone then, so a bit that several keys share lets in no race.
func (s *System) declared() ir.Needs {
	needs := s.RunFn.Function.IR.Needs
	if !s.handMade {
		return needs
	}
	needs.Reads, needs.Writes = slices.Clip(needs.Reads), slices.Clip(needs.Writes)
	for _, key := range needs.Unfollowed {
		switch bit, _ := core.CIDBit(key.CID); { // a cid out of range has no bit
		case core.Mask(s.WritesMask)&bit != 0:
			needs.Writes = append(needs.Writes, key)
		case core.Mask(s.ReadsMask)&bit != 0:
			needs.Reads = append(needs.Reads, key)
		}
	}
	return needs
}

func (r *Roster) access(needs ir.Needs, name string, readsMask, writesMask int64) *core.Access {
	access := &core.Access{
		Actor:    r.machine.Registry.Actor(name),
		ReadMask: core.Mask(readsMask), WriteMask: core.Mask(writesMask),
		Reads: core.NewSet(r.keyIDs(needs.Reads)...), Writes: core.NewSet(r.keyIDs(needs.Writes)...),
		ReadsState: r.state(needs.ReadsGlobals), WritesState: r.state(needs.WritesGlobals),
	}
	for _, id := range r.keyIDs(needs.Watches) {
		if access.Reads.Has(id) || access.Writes.Has(id) {
			access.Watches = append(access.Watches, id)
		}
	}
	for _, t := range traits {
		if needs.Effects&t.effects != 0 {
			access.Traits |= t.trait
		}
	}
	return access
}

func (r *Roster) keyIDs(keys []*ir.Key) []core.ID {
	ids := make([]core.ID, len(keys))
	for i, key := range keys {
		ids[i] = r.machine.KeyID(key)
	}
	return ids
}

func (r *Roster) state(globals []*ir.Global) []int {
	var numbers []int
	for _, g := range globals {
		if g.Mut {
			numbers = append(numbers, r.StateNumber(g.Name))
		}
	}
	return numbers
}
