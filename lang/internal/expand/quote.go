package expand

import (
	"slices"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

func (e *expander) quoted(at, f *syntax.Form) ast.Expr {
	e.countAll(f)
	return &ast.Quote{Node: node(at), Text: f.String()}
}

func (e *expander) quote(f *syntax.Form) ast.Expr { return e.quoted(f, f.Items[1]) }

// quasiquote outside a macro is a quote, since a Form cannot be built at run time.
func (e *expander) quasiquote(f *syntax.Form) ast.Expr {
	quoted := e.quote(f)
	if hasUnquote(f) {
		e.fail(f, "a template with ~ can stand only inside a defmacro")
	}
	return quoted
}

func hasUnquote(f *syntax.Form) bool {
	return f.Head() == syntax.Unquote || f.Head() == syntax.Splice || slices.ContainsFunc(f.Items, hasUnquote)
}

func (e *expander) strayUnquote(f *syntax.Form) ast.Expr {
	e.fail(f, "%s can stand only inside a template, which starts with `", f.Prefix())
	return bad(f)
}

// macroexpand expands a quoted form until it is no macro call.
func (e *expander) macroexpand(f *syntax.Form) ast.Expr {
	arg := f.Items[1]
	if prefix := arg.Prefix(); prefix != "'" && prefix != "`" {
		e.misuse(f, arg, "macroexpand takes a quoted form, since macros run before the program does")
		return bad(f)
	}
	return e.quoteExpanded(f, arg.Items[1])
}

func (e *expander) quoteExpanded(at, f *syntax.Form) ast.Expr {
	if f.Head() == "" {
		return e.quoted(at, f)
	}
	head := e.resolve(f.Items[0])
	if !head.isMacro() && (head.special == nil || head.special.rewrite == nil || len(f.Items) < 2) {
		return e.quoted(at, f)
	}
	e.enterCall(f)
	defer e.leaveCall()
	if head.special != nil {
		return e.quoteExpanded(at, head.special.rewrite(f))
	}
	if expansion := e.runMacro(head.def.macro, f); expansion != nil {
		return e.quoteExpanded(at, expansion)
	}
	return bad(at)
}
