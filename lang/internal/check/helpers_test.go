package check

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/builtin"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

func expanded(t testing.TB, name, source string, files fs.FS) (*ast.Program, diag.List) {
	t.Helper()
	_, forms, diags := syntax.Read(name, []byte(source), syntax.Limits{})
	if diags.HasErrors() {
		return nil, diags
	}
	result, diags := expand.Program(t.Context(), expand.Config{
		Entries: expand.Entries(forms), FS: files, File: name,
		IsBuiltin: func(name string) bool { return builtin.Signature(name) != nil }, BuiltinNames: builtin.Names,
		Help: func(name string) (string, bool) { return name, true },
	})
	return result.Program, diags
}

func mustExpand(t testing.TB, source string) *ast.Program {
	t.Helper()
	p, diags := expanded(t, "test.ecs", source, nil)
	require.NotNil(t, p, diags.Render(false))
	return p
}

func checkWith(t testing.TB, source string, config Config) (*ir.Program, diag.List) {
	t.Helper()
	config.Builtins = builtin.Signature
	return Program(t.Context(), mustExpand(t, source), config)
}

// accepted returns the program of a source that must check, after verifying it.
func accepted(t *testing.T, source string) *ir.Program {
	t.Helper()
	p, diags := checkWith(t, source, Config{})
	require.NotNil(t, p, diags.Render(false))
	assert.Empty(t, verify(p), source)
	return p
}

func rejected(t *testing.T, source string) diag.List {
	t.Helper()
	p, diags := checkWith(t, source, Config{})
	require.Nil(t, p, source)
	return diags.Errors()
}

func lastForm(p *ir.Program) *ir.Func { return p.Steps[len(p.Steps)-1].Func }

var opNames = map[ir.Op]string{
	ir.AddInt: "+", ir.SubInt: "-", ir.MulInt: "*", ir.DivInt: "/", ir.LtInt: "<", ir.EqWord: "=", ir.Not: "not",
	ir.AddFloat: "+.", ir.SubFloat: "-.", ir.MulFloat: "*.", ir.DivFloat: "/.", ir.Sqrt: "sqrt", ir.IntToFloat: "float",
}

// sketch prints a tree briefly. Each temporary is t.
func sketch(e ir.Expr) string {
	head := strings.TrimPrefix(fmt.Sprintf("%T", e), "*ir.")
	switch e := e.(type) {
	case *ir.Const:
		if e.T.Kind == types.KindFloat {
			return fmt.Sprintf("%.1f", math.Float64frombits(e.Word))
		}
		return fmt.Sprint(int64(e.Word))
	case *ir.Local:
		return cmp.Or(e.Var.Name, "t")
	case *ir.GlobalRef:
		return e.Global.Name
	case *ir.Field:
		return sketch(e.X) + "." + e.X.Type().Fields()[e.Index].Name
	case *ir.Convert:
		return sketch(e.X)
	case *ir.Prim:
		head = opNames[e.Op]
	case *ir.Update:
		head = opNames[e.Op] + "="
	case *ir.Intrinsic:
		head = e.Builtin.Name
	case *ir.Call:
		head = e.Func.Name
	}
	ir.Children(e, func(part *ir.Expr) { head += " " + sketch(*part) })
	return "(" + head + ")"
}
