package pty

import (
	"slices"
	"testing"

	"jig/engine/sys/testkit"
	"jig/engine/work/mux"
)

func TestAVersion1LastScreenIsShown(t *testing.T) {
	ended := terminal{testkit.Dir(t), mux.NewToken()}
	testkit.Write(t, ended.exitFile(), testkit.Read(t, "testdata/remains-v1.json"))
	if got, err := ended.screen(t.Context()); err != nil || !got.Dead || got.Cols != 80 || !slices.Equal(got.Lines, []string{"all done"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}
