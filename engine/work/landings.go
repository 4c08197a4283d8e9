package work

// Landings puts workers' commits on their base.
type Landings struct{}
