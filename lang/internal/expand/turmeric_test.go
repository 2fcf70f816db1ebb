package expand_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/lang/internal/builtin"
)

func TestEveryTurmericBuiltinIsHiddenUntilAskedFor(t *testing.T) {
	for _, entry := range builtin.Lookup("dense-new").Topic.Entries {
		if !entry.Private() {
			assert.Contains(t, mistakes(t, configOf(t, entry.Name)).Render(false), "(import ecs/storage)")
			assert.Empty(t, mistakes(t, configOf(t, "(import ecs/sparse) "+entry.Name)))
		}
	}
}

func TestATurmericProgramImportsTurmericFilesFirst(t *testing.T) {
	config := configOf(t, "(import a) (import b)", "a.tur", "(def s (dense-new))", "a.ecs", "(oops", "b.ecs", "")
	config.File = "main.tur"
	assert.Empty(t, mistakes(t, config))
}
