package lang_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang"
)

// numbered repeats a pattern in which %[1]d is 0, 1, 2... and %[2]d is the next number.
func numbered(n int, pattern string) string {
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, pattern+"\n", i, i+1)
	}
	return out.String()
}

func TestHostileScriptsMeetALimit(t *testing.T) {
	const (
		tree    = "(defstruct T [kids : (Vec T)]) (defcomponent C [t : T]) (def ^mut t (T))"
		deep    = tree + "(dotimes [_ 5000] (set! t (T [t])))"
		doubled = tree + "(dotimes [_ 60] (set! t (T [t t])))"
		point   = "(defcomponent P [x : float])"
	)
	nested := func(levels int) string {
		return "(defstruct S0 [a : int b : int])" + numbered(levels, "(defcomponent S%[2]d [a : S%[1]d b : S%[1]d])")
	}
	for name, source := range map[string]string{
		"open brackets":        strings.Repeat("(", 300_000),
		"quote marks":          strings.Repeat("'", 300_000) + "x",
		"a huge file":          strings.Repeat("(inc 1)\n", 10<<17),
		"a chain of fields":    "(def p 1) p" + strings.Repeat(".x", 300_000),
		"a doubling macro":     "(defmacro d [n x] (if (= n 0) x `(d ~(- n 1) (do ~x ~x)))) (d 60 1)",
		"a doubled macro text": "(defmacro d [s] `(d ~(str-append s s))) (d \"ab\")",
		"endless instances":    "(defn f [x] (f [x])) (f 1)",
		"branching instances":  "(defn f0 [x] 1)" + numbered(40, "(defn f%[2]d [x] (f%[1]d [x]) (f%[1]d {1 x}))") + "(f40 1)",
		"nested structs":       nested(40),
		"a deep value printed": deep + "(println t)",
		"a deep value equal":   deep + "(= t (T [t]))",
		"a deep value hashed":  deep + "(spawn! world (C t)) (world-hash world)",
		"a doubled value":      doubled + "(println t)",
		"a doubled stage":      "(defsystem a [] [] nil) (defstage s0 [a])" + numbered(60, "(defstage s%[2]d [s%[1]d s%[1]d])"),
		"a doubled Vec":        "(let [^mut v [1]] (while true (set! v (concat v v))))",
		"a huge range":         "(range -9000000000000000000 9000000000000000000)",
		"a huge join":          `(let [s (join "" (repeat 10000 "a"))] (join s (repeat 10000 s)))`,
		"wide pages":           nested(10) + "(while true (spawn! world (S10)))",
		"endless worlds":       "(let [^mut all [world]] (while true (push! all (world-new))))",
		"endless stages":       "(let [^mut all [(stage-new)]] (while true (push! all (stage-new))))",
		"endless systems":      "(let [s (stage-new)] (while true (stage-add! s (make-system 0 0 (fn [w : int] : nil nil)))))",
		"endless closures":     "(let [^mut f : (Fn [] int) (fn [] 1)] (while true (let [g f] (set! f (fn [] (g))))))",
		"recursion through each": point + "(dotimes [_ 50000] (spawn! world (P)))" +
			"(defn f [n : int] : nil (each world [p : P] (if (< n 5000) (f (inc n)) (exit 1)))) (f 0)",
		"an index for each system": "(defcomponent Q [x : float y : float]) (dotimes [i 5000] (spawn! world (Q i 0))) (def s (stage-new))" +
			"(dotimes [_ 200] (stage-add! s (make-system 0 0 (fn [w : int] : nil (each-near w Q (Q) 1.0 [q : Q]))))) (stage-run! s world)",
		"a count that would overflow": "(defstruct U []) (def ^mut v (repeat 9223372036854775807 (U))) (push! v (U))",
		"a huge slot": point + "(defworld G [P]) (defcomponent-accessors G P)" +
			"(let [c (make-write-cap P-cid)] (set-P! c (make-G) (slot-new 60000000) (P)) (use-cap! c))",
	} {
		t.Run(name, func(t *testing.T) {
			limits := lang.Limits{Memory: 4 << 20, ExpandedForms: 50_000, Instances: 1000}
			engine := lang.New(lang.Options{Stdout: io.Discard, Limits: limits})
			defer func() { assert.NoError(t, engine.Close()) }()

			var failure *lang.Error
			require.ErrorAs(t, engine.Load(t.Context(), "hostile.ecs", source), &failure)
			assert.Equal(t, "E0910", failure.Diagnostics[0].Code, failure.Error())
			assert.Equal(t, "hostile.ecs", failure.Diagnostics[0].File)
			assert.Less(t, len(failure.Error()), 1500)

			sum, err := engine.Eval(t.Context(), "(+ 1 2)")
			require.NoError(t, err)
			assert.EqualValues(t, 3, sum)
		})
	}
}

func TestAFloodOfErrorsIsKeptButNotAllShown(t *testing.T) {
	engine := lang.New(lang.Options{})
	defer func() { assert.NoError(t, engine.Close()) }()
	var failure *lang.Error
	require.ErrorAs(t, engine.Load(t.Context(), "flood.ecs", strings.Repeat(`(+ 1 "é") `, 3000)), &failure)
	require.Len(t, failure.Diagnostics, 3000)
	assert.Equal(t, 29_996, failure.Diagnostics[2999].Column)
	assert.True(t, strings.HasSuffix(failure.Error(), "\n... and 2000 more"))
}

func TestALongChainOfInoutNames(t *testing.T) {
	engine := lang.New(lang.Options{})
	defer func() { assert.NoError(t, engine.Close()) }()
	length, err := engine.Eval(t.Context(), "(let [^mut x0 [1] "+numbered(5000, "^inout x%[2]d x%[1]d")+"] (push! x5000 2) (len x0))")
	require.NoError(t, err)
	assert.EqualValues(t, 2, length)
}

func TestNeedsThatGrowWithTheSquareOfTheProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes some hundreds of megabytes")
	}
	engine := lang.New(lang.Options{})
	defer func() { assert.NoError(t, engine.Close()) }()
	source := "(defn f0 [] : int 1)" + numbered(15_000, "(def ^mut g%[1]d 1) (defn f%[2]d [] : int (inc! g%[1]d) (f%[1]d))")
	assert.ErrorContains(t, engine.Load(t.Context(), "chain.ecs", source), "error[E0910]: working out which globals")
}

func TestMuchParallelOutputKeepsItsOrder(t *testing.T) {
	var out strings.Builder
	engine := lang.New(lang.Options{Stdout: &out, Stderr: &out, Workers: 2})
	defer func() { assert.NoError(t, engine.Close()) }()
	require.NoError(t, engine.Load(t.Context(), "print.ecs", `
		(defsystem a [] [] (dotimes [i 20000] (println i (inc i))))
		(defsystem b [] [] (dotimes [i 20000] (if (= 0 (mod i 7)) (eprintln i (inc i)) (println i (inc i)))))
		(defstage update [a b])
		(dotimes [_ 2] (tick! world update))`))
	assert.Equal(t, strings.Repeat(numbered(20_000, "%[1]d %[2]d"), 4), out.String())
}
