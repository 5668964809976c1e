package command

import (
	"fmt"
	"strings"
)

const maxShownBytes = 32 // of a command that cannot be decoded

// format lists a command's fields by path, but runs the elements of a list of
// plain values together, and shows a length only if there are no elements.
func (k *Kind[T]) format(body []byte) (string, error) {
	if _, err := k.decode(body); err != nil {
		return "", err
	}
	text, entry := []byte(k.name), "" // the path of the state.Map's value whose key came last
	for field := range k.codec.Fields(body, 0) {
		path, value := field.Path, field.Value
		if key, isKey := strings.CutPrefix(path, "keys("); isKey {
			entry = key[:strings.LastIndex(key, ")")] + "[" + value + "]"
		} else if list, isLength := strings.CutPrefix(path, "len("); isLength {
			if value != "0" && value != "nil" {
				continue
			}
			path, value = strings.TrimSuffix(list, ")"), "[]"
		} else if list, isFirst := strings.CutSuffix(path, "[0]"); isFirst && path != entry {
			path, value = list, "["+value+"]"
		} else if strings.HasSuffix(path, "]") && path != entry {
			text = fmt.Appendf(text[:len(text)-len("]")], " %s]", value)
			continue
		}
		if text = append(text, ' '); path != "" {
			text = append(append(text, path...), '=')
		}
		text = append(text, value...)
	}
	return string(text), nil
}

func formatBytes(command []byte) string {
	switch {
	case len(command) == 0:
		return "(empty)"
	case len(command) > maxShownBytes:
		return fmt.Sprintf("(%x... of %d bytes)", command[:maxShownBytes], len(command))
	default:
		return fmt.Sprintf("(%x)", command)
	}
}
