package lang_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang"
)

// FuzzEngine takes any text through all that a host does with a script. Every failure must be
// a *lang.Error that does not blame ecslisp, and what was saved must restore.
func FuzzEngine(f *testing.F) {
	cases, err := filepath.Glob("../tests/cases/*/*.ecs")
	require.NoError(f, err)
	require.NotEmpty(f, cases)
	for _, path := range cases {
		f.Add(string(must(os.ReadFile(path))))
	}
	f.Add(game)
	limits := lang.Limits{
		SourceBytes: 1 << 16, Steps: 20_000, Memory: 8 << 20, Entities: 1 << 14,
		MacroSteps: 100_000, ExpandedForms: 100_000, Instances: 500, StructScalars: 1000,
	}
	f.Fuzz(func(t *testing.T, source string) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		succeeded := func(err error) bool {
			var failure *lang.Error
			if errors.As(err, &failure) {
				for _, d := range failure.Diagnostics {
					require.NotEqual(t, "E0999", d.Code, err.Error())
				}
				require.NotEmpty(t, err.Error())
				return false
			}
			require.NoError(t, err)
			return true
		}
		e := lang.New(lang.Options{Stdout: io.Discard, Stderr: io.Discard, Workers: 2, Limits: limits})
		defer func() { require.NoError(t, e.Close()) }()
		succeeded(e.Load(ctx, "fuzz.ecs", source))
		succeeded(e.Tick(ctx))
		var saved bytes.Buffer
		if succeeded(e.Save(ctx, &saved)) {
			if err := e.Restore(ctx, &saved); !succeeded(err) {
				requireCode(t, err, "E0910")
			}
		}
		succeeded(e.Reload(ctx, "fuzz.ecs", source))
		succeeded(e.Tick(ctx))
		_, err := e.Eval(ctx, source)
		succeeded(err)
		succeeded(e.Tick(ctx))
	})
}
