package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Setup is the size of a match. As a [tandem.Match]'s Setup it is text such as
// "army=50 size=128 seconds=300". A setting that is 0 or left out has its default.
type Setup struct {
	Army    int // fighters that each player starts with: up to 20,000, by default 6
	Size    int // the side of the map in tiles: 32 to 4,096, by default to suit the armies
	Seconds int // the time limit: up to a day, by default 10 minutes
	Walls   int // that cross the map each way, with doors: up to 4, by default none
}

type setting struct {
	name     string
	value    *int
	min, max int
}

func (s *Setup) settings() []setting {
	return []setting{{"army", &s.Army, 1, 20_000}, {"size", &s.Size, 32, 4096}, {"seconds", &s.Seconds, 1, 24 * 60 * 60}, {"walls", &s.Walls, 1, 4}}
}

// Bytes returns the text for a match's Setup.
func (s Setup) Bytes() []byte {
	var words []string
	for _, setting := range s.settings() {
		if *setting.value != 0 {
			words = append(words, fmt.Sprintf("%s=%d", setting.name, *setting.value))
		}
	}
	return []byte(strings.Join(words, " "))
}

// ParseSetup reads settings in any order and letter case, and checks their limits.
func ParseSetup(text []byte) (Setup, error) {
	var s Setup
	unread := s.settings()
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(string(text)), "=", " "))
	for pair := range slices.Chunk(words, 2) {
		i := slices.IndexFunc(unread, func(s setting) bool { return s.name == pair[0] })
		if i < 0 || len(pair) < 2 {
			return Setup{}, fmt.Errorf("skirmish's setup takes army=N, size=N, seconds=N and walls=N once each, not %.32q", strings.Join(pair, "="))
		}
		setting := unread[i]
		n, err := strconv.Atoi(pair[1])
		allowed := n == 0 || n >= setting.min && n <= setting.max // 0 asks for the default
		if err != nil || !allowed {
			return Setup{}, fmt.Errorf("skirmish's %s is a whole number from %d to %d, not %.32q", setting.name, setting.min, setting.max, pair[1])
		}
		*setting.value = n
		unread = slices.Delete(unread, i, i+1)
	}
	return s, nil
}

func (s Setup) withDefaults(players int) Setup {
	if s.Army == 0 {
		s.Army = 6
	}
	if s.Size == 0 {
		s.Size = 36 + 6*players + (3+players/2)*ranks(s.Army)
	}
	if s.Seconds == 0 {
		s.Seconds = 10 * 60
	}
	return s
}
