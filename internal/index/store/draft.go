package store

import (
	"winnow/internal/bulk"
	"winnow/internal/index/link"
	"winnow/internal/parallel"
)

// A Draft gathers the nodes of a whole tree, and is a Graph once it is finished.
// It keeps nothing that it is given, so that the nodes of a large tree are never all in memory.
type Draft struct {
	// slots finds keys by open addressing. It has the keys too, which saves a cache miss for each edge.
	slots []slot
	nodes chunks[draftNode]
	text  []byte
	edges chunks[[2]ID]
	// These are set by Finish.
	out, in neighbours
}

type slot struct {
	// The halves of a key leave no padding.
	high, low uint32
	// id is an ID plus one.
	id ID
}

type draftNode struct {
	key link.Key
	// A node that belongs to a file has a label that starts at start-1.
	start, length uint32
}

// chunks is a list that grows without copying.
type chunks[T any] struct {
	parts  []*[chunkSize]T
	length int
}

const chunkSize = 1 << 13

func (c *chunks[T]) at(i int) *T { return &c.parts[i/chunkSize][i%chunkSize] }

func (c *chunks[T]) add(value T) {
	if c.length%chunkSize == 0 {
		c.parts = append(c.parts, new([chunkSize]T))
	}
	c.length++
	*c.at(c.length - 1) = value
}

// NewDraft returns a draft with room for about so many nodes.
func NewDraft(nodes int) *Draft { return &Draft{slots: bulk.Make[slot](max(64, 2*nodes))} }

// Add adds a node of an entry's file. If two keys collide, the first node takes the edges of both.
func (d *Draft) Add(entry *Entry, node *link.Node) {
	id := d.id(node.Key)
	if n := d.nodes.at(int(id)); n.start == 0 {
		n.start, n.length = uint32(len(d.text)+1), uint32(len(node.Label))
		d.text, entry.Nodes = append(d.text, node.Label...), append(entry.Nodes, id)
	}
	for _, key := range node.To {
		d.edges.add([2]ID{id, d.id(key)})
	}
	for _, key := range node.From {
		d.edges.add([2]ID{d.id(key), id})
	}
}

func (d *Draft) slot(key link.Key) *slot {
	for at := firstSlot(key, len(d.slots)); ; {
		if s := &d.slots[at]; s.id == 0 || s.low == uint32(key) && s.high == uint32(key>>32) {
			return s
		}
		if at++; at == len(d.slots) {
			at = 0
		}
	}
}

// id returns the node that has a key, adding it if it is new.
func (d *Draft) id(key link.Key) ID {
	s := d.slot(key)
	if s.id != 0 {
		return s.id - 1
	}
	d.nodes.add(draftNode{key: key})
	*s = slot{uint32(key >> 32), uint32(key), ID(d.nodes.length)}
	if old := d.slots; 4*d.nodes.length > 3*len(old) {
		d.slots = bulk.Make[slot](2 * len(old))
		for _, s := range old {
			if s.id != 0 {
				*d.slot(link.Key(s.high)<<32 | link.Key(s.low)) = s
			}
		}
	}
	return ID(d.nodes.length - 1)
}

// neighbours holds those of node i in ends[starts[i]:starts[i+1]].
type neighbours struct {
	starts []uint32
	ends   []ID
}

// Finish ends the adding of nodes.
func (d *Draft) Finish() {
	d.slots = nil
	parallel.Do(func() { d.out = d.groupBy(0) }, func() { d.in = d.groupBy(1) })
	d.edges = chunks[[2]ID]{}
}

// groupBy sorts the edges by one of their sides.
func (d *Draft) groupBy(side int) neighbours {
	starts, ends := bulk.Make[uint32](d.Len()+2), bulk.Make[ID](d.edges.length)
	for i := range ends {
		starts[d.edges.at(i)[side]+2]++
	}
	for i := 2; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	for i := range ends {
		edge := d.edges.at(i)
		ends[starts[edge[side]+1]] = edge[1-side]
		starts[edge[side]+1]++
	}
	return neighbours{starts, ends}
}

// Len implements Graph.
func (d *Draft) Len() int { return d.nodes.length }

// Edges implements Graph.
func (d *Draft) Edges() int { return len(d.out.ends) }

// Key implements Graph.
func (d *Draft) Key(id ID) link.Key { return d.nodes.at(int(id)).key }

// AppendOut implements Graph.
func (d *Draft) AppendOut(list []ID, id ID) []ID {
	return append(list, d.out.ends[d.out.starts[id]:d.out.starts[id+1]]...)
}

// AppendIn implements Graph.
func (d *Draft) AppendIn(list []ID, id ID) []ID {
	return append(list, d.in.ends[d.in.starts[id]:d.in.starts[id+1]]...)
}

// CountOut implements Graph.
func (d *Draft) CountOut(id ID) int { return int(d.out.starts[id+1] - d.out.starts[id]) }

// CountIn implements Graph.
func (d *Draft) CountIn(id ID) int { return int(d.in.starts[id+1] - d.in.starts[id]) }

// Labels implements Graph.
func (d *Draft) Labels() func(ID) []byte {
	return func(id ID) []byte {
		n := d.nodes.at(int(id))
		return d.text[n.start-1:][:n.length]
	}
}
