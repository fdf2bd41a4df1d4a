package message

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"fmt"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"dfoimport/internal/lenient"
	"dfoimport/internal/lines"
)

// maxInFile is a hundred times a large university's year.
const maxInFile = 100_000_000

// EachInFile visits the messages in a file, with the place of each. The file may have one body after another, on
// one line each or indented, or a JSON array of them. A body may be wrapped as RabbitMQ's "get messages" or our
// journal shows it. Whether a body can be read is left to the visitor.
func EachInFile(name string, r io.Reader, visit func(place string, m Message) error) error {
	content := bufio.NewReader(r)
	start, _ := content.Peek(1024)
	if bytes.HasPrefix(bytes.TrimLeft(start, lenient.ByteOrderMark+" \t\r\n"), []byte("[")) {
		return eachInArray(name, content, visit)
	}
	return eachOnLines(name, content, visit)
}

func eachInArray(name string, r io.Reader, visit func(string, Message) error) error {
	number := 0
	var visitErr error
	err := lenient.Document(r, func(dec *jsontext.Decoder) error {
		return lenient.Each(dec, maxInFile, func() error {
			number++
			value, err := dec.ReadValue()
			if err != nil {
				return err
			}
			visitErr = visit(fmt.Sprintf("%s, number %d", name, number), unwrap(bytes.Clone(value)))
			return visitErr
		})
	})
	if err != nil && visitErr == nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return visitErr
}

// eachOnLines lets a body go on over several lines. A line that begins a new object ends one that is unfinished, so
// that a bad line costs only itself.
func eachOnLines(name string, r io.Reader, visit func(string, Message) error) error {
	var body []byte
	var firstLine int
	flush := func() error {
		finished := body
		body = nil
		if finished == nil {
			return nil
		}
		return visit(fmt.Sprintf("%s:%d", name, firstLine), unwrap(finished))
	}
	err := lines.Each(name, r, MaxSize, func(number int, line []byte) error {
		if line[0] == '{' && !expectsValue(body) {
			if err := flush(); err != nil {
				return err
			}
		}
		if body == nil {
			firstLine = number
		}
		body = append(body, line...)
		mayBeWhole := bytes.HasSuffix(line, []byte("}")) && (firstLine == number || jsontext.Value(body).IsValid())
		if body[0] != '{' || mayBeWhole || len(body) > MaxSize {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}

// expectsValue reports whether an unfinished body is inside a list, where a line may well begin with an object.
func expectsValue(body []byte) bool {
	return bytes.HasSuffix(body, []byte("[")) || bytes.HasSuffix(body, []byte("},"))
}

// wrapper has the fields of RabbitMQ's form, and of the journal's.
type wrapper struct {
	Payload  *string `json:"payload"`
	Encoding string  `json:"payload_encoding"`
	// Properties is an empty list if there are none.
	Properties lenient.List[properties] `json:"properties"`

	Body       *string `json:"body"`
	ReceivedAt string  `json:"received_at"`
}

type properties struct {
	ContentType lenient.Value `json:"content_type"`
}

// Unreadable returns no properties.
func (properties) Unreadable() properties { return properties{} }

func (w wrapper) contentType() string {
	if len(w.Properties) == 0 {
		return ""
	}
	return w.Properties[0].ContentType.String()
}

func unwrap(body []byte) Message {
	plain := Message{Body: body}
	if !bytes.Contains(body, []byte(`"payload_encoding"`)) && !bytes.Contains(body, []byte(`"received_at"`)) {
		return plain
	}
	var w wrapper
	if json.Unmarshal(body, &w, lenient.Options) != nil {
		return plain
	}
	switch {
	case w.Payload != nil && w.Encoding == "base64":
		if decoded, err := base64.StdEncoding.DecodeString(*w.Payload); err == nil {
			return Message{Body: decoded, ContentType: w.contentType()}
		}
	case w.Payload != nil:
		return Message{Body: []byte(*w.Payload)}
	case w.Body != nil && w.ReceivedAt != "":
		return Message{Body: []byte(*w.Body)}
	}
	return plain
}
