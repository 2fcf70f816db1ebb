package expand_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

// session has a generation for each text. All but the last have run.
func session(t *testing.T, texts ...string) expand.Config {
	config := configOf(t, "", files...)
	for generation, text := range texts {
		for _, f := range read(t, text) {
			config.Entries = append(config.Entries, expand.Entry{Form: f, Generation: generation, Ran: generation < len(texts)-1})
		}
	}
	return config
}

func definitions(result *expand.Result) (texts []string) {
	for _, top := range result.Program.Tops {
		if top.Global != nil {
			texts = append(texts, top.Global.Text)
		} else {
			texts = append(texts, "other")
		}
	}
	return texts
}

func TestReplacing(t *testing.T) {
	for _, c := range []struct{ entries, want []string }{
		{[]string{"(defmodule m (export) (def a 1) (println a) (deftest t) (def b a))", "(def a 2)"}, []string{"(def a 2)", "(def b a)"}},
		{[]string{"(def a 1) (def b 1) (defn f [] b)", "(def a (f))"}, []string{"(def b 1)", "(defn f [] b)", "(def a (f))"}},
		{[]string{"(def a 1)", "(do (println) (def a 2))"}, []string{"other", "(def a 2)"}},
		{[]string{"(defcomponent A []) (defcomponent B [])", "(defstruct A [])"}, []string{"(defstruct A [])", "(defcomponent B [])", "other"}},
		{[]string{"(defmacro m [] 1) (def a (m))", "(defmacro m [] 2)", "(defmacro m [] 3)"}, []string{"(def a 3)"}},
		{[]string{"(def a (m))", "(defmacro m [] 2)"}, []string{"(def a 2)"}},
		{[]string{"(defmacro m [] 1) (def a (m))", "(defn m [] 2)"}, []string{"(def a (m))", "(defn m [] 2)"}},
		{[]string{"(defmacro make [n] `(defmacro m [] `(def a ~~n))) (make 1) (m)", "(make 2)"}, []string{"(def a 2)"}},
	} {
		assert.Equal(t, c.want, definitions(expanded(t, session(t, c.entries...))), c.entries)
	}
	assert.Contains(t, mistakes(t, session(t, "(def a 1)", "(def a 2) (def a 3)")).Render(false), "E0004")
	assert.Contains(t, mistakes(t, session(t, "(def a 1)", "(defmacro m []) (defmacro m [])")).Render(false), "E0004")
}

func TestWhatStaysLive(t *testing.T) {
	result := expanded(t, session(t, "(import b) (def a 1) (defn f [])", "(import b) (def a 2) (println)", "(def a 3) (defn f []) (defsystem s 1)"))
	var live []bool
	for _, info := range result.Entries {
		live = append(live, info.Live)
	}
	assert.Equal(t, []bool{true, true, false, false, false, false, true, true, true}, live)
	assert.Equal(t, []string{"s-impl", "s"}, result.Entries[8].Defines)
}

func TestOnlyTheEngineCanHoldAValue(t *testing.T) {
	config := configOf(t, "(%held ^mut x)")
	assert.NotEmpty(t, mistakes(t, config))
	forms, _ := syntax.ReadLibrary("engine", "(%held ^mut x)")
	config.Entries = expand.Entries(forms)
	assert.Equal(t, &ast.Def{Mut: true}, expanded(t, config).Program.Entry.Globals["x"].Decl)
}

func TestAScriptsDefinitionReplacesThePreludes(t *testing.T) {
	config := configOf(t, "(import types) (beep (Hp))", "types.ecs", "(defcomponent Hp [])")
	config.Prelude, _ = syntax.ReadLibrary("host", "(defcomponent Hp [n : int]) (defextern beep [h : Hp] : nil)")
	result := expanded(t, config)
	assert.Equal(t, []string{"(defextern beep [h : Hp] : nil)", "(defcomponent Hp [])", "other", "other"}, definitions(result))
	assert.Equal(t, "types/Hp", result.Program.Tops[0].Global.Decl.(*ast.Func).Params[0].Type.Global.QualifiedName())
}

func TestCachedCallsFollowARedefinedMacro(t *testing.T) {
	config := session(t, "(def a (defsystem--mask []))", "(defmacro defsystem--mask [comps] 7)")
	config.Cache = new(expand.Cache)
	first := config
	first.Entries = config.Entries[:1]
	for range 2 {
		assert.Equal(t, []string{"(def a 0)"}, definitions(expanded(t, first)))
	}
	assert.Equal(t, []string{"(def a 7)"}, definitions(expanded(t, config)))
}
