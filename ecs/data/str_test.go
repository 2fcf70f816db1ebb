package data

import (
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func requireText(t *testing.T, r *rand.Rand, want string, s Ref) {
	t.Helper()
	chars := []rune(want)
	require.Equal(t, want, Text(s))
	require.Equal(t, len(chars), StrLen(s))
	from := r.IntN(len(chars) + 1)
	to := from + r.IntN(len(chars)-from+1)
	require.Equal(t, string(chars[from:to]), Substring(s, from, to))
	require.Equal(t, string(chars[from:]), Substring(s, from, len(chars)))
}

func TestPositionsCountCharacters(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for n := range 200 {
		for _, unit := range []string{"a", "é", "a😀"} {
			text := strings.Repeat(unit, n)
			requireText(t, r, text, NewStr(text, nil))
			requireText(t, r, text+"-"+text, JoinStrs([]Ref{NewStr(text, nil), NewStr(text, nil)}, NewStr("-", nil), nil))
		}
	}
	long := strings.Repeat("a😀é", 30_000)
	requireText(t, r, long, NewStr(long, nil))
}

func TestExtendingATextLeavesEveryOtherAsItWas(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	texts, strs := []string{""}, []Ref{nil}
	for i := range 600 {
		from := max(0, len(strs)-1-r.IntN(8)/6)
		tail := strings.Repeat("xy", r.IntN(20))
		if i > 200 && r.IntN(3) == 0 {
			tail += "é"
		}
		texts, strs = append(texts, texts[from]+tail), append(strs, Extend(strs[from], []byte(tail), nil))
	}
	for i, s := range strs {
		requireText(t, r, texts[i], s)
	}
}

func TestExtendingCopiesOnlyNowAndThen(t *testing.T) {
	var s Ref
	var census Census
	for range 20_000 {
		s = Extend(s, []byte("0123456789"), nil)
		census.Add(s)
	}
	assert.Less(t, census.Total(), int64(20_000*200))
}

func TestHalvesOfACharacterJoin(t *testing.T) {
	left := NewStr(strings.Repeat("é", 200)+"\xc3", nil)
	joined := Extend(left, []byte("\xa9z"), nil)
	assert.Equal(t, 202, StrLen(joined))
	assert.Equal(t, "éz", Substring(joined, 200, 202))
}

func TestZeroIsEmptyTextAndNone(t *testing.T) {
	assert.Nil(t, NewStr("", nil))
	assert.Nil(t, NewKeyword("none", nil))
	assert.Equal(t, "none", KeywordName(nil))
	assert.Empty(t, KeywordName(NewKeyword("", nil)))
}

func TestATextIsOneAllocation(t *testing.T) {
	assert.InDelta(t, 1, testing.AllocsPerRun(10, func() { NewStr("héllo", nil) }), 0)
}

func TestGoroutinesMayExtendOneText(t *testing.T) {
	start := strings.Repeat("é", LongText)
	base := Extend(Extend(NewStr(start, nil), []byte("a"), nil), []byte("b"), nil)
	var group sync.WaitGroup
	for _, tail := range []string{"x", "y", "é"} {
		group.Go(func() {
			s := base
			for range 200 {
				s = Extend(s, []byte(tail), nil)
			}
			assert.Equal(t, "ab"+strings.Repeat(tail, 200), Substring(s, LongText, StrLen(s)))
		})
	}
	group.Wait()
}
