package browser

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"

	"dfoimport/internal/testenv"
)

const (
	axeVersion = "4.14.1"
	// axeChecksum is npm's integrity of that package.
	axeChecksum = "FHfa+lmNjQZfJz1q8wKqIDwC6DExcHt/pkjNQb09a3NPjCKg2rhu5qb2S4r76ASyFNNtuFooJpZe37OgudVGtQ=="
)

// axeSource fetches axe-core through npm's cache.
var axeSource = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "dfoimport-axe-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	pack := exec.Command("npm", "pack", "--prefer-offline", "axe-core@"+axeVersion)
	pack.Dir = dir
	if output, err := pack.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("npm pack: %w\n%s", err, output)
	}
	path := filepath.Join(dir, "axe-core-"+axeVersion+".tgz")
	archive, err := os.ReadFile(path)
	if sum := sha512.Sum512(archive); err != nil || base64.StdEncoding.EncodeToString(sum[:]) != axeChecksum {
		return nil, fmt.Errorf("%s is not the package that was asked for", path)
	}
	return exec.Command("tar", "-xzOf", path, "package/axe.min.js").Output() //nolint:gosec // Our own file.
})

const runAxe = `window.violations = "pending";
	axe.run({runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], resultTypes: ["violations"]}).then(
		(result) => window.violations = result.violations.map((v) => v.id + ": " + v.nodes[0].html).join("\n"),
		(error) => window.violations = error);`

// RequireAccessible fails the test for whatever axe-core finds against WCAG 2.1 AA.
func (p *Page) RequireAccessible(what string) {
	p.tb.Helper()
	if p.Evaluate("typeof axe") == "undefined" {
		p.Evaluate("(() => {" + string(testenv.Must(axeSource())(p.tb)) + "\n})()")
	}
	p.Evaluate("(() => {" + runAxe + "})()")
	testenv.Eventually(p.tb, "axe-core has finished", func() bool { return p.Evaluate("violations") != "pending" })
	testenv.Equal(p.tb, "what is not accessible in "+what, p.Evaluate("violations"), "")
}

// controls are what Tab should stop at. A group of radio buttons is one stop, and a date has several.
const controls = `[...document.querySelectorAll("a[href], button, input, select, textarea")].filter(
	(e) => e.type !== "radio" || e === e.form.elements[e.name][0])`

// RequireTabOrder fails the test unless Tab visits a fresh page's first controls in order, and shows where it is.
func (p *Page) RequireTabOrder(what string) {
	p.tb.Helper()
	const most = 24
	count := testenv.Must(strconv.Atoi(p.Evaluate(controls + ".length")))(p.tb)
	for want := 0; want < min(count, most); {
		p.Press("\t")
		at := p.Evaluate(controls + ".indexOf(document.activeElement)")
		if p.Evaluate("document.activeElement.type") == "date" && at == strconv.Itoa(want-1) {
			continue
		}
		isShown := p.Evaluate(`getComputedStyle(document.activeElement).outlineStyle !== "none"`)
		testenv.Equal(p.tb, "where Tab goes in "+what+", and whether that shows", at+" "+isShown, fmt.Sprint(want, " true"))
		want++
	}
}
