package expand

import (
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

// each builds each, query and each-near.
func (e *expander) each(f *syntax.Form) ast.Expr {
	items := f.Items[2:]
	if f.Items[1].Kind == syntax.Vector {
		e.misuse(f, f.Items[1], "%s takes the world first", f.Head())
		return bad(f)
	}
	loop := &ast.Each{Node: node(f), Collects: f.Head() == "query", World: e.expr(f.Items[1])}
	if f.Head() == "each-near" {
		loop.Near = &ast.Near{Component: e.typeOf(items[0]), Center: e.expr(items[1]), Radius: e.expr(items[2])}
		items = items[3:]
	}
	if !e.vectorFirst(f, items, "bindings and filters") {
		return bad(f)
	}
	mark := e.scope.mark()
	defer e.scope.unwind(mark)
	for pattern := items[0].Items; len(pattern) > 0; {
		if pattern[0].Kind == syntax.Keyword {
			pattern = e.cutFilter(loop, pattern)
			continue
		}
		var b *binding
		if b, pattern = e.cutBinding(pattern); b == nil {
			break
		}
		if b.Type == nil {
			e.fail(b.symbol, "%s needs a type, to say which component it is", b.Name).Hint("write [e : Entity ^mut p : Pos v : Vel :without [Frozen]]")
			break
		}
		loop.Bindings = append(loop.Bindings, e.bindOnce(b, mark))
	}
	loop.Body = e.exprs(items[1:])
	return loop
}

var filterNames = []string{":with", ":without", ":added", ":changed"}

// cutFilter takes a filter off the front of items. After an error it leaves none.
func (e *expander) cutFilter(loop *ast.Each, items []*syntax.Form) []*syntax.Form {
	name := ":" + items[0].Text
	switch which := slices.Index(filterNames, name); {
	case which < 0:
		e.fail(items[0], "%s is not a filter", name).Suggest(name, slices.Values(filterNames)).
			Hint("the filters are :with, :without, :added and :changed")
	case len(items) == 1 || items[1].Kind != syntax.Vector:
		e.fail(items[0], "%s takes a vector of components", name).Hint("write %s [Pos]", name)
	default:
		types := [...]*[]*ast.Type{&loop.With, &loop.Without, &loop.Added, &loop.Changed}[which]
		*types = append(*types, e.typesOf(items[1].Items)...)
		return items[2:]
	}
	return nil
}

// access builds (%access name [reads] [writes] body...) and (%access name :inferred body...).
func (e *expander) access(f *syntax.Form) ast.Expr {
	access := &ast.Access{Node: node(f), System: f.Items[1].Text, Inferred: isKeyword(f.Items[2], "inferred")}
	body := f.Items[3:]
	if !access.Inferred {
		access.Reads, access.Writes, body = e.typesOf(f.Items[2].Items), e.typesOf(body[0].Items), body[1:]
	}
	access.Body = e.exprs(body)
	return access
}

func (e *expander) returnScope(f *syntax.Form) ast.Expr {
	return &ast.ReturnScope{Node: node(f), Body: e.exprs(f.Items[1:])}
}

// system builds the value of a system's def: (%system (make-system reads-mask writes-mask run)),
// or (%system run) if its masks are inferred.
func (e *expander) system(f *syntax.Form) *ast.System {
	value := f.Items[1]
	if value.Kind != syntax.List {
		return &ast.System{Run: e.expr(value)}
	}
	parts := e.exprs(value.Items[1:])
	return &ast.System{ReadsMask: parts[0], WritesMask: parts[1], Run: parts[2]}
}
