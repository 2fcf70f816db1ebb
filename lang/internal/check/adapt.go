package check

import (
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// A literal takes its type from where it stands. The rules here let it do so across a call,
// by giving the call another instance.

// wish notes that e, if it is a parameter without a type, was used as an enum. A caller that wrote a
// keyword for it can then pass the member.
func (b *body) wish(e ir.Expr, enum *types.Type) {
	inst := b.instance
	if read, ok := e.(*ir.Local); ok {
		if i := slices.Index(inst.fn.Params, read.Var); i >= 0 && inst.of.params[i] == nil {
			if inst.wishes == nil {
				inst.wishes = map[int]*types.Type{}
			}
			inst.wishes[i] = enum
		}
	}
}

// grantWishes turns the keywords among args into the members that inst used them as.
func (b *body) grantWishes(inst *instance, args []ir.Expr) (granted bool) {
	for i, arg := range args {
		if enum := inst.wishes[i]; enum != nil {
			if member := b.member(arg, enum); member != nil {
				args[i], granted = member, true
			}
		}
	}
	return granted
}

// redirect points a call at an instance that returns want, so that the keywords and literals that the
// function returns convert. It reports false, and changes nothing, if they do not.
func (b *body) redirect(e *ir.Call, want *types.Type) bool {
	calls := b.instance.calls
	at := len(calls) - 1
	for ; at >= 0 && (calls[at].callee.fn != e.Func || calls[at].span != e.At); at-- {
		b.spend(1)
	}
	if at < 0 || b.anyPart(want, isVariable) {
		return false
	}
	inst := calls[at].callee
	if inst.declared != nil || inst.progress == checking {
		return false
	}
	other := b.instantiate(inst.of, inst.params, want, e.At)
	if b.require(other, e.At); len(other.diags) > len(inst.diags) {
		return false
	}
	calls[at].callee, e.Func, e.T = other, other.fn, want
	return true
}

// opens reports whether inst returns an empty collection that it made and did not settle.
func (c *checker) opens(inst *instance) bool {
	return len(c.variables) > 0 && c.anyPart(inst.fn.Result, func(t *types.Type) bool {
		return isVariable(t) && c.variables[t.Decl].born >= inst.index
	})
}

// ownCopy gives each call of an open instance but the first one of its own, so that each can settle
// the collection differently.
func (b *body) ownCopy(e *ast.Call, inst *instance, result *types.Type) (*instance, *types.Type) {
	if !inst.open || inst.progress != checked {
		return inst, result
	}
	self := b.instance
	own := self.copies[copyOf{e, inst}]
	if own == nil {
		own = inst
		if outer := b.enclosing(inst.of, inst.params, nil); outer != nil {
			own = outer
		} else if inst.claimed {
			own = b.countedInstance(inst.of, inst.params, nil, e.At)
		}
		if inst.claimed = true; self.copies == nil {
			self.copies = map[copyOf]*instance{}
		}
		self.copies[copyOf{e, inst}] = own
	}
	self.calls = self.calls[:len(self.calls)-1]
	result = b.use(own, e.At)
	b.anyPart(result, func(t *types.Type) bool {
		if isVariable(t) {
			b.variables[t.Decl].born = self.index // it is now this body's to settle or pass on
		}
		return false
	})
	return own, result
}

type copyOf struct {
	call     *ast.Call
	original *instance
}
