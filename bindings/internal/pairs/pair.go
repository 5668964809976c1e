package pairs

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/tandem/tandem"
)

// pair is the link to one listed address. The socket's mutex guards all but its first three fields.
type pair struct {
	socket  *Socket
	listed  tandem.PeerID // who should be there, or NoPeer
	address netip.AddrPort

	ourNote    []byte
	token      uint64
	echo       uint64 // the token that our next hello repeats
	owed       bool   // a hello is, in answer
	sealed     bool
	helloAt    time.Time
	restsUntil time.Time // after a handshake that failed

	// These are set by a hello that repeats our token.
	id           tandem.PeerID
	theirToken   uint64
	theirNote    []byte
	firstHeardAt time.Time
	heardAt      time.Time
	answersFrom  netip.AddrPort
	secured      *securedPath
	met          bool

	trouble error
}

func newToken() uint64 {
	var random [8]byte
	rand.Read(random[:])
	return binary.LittleEndian.Uint64(random[:]) | 1
}

func (p *pair) tend(now time.Time) {
	asking := p.theirToken == 0 || p.theirToken != p.echo
	// An answer does not ask, or two would answer each other without end.
	regular := (asking || !p.sealed) && !now.Before(p.helloAt)
	if (regular || p.owed) && !now.Before(p.restsUntil) {
		h := hello{Token: p.token, Echo: p.echo, From: p.socket.local, To: p.listed, Keyed: p.socket.secure != nil, Asking: asking || regular}
		_, _ = p.socket.conn.WriteToUDPAddrPort(h.append(nil, p.ourNote), p.address) // a failure is a loss
		if p.owed = false; h.Asking {
			p.helloAt = now.Add(helloEvery)
		}
	}
}

func (p *pair) onHello(h hello, note []byte, from netip.AddrPort) {
	if p.met && p.sealed && h.Token != p.theirToken {
		return // a later run, which is for our next
	}
	proven := h.Echo == p.token
	if err := p.check(h); err != nil {
		if proven || from == p.address {
			p.trouble, p.echo = err, h.Token // our next hello shows it the same
		}
		return
	}
	p.echo, p.owed = h.Token, p.owed || h.Asking
	if !proven {
		return
	}
	if p.theirNote, p.heardAt = bytes.Clone(note), time.Now(); h.Token == p.theirToken {
		return
	}
	p.forget()
	p.theirToken, p.answersFrom, p.firstHeardAt = h.Token, from, p.heardAt
	if p.listed == tandem.NoPeer {
		p.id = h.From
	}
	if p.socket.local == tandem.NoPeer {
		p.socket.local = h.To
	}
	if p.socket.secure == nil {
		p.met, p.trouble = true, nil
	} else {
		p.secure()
	}
}

// check compares what the two ends take each other for. One without an id watches.
func (p *pair) check(h hello) error {
	watcher := p.listed == tandem.NoPeer || h.To == tandem.NoPeer
	switch {
	case h.Token == p.token:
		return errors.New("is this machine's own")
	case h.Keyed != (p.socket.secure != nil):
		return errors.New("answers, but only one of the two has a key")
	case p.listed == tandem.NoPeer && (h.From == tandem.NoPeer || h.To == tandem.NoPeer):
		return errors.New("is a spectator too")
	case !watcher && (h.From != p.listed || h.To != p.socket.local):
		return fmt.Errorf("numbers the players differently: it is player %d, and takes this machine for player %d", h.From+1, h.To+1)
	case h.To == tandem.NoPeer && p.listed < tandem.MaxPlayers:
		return errors.New("is a spectator, and not a player")
	}
	return nil
}

// forget undoes what a hello has established.
func (p *pair) forget() {
	if p.secured != nil {
		p.secured.end()
	}
	p.theirToken, p.answersFrom, p.secured, p.met = 0, netip.AddrPort{}, nil, false
}
