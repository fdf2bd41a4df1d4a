package lenient

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// ByteOrderMark is what Windows programs put before UTF-8 text.
const ByteOrderMark = "\ufeff"

// Document calls read with a decoder for the single JSON value in r. Its errors give the place of a
// syntax error but none of the text there, which may be personal data.
func Document(r io.Reader, read func(*jsontext.Decoder) error) error {
	buffered := bufio.NewReaderSize(r, 16)
	if start, _ := buffered.Peek(len(ByteOrderMark)); string(start) == ByteOrderMark {
		_, _ = buffered.Discard(len(ByteOrderMark))
	}
	bounded := &boundedReader{source: buffered}
	dec := jsontext.NewDecoder(bounded, Options)
	bounded.decoder = dec
	err := readOnly(dec, read)
	if err == nil {
		return nil
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, errValueTooLarge):
		return errValueTooLarge
	case errors.Is(err, io.EOF):
		return errors.New("is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("is cut short after byte %d", dec.InputOffset())
	case isSyntax:
		return fmt.Errorf("is not JSON in UTF-8: syntax error at byte %d", syntax.ByteOffset)
	}
	return err
}

// readOnly calls read, and requires that nothing follows the value.
func readOnly(dec *jsontext.Decoder, read func(*jsontext.Decoder) error) error {
	if dec.PeekKind() == 0 {
		return dec.SkipValue() // Kind 0 is an error, which this returns.
	}
	if err := read(dec); err != nil {
		return err
	}
	err := dec.SkipValue()
	if errors.Is(err, io.EOF) {
		return nil
	}
	return cmp.Or(err, errors.New("holds more than one JSON value"))
}

// maxValue bounds what the decoder holds at once, however long the document is.
const maxValue = 4 << 20

var errValueTooLarge = errors.New("has a single value over the limit of 4 MiB")

type boundedReader struct {
	source  io.Reader
	decoder *jsontext.Decoder
	read    int64
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.read-r.decoder.InputOffset() > maxValue {
		return 0, errValueTooLarge
	}
	n, err := r.source.Read(p)
	r.read += int64(n)
	return n, err
}
