package builtin

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/ecslisp/ecslisp/ecs/data"
	"github.com/ecslisp/ecslisp/lang/internal/rt"
)

func sortVec(c *rt.Call) rt.Word { return sorter(c.Args[0], c.Args[0], c.Out) }

func sortByKeys(c *rt.Call) rt.Word { return sorter(c.Args[0], c.Args[1], c.Out) }

func sorter(keys, xs, out *rt.Operand) rt.Word {
	return func(f *rt.Frame) uint64 {
		order := sortedOrder(keys.Type.Elem, data.AsVec(keys.Ref(f)), f.T)
		return out.SetRef(f, gather(xs.Type.Elem, data.AsVec(xs.Ref(f)), f.T, func(i int) int { return order[i].index }))
	}
}

// ranked stands for a key while it is sorted. A key with a lower rank comes earlier.
type ranked struct {
	rank  uint64
	index int
}

// sortedOrder returns the positions of keys in stable order. It sorts by rank without comparing,
// which settles keys of one word, and then compares the keys that tie.
func sortedOrder(t *data.Type, keys *data.Vec, b data.Budget) []ranked {
	const bytesEach = 2 * 16
	b.Charge(min(int64(keys.Len), math.MaxInt64/4/bytesEach) * bytesEach)
	order := make([]ranked, keys.Len)
	for from, to := range stretches(keys.Len, b) {
		for i := from; i < to; i++ {
			order[i] = ranked{rankOf(t, keys, i), i}
		}
	}
	order = sortByRank(order, b)
	if !rt.IsWord(t) {
		settleTies(order, t, keys, b)
	}
	return order
}

func rankOf(t *data.Type, keys *data.Vec, i int) uint64 {
	switch {
	case rt.IsWord(t):
		return data.Rank(t, keys.Words[i])
	case t.Kind == data.KindStr:
		text, rank := data.Text(keys.Refs[i]), uint64(0)
		for i := range min(len(text), 8) {
			rank |= uint64(text[i]) << (56 - 8*i)
		}
		return rank
	default:
		return 0
	}
}

// sortByRank is a stable radix sort over the bytes in which the ranks differ.
func sortByRank(order []ranked, b data.Budget) []ranked {
	const insertBelow = 48
	if len(order) < insertBelow {
		for i := 1; i < len(order); i++ {
			for j := i; j > 0 && order[j].rank < order[j-1].rank; j-- {
				order[j], order[j-1] = order[j-1], order[j]
			}
		}
		return order
	}
	least, most := order[0].rank, order[0].rank
	for from, to := range stretches(len(order), b) {
		for _, x := range order[from:to] {
			least, most = min(least, x.rank), max(most, x.rank)
		}
	}
	spare := make([]ranked, len(order))
	for shift := 0; shift < bits.Len64(most-least); shift += 8 {
		if spread(spare, order, least, uint(shift), b) {
			order, spare = spare, order
		}
	}
	return order
}

// spread copies source to target in order of one byte of the rank, unless all have the same.
func spread(target, source []ranked, least uint64, shift uint, b data.Budget) bool {
	var starts [256]int
	for from, to := range stretches(len(source), b) {
		for _, x := range source[from:to] {
			starts[byte((x.rank-least)>>shift)]++
		}
	}
	total := 0
	for digit, n := range starts {
		if n == len(source) {
			return false
		}
		starts[digit], total = total, total+n
	}
	for from, to := range stretches(len(source), b) {
		for _, x := range source[from:to] {
			digit := byte((x.rank - least) >> shift)
			target[starts[digit]] = x
			starts[digit]++
		}
	}
	return true
}

func settleTies(order []ranked, t *data.Type, keys *data.Vec, b data.Budget) {
	pace := data.Pacer{Budget: b}
	byKey := func(x, y ranked) int {
		pace.Spend(4)
		return cmp.Or(data.Compare(t, keys.At(t, x.index), keys.At(t, y.index), b), x.index-y.index)
	}
	for from, to := 0, 0; from < len(order); from = to {
		for to < len(order) && order[to].rank == order[from].rank {
			to++
			pace.Spend(1)
		}
		if to-from > 1 {
			slices.SortFunc(order[from:to], byKey)
		}
	}
}
