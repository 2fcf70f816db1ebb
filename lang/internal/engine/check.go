package engine

import (
	"context"
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/builtin"
	"github.com/ecslisp/ecslisp/lang/internal/check"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

// check checks a program. A def that has run is no caller: if the change breaks its form, its value stands in for that.
func (e *Engine) check(ctx context.Context, d *draft, source *ast.Program) (*ir.Program, diag.List) {
	config := check.Config{Builtins: builtin.Signature, Prior: e.priorTypes(d), Kept: e.keptBy(d), Limits: e.config.CheckLimits}
	spent := d.spent
	d.spent = nil
	d.spend(source, func(top *ast.Top) bool { return len(spent) > 0 && spent[top.Global.QualifiedName()] == top.Global.Span })
	for {
		checked, diagnostics := check.Program(ctx, source, config)
		errs := diagnostics.Errors()
		broken := func(top *ast.Top) bool {
			return e.program.hasRun(top.Global) &&
				slices.ContainsFunc(errs, func(err *diag.Diagnostic) bool { return blames(err, top.Span) }) && !d.reruns(top.Span.Source)
		}
		if len(errs) == 0 || ctx.Err() != nil || !d.spend(source, broken) {
			return checked, diagnostics
		}
	}
}

// spend takes the form out of each def that is chosen, and reports whether there was any.
func (d *draft) spend(source *ast.Program, chosen func(*ast.Top) bool) (found bool) {
	for _, top := range source.Tops {
		if top.Global == nil {
			continue
		}
		def, isDef := top.Global.Decl.(*ast.Def)
		if !isDef || def.Value == nil || !chosen(top) {
			continue
		}
		if d.spent == nil {
			d.spent = map[string]diag.Span{}
		}
		top.Global.Decl, found = &ast.Def{Mut: def.Mut, Type: def.Type}, true
		d.spent[top.Global.QualifiedName()] = top.Global.Span
		source.NameErrors = slices.DeleteFunc(source.NameErrors, func(err *diag.Diagnostic) bool { return blames(err, top.Span) })
	}
	return found
}

// hasRun reports whether the very text of a def has given plain data to p, which may be nil.
func (p *program) hasRun(def *ast.Global) bool {
	g, cell := p.value(def.QualifiedName())
	return g != nil && g.Span == def.Span && cell.Set && !holdsCode(g.Type)
}

// blames reports whether an error lies in a form, or in a generic function that the form calls.
func blames(err *diag.Diagnostic, form diag.Span) bool {
	inside := func(at diag.Span) bool {
		return at.Source == form.Source && form.Start <= at.Start && at.Start < form.End
	}
	return inside(err.Span) || slices.ContainsFunc(err.Stack, func(call diag.Call) bool { return inside(call.Span) })
}

// priorTypes returns the types that the globals have now.
func (e *Engine) priorTypes(d *draft) map[string]*types.Type {
	prior := map[string]*types.Type{}
	if e.program != nil {
		for name, g := range e.program.globals {
			prior[name] = g.Type
		}
	}
	for name, held := range d.held {
		prior[name] = held.static
	}
	return prior
}

// keptBy returns the test for a def that an entry leaves as it is, or nil for a file.
func (e *Engine) keptBy(d *draft) func(*ast.Global) bool {
	if d.mode.readsFile() {
		return nil
	}
	return func(g *ast.Global) bool { return g.Span.Source != d.source }
}

// nameBroken says which definition each error is in, where that definition has not changed.
func (e *Engine) nameBroken(failure *Failure, next *ast.Program) *Failure {
	if e.program == nil {
		return failure
	}
	before := definitionsOf(e.program.expanded.Program)
	for _, d := range failure.Diagnostics {
		for _, top := range next.Tops {
			g := top.Global
			if g == nil || !blames(d, top.Span) {
				continue
			}
			if old := before[g.QualifiedName()]; old != nil && (old.Text == g.Text || old.Span == g.Span) {
				d.Message += ", so this change would break " + g.QualifiedName()
				d.Hint("nothing was changed; to change %s as well, give both definitions together, in the file or in one (do ...)", g.Name)
				break
			}
		}
	}
	return failure
}
