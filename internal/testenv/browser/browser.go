// Package browser opens a file in headless Chromium, for tests.
package browser

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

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
	defer server.Close()
	p.run(chromedp.Navigate(server.URL))
}

// Type sends keys to an element, as a person would.
func (p *Page) Type(selector, keys string) {
	p.run(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// Click clicks the first element that matches.
func (p *Page) Click(selector string) { p.run(chromedp.Click(chromedp.CSS(selector))) }

// Text waits for an element, and returns the text that it shows.
func (p *Page) Text(selector string) string {
	return testenv.Must(chromedp.Run(p.ctx, chromedp.Text(chromedp.CSS(selector))))(p.tb)
}

// Evaluate returns the value of a JavaScript expression as text.
func (p *Page) Evaluate(expression string) string {
	return testenv.Must(chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")")))(p.tb)
}
