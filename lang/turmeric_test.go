package lang_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/lang"
)

func TestALooseStorageIsNeverReadAsAnotherType(t *testing.T) {
	engine := lang.New(lang.Options{})
	defer func() { require.NoError(t, engine.Close()) }()
	require.NoError(t, engine.Load(t.Context(), "game.TUR", "(defstruct Hp [n : int]) (def hps (dense-new))"))

	const read = "(.n (dense-get hps (slot-new 0)))"
	n, err := engine.Eval(t.Context(), "(dense-set! hps (slot-new 0) (Hp 7)) "+read)
	require.NoError(t, err, "a later entry settles the element type")
	assert.Equal(t, int64(7), n)

	_, err = engine.Eval(t.Context(), "(defstruct Hp [name : str n : int]) "+read)
	assert.ErrorContains(t, err, "Hp was changed")
}
