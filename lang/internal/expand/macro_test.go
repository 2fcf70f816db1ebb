package expand_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/ast"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
)

// What each body gives when a is (x y) and more is (1 2).
var macroValues = map[string]string{
	"[(first a) (second a) (rest a) (nth a 1) (nth a 5 0) (first []) (rest [])]":  "[x y (y) y 0 nil ()]",
	"[(len a) (len \"é\") (empty? more) (cons 0 more) (concat a [3] nil)]":        "[2 1 false (0 1 2) (x y 3)]",
	"[(vec a) (vec 1 2) (list) (map + more more) (filter symbol? (cons 1 a))]":    "[[x y] [1 2] () (2 4) (x y)]",
	"[(+) (- 1) (- 9 1 2) (* 2 3) (/ 7 2) (mod -1 3) (< 1 2 3) (>= 1 2)]":         "[0 -1 6 6 3 2 true false]",
	"[(= a '(x y)) (= a ['x 'y]) (= 'x :x) (not nil) (and 1 nil) (or nil 2)]":     "[true true false true nil 2]",
	"[(nil? nil) (list? a) (vec? a) (keyword? :k) (string? \"s\") (symbol? map)]": "[true true false true true false]",
	"(str->sym (str-append (symbol-name :p) \".\" (symbol-name (first a))))":      "(.x p)",
	"[(dot-sym 'x) (= (gensym) (gensym)) (cond false 1 :else 2) (when nil 1)]":    "[.x false 2 nil]",
	"(let [[p & q] a f (fn [n & ns] (cons n ns))] (f p q))":                       "(x (y))",
	"`(f ~a [~@more] {~@a} ~@[] ~a.z)":                                            "(f (x y) [1 2] {x y} (.z (x y)))",
	"`(t# t#.f ~@(map (fn [n] `(t# u#)) more))":                                   "(t__1 (.f t__1) (t__1 u__2) (t__1 u__3))",
	"`(f `(g ~b ~~(first a) y#))":                                                 "(f `(g ~b ~x y#))",
	"(->> (range 4) reverse (reduce + 1))":                                        "7",
}

func TestMacroLanguage(t *testing.T) {
	for body, want := range macroValues {
		got := lastExpr(t, configOf(t, "(defmacro m [a & more] "+body+") (macroexpand '(m (x y) 1 2))"))
		assert.Equal(t, want, got.(*ast.Quote).Text, body)
	}
}

func TestHygiene(t *testing.T) {
	const macros = "(def g 0) (defmacro use-g [] `g) (defmacro use-it [] `it) (defmacro own-g [v] `(let [g 1] (let [~v 2] g)))"
	inner := func(text string) (*ast.Local, ast.Expr) {
		let := lastExpr(t, configOf(t, macros+text)).(*ast.Let)
		return let.Bindings[0].Local, let.Body[0]
	}
	_, use := inner("(let [g 1] (use-g))")
	assert.IsType(t, &ast.GlobalRef{}, use, "a name defined where the macro was keeps its meaning")
	local, use := inner("(let [it 1] (use-it))")
	assert.Same(t, local, use.(*ast.LocalRef).Local, "any other name is the caller's")
	local, use = inner("(own-g g)")
	assert.Same(t, local, use.(*ast.Let).Body[0].(*ast.LocalRef).Local, "the expansion's own binder comes first")
}

func TestListing(t *testing.T) {
	const text = "(defmacro a [x] `(b (b ~x))) (defmacro b [x] `(+ ~x 1)) (println (a 0) '(a 0) (-> 1 (- 2)))"
	assert.Equal(t, "(println (+ (+ 0 1) 1) '(a 0) (- 1 2))", lastForm(t, text))
	assert.Equal(t, "(println (b (b 0)) '(a 0) (- 1 2))", expanded(t, configOf(t, text)).Expanded(true)[2].String())
}

func TestOneLevelOfASystemIsItsDefinitions(t *testing.T) {
	assert.Equal(t,
		"(do (defn s-impl [w : int] : nil (%access s [] [] (defsystem--with-read-caps (defsystem--with-write-caps "+
			"(do (%returns 1) (defsystem--consume-write-caps [])) []) []))) (def s (%system (make-system (defsystem--mask []) (defsystem--mask []) s-impl))))",
		expanded(t, configOf(t, "(defsystem s [] [] 1)")).Expanded(true)[0].String())
}

func TestTextAndFreshGlobalsDependOnlyOnTheirOwnForm(t *testing.T) {
	const macro = "(defmacro counter [name] `(do (def ^mut n# 0) (defn ~name [] (let [t# n#] t#))))"
	alone := expanded(t, configOf(t, macro+"(counter a)")).Program.Entry.Globals
	later := expanded(t, configOf(t, macro+"(counter b)\n(counter  a)")).Program.Entry.Globals
	require.Len(t, later, 4)
	for name, g := range alone {
		assert.Equal(t, g.Text, later[name].Text)
	}
}

func TestLimits(t *testing.T) {
	const (
		down    = "(defmacro m [n] (if (= n 0) 0 `(+ 1 (m ~(- n 1))))) (m %d)"
		doubles = "(defmacro m [n x] (if (= n 0) x `(m ~(- n 1) (+ ~x ~x)))) "
	)
	for _, c := range []struct {
		text         string
		within, past int
		limit        string
	}{
		{down, 999, 1000, "Nesting"},
		{doubles + "(m %d 1)", 10, 60, "ExpandedForms"},
		{doubles + "(macroexpand '(m %d 1))", 10, 60, "ExpandedForms"},
		{"(defmacro m [n] (if (= n 0) `(do) `(do (m ~(- n 1)) (m ~(- n 1))))) (m %d)", 8, 60, "ExpandedForms"},
		{"(defmacro m [n & xs] (if (= n 0) 0 `(m ~(- n 1) ~@xs ~@xs))) (m %d 1)", 10, 60, "ExpandedForms"},
		{"(defmacro m [n s] (if (= n 0) 0 `(m ~(- n 1) ~(str-append s s)))) (m %d \"s\")", 10, 60, "MacroSteps"},
		{"(defmacro m [] (let [x (reduce (fn [x _] [x x]) 0 (range %d))] (= x x))) (m)", 10, 60, "MacroSteps"},
		{"(defmacro m [] (len (range %d))) (m)", 1000, 1e9, "MacroSteps"},
		{"(defmacro m [] (let [f (fn [f n] (if (= n 0) 0 (f f (- n 1))))] (f f %d))) (m)", 1000, 1e6, "Nesting"},
		{"(defmacro m [] `(-> 1 ~@(map (fn [_] '-) (range %d)))) (m)", 1000, 10_000, "Nesting"},
	} {
		config := configOf(t, fmt.Sprintf(c.text, c.within))
		config.Limits = expand.Limits{MacroSteps: 2e6, ExpandedForms: 5e4}
		expanded(t, config)
		config.Entries = expand.Entries(read(t, fmt.Sprintf(c.text, c.past)))
		errs := mistakes(t, config)
		require.Len(t, errs, 1, c.text)
		assert.Equal(t, diag.LimitPassed, errs[0].Code)
		assert.Contains(t, errs.Render(false), "lang.Limits."+c.limit)
	}
}

func TestAMultipliedUnboundNameIsLookedIntoOnce(t *testing.T) {
	config, searches := configOf(t, "(defmacro m [n x] (if (= n 0) x `(m ~(- n 1) (oops ~x ~x)))) (m 10 1)"), 0
	config.BuiltinNames = func() []string { searches++; return nil }
	assert.Len(t, mistakes(t, config), 1)
	assert.Equal(t, 2, searches)
}

func TestTheDeepestSourceFitsInASystem(t *testing.T) {
	expanded(t, configOf(t, "(def A-cid 0) (defsystem s [A] [A] "+strings.Repeat("(- ", 999)+"1"+strings.Repeat(")", 1000)))
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	config := configOf(t, "(println 1) (defmacro m [] (len (range 100000))) (println (m))")
	config.IsBuiltin = func(string) bool { cancel(); return true }
	_, errs := expand.Program(ctx, config)
	require.Len(t, errs, 1)
	assert.Equal(t, diag.Cancelled, errs[0].Code)
}
