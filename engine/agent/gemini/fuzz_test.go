package gemini

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"jig/engine/agent/settings"
)

func FuzzChangingOneSettingLeavesTheOthers(f *testing.F) {
	f.Add([]byte("{ // a\n \"hooks\": {}, /* b */ \"url\": \"http://\\\"\"\n}"))
	f.Add([]byte(`{"a":[1,{"hooks":2}] , "hooks":null}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		read := func(data []byte) (all map[string]any) {
			_ = json.Unmarshal(blankComments(data), &all)
			return all
		}
		want := read(data)
		if want == nil {
			return
		}
		if object, err := settings.Parse(blankComments(data)); err != nil || !reflect.DeepEqual(read(object.Bytes()), want) {
			t.Errorf("it is rewritten as %s: %v", object.Bytes(), err)
		}
		for _, value := range [][]byte{[]byte("true"), nil} {
			if _, has := read(data)["hooks"]; value == nil && !has {
				continue
			}
			edited, err := splice(data, "hooks", value)
			if want["hooks"] = true; value == nil {
				delete(want, "hooks")
			}
			if err == nil && !reflect.DeepEqual(read(edited), want) {
				t.Errorf("with %q it becomes %q", value, bytes.TrimSpace(edited))
			}
		}
	})
}
