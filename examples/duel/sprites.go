//go:build !js

package main

import (
	"slices"
	"strings"

	"github.com/tandem/tandem/examples/duel/rules"
)

// sprite is a fighter who faces right, from head to feet, with the body in
// column spriteMiddle.
type sprite [4]string

const spriteMiddle = 2

var poses = map[rules.Action]sprite{
	rules.Standing:  {`  O`, ` <|\`, `  |`, ` / \`},
	rules.Walking:   {`  O`, ` <|\`, `  |`, `  |\`},
	rules.Crouching: {``, ``, `  O_`, ` /_>`},
	rules.Jumping:   {` \O/`, `  |`, ` < >`, ``},
	rules.Blocking:  {`  O ]`, ` <|/]`, `  | ]`, ` / \`},
	rules.Bracing:   {` O  ]`, ` <\/]`, `  | ]`, ` / \`},
	rules.Reeling:   {`@`, ` \~`, `  |`, ` / /`},
	rules.Fallen:    {``, ``, ``, `@-+-<`},
	rules.Jab:       {`  O`, ` <|>`, `  |`, ` / \`},
	rules.Sweep:     {``, ``, ` O`, ` /\>`},
	rules.Kick:      {` \O`, `  |\`, ` < >`, ``},
	rules.Throw:     {`  O/`, `  |/`, `  |`, ` / \`},
	rules.Cast:      {`  O`, `o<|`, `  |`, ` / \`},
}

// blows are the poses while an attack can hit.
var blows = map[rules.Action]sprite{
	rules.Jab:   {`  O`, ` <|===o`, `  |`, ` / \`},
	rules.Sweep: {``, ``, ` O`, ` /\=====o`},
	rules.Kick:  {`\O`, `  \`, ` < \=`, `     =o`},
	rules.Throw: {`  O__<`, `  |--<`, `  |`, ` / \`},
	rules.Cast:  {`  O`, `  |==(`, `  |`, ` / \`},
}

// spriteOf returns a fighter's rows, and the body's column in them.
func spriteOf(f *rules.Fighter) (rows sprite, middle int) {
	rows = poses[f.Action]
	if f.Extended() {
		rows = blows[f.Action]
	}
	if f.Facing > 0 {
		return rows, spriteMiddle
	}
	const width = 10
	for i, row := range rows {
		cells := []byte(mirror.Replace(row) + strings.Repeat(" ", width-len(row)))
		slices.Reverse(cells)
		rows[i] = string(cells)
	}
	return rows, width - 1 - spriteMiddle
}

var mirror = strings.NewReplacer(`/`, `\`, `\`, `/`, `<`, `>`, `>`, `<`, `]`, `[`, `(`, `)`)
