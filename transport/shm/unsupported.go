//go:build !linux

package shm

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/tandem/tandem/transport"
	"github.com/tandem/tandem/transport/internal/hub"
)

func open(int, func(hub.Carrier) (transport.Conn, error)) (transport.Conn, error) {
	return nil, fmt.Errorf("%w: shm needs Linux, so use ipc on %s", errors.ErrUnsupported, runtime.GOOS)
}
