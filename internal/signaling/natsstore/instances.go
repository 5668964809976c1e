//go:build !js

package natsstore

import (
	"encoding/json"
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/tandem/tandem/internal/wait"
)

const (
	heartbeatSubject = "tandem.signal.alive"
	statusHeader     = "Tandem-Status"
	beatsPerGrace    = 10
)

// Status is what an instance tells the others of itself.
type Status struct {
	Open bool // it takes clients
	// Its built-in TURN server's public address, and the ports of the allocations there.
	TURN  netip.Addr `json:",omitzero"`
	Ports []uint16   `json:",omitempty"`
}

// Announce tells the other instances of a new status at once, and with each heartbeat.
func (s *Store) Announce(status Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
	wait.Nudge(s.announceNow)
}

// OthersAreOpen reports whether a client that is sent away has somewhere to go.
func (s *Store) OthersAreOpen() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for instance, status := range s.others {
		if status.Open && time.Since(s.heard[instance]) < 3*s.config.Grace/beatsPerGrace {
			return true
		}
	}
	return false
}

// beat carries the status in a header, since instances of the first release read the whole body as a name.
func (s *Store) beat() {
	s.mu.Lock()
	status := s.status
	maps.DeleteFunc(s.heard, func(_ string, at time.Time) bool { return time.Since(at) > lifetime })
	s.mu.Unlock()
	status.Open = status.Open && s.Ready() == nil
	if data, err := json.Marshal(status); err == nil && s.conn.IsConnected() {
		beat := &nats.Msg{Subject: heartbeatSubject, Data: []byte(s.instance), Header: nats.Header{statusHeader: {string(data)}}}
		_ = s.conn.PublishMsg(beat) // the next one follows soon
	}
}

func (s *Store) noteHeartbeat(beat *nats.Msg) {
	instance, now := string(beat.Data), time.Now()
	var status Status
	_ = json.Unmarshal([]byte(beat.Header.Get(statusHeader)), &status) // without one, it is zero
	s.mu.Lock()
	if instance == s.instance && now.Sub(s.heard[instance]) > s.config.Grace/2 {
		s.connectedSince = now
	}
	if _, known := s.others[instance]; instance != s.instance {
		if s.others[instance] = status; !known {
			wait.Nudge(s.announceNow)
		}
	}
	s.heard[instance] = now
	for other := range s.others {
		if s.silent(other) {
			delete(s.others, other)
			s.bequeathed = true
		}
	}
	others := slices.Collect(maps.Values(s.others))
	s.mu.Unlock()
	if s.config.OnOthers != nil {
		s.config.OnOthers(others)
	}
}

// silent reports whether an instance has not been heard for a grace.
func (s *Store) silent(instance string) bool {
	return s.hearsWell() && s.heard[s.instance].Sub(s.heard[instance]) > s.config.Grace
}

// hearsWell reports whether this instance has received its own heartbeats for a whole grace.
// Until then, another's silence may be that of its own connection.
func (s *Store) hearsWell() bool { return s.heard[s.instance].Sub(s.connectedSince) >= s.config.Grace }
