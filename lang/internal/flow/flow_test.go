package flow

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/builtin"
	"github.com/ecslisp/ecslisp/lang/internal/check"
	"github.com/ecslisp/ecslisp/lang/internal/diag"
	"github.com/ecslisp/ecslisp/lang/internal/expand"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
	"github.com/ecslisp/ecslisp/lang/internal/syntax"
)

// typed returns the program that flow is given for a source.
func typed(tb testing.TB, source string) (*ir.Program, diag.List) {
	tb.Helper()
	_, forms, problems := syntax.Read("test.ecs", []byte(source), syntax.Limits{})
	require.Empty(tb, problems.Render(false))
	config := expand.Config{
		Entries:      expand.Entries(forms),
		IsBuiltin:    func(name string) bool { return builtin.Lookup(name) != nil },
		BuiltinNames: builtin.Names,
	}
	expanded, problems := expand.Program(tb.Context(), config)
	if problems.HasErrors() {
		return nil, problems
	}
	return check.Program(tb.Context(), expanded.Program, check.Config{Builtins: builtin.Signature})
}

func wellTyped(tb testing.TB, source string) *ir.Program {
	tb.Helper()
	p, problems := typed(tb, source)
	require.Empty(tb, problems.Errors().Render(false))
	return p
}

func accepted(t *testing.T, source string) *ir.Program {
	t.Helper()
	p := wellTyped(t, source)
	_, problems := Program(p)
	require.Empty(t, problems.Errors().Render(false))
	return p
}

// reports returns flow's diagnostics for a source, each as its line and code.
func reports(t *testing.T, source string) []string {
	t.Helper()
	_, problems := Program(wellTyped(t, source))
	var all []string
	for _, d := range problems {
		all = append(all, fmt.Sprintf("%d %s", d.Span.Position().Line, d.Code))
	}
	return all
}

// The script cases look only at the first diagnostic.
func TestEachMistakeOfTheCasesIsReportedOnce(t *testing.T) {
	mark := regexp.MustCompile(`;; error: (E01[0-2]\d)`)
	files, err := filepath.Glob("../../../tests/cases/caps/*.ecs")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		var want []string
		for i, line := range strings.Split(string(source), "\n") {
			if m := mark.FindStringSubmatch(line); m != nil {
				want = append(want, fmt.Sprintf("%d %s", i+1, m[1]))
			}
		}
		if len(want) > 0 {
			t.Run(filepath.Base(file), func(t *testing.T) { assert.Equal(t, want, reports(t, string(source))) })
		}
	}
}

func TestAllMistakesOfAPhaseAreReportedInOrder(t *testing.T) {
	assert.Equal(t, []string{"2 E0100", "3 E0104", "4 E0120"}, reports(t, `(defcomponent A [])
		(defn drop [cap : (WriteCap A) x] x)
		(defsystem s [] [A] (when (= w 0) (use-cap! A-write-cap)))
		(defn leak [^inout n : int] (fn [] n))
		(drop (make-write-cap 0) 1) (drop (make-write-cap 0) "twice")`))

	assert.Equal(t, []string{"3 E0130", "5 E0130", "6 E0130", "7 E0130"}, reports(t, `(defcomponent A []) (defcomponent B [])
		(defsystem s [] []
		  (count-with w A)
		  (count-with w A)
		  (count-with w B)
		  (seed! 1)
		  (seed! 2))
		(defsystem caller [] [] (s-impl w))
		(def again (make-system 0 0 s-impl))`))
}

// BenchmarkProgram measures flow alone, on chains of small definitions.
func BenchmarkProgram(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		var source strings.Builder
		source.WriteString("(defresource R [xs : (Vec int)]) (defn f0 [w : World xs : (Vec int)] : int 0)\n")
		for i := 1; i < n; i++ {
			fmt.Fprintf(&source, "(defn f%d [w : World xs : (Vec int)] : int (push! (.xs (resource w R)) (len xs)) (f%d w xs))\n", i, i-1)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				p := wellTyped(b, source.String())
				b.StartTimer()
				Program(p)
			}
		})
	}
}
