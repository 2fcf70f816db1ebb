package check

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/builtin"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/types"
)

func priorOf(t *testing.T, source string) Config {
	t.Helper()
	config := Config{Builtins: builtin.Signature, Prior: map[string]*types.Type{}}
	for _, g := range accepted(t, source).Globals {
		config.Prior[g.Name] = g.Type
	}
	return config
}

func TestPriorSettlesOnlyWhatNothingElseDoes(t *testing.T) {
	for _, c := range []struct{ before, now, want string }{
		{`(def ^mut xs [(Pos)])`, `(def ^mut xs []) (.x (first xs))`, "float"},
		{`(def ^mut xs [1])`, `(def ^mut xs []) (push! xs "a") xs`, "(Vec str)"},
		{`(def ^mut xs [1.5])`, `(def ^mut xs []) (sum xs)`, "float"},
		{`(def ^mut xs [])`, `(def ^mut xs []) (sum xs)`, "int"},
		{`(def ^mut xs [1])`, `(def ^mut xs {}) xs`, "(Map nil nil)"},
		{`(def x 1)`, `(def x (str (+ x 1))) x`, "str"},
		{`(def x 1)`, `(defn next-x [] (+ x 1)) (def x (next-x)) x`, "int"},
	} {
		p, diags := checkWith(t, prelude+c.now, priorOf(t, prelude+c.before))
		require.NotNil(t, p, diags.Render(false))
		assert.Equal(t, c.want, lastForm(p).Result.String(), c.now)
	}
}

func TestPriorTypesADefWithoutAValue(t *testing.T) {
	config := priorOf(t, prelude+`(def ^mut kept {:a [(Pos)]})`)
	withoutValue := func(source string) *ast.Program {
		tree := mustExpand(t, source)
		tree.Entry.Globals["kept"].Decl.(*ast.Def).Value = nil
		return tree
	}

	p, diags := Program(t.Context(), withoutValue(prelude+`(def ^mut kept nil) (push! (get kept :a) (Pos 1 2))`), config)
	require.NotNil(t, p, diags.Render(false))
	assert.Empty(t, verify(p))
	assert.Len(t, p.Steps, 1)

	_, diags = Program(t.Context(), withoutValue(`(def ^mut kept nil)`), config)
	require.Len(t, diags, 1)
	assert.Equal(t, diag.BadType, diags[0].Code)
}
