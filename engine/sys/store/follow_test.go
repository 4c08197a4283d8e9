package store_test

import (
	"os"
	"testing"

	"jig/engine/sys/store"
	"jig/engine/sys/testkit"
	"jig/models"
)

func TestMovesOfFormatOneLeadToTheLastPlace(t *testing.T) {
	dirs := store.Dirs{State: testkit.Dir(t)}
	testkit.Must(t, os.CopyFS(dirs.State, os.DirFS("testdata/v1")))
	now := dirs.Follow(models.Repo{GitDir: "/src/shop/.git", Checkout: "/src/shop", Name: "shop"})
	testkit.Equal(t, "the checkout", now.Checkout, "/src/store")
	testkit.Equal(t, "the old place is known", dirs.HeldRepository("/src/shop/api"), true)
	testkit.Equal(t, "another place is known", dirs.HeldRepository("/src/shopping"), false)
}
