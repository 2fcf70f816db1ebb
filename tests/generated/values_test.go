package generated

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/tool"
)

// A program writes each read of a value as (read-K form), where K is the value's kind.
const (
	// lazyReads leaves the copying to the language.
	lazyReads = `
(defmacro read-V [x] x) (defmacro read-G [x] x) (defmacro read-M [x] x) (defmacro read-S [x] x)`
	// eagerReads rebuilds every value from its ints, so no two names ever hold one collection.
	eagerReads = `
(defn read-V [v : (Vec int)] : (Vec int) (for [n v] n))
(defn read-G [g : (Vec (Vec int))] : (Vec (Vec int)) (for [v g] (read-V v)))
(defn read-M [m : (Map int (Vec int))] : (Map int (Vec int)) {0 (read-V (get m 0)) 1 (read-V (get m 1))})
(defn read-S [s : S] : S (S (read-V s.v) (read-G s.g) (read-M s.m) s.n))`

	valuesPrelude = `
(defstruct S [v : (Vec int) g : (Vec (Vec int)) m : (Map int (Vec int)) n : int])
(defresource R [s : S])
(defcomponent C [s : S])
(defn new-s [] : S (S [1 2] [[3 4] [5 6]] {0 [7 8] 1 [9 0]} 0))
(defn grown [^mut v : (Vec int) other : (Vec int)] (when (< (len v) 9) (push! v 0) (push! v (len other))) (read-V v))
(defn joined [v : (Vec int) other : (Vec int)] (let [^mut all (read-V v)] (clear! all) (doseq [n other] (push! all n)) (read-V all)))
(def ^mut count 0)
(defn next! [] : int (inc! count) count)
(def ^mut gv [1 2])
(def ^mut gs (new-s))
(def e (spawn! world (C (new-s))))
(set! (resource world R) (R (new-s)))
(def ^mut hook (fn [] : nil nil))
(def ^mut hooked false)
(defn run-hook [] : nil (unless hooked (set! hooked true) (hook) (set! hooked false)))
(defn show-all [] : nil (println gv gs (resource world R) (get world e C)))
`
)

func TestLazyCopiesBehaveAsRealOnes(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, d dice) {
		program := valuesPrelude + (&valueWriter{dice: d}).program()
		want := output(t, eagerReads+program, 1, tool.Settings{Scalar: true})
		require.Equal(t, want, output(t, lazyReads+program, 1, tool.Settings{}), lazyReads+program)
	})
}

// kind is a type of the generated programs. Every Vec has at least two elements, and every Map the keys 0 and 1.
type kind byte

const (
	intKind    kind = 'N'
	vecKind    kind = 'V'
	gridKind   kind = 'G'
	mapKind    kind = 'M'
	structKind kind = 'S'
)

func (k kind) String() string {
	return map[kind]string{
		intKind: "int", vecKind: "(Vec int)", gridKind: "(Vec (Vec int))", mapKind: "(Map int (Vec int))", structKind: "S",
	}[k]
}

func (k kind) holds(part kind) bool {
	return k == part || part == intKind || k == structKind || part == vecKind && k != intKind
}

// variable is a name in scope, or the text of a global place.
type variable struct {
	name, marker string
	kind         kind
}

func (v variable) String() string { return fmt.Sprintf("%s %s : %s", v.marker, v.name, v.kind) }

// function is something that can be called: a defn, a bound fn, or a parameter.
type function struct {
	name   string
	params []variable
	result kind
	// takesFn says that a function of one Vec follows the parameters, and counts says that a count does.
	takesFn, counts bool
	cost            int
}

// scope is what a form may name, and how it may leave.
type scope struct {
	vars      []variable
	functions []function
	result    kind // of the enclosing function, if it may return
	inLoop    bool
	turns     int // how many times it runs for each run of its function
	depth     int
}

type valueWriter struct {
	dice
	names   int
	defined []function
	cost    int // of the function being written, in calls
}

const mostCalls = 60

var globalPlaces = []variable{
	{"gv", "^mut", vecKind}, {"gs", "^mut", structKind},
	{"(.s (resource world R))", "^mut", structKind}, {"(.s (get world e C))", "^mut", structKind},
}

func (w *valueWriter) program() string {
	var forms []string
	for range 4 {
		forms = append(forms, w.definition())
	}
	for range 4 {
		w.cost = 0
		forms = append(forms, w.let(w.topScope(), w.statements), "(show-all)")
	}
	return strings.Join(forms, "\n")
}

func (w *valueWriter) topScope() scope { return scope{functions: w.defined, turns: 1} }

func (w *valueWriter) name(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (w *valueWriter) kind() kind {
	return pick(w.dice, vecKind, vecKind, vecKind, gridKind, gridKind, structKind, structKind, mapKind, intKind)
}

func (w *valueWriter) definition() string {
	w.cost = 0
	s, f := w.topScope(), function{name: w.name("f"), result: w.kind(), takesFn: w.oneIn(4), counts: w.oneIn(3)}
	var params string
	for range 1 + w.IntN(3) {
		v := variable{w.name("p"), pick(w.dice, "", "", "^mut", "^inout"), w.kind()}
		f.params, s, params = append(f.params, v), s.with(v), params+v.String()+" "
	}
	if f.takesFn {
		params += "^borrow given : (Fn [(Vec int)] (Vec int)) "
		s = s.calling(function{name: "given", params: []variable{{kind: vecKind}}, result: vecKind, cost: 4})
	}
	s.result = f.result
	if f.counts {
		params, s.turns = params+"left : int", 3
	}
	body, last := w.statement(s), w.value(s, f.result)
	if w.oneIn(3) {
		last = read(f.result, w.path(s, f.result, false)) // it is a getter
	}
	if f.counts {
		last = fmt.Sprintf("(if (= left 0) %s (%s %s (dec left)))", last, f.name, w.arguments(s, f, "given"))
	}
	f.cost = w.cost + 1
	w.defined = append(w.defined, f)
	return fmt.Sprintf("(defn %s [%s] : %s\n%s\n%s)", f.name, params, f.result, body, last)
}

func (s scope) with(v variable) scope {
	s.vars = append(s.vars[:len(s.vars):len(s.vars)], v)
	return s
}

func (s scope) calling(f function) scope {
	s.functions = append(s.functions[:len(s.functions):len(s.functions)], f)
	return s
}

func (s scope) deeper() scope {
	s.depth++
	return s
}

func (s scope) looping(jumps bool) scope {
	s.turns, s.inLoop = 3*s.turns, jumps
	return s.deeper()
}

func (s scope) inFn() scope {
	s.result = 0
	return s.looping(false)
}
