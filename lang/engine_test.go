package lang_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/ecs"
	"github.com/ecslisp/ecslisp/lang"
)

const counting = `
(defresource Count [n : int])
(defsystem count-up [] [Count] (inc! (.n (resource w Count))))
(defstage update [count-up])
(defn counted [] : int (.n (resource world Count)))`

func TestEvalGivesGoValues(t *testing.T) {
	r := loaded(t, `(defstruct P [x : int name : str]) (defenum Mood [:calm :angry])`)
	for source, want := range map[string]any{
		"(+ 1 2)": int64(3), "1.5": 1.5, "true": true, `"é"`: "é", "nil": nil, "": nil, "(def a 1)": nil,
		"[1 2]":            []any{int64(1), int64(2)},
		"{:a 1}":           map[string]any{"a": int64(1)},
		`(P 1 "a")`:        map[string]any{"x": int64(1), "name": "a"},
		"(:: :angry Mood)": "angry",
		"ENTITY_NIL":       ecs.Entity(0),
		"1 2 3":            int64(3),
	} {
		assert.Equal(t, want, r.eval(source), source)
	}
}

func TestEvalNeedsNoProgram(t *testing.T) {
	r := newRig(t, lang.Options{})
	assert.Equal(t, int64(3), r.eval("(+ 1 2)"))
	r.eval("(defn f [] 4)")
	r.load("(println (f))")
	assert.Equal(t, "4\n", r.stdout.String())
}

func TestLoadDoesNotCallMain(t *testing.T) {
	r := loaded(t, `(defmodule game (export) (defn main [] : int (println "main") 3))`)
	assert.Empty(t, r.stdout.String())
	assert.Equal(t, int64(3), r.call("main"))
}

func TestARejectedFileChangesNothing(t *testing.T) {
	r := newRig(t, lang.Options{})
	err := r.Load(t.Context(), "game.ecs", "(println 1)\n(spawn! world)\n(+ 1 nope)\n(+ 1 \"a\")")
	requireCode(t, err, "E0003")
	failure := failureOf(t, err)
	require.Len(t, failure.Diagnostics, 2)
	first := failure.Diagnostics[0]
	assert.Equal(t, []any{"game.ecs", 3, 6, 3, 10}, []any{first.File, first.Line, first.Column, first.EndLine, first.EndColumn})
	assert.Empty(t, r.stdout.String())
	assert.Equal(t, int64(0), r.eval("(entity-count world)"))
}

func TestALoadThatFailsStaysAsFarAsItGot(t *testing.T) {
	r := newRig(t, lang.Options{})
	requireCode(t, r.Load(t.Context(), "game.ecs", `(def a 1) (error "no") (def b 2) (defn f [] a)`), "E0500")
	assert.Equal(t, int64(1), r.call("f"))
	requireCode(t, r.evalError("b"), "E0500")
	r.reload(`(def a 1) (def b 2)`)
	assert.Equal(t, int64(2), r.eval("b"))
}

func TestCall(t *testing.T) {
	r := loaded(t, `
		(defstruct P [x : float y : float = 2])
		(defn area [p : P] (* p.x p.y))
		(defn twice [x] (+ x x))
		(defn total [xs : (Vec int)] (sum xs))
		(defn populate [w : World n : int] (dotimes [_ n] (spawn! w)) (entity-count w))
		(def add3 (fn [n : int] (+ n 3)))`)
	assert.Equal(t, 6.0, r.call("area", map[string]any{"x": 3}))
	assert.Equal(t, 12.0, r.call("area", struct{ X, Y float32 }{3, 4}))
	assert.Equal(t, int64(4), r.call("twice", 2))
	assert.Equal(t, 5.0, r.call("twice", 2.5))
	assert.Equal(t, int64(6), r.call("total", []int{1, 2, 3}))
	assert.Equal(t, int64(2), r.call("populate", r.World(), 2))
	assert.Equal(t, int64(4), r.call("add3", 1))
	assert.Equal(t, 3.0, r.call("sqrt", 9.0))

	requireCode(t, r.callError("area"), "E0002", "area takes 1 argument")
	requireCode(t, r.callError("total", "x"), "E0001", "argument 1 of total")
	requireCode(t, r.callError("total", []any{1.5}), "E0001", "argument 1 of total")
	requireCode(t, r.callError("populate", ecs.NewWorld(), 1), "E0001", "own World")
	requireCode(t, r.callError("twice", make(chan int)), "E0001", "argument 1 of twice")
	requireCode(t, r.callError("twice", "a"), "E0001")
	requireCode(t, r.callError("aera"), "E0003", "area")
	requireCode(t, r.callError("a) (b"), "E0003", "not the name")
	requireCode(t, newRig(t, lang.Options{}).callError("f"), "E0003", "nothing has been loaded")
}

func TestAFaultHasTheScriptsStack(t *testing.T) {
	r := loaded(t, "(defn inner [n : int] (/ 1 n))\n(defn outer [] (+ 1 (inner 0)))")
	failure := failureOf(t, r.callError("outer"))
	requireCode(t, failure, "E0500")
	assert.Equal(t, []lang.Frame{
		{Function: "inner", File: "game.ecs", Line: 1, Column: 23}, {Function: "outer", File: "game.ecs", Line: 2, Column: 21},
	}, failure.Stack)
	assert.Equal(t, int64(1), r.call("inner", 1))
}

func TestExitIsAnErrorValue(t *testing.T) {
	r := loaded(t, "(defsystem quit [] [] (exit 7)) (defstage update [quit])")
	var exit *lang.ExitError
	require.ErrorAs(t, r.Tick(t.Context()), &exit)
	assert.Equal(t, 7, exit.Status)
	assert.Equal(t, int64(0), r.eval("(tick-count world)"))
}

func TestStagesThatAreNotThere(t *testing.T) {
	requireCode(t, newRig(t, lang.Options{}).Tick(t.Context()), "E0003", "update", "defstage")
	r := loaded(t, "(defn update [] 1) (defsystem s [] [] (println 1)) (defstage draw [s])")
	requireCode(t, r.Tick(t.Context()), "E0001", "update is not a stage")
	require.NoError(t, r.RunStage(t.Context(), "draw"))
	assert.Equal(t, "1\n", r.stdout.String())
	assert.Equal(t, int64(0), r.eval("(tick-count world)"))
}

func TestAdvance(t *testing.T) {
	r := newRig(t, lang.Options{DT: 0.01})
	r.load(counting)
	advance := func(d time.Duration) int { return must(r.Advance(t.Context(), d)) }
	assert.Equal(t, []int{0, 1, 3, 25, 0}, []int{
		advance(6 * time.Millisecond), advance(6 * time.Millisecond), advance(28 * time.Millisecond), advance(1<<63 - 1), advance(0),
	})
	assert.Equal(t, int64(29), r.call("counted"))

	_, err := r.Advance(t.Context(), -1)
	requireCode(t, err, "E0600", "negative")
	r.eval("(stop! world)")
	assert.True(t, r.Stopped())
	assert.Zero(t, advance(time.Second))
}

func TestImportsComeOnlyFromTheFS(t *testing.T) {
	const source = "(import util) (println (util/f))"
	util := &fstest.MapFile{Data: []byte("(defn f [] 7)")}
	requireCode(t, newRig(t, lang.Options{}).Load(t.Context(), "game.ecs", source), "E0006", "util")
	for _, fsys := range []fstest.MapFS{{"util.ecs": util}, {"scripts/util.ecs": util}} {
		r := newRig(t, lang.Options{FS: fsys})
		require.NoError(t, r.Load(t.Context(), "scripts/game.ecs", source))
		assert.Equal(t, "7\n", r.stdout.String())
	}
}

func TestCancellationAffectsOnlyItsCall(t *testing.T) {
	r := loaded(t, counting+"(defn spin [] : nil (while true))")
	brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err := r.Call(brief, "spin")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	requireCode(t, err, "E0910")

	done, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, r.Tick(done), context.Canceled)
	require.ErrorIs(t, r.Reload(done, "game.ecs", ""), context.Canceled)
	r.tick(1)
	assert.Equal(t, int64(1), r.call("counted"))
}

func TestTheEngineWorksAfterALimit(t *testing.T) {
	r := newRig(t, lang.Options{Limits: lang.Limits{Steps: 100_000, Memory: 8 << 20, Entities: 1024, CallDepth: 50}})
	r.load(counting + "(defn down [n : int] : int (+ 1 (down n)))")
	for source, limit := range map[string]string{
		"(while true)": "Limits.Steps",
		"(down 0)":     "Limits.CallDepth",
		`(let [^mut s "x"] (while true (set! s (str s s))))`: "Limits.Memory",
		"(while true (spawn! world))":                        "Limits.Entities",
	} {
		requireCode(t, r.evalError(source), "E0910", limit)
		r.tick(1)
	}
	assert.Equal(t, int64(4), r.call("counted"))
}

func TestUseAfterClose(t *testing.T) {
	r := loaded(t, counting)
	require.NoError(t, r.Close())
	requireCode(t, r.Tick(t.Context()), "E0600", "closed")
	requireCode(t, r.evalError("1"), "E0600", "closed")
	requireCode(t, r.Func("f", func() {}), "E0600", "closed")
}

func TestASecondGoroutineGetsAnError(t *testing.T) {
	r := newRig(t, lang.Options{})
	entered, release := make(chan struct{}), make(chan struct{})
	require.NoError(t, r.Func("wait", func() { close(entered); <-release }))
	first := make(chan error)
	go func() { first <- r.evalError("(wait)") }()
	<-entered
	requireCode(t, r.evalError("1"), "E0600", "one goroutine at a time")
	requireCode(t, r.Close(), "E0600")
	close(release)
	require.NoError(t, <-first)
}

func TestManyEnginesLeaveNoGoroutine(t *testing.T) {
	const engines, goroutines = 1000, 20
	before := runtime.NumGoroutine()
	errs := make([]error, engines)
	var group sync.WaitGroup
	for g := range goroutines {
		group.Go(func() {
			for i := g; i < engines; i += goroutines {
				errs[i] = tickAnEngine(t.Context(), i)
			}
		})
	}
	group.Wait()
	require.NoError(t, errors.Join(errs...))
	for tries := 0; runtime.NumGoroutine() > before && tries < 5000; tries++ {
		time.Sleep(time.Millisecond)
	}
	assert.LessOrEqual(t, runtime.NumGoroutine(), before)
}

func tickAnEngine(ctx context.Context, n int) error {
	e := lang.New(lang.Options{Workers: 2})
	source := fmt.Sprintf(`%s (defsystem idle [] [] (rand)) (stage-add! update idle) (set! (.n (resource world Count)) %d)`, counting, n)
	err := errors.Join(e.Load(ctx, "game.ecs", source), e.Tick(ctx), e.Tick(ctx))
	if got, _ := e.Call(ctx, "counted"); got != int64(n+2) {
		err = errors.Join(err, fmt.Errorf("engine %d counted %v", n, got))
	}
	return errors.Join(err, e.Close())
}
