package main

import (
	"cmp"
	"image/color"

	"github.com/tandem/tandem/p2p"
)

// look is how a player is shown.
type look struct {
	name string
	ink  color.NRGBA
}

var palette = [...]look{
	{"Coral", rgb(0xff6b6b)}, {"Sky", rgb(0x4dc3ff)}, {"Lime", rgb(0x94e04f)},
	{"Gold", rgb(0xffc94d)}, {"Violet", rgb(0xb78cff)}, {"Rose", rgb(0xff8fd0)},
}

var (
	night = rgb(0x141a2e)
	dusk  = rgb(0x222b4a)
	rock  = rgb(0x46547f)
	grey  = rgb(0x9aa7cc)
	white = rgb(0xf4f6ff)
	alarm = rgb(0xff9d5c)
)

func rgb(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

func faded(ink color.NRGBA, opacity float64) color.NRGBA {
	ink.A = uint8(float64(ink.A) * min(max(opacity, 0), 1))
	return ink
}

// looksOf gives each player the colour that its payload asks for, or else the next free one.
// A payload is a stranger's bytes.
func looksOf(profiles []p2p.Profile) []look {
	var taken [len(palette)]bool
	looks := make([]look, len(profiles))
	for p, profile := range profiles {
		colour := 0
		if len(profile.Payload) > 0 {
			colour = int(profile.Payload[0]) % len(palette)
		}
		for tries := 0; taken[colour] && tries < len(palette); tries++ {
			colour = (colour + 1) % len(palette)
		}
		taken[colour] = true
		looks[p] = look{shortened(cmp.Or(profile.Name, palette[colour].name)), palette[colour].ink}
	}
	return looks
}

func profilesOf(members []p2p.Member) (profiles []p2p.Profile) {
	for _, member := range members {
		profiles = append(profiles, member.Profile)
	}
	return profiles
}

func shortened(name string) string {
	if letters := []rune(name); len(letters) > 10 {
		return string(letters[:9]) + "…"
	}
	return name
}
