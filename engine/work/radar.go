package work

// Radar foresees conflicts between workers, and with their base.
type Radar struct{}
