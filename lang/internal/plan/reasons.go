package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ecslisp/ecslisp/ecs/core"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
)

var aloneReasons = [...]struct {
	effect ir.Effect
	text   string
}{
	{ir.Spawns, "it spawns or despawns"},
	{ir.CallsHost, "it calls a host function that is not marked pure"},
	{ir.CallsUnknown, "it makes a call that the checker cannot follow"},
	{ir.UsesCaptured, "it uses a ^mut binding captured from outside itself"},
	{ir.UsesOtherWorld, "it uses a world that is not plainly its w"},
	{ir.Exits, "it may end the program"},
}

func (b *builder) whyAlone(run *ir.Func) []string {
	var reasons []string
	for _, r := range aloneReasons {
		if run.Needs.Effects&r.effect == 0 {
			continue
		}
		text := r.text
		if r.effect == ir.UsesOtherWorld && run.Needs.Effects&ir.UsesStorage != 0 {
			text = "it uses a loose storage, or a world that is not plainly its w"
		}
		if w, ok := b.Flow.Why(run, r.effect); ok {
			if chain := w.Chain(); chain != "" {
				text += " (" + chain + ")"
			}
			text += where(w.Span)
		}
		reasons = append(reasons, text)
	}
	return reasons
}

// conflict says why later waits for earlier.
func conflict(reason core.Reason, earlier, later Member) string {
	first, second := &runOf(earlier).Needs, &runOf(later).Needs
	switch reason.Cause {
	case core.ByKey:
		return clash(earlier.Name, keyNames(first.Reads), keyNames(first.Writes), keyNames(second.Reads), keyNames(second.Writes))
	case core.ByState:
		return clash(earlier.Name, stateNames(first.ReadsGlobals), stateNames(first.WritesGlobals),
			stateNames(second.ReadsGlobals), stateNames(second.WritesGlobals))
	case core.ByMask:
		return fmt.Sprintf("their masks meet at bit %d", reason.Key)
	case core.BySameSystem:
		return "they are the same system"
	case core.ByStop:
		return "one calls stop! and the other stopped?"
	case core.ByEntities:
		return "one sets a component by Slot, and the other asks which entities exist"
	default:
		if second.Effects&ir.RunsAlone != 0 {
			return later.Name + " runs alone"
		}
		return earlier.Name + " runs alone"
	}
}

// clash names what an earlier and a later system both touch, and one of them writes.
func clash(first string, firstReads, firstWrites, reads, writes []string) string {
	var parts []string
	for _, c := range []struct {
		before, after string
		first, then   []string
	}{
		{"both write ", "", firstWrites, writes},
		{"it reads ", ", which " + first + " writes", firstWrites, reads},
		{"it writes ", ", which " + first + " reads", firstReads, writes},
	} {
		common := slices.DeleteFunc(slices.Clone(c.then), func(name string) bool { return !slices.Contains(c.first, name) })
		if len(common) > 0 {
			parts = append(parts, c.before+strings.Join(common, ", ")+c.after)
		}
	}
	return strings.Join(parts, "; ")
}

func keyNames(keys []*ir.Key) []string {
	var names []string
	for _, key := range keys {
		names = append(names, key.Name)
	}
	return names
}

func stateNames(globals []*ir.Global) []string {
	var names []string
	for _, g := range globals {
		if g.Mut {
			names = append(names, g.Name)
		}
	}
	return names
}

func position(at diag.Span) string {
	if !at.InUserCode() {
		return "the library"
	}
	return at.Position().String()
}

// where returns the end of a sentence that points at a form, or nothing if the user did not write it.
func where(at diag.Span) string {
	if !at.InUserCode() {
		return ""
	}
	return ", at " + position(at)
}
