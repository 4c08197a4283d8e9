package claude

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jig/engine/sys/rawjson"
	"jig/engine/sys/testkit"
)

func anyResponse(r *rand.Rand, depth int) string {
	pick := func(choices string) string { all := strings.Fields(choices); return all[r.IntN(len(all))] }
	kind := r.IntN(5)
	if depth == 0 || kind < 2 {
		return pick(`"image" "im\u0061ge" "pdf" "audio" "text" "Text" "type" "a:\"b\"" "" 1 true false null`)
	}
	var members []string
	for range r.IntN(4) {
		member := anyResponse(r, depth-1)
		if kind > 2 {
			member = pick(`"type" "t\u0079pe" "status" "mode" "image_data" "isImage" "text" "file"`) + " : " + member
		}
		// A tree keeps one value of a repeated key.
		if kind == 2 || !slices.ContainsFunc(members, func(other string) bool { return keyOf(other) == keyOf(member) }) {
			members = append(members, member)
		}
	}
	if kind == 2 {
		return "[" + strings.Join(members, ",") + "]"
	}
	return "{" + strings.Join(members, ",") + "}"
}

func keyOf(member string) string {
	key, _ := rawjson.Cut([]byte(member))
	return key.Text()
}

// markTexts says on a decoded tree what readResponse says on bytes.
func markTexts(node any, pictures *int) any {
	switch node := node.(type) {
	case string:
		return node + "!"
	case []any:
		for i, item := range node {
			node[i] = markTexts(item, pictures)
		}
	case map[string]any:
		if kind := node["type"]; kind == "image" || kind == "audio" || kind == "pdf" || node["image_data"] != nil {
			*pictures++
			return node
		}
		if node["isImage"] == true {
			*pictures++
		}
		for key, value := range node {
			if word, _ := value.(string); !isKeyword(word) || key != "type" && key != "status" && key != "mode" {
				node[key] = markTexts(value, pictures)
			}
		}
	}
	return node
}

func TestOnePassFindsTheTextsAndPicturesThatATreeHas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		data := rawjson.Value(anyResponse(random, 4))
		r, err := readResponse(data)
		testkit.Must(t, err)
		marked := r.read()
		for i := range marked {
			marked[i] += "!"
		}
		var got, tree any
		testkit.Must(t, json.Unmarshal(r.with(r.read(), marked), &got))
		testkit.Must(t, json.Unmarshal(data, &tree))
		pictures := 0
		if want := markTexts(tree, &pictures); !reflect.DeepEqual(got, want) || r.pictures != pictures {
			t.Fatalf("%s: got %v with %d pictures, want %v with %d", data, got, r.pictures, want, pictures)
		}
	}
}
