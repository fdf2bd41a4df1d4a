package legacy

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"regexp"
	"time"

	"golang.org/x/text/encoding/htmlindex"

	"dfoimport/intermediate"
	"dfoimport/internal/calendar"
	"dfoimport/internal/lenient"
)

// maxElements bounds one person, who has about fifty.
const maxElements = 100_000

// ReadDump reads the XML dump a person at a time, and applies the legacy import's rules for a day.
func ReadDump(r io.Reader, day calendar.Date) (*Snapshot, error) {
	dec := xml.NewDecoder(bufio.NewReaderSize(r, 64<<10))
	dec.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		charset, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return charset.NewDecoder().Reader(input), nil
	}
	snapshot := &Snapshot{Kind: Dump, Grace: Window, Units: map[intermediate.Stedkode]bool{}}
	var tree element
	for {
		token, err := dec.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		start, _ := token.(xml.StartElement)
		switch start.Name.Local {
		case "sap2bas_pers":
			if tree, err = readElement(dec, tree[:0]); err == nil {
				snapshot.People = append(snapshot.People, readPerson(tree, day))
			}
		case "sap2bas_sted":
			if tree, err = readElement(dec, tree[:0]); tree.text("Stedkode") != "" {
				snapshot.Units[intermediate.Stedkode(tree.text("Stedkode"))] = true
			}
		}
		if err != nil {
			return nil, placed(dec, len(snapshot.People), err)
		}
	}
	if len(snapshot.People) == 0 {
		return nil, errors.New("has no sap2bas_pers element, so it is not a SAP dump in the format used since 2014")
	}
	return snapshot, nil
}

func placed(dec *xml.Decoder, people int, err error) error {
	line, column := dec.InputPos()
	cause := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		cause = syntax.Msg
	}
	switch cause {
	case "unexpected EOF":
		cause = "the file is cut short"
	case "invalid UTF-8":
		cause = `the text is not UTF-8; if it is ISO-8859-1, the first line must say encoding="ISO-8859-1"`
	}
	return fmt.Errorf("line %d, column %d, after %d people: %s", line, column, people, intermediate.Scrub(cause))
}

var datedName = regexp.MustCompile(`^sap2bas_(\d{4}-\d\d?-\d\d?)-`)

// DumpTime returns when a dump was taken: its time of modification, unless the date in its name shows
// that to be the time of a later copy.
func DumpTime(path string, modified time.Time) time.Time {
	if match := datedName.FindStringSubmatch(filepath.Base(path)); match != nil {
		if day, err := calendar.Parse(match[1]); err == nil && calendar.Of(modified) > day {
			return day.Midnight()
		}
	}
	return modified
}

// element is an XML element followed by its descendants, in document order. The real nesting is unknown,
// so the legacy import finds most things at any depth.
type element []node

type node struct {
	name, text  string
	descendants int
}

// readElement reads up to the end of the element that has just begun.
func readElement(dec *xml.Decoder, tree element) (element, error) {
	// opened is an element that has not ended. Its text begins at an offset in texts.
	type opened struct{ index, textStart int }
	tree = append(tree, node{})
	open := []opened{{}}
	var texts []byte
	for len(open) > 0 {
		token, err := dec.Token()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if token.Name.Local == "sap2bas_pers" || len(tree) > maxElements {
				return nil, errors.New("a sap2bas_pers element does not end")
			}
			open = append(open, opened{index: len(tree), textStart: len(texts)})
			tree = append(tree, node{name: token.Name.Local})
		case xml.CharData:
			texts = append(texts, token...)
		case xml.EndElement:
			ended := open[len(open)-1]
			open = open[:len(open)-1]
			tree[ended.index].text = lenient.Clean(string(texts[ended.textStart:]))
			tree[ended.index].descendants = len(tree) - ended.index - 1
			texts = texts[:ended.textStart]
		}
	}
	return tree, nil
}

// all yields the descendants with a name, or with "" all of them.
func (e element) all(name string) iter.Seq[element] { return e.walk(name, true) }

func (e element) children(name string) iter.Seq[element] { return e.walk(name, false) }

func (e element) walk(name string, deep bool) iter.Seq[element] {
	return func(yield func(element) bool) {
		for i := 1; i < len(e); i++ {
			if (name == "" || e[i].name == name) && !yield(e[i:i+1+e[i].descendants]) {
				return
			}
			if !deep {
				i += e[i].descendants
			}
		}
	}
}

// text returns the last text under that name. An empty element counts as absent.
func (e element) text(name string) (text string) {
	for found := range e.all(name) {
		if found[0].text != "" {
			text = found[0].text
		}
	}
	return text
}

func (e element) count(name string) (count int) {
	for range e.all(name) {
		count++
	}
	return count
}
