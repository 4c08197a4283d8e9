package link

import (
	"encoding/json"
	"reflect"
)

// maxDecoded is how much memory the lists and structs of one value may take.
const maxDecoded = 256 << 20

// decode is json.Unmarshal with a bound, since three bytes in a list can stand for a struct of a thousand.
func decode(data []byte, into any) error {
	const short = 16 << 10
	if len(data) > short && items(data) > maxDecoded/widest(reflect.TypeOf(into).Elem(), map[reflect.Type]bool{}) {
		return errMalformed
	}
	return json.Unmarshal(data, into)
}

// items counts the objects, and the items of lists, in valid JSON.
func items(data []byte) (count int) {
	quoted := false
	for i := 0; i < len(data); i++ {
		switch b := data[i]; {
		case b == '\\':
			i++
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '{':
			count += 2
		case b == '[', b == ',':
			count++
		case b == ':': // a field is no item
			count--
		}
	}
	return count
}

// widest returns the size of the largest thing that a list or a pointer within t holds.
func widest(t reflect.Type, met map[reflect.Type]bool) int {
	size := 1
	if met[t] {
		return size
	}
	met[t] = true
	if kind := t.Kind(); kind == reflect.Struct {
		for field := range t.Fields() {
			size = max(size, widest(field.Type, met))
		}
	} else if kind == reflect.Slice || kind == reflect.Pointer {
		size = max(int(t.Elem().Size()), widest(t.Elem(), met))
	}
	return size
}
