//go:build !js

package rtclink

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"strings"
)

const candidatePrefix = "a=candidate:"

// wanted is all that the server takes from an offer (RFC 8839, section 5.4; RFC 8122, section 5).
var wanted = []struct {
	name string
	line *regexp.Regexp
}{
	{"mid", regexp.MustCompile(`(?m)^a=mid:([\w-]{1,32})\r?$`)},
	{"ice-ufrag", regexp.MustCompile(`(?m)^a=ice-ufrag:([A-Za-z0-9+/]{4,256})\r?$`)},
	{"ice-pwd", regexp.MustCompile(`(?m)^a=ice-pwd:([A-Za-z0-9+/]{22,256})\r?$`)},
	{"fingerprint", regexp.MustCompile(`(?m)^a=fingerprint:(sha-(?:256|384|512) [0-9A-Fa-f:]{95,191})\r?$`)},
	{"sctp-port", regexp.MustCompile(`(?m)^a=sctp-port:(\d{1,5})\r?$`)},
}

// plainOffer writes an offer anew from the little that a data channel needs. So a client
// cannot have the server set up media, or send to the addresses in its candidates.
func plainOffer(offer string) (string, error) {
	if strings.Count(offer, "\nm=") != 1 || !strings.Contains(offer, "\nm=application ") {
		return "", errors.New("the offer must be for a data channel, and nothing else")
	}
	var bundle, attributes string
	for _, attribute := range wanted {
		match := attribute.line.FindStringSubmatch(offer)
		if match == nil {
			return "", fmt.Errorf("the offer has no valid a=%s", attribute.name)
		}
		attributes += "a=" + attribute.name + ":" + match[1] + "\r\n"
		if attribute.name == "mid" {
			bundle = "a=group:BUNDLE " + match[1] + "\r\n"
		}
	}
	return "v=0\r\no=- 0 0 IN IP4 0.0.0.0\r\ns=-\r\nt=0 0\r\n" + bundle +
		"m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\nc=IN IP4 0.0.0.0\r\na=setup:actpass\r\n" + attributes, nil
}

// withCandidates puts these addresses, best first, in the place of an answer's own.
func withCandidates(answer string, addresses []netip.AddrPort) string {
	var sdp strings.Builder
	for line := range strings.Lines(answer) {
		if !strings.HasPrefix(line, candidatePrefix) && !strings.HasPrefix(line, "a=end-of-candidates") {
			sdp.WriteString(line)
		}
	}
	for i, address := range addresses {
		priority := 126<<24 | (65535-i)<<8 | 255 // a host's (RFC 8445, section 5.1.2.1)
		fmt.Fprintf(&sdp, "%s%d 1 udp %d %v %d typ host\r\n", candidatePrefix, i+1, priority, address.Addr(), address.Port())
	}
	return sdp.String() + "a=end-of-candidates\r\n"
}

// onlyLoopback reports whether an answer names no other machine.
func onlyLoopback(answer string) bool {
	for line := range strings.Lines(answer) {
		if fields := strings.Fields(line); strings.HasPrefix(line, candidatePrefix) && len(fields) > 4 {
			if address, err := netip.ParseAddr(fields[4]); err != nil || !address.IsLoopback() {
				return false
			}
		}
	}
	return true
}
