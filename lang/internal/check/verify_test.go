package check

import (
	"fmt"
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// verifier finds what breaks the promises that package ir makes to the later stages.
type verifier struct {
	program *ir.Program
	fn      *ir.Func
	seen    map[ir.Expr]bool
	owners  map[*ir.Var]*ir.Func
	results map[*ir.Label]*types.Type
	rebinds map[*ir.Label][]*ir.Var
	faults  []string
}

func verify(p *ir.Program) []string {
	v := &verifier{
		program: p, seen: map[ir.Expr]bool{}, owners: map[*ir.Var]*ir.Func{},
		results: map[*ir.Label]*types.Type{}, rebinds: map[*ir.Label][]*ir.Var{},
	}
	for _, fn := range p.Funcs {
		if v.fn = fn; fn.Body != nil && !fn.Probe {
			v.bind(slices.Concat(fn.Params, fn.Captures)...)
			v.results[fn.Label], v.rebinds[fn.Label] = fn.Result, fn.Params
			v.gives(fn.Body, fn.Result)
			ir.Walk(fn.Body, v.visit)
		}
	}
	for _, fn := range p.Funcs {
		for _, captured := range fn.Captures {
			if v.fn = fn; !fn.Probe && (v.owners[captured.Outer] == nil || captured.Boxed != captured.Outer.Boxed) {
				v.fail(fn.Body, "capture %s has no binding", captured.Name)
			}
		}
	}
	return v.faults
}

func (v *verifier) fail(e ir.Expr, format string, args ...any) {
	v.faults = append(v.faults, fmt.Sprintf("%s: %T %q: ", v.fn.Name, e, e.Span().Text())+fmt.Sprintf(format, args...))
}

func (v *verifier) bind(vars ...*ir.Var) {
	for _, bound := range vars {
		v.owners[bound] = v.fn
	}
}

func (v *verifier) is(e ir.Expr, t *types.Type) {
	if e != nil && !isNever(e) && !types.Identical(e.Type(), t) {
		v.fail(e, "is %s, not %s", e.Type(), t)
	}
}

// gives is for a part that gives a construct its value, which one of type nil drops.
func (v *verifier) gives(e ir.Expr, t *types.Type) {
	if t.Kind != types.KindNil && t.Kind != types.KindNever {
		v.is(e, t)
	}
}

func (v *verifier) passes(e ir.Expr, args []ir.Expr, to []*ir.Var) {
	if len(args) != len(to) {
		v.fail(e, "has %d arguments for %d", len(args), len(to))
		return
	}
	for i, arg := range args {
		v.is(arg, to[i].Type)
		if _, aliased := arg.(*ir.Alias); aliased != (to[i].Mode == ir.Inout) && !isNever(arg) {
			v.fail(arg, "does not suit the mode of %s", to[i].Name)
		}
	}
}

func (v *verifier) bindings(e ir.Expr, bindings []ir.Binding) (vars []*ir.Var) {
	for _, b := range bindings {
		v.passes(e, []ir.Expr{b.Value}, []*ir.Var{b.Var})
		vars = append(vars, b.Var)
	}
	v.bind(vars...)
	return vars
}

func (v *verifier) listed(e ir.Expr, fn *ir.Func) {
	if fn.ID >= len(v.program.Funcs) || v.program.Funcs[fn.ID] != fn || fn.Probe {
		v.fail(e, "names %s, which cannot run", fn.Name)
	}
}

func settled(t *types.Type) bool {
	return t == nil || t.Kind != types.KindUnknown && !isVariable(t) && settled(t.Key) && settled(t.Elem) &&
		!slices.ContainsFunc(t.Params, func(p *types.Type) bool { return !settled(p) })
}

func (v *verifier) visit(e ir.Expr) bool {
	if v.seen[e] || !settled(e.Type()) {
		v.fail(e, "has two parents, or the open type %s", e.Type())
	}
	v.seen[e] = true
	v.value(e)
	v.function(e)
	v.control(e)
	return true
}

func (v *verifier) value(e ir.Expr) {
	switch e := e.(type) {
	case *ir.Bad:
		v.fail(e, "cannot run")
	case *ir.Local:
		if v.is(e, e.Var.Type); v.owners[e.Var] != v.fn {
			v.fail(e, "is not bound")
		}
	case *ir.GlobalRef:
		v.is(e, e.Global.Type)
	case *ir.MakeStruct:
		for i, f := range e.T.Fields() {
			v.is(e.Fields[i], f.Type)
		}
	case *ir.MakeVec:
		for _, item := range e.Items {
			v.is(item, e.T.Elem)
		}
	case *ir.MakeMap:
		for i, item := range e.Items {
			v.is(item, partsOf(e.T)[i%2])
		}
	case *ir.Prim:
		takesFloat := e.Op >= ir.AddFloat && e.Op <= ir.Atan2 || e.Op == ir.FloatToInt || e.Op >= ir.EqFloat && e.Op <= ir.GeFloat
		if v.is(e.Y, e.X.Type()); takesFloat != isFloat(e.X) {
			v.fail(e, "has the wrong operand %s", e.X.Type())
		}
	case *ir.Equal:
		v.is(e.Y, e.X.Type())
	case *ir.Index:
		v.is(e, e.X.Type().Elem)
		v.is(e.Default, e.T)
	case *ir.Assign:
		v.is(e.Value, e.Place.Type())
	case *ir.Update:
		v.is(e.Value, e.Place.Type())
	}
}

func (v *verifier) function(e ir.Expr) {
	switch e := e.(type) {
	case *ir.Call:
		v.listed(e, e.Func)
		v.passes(e, e.Args, e.Func.Params)
		if !types.Identical(e.T, e.Func.Result) || (e.Env == nil) != (len(e.Func.Captures) == 0) {
			v.fail(e, "is %s, and its function gives %s", e.T, e.Func.Result)
		}
	case *ir.CallValue:
		for i, arg := range e.Args {
			v.is(arg, e.Fn.Type().Params[i])
		}
	case *ir.Erase:
		v.listed(e, e.Func)
	case *ir.Lambda:
		if e.Func != nil {
			v.listed(e, e.Func)
		}
		if slices.ContainsFunc(e.Captures, func(c *ir.Var) bool { return v.owners[c] != v.fn || c.Boxed != (c.Mode == ir.Mut) }) {
			v.fail(e, "captures what is not bound")
		}
	}
}

func (v *verifier) control(e ir.Expr) {
	switch e := e.(type) {
	case *ir.Block:
		v.gives(e.Body[len(e.Body)-1], e.T)
	case *ir.Let:
		v.bindings(e, e.Bindings)
		v.gives(e.Body, e.T)
	case *ir.If:
		v.is(e.Test, types.Bool)
		v.gives(e.Then, e.T)
		v.gives(e.Else, e.T)
	case *ir.Loop:
		v.rebinds[e.Label] = v.bindings(e, e.Bindings)
		v.gives(e.Body, e.T)
	case *ir.Recur:
		v.passes(e, e.Args, v.rebinds[e.Label])
	case *ir.Exit:
		if result := v.results[e.Label]; result != nil {
			v.is(e.Value, result)
		}
	case *ir.Times:
		v.bind(e.Var)
	case *ir.Over:
		v.bind(e.Key, e.Elem)
	case *ir.Each:
		v.bind(e.Entities...)
		for _, column := range e.Columns {
			v.bind(column.Var)
		}
	}
}
