package data

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func encoded(tb testing.TB, t *Type, write func(*Encoder)) []byte {
	tb.Helper()
	e := NewEncoder(nil)
	e.Type(t)
	write(e)
	schema, err := e.Schema()
	require.NoError(tb, err)
	return append(schema, e.Bytes()...)
}

func encodedValue(tb testing.TB, t *Type, v Value) []byte {
	tb.Helper()
	return encoded(tb, t, func(e *Encoder) { e.Values(t, 1, v) })
}

func decoded(file []byte, b Budget) (*Type, Value, error) {
	d := NewDecoder(file, b)
	t := d.Type()
	v := d.Values(t, 1)
	d.End()
	return t, v, d.Err()
}

func TestValuesSurviveEncoding(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 7))
	for range 2000 {
		typ := arbitraryType(r, 3, false)
		v := arbitraryValue(r, typ)
		gotType, got, err := decoded(encodedValue(t, typ, v), nil)
		require.NoError(t, err)
		require.Equal(t, printed(typ, v), printed(gotType, got))
		require.True(t, Same(typ, v, got, nil))
	}
}

func TestADoubledValueIsEncodedOnceAndStaysACopy(t *testing.T) {
	file := encodedValue(t, treeType(IntType), towerOf(60, 2))
	assert.Less(t, len(file), 2000)
	tree, got, err := decoded(file, usualLimits())
	require.NoError(t, err)
	assert.True(t, Equal(tree, towerOf(60, 2), got, nil))

	kids := OwnVec(&got.Refs[0], nil)
	Clear(&kids.Refs[0])
	assert.Equal(t, 2, Len(kids.Refs[1]))
}

func TestBadValuesAreRefused(t *testing.T) {
	ints, table := VecOf(IntType), MapOf(BoolType, NilType)
	for want, file := range map[string][]byte{
		"a length is more than the file could hold": encoded(t, VecOf(NilType), func(e *Encoder) { e.Count(1 << 50) }),
		"a bool or an enum member is out of range":  encodedValue(t, EnumOf("E", []string{"a"}), wordValue(1)),
		"a value refers to one that is not there":   encoded(t, ints, func(e *Encoder) { e.Count(refRepeated) }),
		"there are bytes left over":                 append(encodedValue(t, IntType, wordValue(1)), 0),
		"a type's number is out of range":           {1, 11, 0, 1, 0, 0, 0},
		"a Map has a key twice": encoded(t, table, func(e *Encoder) {
			e.Count(2 << refTagBits)
			for range 2 {
				e.Words(1)
				e.Count(0)
			}
		}),
	} {
		_, _, err := decoded(file, nil)
		assert.EqualError(t, err, want)
	}
}

// total is a Budget that adds up what it is charged.
type total struct {
	limits
	bytes int64
}

func (b *total) Charge(bytes int64) { b.bytes += bytes }

func TestNestedLengthsCannotClaimTheSameBytes(t *testing.T) {
	nested := VecOf(nil)
	nested.Elem = nested
	file := encoded(t, nested, func(e *Encoder) {
		for range 500 {
			e.Count(10_000 << refTagBits)
		}
		e.Words(make([]uint64, 2000)...)
	})
	budget := &total{limits: *usualLimits()}
	_, _, err := decoded(file, budget)
	require.Error(t, err)
	assert.Less(t, budget.bytes, int64(8*len(file)))
}

func TestOnlyPlainDataHasASchema(t *testing.T) {
	e := NewEncoder(nil)
	e.Type(VecOf(&Type{Kind: KindForeign, Name: "Fn", Refs: 1}))
	_, err := e.Schema()
	assert.EqualError(t, err, "a Fn is not plain data")
}

func FuzzDecoder(f *testing.F) {
	r := rand.New(rand.NewPCG(8, 8))
	for range 40 {
		typ := arbitraryType(r, 2, false)
		f.Add(encodedValue(f, typ, arbitraryValue(r, typ)))
	}
	f.Add(encodedValue(f, treeType(FloatType), towerOf(5, 2)))
	f.Fuzz(func(t *testing.T, file []byte) {
		typ, v, err := decoded(file, nil)
		if err != nil {
			return
		}
		againType, again, err := decoded(encodedValue(t, typ, v), nil)
		require.NoError(t, err)
		require.Equal(t, Brief(typ, v), Brief(againType, again))
	})
}
