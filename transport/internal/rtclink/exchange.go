// Package rtclink makes a hub's links of WebRTC data channels, without a signal server.
//
// A client POSTs an offer, and gets the answer. Each travels as a line of hexadecimal
// proof and then the SDP: an HMAC from the client key, and the host's signature. Both
// descriptions hold their end's DTLS fingerprint, so their hash serves as the link's
// binding, which a browser cannot export from DTLS itself.
package rtclink

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/tandem/tandem/transport/internal/keyring"
)

const (
	maxBody = 16 << 10 // of an offer or an answer; Chromium's offer is under 1 KiB
	// wrongKey is the body of that refusal. A status alone could be a proxy's.
	wrongKey = "the offer does not prove this server's key"
)

func join(proof []byte, sdp string) string { return hex.EncodeToString(proof) + "\n" + sdp }

func split(body string, proofSize int) (proof []byte, sdp string, ok bool) {
	line, sdp, found := strings.Cut(body, "\n")
	proof, err := hex.DecodeString(line)
	return proof, sdp, found && err == nil && len(proof) == proofSize
}

func offerProof(keys keyring.Ring, offer string) []byte {
	mac := hmac.New(sha256.New, keys.Shared("webrtc offer"))
	mac.Write([]byte(offer))
	return mac.Sum(nil)
}

// bindingOf hashes the whole texts, so it does not matter which fingerprint a parser picks from them.
func bindingOf(offer, answer string) []byte {
	first, second := sha256.Sum256([]byte(offer)), sha256.Sum256([]byte(answer))
	return append(first[:], second[:]...)
}

// answerClaim is what the host signs. No greeting, which the same key signs, starts like it.
func answerClaim(offer, answer string) []byte {
	return append([]byte("tandem webrtc answer"), bindingOf(offer, answer)...)
}

func answerProof(keys keyring.Ring, offer, answer string) []byte {
	return ed25519.Sign(keys.Host, answerClaim(offer, answer))
}
