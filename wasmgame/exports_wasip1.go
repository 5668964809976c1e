package wasmgame

import "unsafe"

// The host uses these between calls, so the collector must see them as live.
var request, reply []byte

//go:wasmexport tandem_v1_reserve
func reserve(size uint32) unsafe.Pointer {
	request = make([]byte, size)
	return unsafe.Pointer(unsafe.SliceData(request))
}

//go:wasmexport tandem_v1_serve
func serve(size uint32) uint64 {
	reply = guest.Serve(request[:size])
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(reply))))<<32 | uint64(len(reply))
}
