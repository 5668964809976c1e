package healing

import (
	"fmt"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/browsertest"
	"github.com/tandem/tandem/internal/testkit/netlab"
	"github.com/tandem/tandem/transport"
)

func TestNativePeers(t *testing.T) {
	cases := map[string]func(*lab){
		"a new port needs no server if the other end is reachable": func(l *lab) {
			server := l.signal(8080)
			machine, nat := l.home("11.0.0.2")
			a, b := l.native(machine, player{}), l.native(l.public("11.0.0.3"), player{})
			settle(a, b)
			require.NoError(l, server.Process.Kill())
			l.heals(func() { nat.Rebind("udp") }, a, b)
		},
		"a dedicated server at its second address, and a new port": func(l *lab) {
			l.server.Shell("ip address add 11.0.0.9/24 dev eth0")
			key := string(transport.NewKey())
			machine, nat := l.home("11.0.0.2")
			server := l.start(l.server.Command(program("peer"), "udp", "0.0.0.0:7000", key, "listen")).await("listening")
			l.heals(func() { nat.Rebind("udp") }, l.start(machine.Command(program("peer"), "udp", "11.0.0.9:7000", key)), server)
		},
		"TURN at the second address": func(l *lab) {
			l.server.Shell("ip address add 11.0.0.9/24 dev eth0")
			l.signal(8080, "--turn-listen", ":3478", "--public-ip", "11.0.0.9")
			first, _ := l.home("11.0.0.2")
			second, _ := l.home("11.0.0.3")
			settle(l.native(first, player{HideAddress: true}), l.native(second, player{}))
		},
		"TURN to a private range that is allowed": func(l *lab) {
			l.server.Shell("ip address add 10.1.0.1/24 dev eth0")
			inside := netlab.NewHost(l.T).Plug(l.internet, "eth0", "10.1.0.2/24")
			inside.Shell("ip route add default via 10.1.0.1")
			l.signal(8080, withTURN(3478, "--turn-allow", "10.1.0.0/24")...)
			// Without TURN of its own, the one inside has only its private address to offer.
			inside.Shell("nft 'add table ip f; add chain ip f out { type filter hook output priority 0; }; add rule ip f out udp dport 3478 drop'")
			settle(l.native(l.public("11.0.0.2"), player{HideAddress: true}), l.native(inside, player{}))
		},
		"the server restarts with another secret and port": func(l *lab) {
			server := l.signal(8080, withTURN(3478)...)
			a := l.native(l.public("11.0.0.2"), player{HideAddress: true})
			require.NoError(l, server.Process.Kill())
			_ = server.Wait()
			l.signal(8080, withTURN(3479)...)
			settle(l.native(l.public("11.0.0.3"), player{HideAddress: true}), a)
		},
		"an instance with TURN is killed": func(l *lab) {
			first, a, b := l.relayedAcrossInstances(l.native)
			l.heals(func() { require.NoError(l, first.Process.Kill()) }, a, b)
		},
		"an instance with TURN is stopped": func(l *lab) {
			l.movesOffADrainingInstance(l.native)
		},
	}
	for mover, name := range []string{"the callee", "the caller"} {
		for _, hidden := range []bool{false, true} {
			cases[fmt.Sprint("new ports for ", name, " between two NATs, hidden ", hidden)] = func(l *lab) {
				l.signal(8080, withTURN(3478)...)
				var peers []*process
				var nats []netlab.NAT
				for _, ip := range []string{"11.0.0.2", "11.0.0.3"} {
					machine, nat := l.home(ip)
					peers, nats = append(peers, l.native(machine, player{HideAddress: hidden})), append(nats, nat)
				}
				assert.Greater(l, l.heals(func() { nats[mover].Rebind("udp, tcp") }, peers...), time.Second, "the old path must be dead")
			}
		}
	}
	inLab(t, cases)
}

type launcher func(*netlab.Host, player) *process

// relayedAcrossInstances has each peer on another instance's TURN server, a on the first's.
func (l *lab) relayedAcrossInstances(launch launcher) (first, a, b *process) {
	first, _ = l.twoInstances()
	a = launch(l.public("11.0.0.2"), player{Server: serverIP + ":8080," + serverIP + ":8081", HideAddress: true})
	return first, a, l.native(l.public("11.0.0.3"), player{Server: serverIP + ":8081", HideAddress: true})
}

func (l *lab) movesOffADrainingInstance(launch launcher) {
	first, a, b := l.relayedAcrossInstances(launch)
	silence := l.heals(func() {
		require.NoError(l, first.Process.Signal(syscall.SIGTERM))
		require.NoError(l, first.Wait())
	}, a, b)
	assert.Less(l, silence, time.Second, "the new path opens before the old one closes")
	assert.NotContains(l, first.transcript(), "ran out of time")
}

func TestBrowsers(t *testing.T) {
	browsertest.Find(t)
	inLab(t, map[string]func(*lab){
		"a native peer moves, and then the page": func(l *lab) {
			l.signal(8080, withTURN(3478)...)
			here, there := l.public("11.0.0.2"), l.public("11.0.0.3")
			a, b := l.browser(here, player{}), l.native(there, player{})
			l.heals(func() { readdress(there, "11.0.0.13") }, a, b)
			l.heals(func() { readdress(here, "11.0.0.12") }, a, b)
		},
		"a waiting page finds its socket dead, and a playing one its path": func(l *lab) {
			server := l.signal(8080, withTURN(3478)...)
			machine, nat := l.home("11.0.0.2")
			a := l.browser(machine, player{})
			server.await("joined")
			// The browser sees no change of its own, and nothing answers the old socket.
			move := func(from, to string) {
				l.server.Shell("ip route add blackhole %s", from)
				nat.Shell("ip address flush dev wan; ip address add %s/24 dev wan; conntrack -F", to)
				nat.Shell("nft 'add chain ip home old { type filter hook forward priority 0; }; add rule ip home old ct state new tcp flags != syn drop'")
			}
			move("11.0.0.2", "11.0.0.12")
			server.await("joined")
			other, _ := l.home("11.0.0.3")
			b := l.browser(other, player{})
			l.heals(func() { move("11.0.0.12", "11.0.0.22") }, a, b)
		},
		"a firewalled peer on a LAN without STUN": func(l *lab) {
			l.signal(8080)
			native := l.public("11.0.0.3")
			native.Shell(`nft 'add table inet f; add chain inet f in { type filter hook input priority 0; }
				add rule inet f in udp dport != 5353 ct state new drop'`)
			settle(l.browser(l.public("11.0.0.2"), player{}), l.native(native, player{}))
		},
		"a page waits for its goodbye to arrive": func(l *lab) {
			l.signal(8080)
			page, slow := l.browser(l.public("11.0.0.2"), player{}), l.native(l.public("11.0.0.3"), player{Goodbye: true})
			page.await("leaving")
			require.NoError(l, slow.Process.Signal(syscall.SIGSTOP))
			page.await("waited for the other: true")
		},
		"a page moves off an instance that is stopped": func(l *lab) { l.movesOffADrainingInstance(l.browser) },
	})
}
