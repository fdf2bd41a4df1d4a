// Package secret reads a setting that says where a secret is: file:PATH, env:NAME or plaintext:VALUE.
package secret

import (
	"errors"
	"os"
	"strings"

	"dfoimport/internal/lenient"
)

// IsReference reports whether the setting has one of the three forms.
func IsReference(setting string) bool {
	source, _, _ := strings.Cut(setting, ":")
	return source == "file" || source == "env" || source == "plaintext"
}

// Read returns the secret. resolve makes a file's path whole. No error quotes the secret.
func Read(setting string, resolve func(path string) string) (string, error) {
	source, argument, _ := strings.Cut(setting, ":")
	switch source {
	case "":
		return "", errors.New("is required")
	case "plaintext":
		return oneLine(argument, "the value")
	case "env":
		return oneLine(os.Getenv(argument), "the environment variable "+argument)
	case "file":
		content, err := os.ReadFile(resolve(argument))
		if err != nil {
			return "", err
		}
		return oneLine(strings.TrimPrefix(string(content), lenient.ByteOrderMark), resolve(argument))
	}
	return "", errors.New("must begin with file:, env: or plaintext:") //nolint:revive,staticcheck // The colon is syntax.
}

func oneLine(value, origin string) (string, error) {
	value = strings.TrimSpace(value)
	if value == "" {
		return "", errors.New(origin + " is empty")
	}
	if strings.ContainsAny(value, "\r\n\x00") {
		return "", errors.New(origin + " must be one line of UTF-8")
	}
	return value, nil
}
