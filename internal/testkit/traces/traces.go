// Package traces gives tests what people pressed, what networks did,
// and maps. It reads recordings from the folder that TANDEM_TRACES names; without the
// variable it makes up seeded data of the same names and like statistics.
package traces

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/tandem/tandem/netsim"
)

const folderVariable = "TANDEM_TRACES"

// Real reports whether the traces are recordings and not made up.
func Real() bool { return os.Getenv(folderVariable) != "" }

// Pads returns "duel-a" or "duel-b", of two players, or "doubles", of four.
func Pads(name string) (PadTrace, error) { return load("pads/"+name+".csv", readPads) }

// Orders returns "2v2", of four players, or "eight", in order of time.
func Orders(name string) ([]Order, error) { return load("orders/"+name+".csv", readOrders) }

// Link returns "starlink" or "wifi-2ghz".
func Link(name string) (*netsim.Trace, error) { return load("links/"+name+".csv", netsim.ReadTrace) }

func load[T any](file string, read func(io.Reader) (T, error)) (trace T, err error) {
	var data []byte
	if Real() {
		if data, err = os.ReadFile(filepath.Join(os.Getenv(folderVariable), file)); err != nil {
			return trace, fmt.Errorf("%s: %w", folderVariable, err)
		}
	} else if makeUp, ok := madeUp[file]; ok {
		data = makeUp(rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(file))), 0)))
	} else {
		return trace, fmt.Errorf("%s is unset, and there is no made-up %q", folderVariable, file)
	}
	if trace, err = read(bytes.NewReader(data)); err != nil {
		err = fmt.Errorf("%s: %w", file, err)
	}
	return trace, err
}
