package engine

import (
	"sync"
)

// kept holds clients by the settings that they were made with. They remember
// logins, rate limits and what has not changed, so they must outlast a tick.
type kept struct{ clients sync.Map }

func keep[T any](k *kept, key any, build func() T) T {
	client, ok := k.clients.Load(key)
	if !ok {
		client, _ = k.clients.LoadOrStore(key, build())
	}
	return client.(T)
}
