package lenient

import (
	"bufio"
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
	dec := jsontext.NewDecoder(buffered, Options)
	var err error
	if dec.PeekKind() == 0 {
		err = dec.SkipValue()
	} else if err = read(dec); err == nil {
		if err = dec.SkipValue(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			return errors.New("holds more than one JSON value")
		}
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.EOF):
		return errors.New("is empty")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("is cut short after byte %d", dec.InputOffset())
	case isSyntax:
		return fmt.Errorf("is not JSON in UTF-8: syntax error at byte %d", syntax.ByteOffset)
	}
	return err
}
