//go:build js

package main

import (
	"bytes"
	"io"
	"log"
	"net/url"
	"syscall/js"
	"time"
)

var (
	window   = js.Global()
	document = window.Get("document")
)

func arguments() ([]string, error) {
	location := window.Get("location")
	part := func(name string) string { return location.Get(name).String() }
	page, err := url.Parse(part("origin") + part("pathname") + part("search"))
	if err != nil {
		return nil, err
	}
	return queryArguments(page)
}

func fail(err error) {
	log.Print("brawl: ", err)
	document.Get("body").Set("textContent", "brawl: "+err.Error())
}

// attend keeps a hidden tab in its match. That gets no animation frames, so Ebitengine stops
// calling Update, and its timers are slowed, Go's too. A worker's timer is not.
func attend(a *app) {
	metronome := window.Get("Worker").New("metronome.js")
	metronome.Set("onmessage", js.FuncOf(func(js.Value, []js.Value) any {
		metronome.Call("postMessage", nil)
		go a.updateUnseen(time.Now()) // a callback must not block
		return nil
	}))
	metronome.Call("postMessage", nil)

	// A page that is closed or reloaded says goodbye, as a window does.
	window.Call("addEventListener", "pagehide", js.FuncOf(func(js.Value, []js.Value) any {
		go a.close()
		return nil
	}))
}

// download is a recording that the browser saves when it is closed.
type download struct {
	bytes.Buffer
	name string
}

func checkRecording(string) error { return nil }

func createRecording(name string) (io.WriteCloser, error) { return &download{name: name}, nil }

func (d *download) Close() error {
	data := window.Get("Uint8Array").New(d.Len())
	js.CopyBytesToJS(data, d.Bytes())
	link := document.Call("createElement", "a")
	link.Set("href", window.Get("URL").Call("createObjectURL", window.Get("Blob").New(window.Get("Array").Call("of", data))))
	link.Set("download", d.name)
	link.Call("click")
	return nil
}

// updateUnseen stands in for Update while Ebitengine does not call it.
func (a *app) updateUnseen(now time.Time) {
	if !a.mu.TryLock() {
		return
	}
	defer a.mu.Unlock()
	if now.Sub(a.drawnAt) > 100*time.Millisecond {
		if document.Get("hidden").Bool() {
			a.held = 0 // it will not hear of a key's release
		}
		a.advance(now, 0)
	}
}
