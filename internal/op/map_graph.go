package op

import (
	"context"
	"path/filepath"
	"slices"

	"winnow/internal/depmap"
	"winnow/internal/index"
)

// GraphArgs is the arguments of graph.
type GraphArgs struct {
	Path  string `json:"path" is:"positional" help:"a file or folder; with no PATH, the current change"`
	Depth int    `json:"depth" default:"1" range:"0.." help:"go N imports from the file or the change; 0 is all"`
	Ref   string `json:"ref" help:"compare with the merge base with REF"`
	Dot   bool   `json:"dot" help:"write Graphviz's DOT in place of Mermaid"`
	Limit int    `json:"limit" default:"50" help:"draw at most N nodes"`
}

// Graph is a diagram, as data and as text.
type Graph struct {
	// Format is "mermaid" or "dot".
	Format  string      `json:"format"`
	Diagram string      `json:"diagram"`
	Nodes   []GraphNode `json:"nodes"`
	Edges   []GraphEdge `json:"edges"`
	// MoreNodes and MoreEdges count what is not drawn.
	MoreNodes int `json:"more_nodes"`
	MoreEdges int `json:"more_edges"`
}

// A GraphNode is a file or, if it has Files, a folder.
type GraphNode struct {
	Path  string      `json:"path"`
	Files int         `json:"files,omitempty"`
	Role  depmap.Role `json:"role,omitempty"`
}

// A GraphEdge stands for Count imports. It is weak if none is a plain one.
type GraphEdge struct {
	Src   string `json:"src"`
	Dst   string `json:"dst"`
	Count int    `json:"count"`
	Weak  bool   `json:"weak,omitempty"`
}

func drawGraph(ctx context.Context, env *Env, args GraphArgs) (*Graph, error) {
	if args.Path != "" && args.Ref != "" {
		return nil, Misuse("--ref says which change to draw, so it takes no PATH; give one of them")
	}
	p, err := env.locate(ctx)
	if err != nil {
		return nil, err
	}
	sketch := p.sketchPath
	if args.Path == "" {
		sketch = p.sketchChange
	}
	d, err := sketch(ctx, args)
	if err != nil {
		return nil, err
	}
	graph := &Graph{Nodes: []GraphNode{}, Edges: []GraphEdge{}, MoreNodes: d.MoreNodes, MoreEdges: d.MoreLinks}
	for i := range d.Nodes {
		d.Nodes[i].Path = p.shown(d.Nodes[i].Path)
		graph.Nodes = append(graph.Nodes, GraphNode(d.Nodes[i]))
	}
	for _, link := range d.Links {
		graph.Edges = append(graph.Edges, GraphEdge{d.Nodes[link.From].Path, d.Nodes[link.To].Path, link.Count, link.Weak})
	}
	if graph.Format, graph.Diagram = "mermaid", d.Mermaid(); args.Dot {
		graph.Format, graph.Diagram = "dot", d.DOT()
	}
	if d.MoreNodes > 0 {
		p.Note("left out " + Plural(d.MoreNodes, "node") + "; raise --limit to draw more")
	}
	return graph, nil
}

func (p *project) sketchPath(ctx context.Context, args GraphArgs) (*depmap.Diagram, error) {
	dir, err := p.inProject(args.Path)
	if err != nil {
		return nil, err
	}
	if p.scoped = true; !isDir(filepath.Join(p.root, dir)) {
		ix, path, err := p.openAt(ctx, args.Path)
		if err != nil {
			return nil, err
		}
		return p.importMap(ix).Around(path, args.Depth, args.Limit), nil
	}
	ix, err := p.open(ctx, index.Auto, false)
	if err != nil {
		return nil, err
	}
	m := p.importMap(ix)
	paths := m.Files(ix.Tree().Real(dir))
	// A subfolder that is asked for by name is drawn even if the lists of paths leave it out.
	if scope := p.mapScope(); dir == p.scope {
		paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !scope.has(scope.roots, path) })
	}
	if len(paths) == 0 && dir == p.scope {
		p.Note("the project has no file of code in its map, so the diagram is empty")
		return &depmap.Diagram{}, nil
	} else if len(paths) == 0 {
		return nil, invalid("there is no file of code in %s; `winnow list-paths` shows the folders that have some", args.Path)
	}
	return m.Folder(paths, args.Limit), nil
}

func (p *project) sketchChange(ctx context.Context, args GraphArgs) (*depmap.Diagram, error) {
	if p.repo == nil {
		return nil, invalid("there is no change to draw, since %s is not in a git repository; give a file or a folder, as in `winnow graph .`", p.dir)
	}
	c, err := p.choose(ctx, ChangeArgs{Ref: args.Ref}, GafferArgs{})
	if err != nil {
		return nil, err
	}
	if c.base.Commit == "" {
		return nil, invalid("there is no base to compare with: %s", c.base.Hint)
	}
	if len(c.changes) == 0 {
		p.Note("nothing has changed, so the diagram is empty; give a file or a folder, as in `winnow graph .`")
	}
	var changed []string
	for _, change := range c.changes {
		changed = append(changed, change.Path)
	}
	var tests []depmap.Reach
	for _, row := range c.Rows() {
		tests = append(tests, depmap.Reach{Test: row.File, Source: row.Best.Source})
	}
	return p.importMap(c.ix).Change(changed, tests, args.Depth, args.Limit), nil
}
