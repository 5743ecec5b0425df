package argument

import (
	"cmp"
	"fmt"
	"html"
	"strings"

	"github.com/claimgrid/claimgrid/answers"
	"github.com/claimgrid/claimgrid/internal/printable"
)

// Lengths, in pixels. The premises stand in a column, and their edges run to
// the claim on their right.
const (
	margin       = 12
	premiseWidth = 420
	edgeWidth    = 90
	claimWidth   = 250
	claimLeft    = margin + premiseWidth + edgeWidth
	graphWidth   = claimLeft + claimWidth + margin

	gap, padding = 12, 10
	textSize     = 13
	lineHeight   = 18
)

// A look tells a relation by Okabe and Ito's colours and, for print in grey, by
// the head and the dashes of its edge.
type look struct {
	ink, fill    string
	partial, bar bool
}

var plain = look{ink: "#444444", fill: "#f4f4f4"}

func lookOf(relation string) look {
	switch relation {
	case Supports, PartiallySupports:
		return look{"#0072b2", "#e8f3fa", relation != Supports, false}
	case Attacks, PartiallyAttacks:
		return look{"#b84f00", "#fdf0e6", relation != Attacks, true}
	}
	return plain
}

// A node is a box with a heading, a text and a note, each in lines.
type node struct {
	look
	width               int
	heading, text, note []string
	doubtful            bool
}

func newNode(l look, width int, heading, text, note string) node {
	room := float64(width-2*padding) / textSize
	const bold = 1.1 // is this much wider
	return node{look: l, width: width, heading: wrap(heading, room/bold), text: wrap(text, room), note: wrap(note, room)}
}

func (n node) height() int { return 2*padding + lineHeight*(len(n.heading)+len(n.text)+len(n.note)) }

// SVG draws a claim, its premises and its verdict, which may be empty. A
// relation other than the four is drawn in grey. Texts stay text, and there are
// no ids, styles or scripts, so the graph can stand in an HTML page as it is.
func SVG(claim string, premises []answers.Premise, verdict string) []byte {
	nodes, column := make([]node, len(premises)), -gap
	for i, p := range premises {
		nodes[i] = premiseNode(p)
		column += gap + nodes[i].height()
	}
	if len(premises) == 0 {
		nodes = []node{newNode(look{ink: "#999999", fill: "#ffffff"}, premiseWidth, "", "", "No premise was found.")}
		column = nodes[0].height()
	}
	target := newNode(plain, claimWidth, "Claim", claim, "")
	ruling, beside := newNode(look{ink: plain.ink, fill: "#ffffff"}, claimWidth, "Verdict: "+verdict, "", ""), target.height()
	if verdict != "" {
		beside += ruling.height()
	}
	height := max(column, beside) + 2*margin

	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="Liberation Sans, Arial, Helvetica, sans-serif" font-size="%d">`+"\n", graphWidth, height, textSize)
	fmt.Fprintf(&out, "<title>Argument graph: %s</title>\n", escape(claim))
	fmt.Fprintf(&out, "<desc>%s</desc>\n", escape(Text(premises)))
	out.WriteString(`<rect width="100%" height="100%" fill="#fff"/>` + "\n")
	top, claimTop := (height-column)/2, (height-beside)/2
	for i, n := range nodes {
		n.draw(&out, margin, top)
		if len(premises) > 0 {
			n.edge(&out, top+n.height()/2, claimTop+target.height()*(i+1)/(len(nodes)+1))
		}
		top += n.height() + gap
	}
	target.draw(&out, claimLeft, claimTop)
	if verdict != "" {
		ruling.draw(&out, claimLeft, claimTop+target.height())
	}
	out.WriteString("</svg>\n")
	return []byte(out.String())
}

func premiseNode(p answers.Premise) node {
	note := ""
	switch {
	case p.Ungrounded && p.Source != "":
		note = "Not found in the evidence; said to be from " + p.Source
	case p.Ungrounded:
		note = "Not found in the evidence"
	case p.Source != "":
		note = "Source: " + p.Source
	}
	n := newNode(lookOf(p.Relation), premiseWidth, capitalized(cmp.Or(p.Relation, "premise")), p.Text, note)
	n.doubtful = p.Ungrounded
	if n.doubtful {
		n.fill = "#ffffff"
	}
	return n
}

func (n node) draw(out *strings.Builder, left, top int) {
	dashes := ""
	if n.doubtful {
		dashes = ` stroke-dasharray="2 3"`
	}
	fmt.Fprintf(out, `<rect x="%d" y="%d" width="%d" height="%d" rx="4" fill="%s" stroke="%s"%s/>`+"\n",
		left, top, n.width, n.height(), n.fill, n.ink, dashes)
	y := top + padding + textSize
	for _, part := range []struct {
		lines      []string
		attributes string
	}{{n.heading, `font-weight="bold" fill="` + n.ink + `"`}, {n.text, `fill="#111111"`}, {n.note, `font-style="italic" fill="#555555"`}} {
		x := left + padding
		if rightToLeft(strings.Join(part.lines, " ")) {
			x, part.attributes = left+n.width-padding, part.attributes+` direction="rtl"`
		}
		for _, line := range part.lines {
			fmt.Fprintf(out, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, part.attributes, html.EscapeString(line))
			y += lineHeight
		}
	}
}

// edge ends in an arrow for support and in a bar for attack.
func (n node) edge(out *strings.Builder, from, to int) {
	const start, bend, end = margin + premiseWidth, margin + premiseWidth + edgeWidth/2, claimLeft - 9
	dashes := ""
	if n.partial {
		dashes = ` stroke-dasharray="6 4"`
	}
	fmt.Fprintf(out, `<path d="M%d %d C%d %[2]d %[3]d %d %d %[4]d" fill="none" stroke="%[6]s" stroke-width="2"%s/>`+"\n",
		start, from, bend, to, end, n.ink, dashes)
	head := "v-5 l9 5 l-9 5z"
	if n.bar {
		head = "v-6 h4 v12 h-4z"
	}
	fmt.Fprintf(out, `<path d="M%d %d %s" fill="%s"/>`+"\n", end, to, head, n.ink)
}

func escape(text string) string { return html.EscapeString(printable.Line(text)) }
