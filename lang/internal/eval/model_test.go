package eval_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang"
)

// form is a random piece of a script, and what it means when it is run in the plainest way.
type form struct {
	text string
	run  func(*model) int64
}

// model is the state of a script. Jumps are panics.
type model struct {
	ints  map[string]*int64
	cells [4]int64 // the Vec xs
}

type (
	returned  int64
	broke     struct{}
	continued struct{}
)

// writer makes forms that change their operands, and jump, wherever that is allowed.
type writer struct {
	*rand.Rand
	names int
}

// scope is the ints that a form may read, those that it may change, and whether it is in a loop.
type scope struct {
	readable, writable []string
	inLoop             bool
	depth              int
}

func (s scope) with(name string, writable bool) scope {
	s.readable = append(slices.Clip(s.readable), name)
	if writable {
		s.writable = append(slices.Clip(s.writable), name)
	}
	return s
}

func (w *writer) pick(names []string) string { return names[w.IntN(len(names))] }

func (w *writer) name() string {
	w.names++
	return fmt.Sprint("v", w.names)
}

// place returns the text of a place, and how to evaluate its index.
func (w *writer) place(s scope) (string, func(*model) *int64) {
	if name := w.pick(s.writable); w.IntN(3) > 0 {
		return name, func(m *model) *int64 { return m.ints[name] }
	}
	i := w.number(s)
	return "(get xs (mod " + i.text + " 4))", func(m *model) *int64 { return &m.cells[i.run(m)&3] }
}

func (w *writer) number(s scope) form {
	if s.depth--; s.depth < 0 {
		if name := w.pick(s.readable); w.IntN(4) > 0 {
			return form{name, func(m *model) int64 { return *m.ints[name] }}
		}
		n := w.Int64N(9)
		return form{fmt.Sprint(n), func(*model) int64 { return n }}
	}
	switch w.IntN(8) {
	case 0:
		first, then := w.statement(s), w.number(s)
		return form{"(do " + first.text + " " + then.text + ")", func(m *model) int64 { first.run(m); return then.run(m) }}
	case 1:
		return w.choice(s, w.number(s), w.number(s))
	case 2:
		return w.choice(s, w.jump(s), w.number(s))
	case 3:
		return w.let(s, w.number)
	case 4:
		text, find := w.place(s)
		by := w.number(s)
		return form{"(bump! " + text + " " + by.text + ")", func(m *model) int64 {
			at, n := find(m), by.run(m)
			*at += n
			return *at
		}}
	}
	shapes := []string{"(- %s %s)", "(minus %s %s)", "(gap (Pair %s %s))", "(reduce - [%s %s])", "((fn [m : int n : int] (- m n)) %s %s)", "(int (- (float (rem %s 99)) (* 1.0 (rem %s 99))))"}
	shape, x, y := w.IntN(len(shapes)), w.number(s), w.number(s)
	return form{fmt.Sprintf(shapes[shape], x.text, y.text), func(m *model) int64 {
		a, b := x.run(m), y.run(m)
		if shape == len(shapes)-1 {
			return a%99 - b%99
		}
		return a - b
	}}
}

func (w *writer) choice(s scope, then, otherwise form) form {
	x, y := w.number(s), w.number(s)
	return form{fmt.Sprintf("(if (< %s %s) %s %s)", x.text, y.text, then.text, otherwise.text), func(m *model) int64 {
		if x.run(m) < y.run(m) {
			return then.run(m)
		}
		return otherwise.run(m)
	}}
}

func (w *writer) jump(s scope) form {
	switch n := w.IntN(5); {
	case s.inLoop && n < 2:
		return form{"(break)", func(*model) int64 { panic(broke{}) }}
	case s.inLoop && n < 4:
		return form{"(continue)", func(*model) int64 { panic(continued{}) }}
	case n == 4:
		value := w.number(s)
		return form{"(return " + value.text + ")", func(m *model) int64 { panic(returned(value.run(m))) }}
	}
	return w.number(s)
}

func (w *writer) let(s scope, inside func(scope) form) form {
	name, kind := w.name(), w.IntN(3)
	text, find := w.place(s)
	if value := w.number(s); kind < 2 {
		text, find = value.text, func(m *model) *int64 { return new(value.run(m)) }
	}
	body := inside(s.with(name, kind > 0))
	return form{fmt.Sprintf("(let [%s %s %s] %s)", []string{"", "^mut", "^inout"}[kind], name, text, body.text), func(m *model) int64 {
		m.ints[name] = find(m)
		return body.run(m)
	}}
}

func (w *writer) statement(s scope) form {
	s.depth--
	switch n := w.IntN(7); {
	case s.depth > 0 && n == 0:
		return w.let(s, w.statement)
	case s.depth > 0 && n == 1:
		return w.choice(s, w.statement(s), w.statement(s))
	case s.depth > 0 && n == 2:
		return w.loop(s)
	}
	text, find := w.place(s)
	value, keeps := w.number(s), w.Int64N(2)
	return form{fmt.Sprintf("(%s %s %s)", []string{"set!", "inc!"}[keeps], text, value.text), func(m *model) int64 {
		at, n := find(m), value.run(m)
		*at = *at*keeps + n
		return 0
	}}
}

func (w *writer) loop(s scope) form {
	name := w.name()
	s.inLoop = true
	body := w.statement(s.with(name, false))
	header := w.pick([]string{"(dotimes [%s 3] %s)", "(doseq [%s [0 1 2]] %s)", "(doseq [[%s _] {0 0 1 0 2 0}] %s)"})
	return form{fmt.Sprintf(header, name, body.text), func(m *model) int64 {
		for i := range int64(3) {
			m.ints[name] = &i
			if jump := catch(func() { body.run(m) }); jump == (broke{}) {
				break
			} else if jump != nil && jump != (continued{}) {
				panic(jump)
			}
		}
		return 0
	}}
}

func catch(do func()) (jump any) {
	defer func() { jump = recover() }()
	do()
	return nil
}

const modelled = `
	(defstruct Pair [x : int y : int])
	(def ^mut g 0)
	(defn minus [a : int b : int] : int (- a b))
	(defn gap [p : Pair] : int (- p.x p.y))
	(defn bump! [^inout n : int by : int] : int (inc! n by) n)
	(defn body [^inout a : int ^mut b : int ^inout xs : (Vec int)] : int
	  (let [^mut p (Pair 3 4)] %s))
	(defn run [] : (Vec int)
	  (let [^mut a 1 ^mut xs [0 0 0 0] result (body a 2 xs)] (concat [result a g] xs)))`

func TestRandomControlFlowAgreesWithAModel(t *testing.T) {
	for seed := range uint64(300) {
		start := map[string]*int64{"g": new(int64(0)), "a": new(int64(1)), "b": new(int64(2)), "p.x": new(int64(3)), "p.y": new(int64(4))}
		names := slices.Sorted(maps.Keys(start))
		w, s := &writer{Rand: rand.New(rand.NewPCG(seed, 0))}, scope{readable: names, writable: names, depth: 4}
		first, last := w.loop(s), w.number(s)

		m := &model{ints: start}
		result := catch(func() { first.run(m); panic(returned(last.run(m))) })
		want := []any{int64(result.(returned)), *start["a"], *start["g"], m.cells[0], m.cells[1], m.cells[2], m.cells[3]}

		source := fmt.Sprintf(modelled, first.text+"\n"+last.text)
		engine := lang.New(lang.Options{Workers: 1})
		require.NoError(t, engine.Load(t.Context(), "test.ecs", source), source)
		require.Equal(t, want, call(t, engine, "run"), source)
		require.NoError(t, engine.Close())
	}
}
