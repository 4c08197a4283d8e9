package ram

// systemLevel has no answer, since Linux gives it in files.
func systemLevel() (Level, bool) { return Level{}, false }
