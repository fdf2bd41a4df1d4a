// Package yamlfile reads a settings file strictly, and gathers all its mistakes by file, line and key.
package yamlfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
)

// File is a decoded file and the mistakes found in it so far.
type File struct {
	path     string
	lines    map[string]int
	faulty   map[string]bool
	mistakes []error
}

// Read decodes the file at path over the defaults in settings. The error is for a file that is not
// YAML at all; other mistakes wait in Err, so that the caller can add its own.
func Read[T any](path string, settings *T) (*File, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(content, &document); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	file := &File{path: path, lines: map[string]int{"": 1}, faulty: map[string]bool{}}
	for _, root := range document.Content {
		file.decode("", root, reflect.ValueOf(settings).Elem())
	}
	return file, nil
}

// Reject records a mistake at a dotted key. Only the first for each key is kept.
func (f *File) Reject(key string, mistake error) {
	if f.faulty[key] {
		return
	}
	f.faulty[key] = true
	// A key that is missing is reported at the section that should hold it.
	section := key
	for f.lines[section] == 0 {
		section = section[:max(0, strings.LastIndex(section, "."))]
	}
	if key != "" {
		mistake = fmt.Errorf("%s: %w", key, mistake)
	}
	f.Include(fmt.Errorf("%s:%d: %w", f.path, f.lines[section], mistake))
}

// Include records the mistakes of a file that this one names.
func (f *File) Include(mistakes error) { f.mistakes = append(f.mistakes, mistakes) }

// Err returns all mistakes, one per line, or nil.
func (f *File) Err() error { return errors.Join(f.mistakes...) }

// Resolve makes a path that the file names relative to the file.
func (f *File) Resolve(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.path), path)
}

func (f *File) decode(key string, node *yaml.Node, target reflect.Value) {
	if node.Alias != nil {
		node = node.Alias
	}
	_, decodesItself := reflect.TypeAssert[yaml.Unmarshaler](target.Addr())
	isSection := !decodesItself && (target.Kind() == reflect.Struct || target.Kind() == reflect.Map)
	switch {
	case node.Tag == "!!null":
	case isSection && node.Kind == yaml.MappingNode:
		f.decodeSection(key, node, target)
	case isSection:
		f.Reject(key, errors.New("must hold keys with values"))
	default:
		err := node.Decode(target.Addr().Interface())
		if _, wrongType := errors.AsType[*yaml.TypeError](err); wrongType || (node.Tag == "!!float" && target.CanInt()) {
			err = errors.New("must be " + describe(target.Type())) // The library's text would quote a secret.
		}
		if err != nil {
			f.Reject(key, err)
		}
	}
}

func (f *File) decodeSection(section string, node *yaml.Node, target reflect.Value) {
	for i := 0; i < len(node.Content); i += 2 {
		name, value := node.Content[i].Value, node.Content[i+1]
		key := strings.TrimPrefix(section+"."+name, ".")
		earlier := f.lines[key]
		f.lines[key] = node.Content[i].Line
		if earlier != 0 {
			f.Reject(key, fmt.Errorf("is already set on line %d", earlier))
			continue
		}
		if target.Kind() == reflect.Map {
			if target.IsNil() {
				target.Set(reflect.MakeMap(target.Type()))
			}
			element := reflect.New(target.Type().Elem()).Elem()
			f.decode(key, value, element)
			target.SetMapIndex(reflect.ValueOf(name), element)
			continue
		}
		if field, known := fieldByKey(target, name); field.IsValid() {
			f.decode(key, value, field)
		} else {
			f.Reject(key, fmt.Errorf("unknown key; this section has %s", strings.Join(known, ", ")))
		}
	}
}

// fieldByKey returns the field with that yaml tag or, failing that, all the tags.
func fieldByKey(section reflect.Value, key string) (reflect.Value, []string) {
	var known []string
	for _, field := range reflect.VisibleFields(section.Type()) {
		if tag := field.Tag.Get("yaml"); tag != "" {
			if tag == key {
				return section.FieldByIndex(field.Index), nil
			}
			known = append(known, tag)
		}
	}
	return reflect.Value{}, known
}

func describe(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return "a duration such as 15s"
	case t.Kind() == reflect.Pointer:
		return describe(t.Elem())
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Int:
		return "a whole number"
	case t.Kind() == reflect.Float64:
		return "a number"
	case t.Kind() == reflect.Slice:
		return "a list such as [a, b]"
	default:
		return "a single value"
	}
}
