package expand_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
)

var files = []string{
	"lib/a.ecs", "(defmodule lib/a (export f Pos Vel Heat m) (def Pos-cid 7) (def Heat-cid 8) (defstruct Pos []) (defstruct Vel []) " +
		"(defstruct Own []) (defn f []) (defn hidden []) (defmacro m [name] `(defsystem ~name [Own] [] (hidden) Own-read-cap)))",
	"b.ecs", "(import lib/a) (defn f [])",
	"back.ecs", "(import main)",
	"broken.ecs", "(oops",
	"folder.ecs/x", "",
}

func TestImportMistakes(t *testing.T) {
	for text, says := range map[string]string{
		"(import nowhere)":                                 "nowhere.ecs does not exist",
		"(import ../b)":                                    "leaves the root",
		"(import /b)":                                      "leaves the root",
		"(import b.ecs)":                                   "without .ecs",
		"(import folder)":                                  "cannot import folder",
		"(import ecs/systems)":                             "did you mean ecs/system?",
		"(import back)":                                    "main.ecs:1:9: error[E0006]: the imports form a cycle: main -> back -> main",
		"(def) (import broken)":                            "broken.ecs:1:1: error[E0900]",
		"(import lib/a :refer [hidden])":                   "does not export it",
		"(import ecs/cap :refer [use-cap])":                "did you mean use-cap!?",
		"(import ecs/cap :refer [%box])":                   "has no %box",
		"(import b :refer [f]) (defn f [])":                "E0004",
		"(import b :refer [f]) (import lib/a :refer [f])":  "from both",
		"(import b :as x) (import lib/a :as x)":            "already stands for",
		"(import b) (f)":                                   "(import b :refer [f])",
		"(import b) (lib/a/f)":                             "no module is imported as lib/a",
		"(import b :only [f])":                             "E0005",
		"(defmodule main (export stap) (defn step []))":    "did you mean step?",
		"(defmodule main (export)) (defmodule b (export))": "only one",
	} {
		errs := mistakes(t, configOf(t, text, files...))
		assert.Len(t, errs, 1, text)
		assert.Contains(t, errs.Render(false), says)
	}
	config := configOf(t, "(import ecs/world :as w) (import b)")
	config.FS = nil
	assert.Contains(t, mistakes(t, config).Render(false), "lang.Options.FS")
}

func TestCIDsTravelWithTheirTypes(t *testing.T) {
	cids := lastExpr(t, configOf(t, "(import lib/a :as a :refer [Pos Heat]) [Pos-cid a/Pos-cid Heat-cid a/Vel-cid]", files...)).(*ast.VecLit).Items
	for i, want := range []string{"lib/a/Pos-cid", "lib/a/Pos-cid", "lib/a/Heat-cid"} {
		assert.Equal(t, want, cids[i].(*ast.GlobalRef).Global.QualifiedName())
	}
	assert.Equal(t, "Vel", cids[3].(*ast.CIDRef).Of.Global.Name)
}

func TestATemplateReachesItsModulesHiddenNames(t *testing.T) {
	result := expanded(t, configOf(t, "(import b) (import lib/a :refer [m]) (defn hidden []) (m s)", files...))
	access := result.Program.Entry.Globals["s-impl"].Decl.(*ast.Func).Body[0].(*ast.Access)
	assert.Equal(t, "lib/a/Own", access.Reads[0].Global.QualifiedName())
}

func TestCacheHidesChangesToFiles(t *testing.T) {
	config := configOf(t, "(import b :refer [f])", files...)
	config.Cache = new(expand.Cache)
	expanded(t, config)
	config.FS, config.Cache = fstest.MapFS{}, config.Cache.Clone()
	expanded(t, config)
	config.Cache = nil
	_, errs := expand.Program(t.Context(), config)
	assert.Len(t, errs, 1)
}
