package store

// allocate does nothing: APFS copies on write, so it can promise no room.
func allocate(int, int64, int64) {}
