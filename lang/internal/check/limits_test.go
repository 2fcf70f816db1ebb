package check

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/builtin"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
)

// repeated writes line for 1..n, with the number for # and the one before it for @.
func repeated(n int, line string) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i-1)).Replace(line) + "\n")
	}
	return text.String()
}

func TestEachLimitOnBothSides(t *testing.T) {
	for name, c := range map[string]struct {
		source string
		limits func(n int) Limits
		enough int
		says   string
	}{
		"instances": {`(defn f [x] x) (f 1) (f 1.5) (f "a") (f 2)`, func(n int) Limits { return Limits{Instances: n} }, 3, "Limits.Instances"},
		"depth": {
			`(defn call [f] (f 0)) (call (fn [_] (call (fn [_] 1))))`, func(n int) Limits { return Limits{InstanceDepth: n} }, 2, "Limits.Instances",
		},
		"type size": {`(println [{1 [2]}])`, func(n int) Limits { return Limits{TypeSize: n} }, 5, "4 parts"},
		"scalars": {
			`(defstruct A [p : Vec3 n : int]) (defstruct B [a : A b : A])`, func(n int) Limits { return Limits{StructScalars: n} }, 8, "Limits.StructScalars",
		},
	} {
		p, _ := checkWith(t, c.source, Config{Limits: c.limits(c.enough)})
		assert.NotNil(t, p, name)
		_, diags := checkWith(t, c.source, Config{Limits: c.limits(c.enough - 1)})
		require.Len(t, diags, 1, name)
		assert.Equal(t, diag.LimitPassed, diags[0].Code, name)
		assert.Contains(t, diags.Render(false), c.says, name)
	}
}

func TestProgramsThatGrowWithoutEndAreStopped(t *testing.T) {
	for name, source := range map[string]string{
		"deeper types":       `(defn f [x] (f [x])) (f 1)`,
		"branching types":    `(defn f [x] (f [x]) (f {1 x})) (f 1)`,
		"doubling types":     `(defn f [x] (f {x x})) (f 1)`,
		"new closures":       `(defn f [g] (f (fn [x] (g x)))) (f inc)`,
		"through map":        `(defn f [x] (map f [[x]])) (f 1)`,
		"doubling structs":   "(defstruct S0 [n : int])" + repeated(40, "(defstruct S# [a : S@ b : S@])"),
		"doubling tags":      "(defstruct S0 [])" + repeated(40, "(defstruct S# [a : S@ b : S@])"),
		"doubling bindings":  "(let [m0 1 " + repeated(60, "m# {m@ m@}") + "] m60)",
		"doubling later":     "(let [^mut m0 {} " + repeated(60, "^mut m# {}") + "]" + repeated(60, "(set! (get m@ m#) m#)") + ")",
		"doubling instances": "(defn f0 [x] x)" + repeated(40, "(defn f# [x] (f@ [x]) (f@ {1 x}))") + "(f40 1)",
		"doubling constants": "(defstruct T [kids : (Vec T)]) (def t0 (T))" + repeated(60, "(def t# (T [t@ t@]))") + "(defstruct U [t : T = t60])",
		"a long chain":       "(+ " + strings.Repeat("1 ", maxDepth+1) + ")",
	} {
		t.Run(name, func(t *testing.T) {
			_, diags := checkWith(t, source, Config{Limits: Limits{Instances: 5_000, Work: 500_000}})
			require.Len(t, diags, 1)
			assert.Equal(t, diag.LimitPassed, diags[0].Code)
			assert.True(t, diags[0].Span.InUserCode())
		})
	}
}

func TestCancellation(t *testing.T) {
	tree := mustExpand(t, "(println 1)")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, diags := Program(ctx, tree, Config{Builtins: builtin.Signature})
	assert.Nil(t, p)
	require.Len(t, diags, 1)
	assert.Equal(t, diag.Cancelled, diags[0].Code)
}

// The limit on work makes this a test of linear time that needs no clock.
func TestWorkIsLinear(t *testing.T) {
	const size = 2_000
	for name, source := range map[string]string{
		"functions named before their definition":  repeated(size, "(defn f@ [n] (+ 1 (f# n)))") + fmt.Sprintf("(defn f%d [n] n) (f0 1)", size),
		"one recursive group":                      repeated(size, "(defn f@ [n] (if (> n 0) (+ (f# n) (f@ n) (f0 n)) 1))") + fmt.Sprintf("(defn f%d [n] (f0 n)) (f0 1)", size),
		"collections read before they are written": repeated(size, "(def ^mut xs# []) (defn f# [] (.x (first xs#)))") + repeated(size, "(push! xs# (Vec2))"),
		"collections never written":                repeated(size, "(def ^mut xs# []) (defn f# [] (+ 1 (first xs#)))"),
		"uncalled generic functions":               "(defn f0 [x] x)" + repeated(size, "(defn f# [x] (map (fn [y] (f@ y)) x))"),
		"constants":                                "(def c0 1)" + repeated(size, "(def c# (+ c@ c@)) (defstruct S# [n : int = c#])"),
		"systems":                                  repeated(size, "(defcomponent C# [n : int]) (defsystem s# [] [C#] (each w [^mut c : C#] (inc! c.n)))"),
	} {
		p, diags := checkWith(t, source, Config{Limits: Limits{Work: 100 * size}})
		assert.NotNil(t, p, "%s: %s", name, diags.Render(false))
	}
}

func BenchmarkTenThousandLines(b *testing.B) {
	tree := mustExpand(b, repeated(1_000, `(defcomponent C# [x : float y : float = 1])
(defn limit# [v top]
  (let [speed (length v)]
    (if (> speed top) (* v (/ top speed)) v)))
(defn total# [xs : (Vec int)] : int
  (sum (map (fn [x] (* x #)) (filter odd? xs))))
(defsystem s# [] [C#]
  (each w [e : Entity ^mut c : C#]
    (inc! c (* (limit# c 3) (dt w)))
    (when (< c.y 0) (println (total# [1 2]) e))))`))
	b.ReportAllocs()
	for b.Loop() {
		p, _ := Program(b.Context(), tree, Config{Builtins: builtin.Signature})
		require.NotNil(b, p)
	}
}

func BenchmarkThousandDefinitions(b *testing.B) {
	tree := mustExpand(b, repeated(500, "(def v# (+ # 1)) (defn f# [n : int] (if (> n v#) (* n 2) (len (str n))))\n"))
	b.ReportAllocs()
	for b.Loop() {
		p, _ := Program(b.Context(), tree, Config{Builtins: builtin.Signature})
		require.NotNil(b, p)
	}
}
