package netlab

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tandem/tandem/internal/testkit/need"
)

// Host is a machine: a network namespace that ends with the test.
type Host struct {
	t     *testing.T
	pid   int
	ports atomic.Int32
}

// NeedTools skips the test, or fails it in CI, without the programs that hosts are made with.
func NeedTools(t *testing.T) {
	for _, name := range []string{"ip", "nft", "conntrack", "nsenter"} {
		need.Program(t, name)
	}
}

// NewHost has only loopback. It must be called inside [Confine].
func NewHost(t *testing.T) *Host {
	require.NotEmpty(t, os.Getenv(confinedVariable), "hosts are made inside Confine")
	holder := exec.CommandContext(t.Context(), "cat") // which ends with its input, and so with this process
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	_, err := holder.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, holder.Start())
	t.Cleanup(func() { _ = holder.Wait() })
	h := &Host{t: t, pid: holder.Process.Pid}
	h.Shell("ip link set lo up")
	return h
}

// Command prepares a program to run on h, for no longer than the test.
func (h *Host) Command(program string, args ...string) *exec.Cmd {
	return exec.CommandContext(h.t.Context(), "nsenter", append([]string{"-n", "-t", strconv.Itoa(h.pid), program}, args...)...)
}

// Shell runs a script on h, and fails the test if any line does.
func (h *Host) Shell(format string, args ...any) {
	h.t.Helper()
	script := fmt.Sprintf(format, args...)
	out, err := h.Command("sh", "-ec", "PATH=$PATH:/usr/sbin\n"+script).CombinedOutput()
	require.NoError(h.t, err, "%s\n%s", script, out)
}

// NewSwitch returns a host that joins all that is plugged into it.
func NewSwitch(t *testing.T) *Host {
	h := NewHost(t)
	h.Shell("ip link add name switch up type bridge mcast_snooping 0")
	return h
}

// Plug gives h an interface on a switch, with an address such as 10.0.0.2/24.
func (h *Host) Plug(into *Host, name, address string) *Host {
	port := fmt.Sprint("port", into.ports.Add(1))
	into.Shell("ip link add name %s master switch up type veth peer name %s netns %d", port, name, h.pid)
	h.Shell("ip address add %s dev %s; ip link set dev %[2]s up", address, name)
	return h
}

// NAT is a home router. Its LAN is 192.168.1.0/24.
type NAT struct {
	*Host
	LAN *Host
}

// NewNAT keeps each socket's port, and lets in only the answers to what went out.
func NewNAT(internet *Host, address string) NAT {
	n := NAT{Host: NewHost(internet.t), LAN: NewSwitch(internet.t)}
	n.Plug(internet, "wan", address).Plug(n.LAN, "lan", "192.168.1.1/24")
	n.Shell(`echo 1 >/proc/sys/net/ipv4/ip_forward
		nft 'add table ip home
			add chain ip home out { type nat hook postrouting priority srcnat; }
			add rule ip home out oifname wan masquerade
			add chain ip home in { type filter hook input priority filter; }
			add rule ip home in iifname wan ct state new drop'`)
	return n
}

// Machine adds a machine to the LAN.
func (n NAT) Machine(address string) *Host {
	h := NewHost(n.t).Plug(n.LAN, "eth0", address)
	h.Shell("ip route add default via 192.168.1.1")
	return h
}

// Rebind forgets every mapping, and from then on gives other ports to these protocols, such as "udp".
func (n NAT) Rebind(protocols string) {
	n.Shell(`nft 'insert rule ip home out oifname wan meta l4proto { %s } masquerade to :20000-29999'
		conntrack -F`, protocols)
}
