package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ecslisp/ecslisp/ecs/core"
)

func TestLanesAreListedInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for share := range 101 {
		var lanes core.Bits
		want := []uint16{}
		for lane := range core.PageSize {
			if random.IntN(100) < share {
				lanes[lane/64] |= 1 << (lane % 64)
				want = append(want, uint16(lane))
			}
		}
		var fast, portable [core.PageSize]uint16
		require.Equal(t, want, fast[:ListLanes(&lanes, &fast)])
		require.Equal(t, want, portable[:listLanesPortably(&lanes, &portable)])
	}
}
