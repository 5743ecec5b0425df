package records

import (
	"errors"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// A parquetNode is a field of the schema. Parquet stores only the leaves, each value with
// two levels: how much of its path is not null, and at which list of that path it is a new element.
type parquetNode struct {
	*parquet.Column
	rows     *parquetRows
	leaves   []*parquetLeaf // all those within it
	children []*parquetNode
	keys     []string
	isEntry  bool // it is the repeated group that Parquet puts round each element of a list
}

func (p *parquetRows) newNode(file *parquet.File, column *parquet.Column, feature feature) *parquetNode {
	n, first := &parquetNode{Column: column, rows: p}, len(p.leaves)
	if column.Leaf() {
		leaf := &parquetLeaf{reader: p.reader, convert: withClassNames(converterOf(column.Type()), feature.classNames())}
		for _, group := range file.RowGroups() {
			leaf.chunks = append(leaf.chunks, group.ColumnChunks()[column.Index()])
		}
		p.leaves = append(p.leaves, leaf)
	}
	for _, child := range column.Columns() {
		n.children, n.keys = append(n.children, p.newNode(file, child, feature.member(child.Name()))), append(n.keys, child.Name())
	}
	if n.is("LIST") { // older writers repeat the element itself, under one of these names
		entry := n.children[0]
		entry.isEntry = len(entry.children) == 1 && entry.Name() != "array" && entry.Name() != n.Name()+"_tuple"
	}
	n.leaves = p.leaves[first:]
	return n
}

// is reports whether the node is a group of one repeated field, with the given annotation.
func (n *parquetNode) is(annotation string) bool {
	return len(n.children) == 1 && n.children[0].Repeated() && n.Type().String() == annotation
}

// read returns the field's next value, which is a list if the field is repeated.
func (n *parquetNode) read() Value {
	if len(n.leaves) == 0 {
		return Value{Kind: Null}
	}
	if first, _ := n.leaves[0].peek(); first.DefinitionLevel() < n.MaxDefinitionLevel() {
		for _, leaf := range n.leaves {
			leaf.take()
		}
		n.rows.count(0)
		if n.Repeated() {
			return Value{Kind: List}
		}
		return Value{Kind: Null}
	}
	if !n.Repeated() {
		return n.readOne()
	}
	list := Value{Kind: List}
	for more := true; more && n.rows.reader.err == nil; {
		list.Items = append(list.Items, n.readOne())
		next, _ := n.leaves[0].peek()
		more = next.RepetitionLevel() >= n.MaxRepetitionLevel()
	}
	return list
}

// readOne reads a value that is not null.
func (n *parquetNode) readOne() Value {
	switch {
	case n.children == nil:
		v := n.leaves[0].convert(n.leaves[0].take())
		n.rows.count(len(v.Text))
		return v
	case n.isEntry, n.is("LIST"):
		return n.children[0].read()
	case n.is("MAP") && len(n.children[0].children) == 2:
		object := Value{Kind: Object}
		for _, pair := range n.children[0].read().Items {
			object.Keys, object.Items = append(object.Keys, pair.Items[0].Text), append(object.Items, pair.Items[1])
		}
		return object
	}
	n.rows.count(0)
	object := Value{Kind: Object, Keys: slices.Clip(n.keys), Items: make([]Value, len(n.children))}
	for i, child := range n.children {
		object.Items[i] = child.read()
	}
	return object
}

// A parquetLeaf reads the values of one stored column, a page at a time.
type parquetLeaf struct {
	reader  *Reader
	convert func(parquet.Value) Value

	chunks []parquet.ColumnChunk // those not begun
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	buffer [64]parquet.Value
	ahead  []parquet.Value
}

// peek returns the next value, if there is one.
func (l *parquetLeaf) peek() (v parquet.Value, more bool) {
	for len(l.ahead) == 0 {
		if l.reader.err != nil || l.pages == nil && len(l.chunks) == 0 {
			return parquet.Value{}, false
		}
		if err := l.advance(); err != nil {
			l.reader.failDamaged(err)
		}
	}
	return l.ahead[0], true
}

// take returns the next value, whose bytes are valid until the next peek.
func (l *parquetLeaf) take() parquet.Value {
	v, more := l.peek()
	if !more {
		l.reader.failDamaged(errUnevenColumns)
		return v
	}
	l.ahead = l.ahead[1:]
	return v
}

// advance takes one step towards more values: it begins a chunk, begins a page or reads from the page.
func (l *parquetLeaf) advance() (err error) {
	switch {
	case l.pages == nil:
		l.pages, l.chunks = l.chunks[0].Pages(), l.chunks[1:]
	case l.values == nil:
		parquet.Release(l.page)
		l.page, err = l.pages.ReadPage()
		if errors.Is(err, io.EOF) {
			l.pages, err = nil, l.pages.Close()
		} else if err == nil {
			l.values = l.page.Values()
		}
	default:
		var n int
		n, err = l.values.ReadValues(l.buffer[:])
		l.ahead = l.buffer[:n]
		if errors.Is(err, io.EOF) || err == nil && n == 0 {
			l.values, err = nil, nil
		}
	}
	return err
}
