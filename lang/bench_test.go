package lang_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang"
	"github.com/ecslisp/ecslisp/lang/tool"
)

func BenchmarkNewEngine(b *testing.B) {
	for b.Loop() {
		e := lang.New(lang.Options{})
		require.NoError(b, e.Load(b.Context(), "game.ecs", counting))
		require.NoError(b, e.Close())
	}
}

func BenchmarkCall(b *testing.B) {
	r, ctx := loaded(b, "(defn typed [a : int b : int] (+ a b)) (defn generic [a b] (+ a b))"), b.Context()
	for _, name := range []string{"typed", "generic"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				must(r.Call(ctx, name, 1, 2))
			}
		})
	}
}

func BenchmarkHostCall(b *testing.B) {
	r := newRig(b, lang.Options{})
	require.NoError(b, r.Func("larger", math.Max))
	r.load("(defn run [n : int] (let [^mut x 0.0] (dotimes [_ n] (set! x (larger x 1.0))) x))")
	b.ResetTimer()
	r.call("run", b.N)
}

// BenchmarkCancellation reports the longest that a script went on after its deadline.
func BenchmarkCancellation(b *testing.B) {
	const world = `(defcomponent P [x : float]) (dotimes [_ 500000] (spawn! world (P (rand)))) (def xs (shuffle (range 2000000)))`
	const spin = "(while true (each world [^mut p : P] (set! p.x (sin p.x))))"
	for _, c := range []struct{ name, source string }{
		{"batch", spin}, {"scalar", spin}, {"builtin", "(while true (sort xs))"},
		{"macro", "(defmacro m [n] (if (= n 0) 1 `(+ (m ~(- n 1)) (m ~(- n 1))))) (m 40)"},
		{"reading", repeated(10_000, tenLines)},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b, lang.Options{})
			tool.Configure(r.Engine, tool.Settings{Scalar: c.name == "scalar"})
			r.load(world)
			var worst time.Duration
			for b.Loop() {
				deadline := time.Now().Add(20 * time.Millisecond)
				ctx, cancel := context.WithDeadline(b.Context(), deadline)
				_, err := r.Eval(ctx, c.source)
				worst = max(worst, time.Since(deadline))
				cancel()
				require.ErrorIs(b, err, context.DeadlineExceeded)
			}
			b.ReportMetric(worst.Seconds()*1000, "ms-late")
		})
	}
}

// repeated joins n copies of a text, each with its number in place of #.
func repeated(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func BenchmarkTickOf100TinySystems(b *testing.B) {
	for _, kind := range []struct{ name, system string }{
		{"resource", "(defresource R# [n : int]) (defsystem s# [] [R#] (inc! (.n (resource w R#))))\n"},
		{"loop of 10", "(defcomponent C# [n : int]) (defsystem s# [] [C#] (each w [^mut c : C#] (inc! c.n)))\n" +
			"(dotimes [i 10] (spawn! world (C#)))\n"},
	} {
		b.Run(kind.name, func(b *testing.B) {
			r := loaded(b, repeated(100, kind.system)+"(defstage update ["+repeated(100, "s# ")+"])")
			r.tick(10)
			ctx := b.Context()
			b.ReportAllocs()
			for b.Loop() {
				if err := r.Tick(ctx); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// tenLines is a slice of a game, for repeated.
const tenLines = `(defcomponent C# [x : float y : float hp : int])
(defn clamp# [v : float top : float] : float
  (cond (< v 0) 0.0
        (> v top) top
        :else v))
(defsystem s# [] [C#]
  (each w [^mut c : C#]
    (set! c.x (clamp# (+ c.x (* c.y (dt w))) 100))
    (when (> c.x 50) (dec! c.hp))))
(def e# (spawn! world (C# 0 1 10)))
`

func BenchmarkReload1000Lines(b *testing.B) {
	source := repeated(100, tenLines)
	r := loaded(b, source)
	for b.Loop() {
		r.reload(source)
	}
}

func BenchmarkEntryAfter1000Definitions(b *testing.B) {
	r := loaded(b, repeated(250, tenLines))
	for _, entry := range []string{"(clamp7 1 2)", "(defn f [x : int] (+ x 1))"} {
		b.Run(entry, func(b *testing.B) {
			for b.Loop() {
				must(tool.Show(b.Context(), r.Engine, "<repl>", entry))
			}
		})
	}
}

// BenchmarkMemoryOver10000Reloads reports the heap after the first thousand reloads, and after all.
func BenchmarkMemoryOver10000Reloads(b *testing.B) {
	heap := func() float64 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1024
	}
	for b.Loop() {
		r := loaded(b, game)
		for i := range 10_000 {
			r.reload(edited(game, "(defn step [] 1)", fmt.Sprintf("(defn step [] %d)", i), "Hp [n : int]", fmt.Sprintf("Hp [n : int f%d : int]", i), "(Hp 0)", "(Hp)"))
			r.tick(1)
			if r.stderr.Reset(); i == 999 {
				b.ReportMetric(heap(), "KiB-early")
			}
		}
		b.ReportMetric(heap(), "KiB-late")
		runtime.KeepAlive(r)
	}
}

func BenchmarkSnapshotOfAMillionEntities(b *testing.B) {
	r := loaded(b, `(defcomponent Pos [x : float y : float]) (defcomponent Vel [x : float y : float])
		(dotimes [i 1000000] (spawn! world (Pos i i) (Vel 1 i)))`)
	file := r.save()
	b.Run("save", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, r.Save(b.Context(), new(bytes.Buffer)))
		}
	})
	b.Run("restore", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, r.restore(file))
		}
	})
}
