//go:build !js

package main

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"github.com/tandem/tandem/internal/testkit/browsertest"
)

// markup is a name and a line of chat, which must both stay text.
const markup = `<img src=x>Bo`

// playsAnotherPage is an evening in one room: two matches, and then a new rival.
func (p page) playsAnotherPage(site string, rival page) {
	// Chromium tells a page only the default route's address, and there is none
	// here, unless the page may use a microphone. A native peer needs no address.
	p.allow("microphone")
	p.open(site + "?name=Ada")
	p.awaitStage("waiting")
	rival.open(p.link() + "&name=" + url.QueryEscape(markup))
	p.meetsInTheLobby(rival)
	p.getsReadyWith(rival)

	rival.Do(chromedp.Reload())
	p.awaitText("log", "PINK has joined.")
	rival.awaitText("log", "PINK has joined.")

	p.playsOnWithoutTheServer(rival)
	p.countsDownTheSilenceOf(rival)
	rival = rival.movesToADuplicate(site)
	p.announcesInAPauseTheLeavingOf(rival)
	p.stopsTheMatchWith(rival)
	p.bargainsForARematchWith(rival)
	p.stopsTheMatchWith(rival)
	p.findsANewRivalIn(rival)
	p.keepsWhatItCannotSay()
	assert.NotRegexp(p.t, `(player|peer) \d`, browsertest.Eval[string](p.Tab, "document.body.innerText"))
	rival.open("about:blank")
}

func (p page) meetsInTheLobby(rival page) {
	p.awaitMembers(`CYAN Ada you not ready`, `PINK `+markup+` \d+ ms not ready`)
	rival.awaitMembers(`CYAN Ada \d+ ms not ready`, `PINK `+markup+` you not ready`)
	rival.say(markup)
	p.awaitText("log", markup+" "+markup)
	p.say("hello")
	rival.awaitText("log", "Ada hello")
	assert.Zero(p.t, browsertest.Eval[int](p.Tab, `document.images.length`))
	rival.awaitWarmUp(1)
}

func (p page) getsReadyWith(rival page) {
	rival.choose("Ready")
	p.awaitMembers(`.* not ready`, `.* ✓ ready`)
	assert.Equal(p.t, markup+" is ready", p.text("status"))
	p.shows("lobby", "members", "choice", "log", "line")
	rival.choose("Not ready")
	p.awaitMembers(`.* not ready`, `.* not ready`)
	p.choose("Ready")
	rival.awaitMembers(`.* ✓ ready`, `.* not ready`)
	assert.Equal(p.t, "lobby", p.stage())
	rival.choose("Ready")
	rival.awaitFrames(10)
}

func (p page) playsOnWithoutTheServer(rival page) {
	p.run(`Socket = WebSocket; WebSocket = function () { throw new Error("unplugged") }`)
	p.run(`send = Socket.prototype.send; Socket.prototype.send = function () { this.close() }`)
	p.say("still there?")
	p.await(`!document.getElementById("outage").hidden`)
	p.awaitFrames(3)
	p.shows("playing-without-the-server", "outage", "line")
	p.run(`WebSocket = Socket; Socket.prototype.send = send`)
	p.await(`document.getElementById("outage").hidden`)
	rival.awaitText("log", "Ada still there?")
	rival.say("yes, and winning")
	p.awaitText("log", "yes, and winning")
	p.shows("playing-with-chat", "members", "log", "line")
}

func (p page) countsDownTheSilenceOf(rival page) {
	rival.run(`tick = duel.tick; duel.tick = () => {}`)
	p.awaitText("banner", "PINK IS NOT ANSWERING")
	first := p.text("banner-detail")
	assert.Regexp(p.t, `^Waiting \d s more`, first)
	p.await(fmt.Sprintf(`document.getElementById("banner-detail").textContent < %q`, first))
	rival.run(`duel.tick = tick`)
	p.awaitFrames(10)
	assert.NotContains(p.t, p.text("banner"), "PINK")
}

func (p page) movesToADuplicate(site string) page {
	twin := p.duplicate(site)
	p.awaitStage("failed")
	assert.Equal(p.t, "This match moved to another tab", p.text("status"))
	assert.Equal(p.t, p.text("status"), p.text("banner"))
	p.shows("moved", "advice", "again")
	p.open("about:blank")
	twin.awaitText("log", "PINK has joined.")
	return twin
}

func (p page) announcesInAPauseTheLeavingOf(rival page) {
	rival.key(input.DispatchKeyEventTypeKeyDown, "KeyP")
	p.awaitText("banner", "PAUSED")
	p.awaitText("log", "PINK paused the match.")
	rival.say("back in a moment")
	p.awaitText("log", "back in a moment")
	p.shows("paused", "banner", "log", "line")
	rival.key(input.DispatchKeyEventTypeKeyDown, "Escape")
	rival.awaitStage("ended")
	assert.Equal(p.t, "You left the match", rival.text("status"))
	p.awaitText("banner", "PINK HAS LEFT")
	assert.Regexp(p.t, `^Paused.*CYAN wins in \d+ s`, p.text("banner-detail"))
	p.shows("left-in-a-pause", "banner", "banner-detail", "log")

	rival.shows("left-the-match", "choice", "other-choice", "line")
	rival.choose("Rejoin the match")
	p.awaitText("banner", "PAUSED")
	rival.awaitText("banner", "PAUSED")
}

func (p page) stopsTheMatchWith(rival page) {
	rival.key(input.DispatchKeyEventTypeKeyDown, "Escape")
	p.awaitText("banner", "PINK HAS LEFT")
	p.key(input.DispatchKeyEventTypeKeyDown, "Escape")
	p.awaitStage("ended")
	rival.awaitStage("ended")
	assert.Equal(p.t, "The match was stopped", p.text("status"))
}

func (p page) bargainsForARematchWith(rival page) {
	p.run(`neverReloaded = true`)
	p.say("again?")
	rival.awaitText("log", "Ada again?")
	p.choose("Offer a rematch")
	p.awaitText("offer", "You have offered a rematch.")
	p.shows("rematch-offered", "offer", "choice", "line")
	rival.awaitText("offer", "Ada offers a rematch.")
	rival.shows("rematch-asked", "offer", "choice", "other-choice", "line")

	p.choose("Withdraw")
	rival.await(`document.getElementById("offer").textContent === ""`)
	p.choose("Offer a rematch")
	rival.choose("Decline")
	p.awaitText("offer", markup+" has declined a rematch.")
	p.awaitMembers(`.* ✓ ready`, `.* declined`)
	p.shows("rematch-declined", "offer", "choice", "line")
	rival.awaitText("offer", "You have declined a rematch.")
	rival.shows("rematch-declining", "offer", "choice", "line")

	lastFrame := p.text("frame")
	rival.choose("Play after all")
	p.await(`document.getElementById("frame").textContent < ` + lastFrame + ` && neverReloaded`)
	p.awaitFrames(3)
	rival.awaitStage("playing")
}

// findsANewRivalIn has the rival's tab leave, and come by the link as someone else.
func (p page) findsANewRivalIn(rival page) {
	rival.run(`sessionStorage.clear()`)
	rival.open("about:blank")
	p.awaitText("offer", markup+" has left the room.")
	p.shows("rival-left", "offer", "command", "line")

	rival.open(p.link())
	rival.awaitStage("lobby")
	p.awaitMembers(`CYAN Ada you not ready`, `PINK \d+ ms not ready`)
	p.awaitText("log", "PINK is in the room.")
	p.choose("Ready")
	rival.choose("Ready")
	rival.awaitFrames(3)
	rival.key(input.DispatchKeyEventTypeKeyDown, "Escape")
	rival.choose("Offer a rematch")
	p.awaitText("offer", "PINK is ready for a new match. Esc ends this one.")
}

// keepsWhatItCannotSay comes last, since the lines that it floods the room with take seconds to go out.
func (p page) keepsWhatItCannotSay() {
	const send = `document.getElementById("line").value = %s; document.getElementById("chat").requestSubmit()`
	p.run(fmt.Sprintf(send, `"é".repeat(281)`))
	p.awaitText("unsent", "too long: 281 characters, and 280 fit")
	assert.Equal(p.t, strings.Repeat("é", 281), p.value("line"))
	p.shows("line-too-long", "offer", "unsent", "line")

	p.run(`for (let n = 1; n <= 18; n++) { ` + fmt.Sprintf(send, `"line " + n`) + ` }`)
	p.awaitText("unsent", "too fast")
	assert.True(p.t, strings.HasSuffix(p.value("line"), "line 17 line 18"), p.value("line"))
	p.awaitText("log", "Ada line 1")

	p.click("line")
	p.Do(chromedp.KeyEvent(kb.Escape))
	p.await(`document.activeElement === document.body`)
	p.awaitFrames(10)
	assert.Equal(p.t, "playing", p.stage(), "Esc in the field left the match")
}
