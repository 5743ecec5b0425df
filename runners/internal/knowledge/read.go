package knowledge

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/textfile"
	"github.com/claimgrid/claimgrid/settings"
)

// maxLine is the most bytes in a line.
const maxLine = 16 << 20

// Files are a graph in the layout of Wikidata5M: lines of cells, parted by tabs.
type Files struct {
	Triples   settings.Source // a head, a relation and a tail, as ids
	Aliases   settings.Source // an entity's id, then its aliases, of which the first is its name
	Relations settings.Source // likewise; may be left out, and ids are then the names
}

// Read streams a graph's files, and keeps them as numbers.
func Read(ctx context.Context, files Files) (*Graph, error) {
	g := new(Graph)
	entities, relations := numbering{}, numbering{}
	err := scan(ctx, files.Triples, func(cells []string) error {
		switch {
		case len(cells) != 3 || slices.Contains(cells, ""):
			return fmt.Errorf("want a head, a relation and a tail, parted by tabs, and found %.60q", strings.Join(cells, "\t"))
		case len(g.triples) == math.MaxInt32/2:
			return errors.New("there are over a billion triples, which is the limit")
		}
		head, relation := entities.of(cells[0], &g.entities), relations.of(cells[1], &g.relations)
		g.triples = append(g.triples, triple{head, relation, entities.of(cells[2], &g.entities)})
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(g.triples) == 0 {
		return nil, fault.Inputf("%s has no triples", files.Triples.Name)
	}
	g.out = newAdjacency(len(g.entities), g.triples, func(t triple) int32 { return t.head })
	g.in = newAdjacency(len(g.entities), g.triples, func(t triple) int32 { return t.tail })

	err = g.name(ctx, files.Aliases, "entity", entities, g.entities, func(entity int32, text string) {
		h := noWords
		for word := range words(text) {
			h = h.with(word)
		}
		g.aliases = append(g.aliases, alias{h, entity})
	})
	if err == nil && files.Relations.Path != "" {
		err = g.name(ctx, files.Relations, "relation", relations, g.relations, func(int32, string) {})
	}
	if err != nil {
		return nil, err
	}
	g.settleAliases()
	return g, nil
}

// A numbering gives each id a number, in the order of first sight.
type numbering map[string]int32

// of returns an id's number, and lists a new id in names.
func (n numbering) of(id string, names *[]string) int32 {
	number, known := n[id]
	if !known {
		id = strings.Clone(id) // or its whole line would be kept
		number = int32(len(n))
		n[id] = number
		*names = append(*names, id)
	}
	return number
}

// name reads a file of aliases. It puts the first of each id in names, and hands all to add.
func (g *Graph) name(
	ctx context.Context, source settings.Source, kind string, ids numbering, names []string, add func(int32, string),
) error {
	named, count, unused, stray := make([]bool, len(names)), 0, 0, ""
	err := scan(ctx, source, func(cells []string) error {
		number, known := ids[cells[0]]
		if !known {
			unused++
			if unused == 1 {
				stray = cells[0]
			}
			return nil
		}
		for _, text := range cells[1:] {
			if text == "" {
				continue
			}
			add(number, text)
			if !named[number] {
				named[number], names[number], count = true, strings.Clone(text), count+1
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case count == 0:
		return fault.Inputf("%s names no %s of the triples: want lines of an id such as %.40q and then its aliases, parted by tabs",
			source.Name, kind, names[0])
	case unused > 0:
		g.Warnings = append(g.Warnings, fmt.Sprintf("%s: %d of its lines go unused, since no triple has their %s; the first begins %.40q",
			source.Name, unused, kind, stray))
	}
	if count < len(names) {
		g.Warnings = append(g.Warnings, fmt.Sprintf("%s has no alias for %d of the %d %s ids in the triples, such as %.40q",
			source.Name, len(names)-count, len(names), kind, names[slices.Index(named, false)]))
	}
	return nil
}

// scan calls row with the cells of each line that has any, less the space and quotes around them.
func scan(ctx context.Context, source settings.Source, row func(cells []string) error) error {
	file, err := textfile.Open(source.Name, source.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 1<<16), maxLine)
	var cells []string
	line := 1
	for ; lines.Scan() && lines.Err() == nil; line++ {
		if line%4096 == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		cells = cells[:0]
		for cell := range strings.SplitSeq(lines.Text(), "\t") {
			cell = bare(cell)
			if cell != "" || len(cells) > 0 {
				cells = append(cells, cell)
			}
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) == 0 {
			continue
		}
		if err := row(cells); err != nil {
			return fault.Inputf("%s, line %d: %w", file.Name, line, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fault.Inputf("%s, line %d: the line is longer than %d MiB, which is the limit", file.Name, line, maxLine>>20)
	}
	return cmp.Or(lines.Err(), source.CheckUnchanged())
}

func bare(cell string) string {
	cell = strings.TrimSpace(cell)
	if len(cell) >= 2 && cell[0] == '"' && cell[len(cell)-1] == '"' {
		return strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
	}
	return cell
}
