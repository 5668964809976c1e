package traces

import (
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
)

// Journey is a way across a map whose shortest length is published.
type Journey struct {
	FromX, FromY, ToX, ToY int32
	Length                 float64 // to six digits
}

// Map returns the rows of "8room_000", in which only '.' is open.
func Map(name string) ([]string, error) { return load("maps/"+name+".map", readMap) }

// Journeys returns those of a [Map]. Made-up ones have no Length.
func Journeys(name string) ([]Journey, error) { return load("maps/"+name+".map.scen", readJourneys) }

func readMap(r io.Reader) ([]string, error) {
	var height, width int
	if _, err := fmt.Fscanf(r, "type octile\nheight %d\nwidth %d\nmap\n", &height, &width); err != nil {
		return nil, fmt.Errorf("the header: %w", err)
	}
	text, err := io.ReadAll(r)
	rows := strings.Fields(string(text))
	if err == nil && (len(rows) != height || slices.ContainsFunc(rows, func(row string) bool { return len(row) != width })) {
		err = fmt.Errorf("the map is not %d by %d", width, height)
	}
	return rows, err
}

func readJourneys(r io.Reader) (journeys []Journey, err error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	const header, columns = 2, 9
	words := strings.Fields(string(text))
	for row := range slices.Chunk(words[min(header, len(words)):], columns) {
		var j Journey
		if _, err := fmt.Sscan(strings.Join(row[min(4, len(row)):], " "), &j.FromX, &j.FromY, &j.ToX, &j.ToY, &j.Length); err != nil {
			return nil, fmt.Errorf("journey %d: %w", len(journeys)+1, err)
		}
		journeys = append(journeys, j)
	}
	return journeys, nil
}

const roomsSide, roomSide = 512, 8

// makeRooms gives four walls in five a door.
func makeRooms(random *rand.Rand) []byte {
	rows := make([][]byte, roomsSide)
	for y := range rows {
		rows[y] = []byte(strings.Repeat("@.......", roomsSide/roomSide))
		if y%roomSide == 0 {
			rows[y] = []byte(strings.Repeat("@", roomsSide))
		}
	}
	for wall := 0; wall < roomsSide; wall += roomSide {
		for room := 0; room < roomsSide; room += roomSide {
			if random.IntN(5) > 0 {
				rows[wall][room+1+random.IntN(roomSide-1)] = '.'
			}
			if random.IntN(5) > 0 {
				rows[room+1+random.IntN(roomSide-1)][wall] = '.'
			}
		}
	}
	text := fmt.Appendf(nil, "type octile\nheight %d\nwidth %[1]d\nmap\n", roomsSide)
	for _, row := range rows {
		text = append(append(text, row...), '\n')
	}
	return text
}

func makeJourneys(random *rand.Rand) []byte {
	text := []byte("version 1\n")
	inRoom := func() int { return random.IntN(roomsSide/roomSide)*roomSide + 1 + random.IntN(roomSide-1) }
	for range 1940 {
		text = fmt.Appendf(text, "0 rooms %d %[1]d %d %d %d %d 0\n", roomsSide, inRoom(), inRoom(), inRoom(), inRoom())
	}
	return text
}
