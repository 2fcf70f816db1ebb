package expand

import (
	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

func (e *expander) while(f *syntax.Form) ast.Expr {
	return &ast.While{Node: node(f), Test: e.expr(f.Items[1]), Body: e.exprs(f.Items[2:])}
}

func (e *expander) dotimes(f *syntax.Form) ast.Expr {
	if !e.vectorFirst(f, f.Items[1:], "a name and a count") {
		return bad(f)
	}
	var b *binding
	items := f.Items[1].Items
	if len(items) > 0 {
		if b, items = e.cutBinding(items); b == nil {
			return bad(f)
		}
	}
	if len(items) != 1 {
		e.misuse(f, f.Items[1], "dotimes takes one name and a count").Hint("to start elsewhere than 0, write (doseq [i (range from to)] ...)")
		return bad(f)
	}
	loop := &ast.Dotimes{Node: node(f), Count: e.expr(items[0])}
	defer e.scope.unwind(e.scope.mark())
	loop.Local = e.scope.bind(b)
	loop.Body = e.exprs(f.Items[2:])
	return loop
}

// doseq also builds for.
func (e *expander) doseq(f *syntax.Form) ast.Expr {
	if !e.vectorFirst(f, f.Items[1:], "names and collections") {
		return bad(f)
	}
	items := f.Items[1].Items
	if len(items) == 0 || items[0].Kind == syntax.Keyword {
		e.misuse(f, f.Items[1], "%s starts with a name and a collection", f.Head())
		return bad(f)
	}
	defer e.scope.unwind(e.scope.mark())
	loop := &ast.Doseq{Node: node(f), Collects: f.Head() == "for"}
	for len(items) > 0 {
		var clause ast.Clause
		if items[0].Kind == syntax.Keyword {
			clause, items = e.cutModifier(f, items)
		} else {
			clause, items = e.cutWalk(f, items)
		}
		loop.Clauses = append(loop.Clauses, clause)
	}
	loop.Body = e.exprs(f.Items[2:])
	return loop
}

// cutModifier takes ":when c" or ":let [...]" off the front of items. After an error it leaves none.
func (e *expander) cutModifier(f *syntax.Form, items []*syntax.Form) (ast.Clause, []*syntax.Form) {
	switch {
	case len(items) > 1 && items[0].Text == "when":
		return ast.Clause{When: e.expr(items[1])}, items[2:]
	case len(items) > 1 && items[0].Text == "let" && items[1].Kind == syntax.Vector:
		if bindings := e.bindAll(items[1]); len(bindings) > 0 {
			return ast.Clause{Let: bindings}, items[2:]
		}
		return ast.Clause{When: &ast.Bool{Node: node(items[1]), Value: true}}, items[2:]
	}
	e.misuse(f, items[0], "after a collection, %s takes :when and a condition, or :let and a vector of bindings", f.Head())
	return ast.Clause{}, nil
}

// cutWalk takes "x xs" or "[k v] m" off the front of items. After an error it leaves none.
func (e *expander) cutWalk(f *syntax.Form, items []*syntax.Form) (ast.Clause, []*syntax.Form) {
	var key, elem *binding
	first := items[0]
	if first.Kind == syntax.Vector {
		key, elem = e.keyAndValue(f, first)
		items = items[1:]
	} else {
		elem, items = e.cutBinding(items)
	}
	if elem == nil {
		return ast.Clause{}, nil
	}
	if len(items) == 0 {
		e.misuse(f, first, "a collection must follow %s", first.Brief()).Hint("over a Map, write [[k v] m]")
		return ast.Clause{}, nil
	}
	clause, mark := ast.Clause{Coll: e.expr(items[0])}, e.scope.mark()
	if key != nil {
		clause.Key = e.scope.bind(key)
	}
	clause.Elem = e.bindOnce(elem, mark)
	return clause, items[1:]
}

func (e *expander) keyAndValue(f, pair *syntax.Form) (key, value *binding) {
	var bindings []*binding
	for items := pair.Items; len(items) > 0; {
		var b *binding
		if b, items = e.cutBinding(items); b == nil {
			return nil, nil
		}
		bindings = append(bindings, b)
	}
	if len(bindings) != 2 {
		e.misuse(f, pair, "a vector here names the key and the value of a Map, as in [k v]")
		return nil, nil
	}
	return bindings[0], bindings[1]
}
