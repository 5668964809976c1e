package gamecall_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/authority"
	"github.com/tandem/tandem/internal/gamecall/abi"
	"github.com/tandem/tandem/internal/testkit/rig"
	"github.com/tandem/tandem/replay"
)

// picky makes games whose state depends on all that can be told of a Tick's slices.
// Guessed frames leave no trace in a state, so each Step also checks Tick's promises.
type picky struct {
	t                              *testing.T
	absent, empty, held, commanded int // inputs seen
}

func fold[T any](mix uint64, s []T) uint64 {
	if s == nil {
		return mix * 31
	}
	return (mix*31+uint64(len(s))+1)*31 + uint64(cap(s))
}

func (p *picky) newGame() *rig.Game {
	g := new(rig.Game)
	g.OnStep = func(t *tandem.Tick) {
		g.Mix = fold(fold(g.Mix, t.Inputs), t.Emitted)
		ok := len(t.Inputs) == cap(t.Inputs) && t.Emitted != nil && len(t.Emitted) == 0
		for _, in := range t.Inputs {
			g.Mix = fold(fold(g.Mix, in.Data), in.Commands)
			ok = ok && tight(in.Data) && tight(in.Commands)
			for _, command := range in.Commands {
				g.Mix = fold(g.Mix, command)
				ok = ok && command != nil && len(command) == cap(command)
			}
			p.count(in)
		}
		require.True(p.t, ok, "Step was given %#v", t)
		for id := range int32(t.Frame % 5) {
			t.Emit(tandem.Effect{ID: id})
		}
	}
	return g
}

func tight[T any](s []T) bool { return s == nil || len(s) > 0 && len(s) == cap(s) }

func (p *picky) count(in tandem.Input) {
	switch {
	case !in.Present:
		p.absent++
	case len(in.Commands) > 0:
		p.commanded++
	case len(in.Data) > 0:
		p.held++
	default:
		p.empty++
	}
}

// verify plays a recording into the game itself, and through the wasm interface.
func (p *picky) verify(recording []byte) {
	p.t.Helper()
	native := func(tandem.Match) (tandem.Game, error) { return p.newGame(), nil }
	guest := new(abi.Guest)
	guest.Offer("rig", "1", native)
	wasm := func(match tandem.Match) (tandem.Game, error) { return abi.NewGame(direct{guest}, match) }
	for name, newGame := range map[string]func(tandem.Match) (tandem.Game, error){"native": native, "wasm": wasm} {
		*p = picky{t: p.t}
		_, err := replay.Verify(bytes.NewReader(recording), newGame)
		require.NoError(p.t, err, name)
		require.NotContains(p.t, []int{p.absent, p.empty, p.commanded}, 0, "%s: a kind of input never came", name)
	}
}

// direct is an abi.Conn without a module.
type direct struct{ guest *abi.Guest }

func (d direct) Call(request []byte) ([]byte, error) { return d.guest.Serve(request), nil }
func (direct) Abort(cause error) error               { return cause }

// fickle is held input that grows, shrinks and is often empty.
func fickle(p tandem.Player, f tandem.Frame, dst []byte) []byte {
	return append(dst, make([]byte, []int{0, 3, 0, 40, 1}[(int(f)/4+int(p))%5])...)
}

// orders are n commands, of which some are nil and some have room to spare.
func orders(n int) [][]byte {
	return [][]byte{make([]byte, 2, 50), nil, {}, make([]byte, 3000), {7}}[:n]
}

func TestAPickyGameCannotTellPeersFromTheirReplays(t *testing.T) {
	for name, c := range map[string]struct {
		mode     rig.Mode
		syncTest bool
	}{"rollback": {mode: rig.Modes["rollback"]}, "lockstep": {mode: rig.Lockstep}, "sync test": {rig.Modes["rollback"], true}} {
		t.Run(name, func(t *testing.T) {
			p := &picky{t: t}
			r := rig.New(t, 1, rig.Trip(120, 0.05), 0, 1, 2, tandem.NoPeer)
			r.Mode, r.NewGame, r.Bare = c.mode, p.newGame, true
			var files [3]bytes.Buffer
			var peers []*rig.Peer
			for i := range files {
				peers = append(peers, r.Add(tandem.PeerID(i), rig.Delay(i), func(cfg *rig.Config) {
					cfg.Input, cfg.Record, cfg.SyncTest = fickle, &files[i], c.syncTest
				}))
			}
			for round := range 24 {
				r.Run(250 * time.Millisecond)
				for _, order := range orders(round % 6) {
					require.NoError(t, peers[round%2].Submit(tandem.Player(round%2), order))
				}
				if round == 12 {
					peers[2].Leave()
				}
			}
			require.Positive(t, p.held)
			require.Greater(t, peers[0].Confirmed(), tandem.Frame(100))
			for i, peer := range peers {
				require.NoError(t, peer.Close())
				p.verify(files[i].Bytes())
			}
		})
	}
}

func TestAPickyGameCannotTellTurnsFromTheirReplays(t *testing.T) {
	p := &picky{t: t}
	r := rig.New(t, 1, rig.Trip(60, 0), 0, 1, tandem.NoPeer)
	r.Mode, r.NewGame = rig.Turns{Steps: 3}.Mode, p.newGame
	peers := r.AddAll()
	for _, count := range []int{1, 0, 3, 2, 5, 1} {
		r.Run(time.Second)
		for i, peer := range peers {
			require.NoError(t, peer.Game.Turns.Play(tandem.Player(i), orders(count)...))
		}
	}
	r.Run(time.Second)
	for _, peer := range peers {
		require.Len(t, peer.Saw(tandem.TurnEnded), 6)
		require.NoError(t, peer.Close())
		p.verify(peer.Recording.Bytes())
	}
}

func TestAPickyGameCannotTellAServerFromItsClientOrItsReplay(t *testing.T) {
	p := &picky{t: t}
	r := rig.New(t, 1, rig.Trip(120, 0.05), 0, tandem.NoPeer, tandem.NoPeer)
	var file bytes.Buffer
	server, err := authority.NewServer(p.newGame(), authority.ServerConfig{Match: r.Match, Transport: r.Net.Endpoint(0), Input: fickle, Record: &file})
	require.NoError(t, err)
	client, err := authority.NewClient(func(tandem.Match) (tandem.Game, error) { return p.newGame(), nil },
		authority.ClientConfig{Match: tandem.Match{Game: "rig", Version: "1"}, Transport: r.Net.Endpoint(1), Input: fickle})
	require.NoError(t, err)
	r.AddLoop(0, server.Update)
	r.AddLoop(1, client.Update)
	r.Until(5*time.Second, "the client plays", func() bool { return client.Confirmed() > 0 })
	for round := range 12 {
		for _, order := range orders(round % 6) {
			require.NoError(t, server.Submit(0, order))
			require.NoError(t, client.Submit(client.Players()[0], order))
		}
		r.Run(250 * time.Millisecond)
	}
	require.Greater(t, client.Frame(), client.Confirmed(), "it predicts")
	require.NoError(t, client.Close())
	r.Run(time.Second)
	require.NoError(t, server.Close())
	p.verify(file.Bytes())
}
