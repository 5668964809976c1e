package rules

import (
	"slices"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/entity"
	"github.com/tandem/tandem/fixed"
	"github.com/tandem/tandem/rng"
)

const homeRadius = 12 * fixed.One

// Bot plays one seat. Like a person it stands outside the game: it looks at a
// World about once a second, and only its commands reach the other peers.
type Bot struct {
	player tandem.Player
	rand   rng.Rand
	rest   int // frames until it looks again
	wave   int // idle fighters that make an attack
	mines  int // that it wants
	orders [][]byte
}

// NewBot returns a bot, whose seed also sets how greedy and how bold it is.
func NewBot(player tandem.Player, seed uint64) *Bot {
	b := &Bot{player: player, rand: rng.Stream(seed, uint64(player))}
	b.wave, b.mines = b.rand.Range(5, 14), b.rand.Range(2, 6)
	return b
}

// Commands returns what the bot submits next, which is mostly nothing. Call it
// once a frame.
func (b *Bot) Commands(w *World) [][]byte {
	b.rest--
	if b.rest > 0 {
		return nil
	}
	b.rest, b.orders = b.rand.Range(Rate*3/4, Rate*3/2), nil
	if w.Ended || b.player < 0 || int(b.player) >= len(w.Players) || !w.valid() {
		return nil
	}
	var own [len(specs)][]entity.ID
	var idle []entity.ID
	for id, u := range w.Units.All() {
		if tandem.Player(u.Owner) != b.player {
			continue
		}
		own[u.Kind.index()] = append(own[u.Kind.index()], id)
		fighter := u.Kind == Soldier || u.Kind == Archer
		if fighter && u.Order == Idle && u.Target == entity.None {
			idle = append(idle, id)
		}
	}
	b.spend(w, &own)
	b.lead(w, idle)
	return b.orders
}

// give takes the result of an Encode, which fails only past MaxSelection.
func (b *Bot) give(command []byte, err error) {
	if err == nil {
		b.orders = append(b.orders, command)
	}
}

// spend keeps a worker, builds up the base, and trains with what is left.
func (b *Bot) spend(w *World, own *[len(specs)][]entity.ID) {
	me := w.Players[b.player]
	train := func(building entity.ID, kind Kind) {
		if u := w.owned(b.player, building); u != nil && u.Queued == 0 && u.canTrain(kind) && me.Gold >= int32(kind.Spec().Cost) {
			me.Gold -= int32(kind.Spec().Cost)
			b.give(Train{Building: building, Kind: kind}.Encode())
		}
	}
	if len(own[Worker]) == 0 {
		for _, base := range own[Base] {
			train(base, Worker)
		}
	} else if kind, ok := b.nextBuilding(own, me.Gold); ok {
		me.Gold -= int32(kind.Spec().Cost)
		if worker := w.owned(b.player, own[Worker][0]); worker != nil && worker.Order == Idle && me.Gold >= 0 {
			site := fixed.Vec2{X: b.rand.FixedRange(3*fixed.One, 8*fixed.One)}.Rotate(b.rand.FixedRange(0, fixed.TwoPi))
			b.give(Build{Worker: own[Worker][0], Kind: kind, At: me.Home.Add(site)}.Encode())
		}
	}
	for _, barracks := range own[Barracks] {
		train(barracks, [...]Kind{Soldier, Soldier, Archer}[b.rand.IntN(3)])
	}
}

func (b *Bot) nextBuilding(own *[len(specs)][]entity.ID, gold int32) (Kind, bool) {
	switch {
	case len(own[Mine]) == 0:
		return Mine, true
	case len(own[Barracks]) == 0:
		return Barracks, true
	case len(own[Mine]) < b.mines:
		return Mine, true
	case len(own[Tower]) == 0:
		return Tower, true
	}
	return Barracks, gold > 200
}

// lead sets idle fighters on an intruder or, once there are enough, sends them to
// the nearest enemy building.
func (b *Bot) lead(w *World, idle []entity.ID) {
	home := w.Players[b.player].Home
	intruder, target, nearest := entity.None, fixed.Vec2{}, fixed.Max
	for row, u := range w.Units.Values() {
		if tandem.Player(u.Owner) == b.player {
			continue
		}
		distance := home.Dist(w.Pos[row])
		if u.Kind.IsBuilding() && distance < nearest {
			target, nearest = w.Pos[row], distance
		} else if distance < homeRadius {
			intruder = w.Units.IDs()[row]
		}
	}
	for group := range slices.Chunk(idle, MaxSelection) {
		if intruder != entity.None {
			b.give(Attack{Units: group, Target: intruder}.Encode())
		} else if len(idle) >= b.wave && nearest < fixed.Max {
			b.give(Move{Units: group, To: target, Fight: true}.Encode())
		}
	}
}
