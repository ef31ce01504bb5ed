package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// This file has the blocks that are drawn. Their places are in percent of the figure,
// so that it fits any width while its text keeps its size.

// Stats is some figures side by side.
type Stats []Stat

// A Stat is one figure, and a remark on it.
type Stat struct {
	Label       string
	Value, Note Span
}

// Row is blocks that stand side by side where there is room.
type Row []Block

// A Card groups the blocks about one thing.
type Card struct {
	Title  Line
	Blocks []Block
}

// With returns the card with further blocks.
func (c Card) With(blocks ...Block) Card {
	c.Blocks = slices.Concat(c.Blocks, blocks)
	return c
}

// A Fold is a text that is shown on demand.
type Fold struct {
	Summary, Text string
	IsOpen        bool
}

// A Strip is results in a row, oldest first. Each is one sign.
type Strip struct {
	Name  string
	Marks []Mark
}

// A Mark is a sign, and what it says in words.
type Mark struct {
	Span
	// Group is shown once under the marks in a row that share it.
	Title, Group string
}

// Groups divides the marks.
func (s Strip) Groups() (groups [][]Mark) {
	for i, mark := range s.Marks {
		if i == 0 || mark.Group != s.Marks[i-1].Group {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], mark)
	}
	return groups
}

// A Chart is one figure over time.
type Chart struct {
	Title  string
	Points []Point
	// Format words a value. Most, if it is not 0, is the highest possible, and the scale then need not start at 0.
	Format func(float64) string
	Most   float64
}

// A Point is one value of a Chart. One that IsBad has another shape.
type Point struct {
	When  string
	Value float64
	IsBad bool
}

type plot struct {
	Low, High, First, Last, Latest string
	Points                         []placedPoint
}

type placedPoint struct {
	Point
	Label, X, Y, FromX, FromY string
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// Plot places the points, of which there must be some.
func (c Chart) Plot() plot {
	low, high := c.Most, 0.0
	for _, p := range c.Points {
		low, high = min(low, p.Value), max(high, p.Value)
	}
	if c.Most > 0 {
		low, high = max(0, min(5*math.Floor(low/5), c.Most-5)), c.Most
	}
	last := c.Points[len(c.Points)-1]
	out := plot{Low: c.Format(low), High: c.Format(high), First: c.Points[0].When, Last: last.When, Latest: c.Format(last.Value)}
	if c.Most == 0 {
		out.Low = "0"
	}
	for i, p := range c.Points {
		at := placedPoint{Point: p, Label: p.When + ": " + c.Format(p.Value), X: percent(0.5), Y: percent(1 - (p.Value-low)/max(high-low, 1e-9))}
		if len(c.Points) > 1 {
			at.X = percent(float64(i) / float64(len(c.Points)-1))
		}
		if i > 0 {
			at.FromX, at.FromY = out.Points[i-1].X, out.Points[i-1].Y
		}
		out.Points = append(out.Points, at)
	}
	return out
}

// A Treemap shows sizes as areas. A table beside it must say the same.
type Treemap struct {
	Name  string
	Tiles []Tile
}

// A Tile is one area. Level is from 0 to 3, and Note says it in words.
type Tile struct {
	Label, Note, Title, Href string
	Size                     float64
	Level                    int
}

type placedTile struct {
	Tile
	X, Y, Width, Height string
}

// aspect is the width of a treemap over its height, on most screens.
const aspect = 1.8

// Placed halves the tiles by their size again and again, each time across the longer side.
func (t Treemap) Placed() (placed []placedTile) {
	var split func(tiles []Tile, x, y, width, height float64)
	split = func(tiles []Tile, x, y, width, height float64) {
		if len(tiles) == 1 {
			placed = append(placed, placedTile{tiles[0], percent(x), percent(y), percent(width), percent(height)})
			return
		}
		total, part, at := 0.0, tiles[0].Size, 1
		for _, tile := range tiles {
			total += tile.Size
		}
		for ; at < len(tiles)-1 && part+tiles[at].Size/2 < total/2; at++ {
			part += tiles[at].Size
		}
		// Labels are wide, so tiles had better be.
		if share := part / total; width*aspect > 2*height {
			split(tiles[:at], x, y, width*share, height)
			split(tiles[at:], x+width*share, y, width*(1-share), height)
		} else {
			split(tiles[:at], x, y, width, height*share)
			split(tiles[at:], x, y+height*share, width, height*(1-share))
		}
	}
	if tiles := slices.DeleteFunc(slices.Clone(t.Tiles), func(t Tile) bool { return t.Size <= 0 }); len(tiles) > 0 {
		split(tiles, 0, 0, 1, 1)
	}
	return placed
}

// A Graph draws paths from left to right. Nodes of one text in one column are one. A table beside it must say the same.
type Graph struct {
	Name  string
	Heads [3]string
	// Paths may have a middle with no text.
	Paths [][3]Span
}

type drawing struct {
	Width, Height int
	Nodes         []placedNode
	Edges         []string
}

type placedNode struct {
	Span
	Label        string
	X, Y, Column int
}

// The sizes of a Graph, in pixels, and the characters that a node holds.
const (
	nodeWidth, nodeHeight = 310, 28
	columnStep, rowStep   = 400, 36
	nodeLetters           = 38
)

// Drawing places the nodes, each at the height of the first path through it.
func (g Graph) Drawing() drawing {
	paths := slices.Clone(g.Paths)
	rank := map[string]int{}
	for i, path := range slices.Backward(paths) {
		rank[path[0].Text], rank[path[0].Text+"\x00"+path[1].Text] = i, i
	}
	slices.SortStableFunc(paths, func(a, b [3]Span) int {
		return cmp.Or(rank[a[0].Text]-rank[b[0].Text], rank[a[0].Text+"\x00"+a[1].Text]-rank[b[0].Text+"\x00"+b[1].Text])
	})
	d, seen := drawing{Width: 2*columnStep + nodeWidth + 2, Height: rowStep * (len(paths) + 1)}, map[placedKey]placedNode{}
	for row, path := range paths {
		var from *placedNode
		for column, span := range path {
			if span.Text == "" {
				continue
			}
			node, ok := seen[placedKey{column, span.Text}]
			if letters := []rune(span.Text); !ok {
				if node = (placedNode{span, span.Text, 1 + column*columnStep, rowStep * (row + 1), column}); len(letters) > nodeLetters {
					node.Label = "…" + string(letters[len(letters)-nodeLetters+1:])
				}
				seen[placedKey{column, span.Text}], d.Nodes = node, append(d.Nodes, node)
			}
			if from != nil {
				x, y, toY := from.X+nodeWidth, from.Y+nodeHeight/2, node.Y+nodeHeight/2
				bend := x + columnStep - nodeWidth
				d.Edges = append(d.Edges, fmt.Sprintf("M%d %dC%d %d %d %d %d %dH%d", x, y, (x+bend)/2, y, (x+bend)/2, toY, bend, toY, node.X))
			}
			from = &node
		}
	}
	d.Edges = slices.Compact(slices.Sorted(slices.Values(d.Edges)))
	return d
}

type placedKey struct {
	column int
	text   string
}

func (Stats) Kind() string   { return "stats" }
func (Row) Kind() string     { return "row" }
func (Card) Kind() string    { return "card" }
func (Fold) Kind() string    { return "fold" }
func (Strip) Kind() string   { return "strip" }
func (Chart) Kind() string   { return "chart" }
func (Treemap) Kind() string { return "treemap" }
func (Graph) Kind() string   { return "graph" }
