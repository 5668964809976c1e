package traces

import (
	"encoding/hex"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/tandem/tandem"
	"github.com/tandem/tandem/internal/csvtable"
)

// Order is one command in a strategy game, or a player's leaving.
type Order struct {
	At     time.Duration // since the start
	Player int
	Data   []byte // opaque; nil if Leave
	Leave  bool
}

func readOrders(r io.Reader) ([]Order, error) {
	var orders []Order
	err := csvtable.Read(r, []string{"ms", "player", "order"}, func(row csvtable.Row) (err error) {
		var order Order
		order.At, err = row.Milliseconds("ms")
		if err != nil {
			return err
		}
		if len(orders) > 0 && order.At < orders[len(orders)-1].At {
			return row.Refuse("ms", "a time no earlier than the row above")
		}
		order.Player, err = strconv.Atoi(row.Text("player"))
		if err != nil || order.Player < 0 || order.Player >= tandem.MaxPlayers {
			return row.Refuse("player", "0 to "+strconv.Itoa(tandem.MaxPlayers-1))
		}
		order.Leave = strings.EqualFold(row.Text("order"), "leave")
		if !order.Leave {
			order.Data, err = hex.DecodeString(row.Text("order"))
			if err != nil || len(order.Data) == 0 {
				return row.Refuse("order", `hex or "leave"`)
			}
		}
		orders = append(orders, order)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return orders, nil
}
