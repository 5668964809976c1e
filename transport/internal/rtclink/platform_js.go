package rtclink

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"syscall/js"

	"github.com/tandem/tandem"
)

// object is a JavaScript object's literal.
type object = map[string]any

var uint8Array = js.Global().Get("Uint8Array")

// browser is the page's own RTCPeerConnection. Pion's wrapper would link all of pion.
type browser struct {
	pc, channel js.Value
	forget      []func() // one for each event that is handled
	closing     sync.Once
}

func newClient(e *events) (_ connection, err error) {
	class := js.Global().Get("RTCPeerConnection")
	if !class.Truthy() {
		return nil, fmt.Errorf("%w: there is no RTCPeerConnection: WebRTC is turned off, or this is a worker", tandem.ErrRefused)
	}
	defer catch(&err)
	b := &browser{pc: class.New()}
	b.channel = b.pc.Call("createDataChannel", "tandem", object{"negotiated": true, "id": 0, "ordered": false, "maxRetransmits": 0})
	b.channel.Set("binaryType", "arraybuffer")
	b.on(b.channel, "open", func(js.Value) { e.open() })
	b.on(b.channel, "close", func(js.Value) { e.end(errChannelClosed) })
	b.on(b.channel, "message", func(event js.Value) {
		if data := event.Get("data"); data.Type() == js.TypeObject && e.fits(data.Get("byteLength").Int()) {
			e.receive(bytesOf(uint8Array.New(data)))
		}
	})
	b.on(b.pc, "connectionstatechange", func(js.Value) {
		if b.pc.Get("connectionState").String() == "failed" {
			e.end(errFailed)
		}
	})
	return b, nil
}

func (b *browser) on(target js.Value, event string, handle func(js.Value)) {
	handler := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	target.Call("addEventListener", event, handler)
	b.forget = append(b.forget, func() {
		target.Call("removeEventListener", event, handler)
		handler.Release()
	})
}

func (b *browser) offer(ctx context.Context) (string, error) {
	offer, err := await(ctx, b.pc, "createOffer")
	if err != nil {
		return "", err
	}
	return offer.Get("sdp").String(), nil
}

func (b *browser) accept(ctx context.Context, offer, answer string) error {
	if _, err := await(ctx, b.pc, "setLocalDescription", object{"type": "offer", "sdp": offer}); err != nil {
		return err
	}
	_, err := await(ctx, b.pc, "setRemoteDescription", object{"type": "answer", "sdp": answer})
	return err
}

func (b *browser) buffered() int { return b.channel.Get("bufferedAmount").Int() }

func (b *browser) send(message []byte) (err error) {
	defer catch(&err)
	array := uint8Array.New(len(message))
	js.CopyBytesToJS(array, message)
	b.channel.Call("send", array)
	return nil
}

func (b *browser) close() {
	b.closing.Do(func() {
		for _, forget := range b.forget {
			forget()
		}
		b.pc.Call("close")
	})
}

func pageOrigin() string {
	if location := js.Global().Get("location"); location.Truthy() {
		return location.Get("origin").String()
	}
	return ""
}

// post sends plain text, for which a browser asks no leave of another origin beforehand.
func post(ctx context.Context, url, body string) (status int, reply string, err error) {
	abort := js.Global().Get("AbortController").New()
	defer abort.Call("abort")
	response, err := await(ctx, js.Global(), "fetch", url, object{"method": "POST", "body": body, "signal": abort.Get("signal")})
	if err != nil {
		return 0, "", fmt.Errorf("the POST failed, as it does if the server is down, or lacks CORS or HTTPS: %w", err)
	}
	var text []byte
	if stream := response.Get("body"); stream.Truthy() {
		for reader := stream.Call("getReader"); len(text) < maxBody; {
			chunk, err := await(ctx, reader, "read")
			if err != nil {
				return 0, "", err
			}
			if chunk.Get("done").Bool() {
				break
			}
			text = append(text, bytesOf(chunk.Get("value").Call("subarray", 0, maxBody-len(text)))...)
		}
	}
	return response.Get("status").Int(), string(text), nil
}

func bytesOf(array js.Value) []byte {
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

// await calls a method that returns a promise, and waits for that.
func await(ctx context.Context, target js.Value, method string, args ...any) (_ js.Value, err error) {
	defer catch(&err)
	// A closed peer connection never settles its promises, which would leak the callback.
	var abandon js.Value
	executor := js.FuncOf(func(_ js.Value, args []js.Value) any {
		abandon = args[1]
		return nil
	})
	defer executor.Release()
	promise := js.Global().Get("Promise")
	first := promise.Call("race", []any{target.Call(method, args...), promise.New(executor)})
	defer abandon.Invoke()

	outcome := make(chan js.Value, 1)
	var settled js.Func
	settled = js.FuncOf(func(_ js.Value, args []js.Value) any {
		settled.Release()
		outcome <- args[0].Index(0)
		return nil
	})
	promise.Call("allSettled", []any{first}).Call("then", settled)
	select {
	case <-ctx.Done():
		return js.Value{}, ctx.Err()
	case result := <-outcome:
		if result.Get("status").String() == "rejected" {
			return js.Value{}, errors.New(js.Global().Call("String", result.Get("reason")).String())
		}
		return result.Get("value"), nil
	}
}

// catch turns an exception into an error. It must be deferred.
func catch(err *error) {
	if thrown := recover(); thrown != nil {
		*err = fmt.Errorf("%v", thrown)
	}
}
