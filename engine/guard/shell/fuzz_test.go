package shell

import "testing"

func FuzzNoTextHidesAWriteInSQL(f *testing.F) {
	f.Add("select 'a;''b', $$c$$ /* d */ from \"e\" -- f\n\\dt\n")
	f.Fuzz(func(t *testing.T, text string) {
		if sql := "delete from orders;" + text; isReadOnlySQL(sql) {
			t.Errorf("%q only reads", sql)
		}
		// After text that only reads, no quote or comment is left open.
		if sql := text + "\n;\ndelete from orders"; isReadOnlySQL(text) && isReadOnlySQL(sql) {
			t.Errorf("%q only reads", sql)
		}
	})
}
