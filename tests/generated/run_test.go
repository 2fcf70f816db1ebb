package generated

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang"
	"github.com/ecslisp/ecslisp/lang/tool"
)

var seeds = flag.Int("seeds", 0, "how many programs each test generates, in place of its own number")

// forSeeds runs test on each of the first so many seeds, until one fails.
func forSeeds(t *testing.T, usual int, test func(*testing.T, dice)) {
	t.Helper()
	if *seeds > 0 {
		usual = *seeds
	}
	for seed := range uint64(usual) {
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, dice{rand.New(rand.NewPCG(seed, 0))}) }) {
			return
		}
	}
}

// output runs a program, which must succeed, and returns the lines that it printed.
func output(t *testing.T, source string, workers int, settings tool.Settings) []string {
	t.Helper()
	var out strings.Builder
	engine := lang.New(lang.Options{Stdout: &out, Workers: workers})
	defer func() { require.NoError(t, engine.Close()) }()
	tool.Configure(engine, settings)
	require.NoError(t, engine.Load(t.Context(), "generated.ecs", source), source)
	return strings.Split(out.String(), "\n")
}

type dice struct{ *rand.Rand }

func (d dice) oneIn(n int) bool { return d.IntN(n) == 0 }

func pick[T any](d dice, options ...T) T { return options[d.IntN(len(options))] }

// several joins the results of from one to most calls of form.
func (d dice) several(most int, separator string, form func() string) string {
	forms := make([]string, 1+d.IntN(most))
	for i := range forms {
		forms[i] = form()
	}
	return strings.Join(forms, separator)
}
