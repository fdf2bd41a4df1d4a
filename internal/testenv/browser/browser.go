// Package browser opens a file in headless Chromium, for tests.
package browser

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"dfoimport/internal/testenv"
)

// Page is an open file.
type Page struct {
	tb  testing.TB
	ctx context.Context
}

// New starts a browser that lasts until the test ends.
func New(tb testing.TB) *Page {
	tb.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WSURLReadTimeout(2*time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	tb.Cleanup(stop)
	ctx, closeBrowser := chromedp.NewContext(allocator)
	tb.Cleanup(closeBrowser)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	tb.Cleanup(cancel)
	p := &Page{tb, ctx}
	p.run(chromedp.Navigate("about:blank"))
	return p
}

func (p *Page) run(action chromedp.Action[chromedp.Void]) {
	p.tb.Helper()
	testenv.Check(p.tb, chromedp.Do(p.ctx, action))
}

// Open loads a file. It is served, since Ubuntu's Chromium is confined and cannot read ours.
func (p *Page) Open(path string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) }))
	p.tb.Cleanup(server.Close)
	p.Visit(server.URL)
}

// Visit loads an address.
func (p *Page) Visit(address string) { p.run(chromedp.Navigate(address)) }

// Reload loads the page again.
func (p *Page) Reload() { p.run(chromedp.Reload()) }

// Resize sets the size of the window's content.
func (p *Page) Resize(width, height int64) { p.run(chromedp.EmulateViewport(width, height)) }

// ShowAsPrinted applies the styles for print, at the width of an A4 page within its margins.
func (p *Page) ShowAsPrinted() {
	p.Resize(718, 1040)
	p.run(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		return err
	}))
}

// Print returns the page as a PDF on A4.
func (p *Page) Print() []byte {
	return testenv.Must(chromedp.Run(p.ctx, chromedp.PrintToPDF(chromedp.PDFPaper(chromedp.PaperA4))))(p.tb)
}

// Await waits until a JavaScript expression has a value, as text.
func (p *Page) Await(expression, want string) {
	p.tb.Helper()
	testenv.Eventually(p.tb, expression+" is "+want, func() bool { return p.Evaluate(expression) == want })
}

// brokenWords finds the words of up to 30 letters or digits that run over two lines, and whatever sticks out sideways.
const brokenWords = `(() => {
	const broken = document.documentElement.scrollWidth > innerWidth ? ["the page is wider than the window"] : [];
	const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
	while (texts.nextNode()) {
		if (texts.currentNode.parentElement.tagName === "SCRIPT") continue;
		for (const word of texts.currentNode.data.matchAll(/[\p{L}\d]{2,30}/gu)) {
			const range = new Range();
			range.setStart(texts.currentNode, word.index);
			range.setEnd(texts.currentNode, word.index + word[0].length);
			if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) broken.push(word[0]);
		}
	}
	return broken;
})()`

// RequireFit fails the test if the page does not fit the window, or breaks a word to do so.
func (p *Page) RequireFit(what string) {
	p.tb.Helper()
	testenv.Equal(p.tb, "what does not fit "+what, p.Evaluate(brokenWords), "")
}

// Type sends keys to an element, as a person would.
func (p *Page) Type(selector, keys string) {
	p.run(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// Click clicks the first element that matches.
func (p *Page) Click(selector string) { p.run(chromedp.Click(chromedp.CSS(selector))) }

// Follow clicks a link or a button, and waits for the page that it leads to.
func (p *Page) Follow(selector string) {
	p.tb.Helper()
	if p.Evaluate(fmt.Sprintf("document.querySelector(%q)", selector)) == "null" {
		p.tb.Fatalf("there is no %s in: %s", selector, p.Text("body"))
	}
	p.leaveBy(func() { p.Click(selector) })
}

// Press sends keys to whatever has the focus.
func (p *Page) Press(keys string) { p.run(chromedp.KeyEvent(keys)) }

// Enter presses that key, and waits for the page that it leads to.
func (p *Page) Enter() { p.leaveBy(func() { p.Press("\r") }) }

func (p *Page) leaveBy(leave func()) {
	p.tb.Helper()
	p.Evaluate("window.isOld = true")
	leave()
	testenv.Eventually(p.tb, "the next page has loaded", func() bool {
		// It fails while there is no page.
		isNew, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool](`!window.isOld && document.readyState === "complete"`))
		return isNew
	})
}

// Text waits for an element, and returns the text that it shows.
func (p *Page) Text(selector string) string {
	return testenv.Must(chromedp.Run(p.ctx, chromedp.Text(chromedp.CSS(selector))))(p.tb)
}

// Evaluate returns the value of a JavaScript expression as text.
func (p *Page) Evaluate(expression string) string {
	return testenv.Must(chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")")))(p.tb)
}
