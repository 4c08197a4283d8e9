package radar

// memory holds what git has said of one repository, by the hashes that it was asked about.
type memory struct {
	// newest is the commit that has all of a base's tips.
	newest  memo[string, string]
	paths   memo[[2]string, paths]
	commits memo[[3]string, string]
	carried memo[[2]string, version]
	// merges holds the files that conflict, which is none for a clean merge.
	merges memo[[2]string, []string]
}

// age forgets all that has not been used since the last call.
func (m *memory) age() {
	m.newest.age()
	m.paths.age()
	m.commits.age()
	m.carried.age()
	m.merges.age()
}

// forgetObjects forgets the commits that the radar has made, since a prune may have deleted them.
func (m *memory) forgetObjects() { *m = memory{paths: m.paths, merges: m.merges} }

// memo remembers values for as long as they are used. The zero value is empty.
type memo[K comparable, V any] struct{ fresh, stale map[K]V }

func (m *memo[K, V]) age() { m.fresh, m.stale = nil, m.fresh }

func (m *memo[K, V]) put(key K, value V) {
	if m.fresh == nil {
		m.fresh = map[K]V{}
	}
	m.fresh[key] = value
}

func (m *memo[K, V]) find(key K) (value V, found bool) {
	if value, found = m.fresh[key]; !found {
		if value, found = m.stale[key]; found {
			m.put(key, value)
		}
	}
	return value, found
}

// get works a value out unless it is remembered. An error is not remembered.
func (m *memo[K, V]) get(key K, work func() (V, error)) (V, error) {
	if value, found := m.find(key); found {
		return value, nil
	}
	value, err := work()
	if err == nil {
		m.put(key, value)
	}
	return value, err
}
