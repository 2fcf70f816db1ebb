package check

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang/internal/builtin"
	"github.com/ecslisp/ecslisp/lang/internal/ir"
)

// Every script in the repository must be rejected only if it says so, and otherwise give a sound tree.
func TestScriptsGiveSoundTrees(t *testing.T) {
	checked := 0
	for _, root := range []string{"../../../tests", "../../../examples"} {
		_ = filepath.WalkDir(root, func(path string, _ fs.DirEntry, _ error) error {
			if filepath.Ext(path) != ".ecs" {
				return nil
			}
			source, err := os.ReadFile(path)
			require.NoError(t, err)
			tree, _ := expanded(t, filepath.Base(path), string(source), os.DirFS(filepath.Dir(path)))
			if tree == nil {
				return nil
			}
			p, diags := Program(t.Context(), tree, Config{Builtins: builtin.Signature})
			if p != nil {
				checked++
				assert.Empty(t, verify(p), path)
			} else if strings.Contains(string(source), ";; =>") {
				t.Errorf("%s:\n%s", path, diags.Render(false))
			}
			return nil
		})
	}
	assert.Positive(t, checked)
}

func TestEveryBuiltinHasARuleOrASignature(t *testing.T) {
	for _, name := range builtin.Names() {
		b := builtin.Signature(name)
		ruled := specialRule(name) != nil || specialValue(name, ir.Node{}.At) != nil || builtinTypes[name] != nil || typeConstructors[name].kind != 0
		if b.Special {
			assert.True(t, ruled, name)
			continue
		}
		_, err := signaturesOf(b)
		assert.NoError(t, err)
	}
}

func TestUnreadableSignatures(t *testing.T) {
	for _, text := range []string{"", "[x : int", "[x int] : int", "[x : (Vec)] : int", "[x : Thing] : int", "[] : int int"} {
		_, err := signaturesOf(&ir.Builtin{Name: "f", Signatures: []string{text}})
		assert.ErrorContains(t, err, "cannot be read", text)
	}
}
