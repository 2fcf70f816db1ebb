package expand

import (
	"slices"
	"strings"

	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

// turmericModules are those whose import makes the Turmeric layer visible in an .ecs file.
var turmericModules = []string{"ecs/storage", "ecs/sparse", "ecs/tag"}

// turmericBuiltins are the layer's names that its sources in the standard library do not define.
var turmericBuiltins = map[string]bool{
	"Storage": true, "Dense": true, "Sparse": true, "Tag": true,
}

// isTurmericName reports whether name is hidden from a file that has not asked for the layer.
func isTurmericName(name string) bool {
	file := libraryIndex()[name]
	return turmericBuiltins[name] || file != nil && strings.HasPrefix(file.module, "turmeric/")
}

func (e *expander) unsupported(at *syntax.Form, what string) *diag.Diagnostic {
	return e.report(diag.Errorf(at.Span, diag.Unsupported, "%s are not supported", what))
}

// reportUnsupportedModule reports an import of a Turmeric module that ecslisp lacks.
func (e *expander) reportUnsupportedModule(name *syntax.Form) bool {
	switch rest, standard := strings.CutPrefix(name.Text, "ecs/"); {
	case !standard:
		return false
	case strings.HasPrefix(rest, "sized"):
		e.unsupported(name, "the ecs/sized-* modules, such as "+name.Text+",").Hint("use defworld, which grows as needed")
	case strings.HasPrefix(rest, "x") || strings.HasPrefix(rest, "cross"):
		e.unsupported(name, "the cross-world modules, such as "+name.Text+",").Hint("a system can reach a second world through a global")
	default:
		return false
	}
	return true
}

// reportUnsupportedForm reports an unbound name that is a Turmeric form which ecslisp lacks.
func (e *expander) reportUnsupportedForm(symbol *syntax.Form) bool {
	switch name := symbol.Text; {
	case !e.top.module.turmeric:
		return false
	case name == "defclass":
		e.unsupported(symbol, "type classes").Hint("leave a parameter's type out to make a function generic")
	case strings.HasPrefix(name, "sized-"):
		e.unsupported(symbol, "the forms of the ecs/sized-* modules, such as "+name+",")
	case slices.Contains([]string{"defxsystem", "defmirror"}, name):
		e.unsupported(symbol, "the forms of the cross-world modules, such as "+name+",")
	default:
		return false
	}
	return true
}

// reportUnsupportedType reports a row or refinement type.
func (e *expander) reportUnsupportedType(f *syntax.Form) bool {
	switch head := strings.ToLower(f.Head()); {
	case !e.top.module.turmeric:
		return false
	case head == "refine" || f.Kind == syntax.Map && slices.ContainsFunc(f.Items, func(item *syntax.Form) bool { return item.Is("|") }):
		e.unsupported(f, "refinement types")
	case head == "row" || f.Kind == syntax.Map:
		e.unsupported(f, "row types")
	default:
		return false
	}
	return true
}

// reportTypeParameters reports a definition whose items start with a vector of type parameters, as in (defn id [A] [x : A] ...).
func (e *expander) reportTypeParameters(f *syntax.Form, items []*syntax.Form) bool {
	if len(items) < 2 || items[0].Kind != syntax.Vector || len(items[0].Items) == 0 ||
		slices.ContainsFunc(items[0].Items, func(item *syntax.Form) bool { return item.Kind != syntax.Symbol || item.Is(":") }) {
		return false
	}
	next := items[1]
	typed := slices.ContainsFunc(next.Items, func(item *syntax.Form) bool { return item.Is(":") }) || len(items) > 2 && items[2].Is(":")
	if f.Head() != "defopaque" && (next.Kind != syntax.Vector || f.Head() == "defn" && !typed) {
		return false
	}
	e.unsupported(items[0], "explicit type parameters").Hint("leave a parameter's type out to make a function generic")
	return true
}
