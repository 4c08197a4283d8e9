package hook

import (
	"bufio"
	"io"
)

// What an outline keeps of a payload.
const (
	outlineDepth   = 5
	outlineMembers = 64
	outlineString  = 4 << 10
	outlineSize    = 8 << 20
)

// outline reads JSON of any size and depth in bounded memory, and returns it
// with long strings cut and crowded or deep values dropped. That is enough to
// tell which event it is, and so how to refuse it.
func outline(in io.Reader) []byte {
	r := bufio.NewReaderSize(in, 64<<10)
	var out []byte
	// members counts the commas of each open container that is being kept.
	var members []int
	for len(out) < outlineSize {
		c, err := r.ReadByte()
		switch {
		case err != nil:
			return out
		case c == '"':
			out = append(copyString(append(out, c), r, outlineString), c)
		case (c == '{' || c == '[') && len(members) == outlineDepth:
			skipContainer(r)
			out = append(out, "null"...)
		case c == '{' || c == '[':
			out, members = append(out, c), append(members, 0)
		case len(members) == 0:
			out = append(out, c)
		case c == '}' || c == ']':
			out, members = append(out, c), members[:len(members)-1]
		case c == ',' && members[len(members)-1] == outlineMembers:
			out, members = append(out, skipContainer(r)), members[:len(members)-1]
		case c == ',':
			out = append(out, c)
			members[len(members)-1]++
		default:
			out = append(out, c)
		}
	}
	return nil
}

// copyString reads to the closing quote, and copies about room bytes, never
// stopping inside an escape. Control bytes, which JSON forbids, are left out.
func copyString(out []byte, r *bufio.Reader, room int) []byte {
	// escape is -1 after a backslash, and then counts the hex digits that a \u has left.
	for escape := 0; ; room-- {
		c, err := r.ReadByte()
		if err != nil || c == '"' && escape == 0 {
			return out
		}
		switch {
		case escape == 0 && c == '\\':
			escape = -1
			if room > 0 {
				room = max(room, len(`\u0000`))
			}
		case escape == -1 && c == 'u':
			escape = 4
		case escape != 0:
			escape = max(escape-1, 0)
		}
		if room > 0 && c >= ' ' {
			out = append(out, c)
		}
		if escape == 0 && room <= len(`\u0000`) {
			room = 0
		}
	}
}

// skipContainer reads to the end of the open container, and returns its bracket.
func skipContainer(r *bufio.Reader) byte {
	for depth := 1; ; {
		c, err := r.ReadByte()
		switch c {
		case '"':
			copyString(nil, r, 0)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth == 0 || err != nil {
			return c
		}
	}
}
