package admission

import "testing"

func TestAMessageThatEndsInAQuestionIsKnown(t *testing.T) {
	for message, want := range map[string]bool{
		"Done.\n\nShall I push it?":                            true,
		"**Which one do you want?** Both work.":                true,
		"Which store?\n\n1. Redis\n2. Postgres":                true,
		"Which store?\n\n- Redis, if it fits\n\n- Postgres\n":  true,
		"Voulez-vous continuer ?":                              true,
		"続けますか？":                                               true,
		"":                                                     false,
		"Why did it fail? A stale lock.\n\nIt passes now.":     false,
		"See https://example.com/a?b=c for more.":              false,
		"It now returns `user?.name` and `ok?` is gone.":       false,
		"The query is:\n\n```sql\nSELECT 1 WHERE a = b? \n```": false,
	} {
		if got := endsInQuestion(message); got != want {
			t.Errorf("%q: got %t", message, got)
		}
	}
}
