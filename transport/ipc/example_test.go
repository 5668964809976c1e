package ipc_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/ipc"
)

func Example() {
	name := fmt.Sprint("example-", os.Getpid())
	game, err := ipc.Listen(name, transport.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer game.Close()

	bot, err := ipc.Dial(context.Background(), name, transport.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer bot.Close()
	fmt.Println("connected:", game.Peers())
	// Output: connected: [1]
}
