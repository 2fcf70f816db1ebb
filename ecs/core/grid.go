package core

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// Above hugeRadius, squared distances may overflow. Below tinyGap, they may round to zero.
	hugeRadius = 1e150
	tinyGap    = 1e-150
	// farthestCell bounds cell numbers; whatever lies beyond shares the outermost cells.
	farthestCell = 1 << 60
	// gridBytes is about what an index takes for each position.
	gridBytes = 100
)

// ball is the points within radius of a centre.
type ball struct {
	x, y, z, radius float64
	// limit is the greatest squared distance whose root is at most radius, so that a search
	// agrees to the last bit with a script that compares distance and radius.
	limit float64
}

func newBall(x, y, z, radius float64) ball {
	b := ball{x: x, y: y, z: z, radius: radius}
	if radius > 0 && radius <= hugeRadius {
		limit := math.Float64bits(radius * radius)
		for math.Sqrt(math.Float64frombits(limit)) > radius {
			limit--
		}
		for math.Sqrt(math.Float64frombits(limit+1)) <= radius {
			limit++
		}
		b.limit = math.Float64frombits(limit)
	}
	return b
}

// collect appends the slots of the points in the ball. It stores every slot and then counts it or
// not, because a branch here would be mispredicted half the time.
func (b *ball) collect(points []point, slots []int32) []int32 {
	n := len(slots)
	slots = slices.Grow(slots, len(points))[:n+len(points)]
	x, y, z, limit := b.x, b.y, b.z, b.limit
	for i := range points {
		p := &points[i]
		dx, dy, dz := p.x-x, p.y-y, p.z-z
		slots[n] = p.slot
		inside := 0
		// The conversions keep each product from being fused with the sum.
		if float64(dx*dx)+float64(dy*dy)+float64(dz*dz) <= limit {
			inside = 1
		}
		n += inside
	}
	return slots[:n]
}

// collectHuge is collect for a radius above hugeRadius. It scales lengths down before squaring them.
func (b *ball) collectHuge(points []point, slots []int32) []int32 {
	const scale = 0x1p-600
	for _, p := range points {
		dx, dy, dz := float64(p.x-b.x)*scale, float64(p.y-b.y)*scale, float64(p.z-b.z)*scale
		if math.Sqrt(float64(dx*dx)+float64(dy*dy)+float64(dz*dz)) <= b.radius*scale {
			slots = append(slots, p.slot)
		}
	}
	return slots
}

// grid sorts points into cubic cells of side 2^exponent. A cell's bucket is its x plus a hash of
// its row, so the grid needs no bounds, and the cells of a row are neighbours in memory.
type grid struct {
	exponent int
	scale    float64 // cells in a unit of length
	is3D     bool
	shift    int     // takes a row's hash down to a bucket
	starts   []int32 // bucket b is points[starts[b]:starts[b+1]]
	points   []point
}

// cellExponent picks the cell size for a radius. In space, where rows multiply, cells are larger.
func cellExponent(radius float64, is3D bool) int {
	_, exponent := math.Frexp(max(radius, 0x1p-40))
	if is3D {
		return exponent
	}
	return exponent - 1
}

func (g *grid) build(points []point, exponent int, is3D bool) {
	width := bits.Len(uint(len(points)))
	buckets := 1 << width
	g.exponent, g.scale, g.is3D, g.shift = exponent, math.Ldexp(1, -exponent), is3D, 64-width
	g.starts = lengthen(g.starts[:0], buckets+1)
	g.points = slices.Grow(g.points[:0], len(points))[:len(points)]
	for i := range points {
		g.starts[g.bucketOf(&points[i])]++
	}
	for b := 1; b <= buckets; b++ {
		g.starts[b] += g.starts[b-1]
	}
	for i := range points {
		end := &g.starts[g.bucketOf(&points[i])]
		*end--
		g.points[*end] = points[i]
	}
}

// cell never decreases as the coordinate grows.
func (g *grid) cell(coordinate float64) int64 {
	scaled := coordinate * g.scale
	if math.Abs(scaled) > farthestCell {
		scaled = math.Copysign(farthestCell, scaled)
	}
	return int64(math.Floor(scaled))
}

func (g *grid) bucket(x, y, z int64) int {
	row := (uint64(y)*Gamma + uint64(z)*0xc13fa9a902a6328f) >> (g.shift & 63)
	return int((row + uint64(x)) & uint64(len(g.starts)-2))
}

func (g *grid) bucketOf(p *point) int { return g.bucket(g.cell(p.x), g.cell(p.y), g.cell(p.z)) }

// collect appends the slots in a ball, in no order and perhaps more than once.
// It declines if the ball covers more cells than there are points.
func (g *grid) collect(b *ball, slots []int32) (found []int32, ok bool) {
	reach := b.radius*(1+0x1p-40) + tinyGap
	x0, y0, y1 := g.cell(b.x-reach), g.cell(b.y-reach), g.cell(b.y+reach)
	across := g.cell(b.x+reach) - x0 + 1
	var z0, z1 int64
	if g.is3D {
		z0, z1 = g.cell(b.z-reach), g.cell(b.z+reach)
	}
	if float64(across)*float64(y1-y0+1)*float64(z1-z0+1) > float64(len(g.points)) {
		return slots, false
	}
	buckets := len(g.starts) - 1
	for z := z0; z <= z1; z++ {
		for y := y0; y <= y1; y++ {
			first := g.bucket(x0, y, z)
			end := first + int(across)
			if end > buckets {
				slots = b.collect(g.points[:g.starts[end-buckets]], slots)
				end = buckets
			}
			slots = b.collect(g.points[g.starts[first]:g.starts[end]], slots)
		}
	}
	return slots, true
}
