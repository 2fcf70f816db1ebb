package eval

import (
	"unsafe"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

const closureBytes = int64(unsafe.Sizeof(rt.Closure{}))

func (c *compiler) lambda(e *ir.Lambda) refCode {
	var function *rt.Function
	if e.Func != nil {
		function = c.Function(e.Func)
	}
	if len(e.Captures) == 0 {
		return constantRef(rt.NewClosure(function).Ref())
	}
	var words, refs []int
	var aliases []func(*frame, *rt.Alias)
	for _, v := range e.Captures {
		switch p := c.vars[v]; {
		case v.Mode == ir.Inout:
			aliases = append(aliases, p.aliasMaker())
		case v.Boxed:
			refs = append(refs, p.index)
		default:
			words, refs = appendRange(words, p.offset.Word, p.layout.Words), appendRange(refs, p.offset.Ref, p.layout.Refs)
		}
	}
	bytes, site := closureBytes+8*int64(len(words)+len(refs)), c.site(e.At)
	return func(f *frame) data.Ref {
		f.At(site).Charge(bytes)
		closure := rt.NewClosure(function)
		closure.Captured = data.Value{Words: gather(f.W, words), Refs: gather(f.R, refs)}
		if aliases != nil {
			closure.Aliases = make([]rt.Alias, len(aliases))
			for i, point := range aliases {
				point(f, &closure.Aliases[i])
			}
		}
		return closure.Ref()
	}
}

func appendRange(to []int, first, n int) []int {
	for i := range n {
		to = append(to, first+i)
	}
	return to
}

func gather[T any](from []T, indices []int) []T {
	values := make([]T, len(indices))
	for i, at := range indices {
		values[i] = from[at]
	}
	return values
}

func (c *compiler) erase(e *ir.Erase) refCode {
	function := c.Function(e.Func)
	generic, site := c.ref(e.X), c.site(e.At)
	if len(e.Func.Captures) == 0 {
		known := rt.NewClosure(function).Ref()
		return func(f *frame) data.Ref {
			generic(f)
			return known
		}
	}
	return func(f *frame) data.Ref {
		from := rt.AsClosure(generic(f))
		f.At(site).Charge(closureBytes)
		closure := rt.NewClosure(function)
		closure.Captured, closure.Aliases = from.Captured, from.Aliases
		return closure.Ref()
	}
}

func (c *compiler) makeSystem(e *ir.MakeSystem) refCode {
	run, build, site := rt.NewClosure(c.Function(e.System.Run)), c.config.System, c.site(e.At)
	return func(f *frame) data.Ref { return build(f.At(site), e.System, run) }
}
