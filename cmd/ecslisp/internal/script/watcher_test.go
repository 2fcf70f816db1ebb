package script

import (
	"context"
	"io/fs"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// watched starts a watch on main.ecs, which has imported lib.ecs.
func watched(t *testing.T) *Watcher {
	t.Chdir(t.TempDir())
	write(t, "main.ecs", "main")
	write(t, "lib.ecs", "lib")
	entry, err := ReadFile("main.ecs")
	require.NoError(t, err)
	w := NewWatcher(entry)
	_, err = fs.ReadFile(w, "lib.ecs")
	require.NoError(t, err)
	return w
}

// poll polls for longer than a Watcher's patience, and returns all that it said.
func poll(w *Watcher) (said []string) {
	for range 3 * patience {
		if file, stalled := w.Poll(); file != nil {
			said = append(said, "load "+file.Source)
		} else if stalled != "" {
			said = append(said, "stalled "+stalled)
		}
	}
	return said
}

func TestWatcherSeesEachEditOnce(t *testing.T) {
	w := watched(t)
	assert.Empty(t, poll(w))
	write(t, "lib.ecs", "LIB")
	assert.Equal(t, []string{"load main"}, poll(w))
	write(t, "main.tmp", "MAIN")
	require.NoError(t, os.Rename("main.tmp", "main.ecs"))
	assert.Equal(t, []string{"load MAIN"}, poll(w))
}

func TestWatcherWaitsForAFileToStandStill(t *testing.T) {
	w := watched(t)
	for _, part := range []string{"(a", "(a b", "(a b)"} {
		write(t, "main.ecs", part)
		file, _ := w.Poll()
		assert.Nil(t, file)
	}
	assert.Equal(t, []string{"load (a b)"}, poll(w))
}

func TestWatcherNeverLoadsAnEmptiedOrMissingFile(t *testing.T) {
	w := watched(t)
	write(t, "lib.ecs", "")
	assert.Equal(t, []string{"stalled lib.ecs"}, poll(w))
	write(t, "lib.ecs", "lib")
	require.NoError(t, os.Remove("main.ecs"))
	assert.Equal(t, []string{"stalled main.ecs"}, poll(w))
	write(t, "main.ecs", "main")
	assert.Empty(t, poll(w))
}

func TestWatcherFollowsModulesThatComeAndGo(t *testing.T) {
	w := watched(t)
	require.NoError(t, os.Remove("lib.ecs"))
	write(t, "main.ecs", "imports new")
	assert.Equal(t, []string{"load imports new"}, poll(w))
	_, err := w.Open("new.ecs")
	require.ErrorIs(t, err, fs.ErrNotExist)
	write(t, "new.ecs", "new")
	assert.Equal(t, []string{"load imports new"}, poll(w))
}

func TestOnlyAnEditThatWaitsStopsASupervisedRun(t *testing.T) {
	w := watched(t)
	synctest.Test(t, func(t *testing.T) {
		runFor := func(d time.Duration) error {
			return w.Supervise(t.Context(), func(ctx context.Context) error {
				select {
				case <-ctx.Done():
				case <-time.After(d):
				}
				return ctx.Err()
			})
		}
		assert.NoError(t, runFor(time.Minute))
		write(t, "lib.ecs", "")
		assert.NoError(t, runFor(time.Minute))
		write(t, "lib.ecs", "mended")
		assert.NoError(t, runFor(editWait))
		assert.ErrorIs(t, runFor(time.Minute), errOvertaken)
	})
	assert.Equal(t, []string{"load main"}, poll(w))
}
