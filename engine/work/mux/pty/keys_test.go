package pty

import "testing"

func TestCtrlQIsFoundInEverySpelling(t *testing.T) {
	for keys, leaves := range map[string]bool{
		"\x11":                    true,
		"\x1b[113;5u":             true,
		"\x1b[113;5:1u":           true,
		"\x1b[113;133u":           true, // with num lock
		"\x1b[1081::113;5u":       true, // on a Russian layout
		"\x1b[27;5;113~":          true,
		"\x1b[200~a\x1b[201~\x11": true,

		"q":                                 false,
		"\x1b":                              false,
		"\x1b[":                             false,
		"\x1b[A":                            false,
		"\x1b[113u":                         false,
		"\x1b[113;3u":                       false,
		"\x1b[113;5:3u":                     false, // a release
		"\x1b[97::113;5u":                   false, // ctrl+a on a French layout
		"\x1b[27;5;13~":                     false,
		"\x1b[200~\x11\x1b[113;5u\x1b[201~": false,
	} {
		for i := range len(keys) {
			var f keyFilter
			first, _ := f.filter([]byte(keys[:i]))
			second, left := f.filter([]byte(keys[i:]))
			if passed := string(first) + string(second); left != leaves || !leaves && passed != keys {
				t.Errorf("%q divided at %d: passed %q, left %v", keys, i, passed, left)
			}
		}
	}
}
