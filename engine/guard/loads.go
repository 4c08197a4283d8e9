package guard

import "jig/models"

// Loads measures each worker's processes, for the pane that also shows the Day.
func (c *Calls) Loads() (map[string]models.Load, error) { return c.Workers.Manager.Loads() }
