package store_test

import (
	"encoding/json"
	"math"
	"math/rand"
	"reflect"
	"testing"
	"time"

	"jig/engine/guard/permit"
	"jig/engine/sys/store"
	"jig/models"
)

func sameAsMarshal(t *testing.T, value any) {
	t.Helper()
	want, wantErr := json.Marshal(value)
	got, err := store.Line(value)
	if (err == nil) != (wantErr == nil) || err == nil && string(got) != string(want)+"\n" {
		t.Fatalf("%T:\ngot  %s (%v)\nwant %s (%v)", value, got, err, want, wantErr)
	}
}

// fill sets about two thirds of the fields in v, at any depth.
func fill(r *rand.Rand, v reflect.Value) {
	texts := []string{"go test", "a{", `"\`, "<a> & b", "é\u2028", "\x00\x7f\xff", "two\nlines"}
	switch {
	case r.Intn(3) == 0 || !v.CanSet():
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(r.Int63n(1<<32), r.Int63n(1e9)).In(time.FixedZone("", 1800*r.Intn(9)))))
	case v.CanInt():
		v.SetInt(r.Int63n(200) - 100)
	case v.CanFloat():
		v.SetFloat(r.NormFloat64())
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString(texts[r.Intn(len(texts))])
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, v.Elem())
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), r.Intn(3), 2))
		for _, item := range v.Seq2() {
			fill(r, item)
		}
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			fill(r, field)
		}
	}
}

func TestALineOfEachLogIsWhatMarshalWrites(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	for _, zero := range []any{models.Event{}, models.Record{}, models.Grant{}, models.Notification{}, permit.Permit{}} {
		for range 500 {
			value := reflect.New(reflect.TypeOf(zero))
			fill(r, value.Elem())
			sameAsMarshal(t, value.Interface())
			sameAsMarshal(t, value.Elem().Interface())
		}
	}
}

type shout string

func (s *shout) MarshalText() ([]byte, error) { return []byte(*s + "!"), nil }

func TestALineLeavesWhatIsNotPlainToMarshal(t *testing.T) {
	type tagged struct {
		First  int `json:"first"`
		Quoted int `json:"quoted,string"`
		Hidden int `json:"-"`
	}
	type custom struct {
		Shout  shout           `json:"shout"`
		Raw    json.RawMessage `json:"raw"`
		Number json.Number     `json:"number"`
		Any    any             `json:"any"`
	}
	full := custom{"a", json.RawMessage(`{ "b": 1 }`), "1.5", models.RecallFacts(2)}
	for _, value := range []any{
		nil, (*tagged)(nil), tagged{1, 2, 3}, struct{ Untagged, unexported int }{1, 2}, struct{}{},
		custom{}, full, &full, custom{Any: math.NaN()}, models.Event{Time: time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC)},
	} {
		sameAsMarshal(t, value)
	}
}
