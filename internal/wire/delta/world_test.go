package delta

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/state"
)

type body struct{ X, Y, VX, VY int32 }

type health struct {
	Points, Armour int16
	Target         uint32
}

type cargo struct {
	Name  string
	Items []uint16
}

// world is a game's state as packages entity and state lay it out.
type world struct {
	Frame  int64
	Pool   entity.Pool
	Bodies entity.Store[body]
	Health entity.Store[health]
	Cargo  entity.Store[cargo]
	Score  [4]int32
}

// scene changes a world, and saves it.
type scene struct {
	world
	kind   worldKind
	random *rand.Rand
	codec  *state.Codec[world]
}

type worldKind string

const (
	plain  worldKind = "plain"
	sparse worldKind = "mostly zero"
	laden  worldKind = "with strings and slices"
)

func newScene(t testing.TB, kind worldKind, entities int) *scene {
	codec, err := state.NewCodec[world]()
	require.NoError(t, err)
	s := &scene{kind: kind, random: rand.New(rand.NewPCG(1, 2)), codec: codec}
	s.spawn(entities)
	return s
}

func (s *scene) save() []byte {
	s.Frame++
	return s.codec.Append(nil, &s.world)
}

func (s *scene) anyone() entity.ID { return s.Bodies.IDs()[s.random.IntN(s.Bodies.Len())] }

func (s *scene) spawn(count int) {
	for range count {
		id, r := s.Pool.Create(), s.random
		b, h := body{r.Int32N(1 << 24), r.Int32N(1 << 24), r.Int32N(512) - 256, r.Int32N(512) - 256}, health{Points: 100}
		if s.kind == sparse && r.IntN(20) > 0 {
			b, h = body{}, health{}
		}
		s.Bodies.Set(id, b)
		s.Health.Set(id, h)
		if s.kind == laden {
			s.Cargo.Set(id, cargo{Name: strings.Repeat(string(rune('a'+r.IntN(26))), 3+r.IntN(8))})
			for range r.IntN(8) {
				s.load(s.Cargo.Get(id))
			}
		}
	}
}

func (s *scene) remove(count int) {
	for range count {
		id := s.anyone()
		s.Pool.Destroy(id)
		s.Bodies.Remove(id)
		s.Health.Remove(id)
		s.Cargo.Remove(id)
	}
}

// move moves one entity in so many.
func (s *scene) move(oneIn int) {
	for row := range s.Bodies.Len() {
		if b := &s.Bodies.Values()[row]; s.random.IntN(oneIn) == 0 {
			b.X, b.Y = b.X+b.VX+1, b.Y+b.VY+1
		}
	}
}

func (s *scene) load(c *cargo) { c.Items = append(c.Items, uint16(s.random.IntN(1000))) }

// resize changes the size of one entity's cargo in so many.
func (s *scene) resize(oneIn int) {
	for row := range s.Cargo.Len() {
		switch c := &s.Cargo.Values()[row]; {
		case s.random.IntN(oneIn) > 0:
		case s.random.IntN(3) == 0:
			c.Name += "!"
		case len(c.Items) > 0 && s.random.IntN(2) == 0:
			c.Items = c.Items[1:]
		default:
			s.load(c)
		}
	}
}
