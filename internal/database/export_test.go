package database

// Sleep waits, unless the context ends first.
var Sleep = sleep

// Waiting counts the writes in a key's open group.
func (c *GroupCommit[Key, In, Out]) Waiting(key Key) int {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if g := c.open[key]; g != nil {
		return len(g.inputs)
	}
	return 0
}
