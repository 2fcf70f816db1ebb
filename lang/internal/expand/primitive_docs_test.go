package expand

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ecslisp/ecslisp/lang/internal/builtin"
)

func TestEveryPrimitiveHasHelp(t *testing.T) {
	for name, f := range primitivesByName() {
		_, ownHelp := MacroFunctionDoc(name)
		shared := builtin.Lookup(name) != nil || libraryIndex()[name] != nil
		assert.True(t, f.primitive.private || ownHelp || shared, name)
	}
	for name := range primitiveDocs {
		assert.Contains(t, primitivesByName(), name)
	}
}
