package claude

import (
	"slices"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/rawjson"
)

// response is a tool's response. Each tool's has a shape of its own, and Claude
// Code ignores a replacement in any other. So it is kept as it came, and only its
// texts are changed.
type response struct {
	data rawjson.Value
	// texts holds the offset of each string that the model may read.
	texts    []uint32
	pictures int
}

// container is an open object or array.
type container struct {
	// texts and pictures are how many came before it.
	texts, pictures int
	// media and plot each make it a picture. printed marks a command's output
	// that is one, and is still text to clean.
	media, plot, printed bool
}

// readResponse finds the texts in one pass, at any depth.
func readResponse(data rawjson.Value) (response, error) {
	r := response{data: data}
	open := []container{{}}
	var last, key rawjson.Value
	for at, token := range data.Tokens() {
		name := key.Text()
		open[len(open)-1].note(name, token)
		key = nil
		switch token[0] {
		case ':': // the last string was a key
			key, r.texts = last, r.texts[:len(r.texts)-1]
		case '"':
			if last = token; !structural(name, token) {
				r.texts = append(r.texts, uint32(at))
			}
		case '{', '[':
			open = append(open, container{texts: len(r.texts), pictures: r.pictures})
		case '}', ']':
			r.close(open[len(open)-1])
			open = open[:len(open)-1]
		}
		if len(r.texts) > agent.MaxPieces {
			return response{}, agent.ErrTooManyPieces
		}
	}
	return r, nil
}

// note reads the first token of a member. Of a repeated key, the last counts.
func (c *container) note(key string, token rawjson.Value) {
	switch key {
	case "type":
		c.media = slices.Contains([]string{"image", "audio", "pdf"}, token.Text())
	case "image_data": // a notebook's
		c.plot = !token.IsNull()
	case "isImage":
		c.printed = token.IsTrue()
	}
}

// close takes back what was found inside a picture, since its type may come after its data.
func (r *response) close(c container) {
	switch {
	case c.media || c.plot:
		r.texts, r.pictures = r.texts[:c.texts], c.pictures+1
	case c.printed:
		r.pictures++
	}
}

// structural reports whether a value is part of a response's shape.
func structural(key string, value rawjson.Value) bool {
	return (key == "type" || key == "status" || key == "mode" || key == "cellType") && isKeyword(value.Text())
}

func isKeyword(word string) bool {
	return word != "" && len(word) <= 24 && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz_") == ""
}

func (r response) token(i int) rawjson.Value {
	token, _ := rawjson.Cut(r.data[r.texts[i]:])
	return token
}

func (r response) read() []string {
	texts := slices.Grow([]string(nil), len(r.texts))
	for i := range r.texts {
		texts = append(texts, r.token(i).Text())
	}
	return texts
}

// with returns the response with other texts in place of those that were read.
func (r response) with(read, texts []string) rawjson.Value {
	patch := rawjson.Patch{Of: r.data}
	for i, at := range r.texts {
		if texts[i] != read[i] {
			patch.Replace(int(at), r.token(i), strings.ToValidUTF8(texts[i], "\uFFFD"))
		}
	}
	return patch.Value()
}
