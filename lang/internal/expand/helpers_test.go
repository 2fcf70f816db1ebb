package expand_test

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/builtin"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

func readText(text string) (*diag.Source, []*syntax.Form, diag.List) {
	return syntax.Read("main.ecs", []byte(text), syntax.Limits{})
}

func read(t testing.TB, text string) []*syntax.Form {
	t.Helper()
	_, forms, errs := readText(text)
	require.Empty(t, errs.Render(false))
	return forms
}

// configOf returns a program of text, with files given as pairs of a path and its text.
func configOf(t testing.TB, text string, files ...string) expand.Config {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(files, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return expand.Config{
		Entries:      expand.Entries(read(t, text)),
		FS:           fsys,
		File:         "main.ecs",
		IsBuiltin:    func(name string) bool { return builtin.Lookup(name) != nil },
		BuiltinNames: builtin.Names,
	}
}

// mistakes returns the errors of expansion, or else the unbound names.
func mistakes(t testing.TB, config expand.Config) diag.List {
	result, errs := expand.Program(t.Context(), config)
	if len(errs) > 0 {
		return errs
	}
	return result.Program.NameErrors
}

func expanded(t testing.TB, config expand.Config) *expand.Result {
	t.Helper()
	result, errs := expand.Program(t.Context(), config)
	require.Empty(t, errs.Render(false))
	require.Empty(t, result.Program.NameErrors.Render(false))
	return result
}

func lastExpr(t testing.TB, config expand.Config) ast.Expr {
	t.Helper()
	tops := expanded(t, config).Program.Tops
	return tops[len(tops)-1].Expr
}

// lastForm returns what the last form of text expands to.
func lastForm(t testing.TB, text string) string {
	t.Helper()
	all := expanded(t, configOf(t, text)).Expanded(false)
	return all[len(all)-1].String()
}
