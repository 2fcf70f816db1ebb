package script

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}

func TestFindListsScriptsInOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"b.ecs", "a/c.tur", "notes.txt", ".git/d.ecs", ".#b.ecs"} {
		write(t, path, "")
	}
	found, err := Find(".")
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join("a", "c.tur"), "b.ecs"}, found)
	found, err = Find("notes.txt")
	require.NoError(t, err)
	assert.Equal(t, []string{"notes.txt"}, found)
}

func TestFolderCannotBeLeft(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "outside.ecs", "outside")
	write(t, "game/lib/inside.ecs", "inside")
	require.NoError(t, os.Symlink("../outside.ecs", "game/out.ecs"))
	require.NoError(t, os.Symlink("lib/inside.ecs", "game/in.ecs"))
	here, err := os.Getwd()
	require.NoError(t, err)
	require.NoError(t, os.Symlink(filepath.Join(here, "game/lib"), "game/absolute"))
	require.NoError(t, os.Symlink(here, "game/up"))

	for _, name := range []string{"in.ecs", "absolute/inside.ecs"} {
		text, err := fs.ReadFile(Folder("game"), name)
		require.NoError(t, err)
		assert.Equal(t, "inside", string(text))
	}
	for _, name := range []string{"out.ecs", "../outside.ecs", "up/outside.ecs"} {
		_, err := Folder("game").Open(name)
		assert.ErrorIs(t, err, errLeavesRoot, name)
	}
}

func TestFoldersTakeTheFirstThatHasTheFile(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "a/both", "a")
	write(t, "b/both", "b")
	write(t, "b/only", "b")
	for name, want := range map[string]string{"both": "a", "only": "b"} {
		text, err := fs.ReadFile(Folders{"a", "b"}, name)
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
	}
	_, err := Folders{"a", "b"}.Open("neither")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
