package grid

import (
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// axisOrder returns the keys under "grid" for each [[system]], in the order of
// the file, which decoding into maps forgets. The text must be valid TOML.
func axisOrder(text string) map[int][]string {
	order, system := map[int][]string{}, -1
	var visit func(prefix string, pair *unstable.Node)
	visit = func(prefix string, pair *unstable.Node) {
		path := prefix + dotted(pair)
		if value := pair.Value(); value.Kind == unstable.InlineTable {
			for children := value.Children(); children.Next(); {
				visit(path+".", children.Node())
			}
		} else if key, ok := strings.CutPrefix(path, Systems+".grid."); ok {
			order[system] = append(order[system], key)
		}
	}

	var parser unstable.Parser
	parser.Reset([]byte(text))
	for header := ""; parser.NextExpression(); {
		switch node := parser.Expression(); node.Kind {
		case unstable.KeyValue:
			visit(header, node)
		case unstable.Table, unstable.ArrayTable:
			if header = dotted(node) + "."; header == Systems+"." {
				system++
			}
		}
	}
	return order
}

func dotted(node *unstable.Node) string {
	var parts []string
	for keys := node.Key(); keys.Next(); {
		parts = append(parts, string(keys.Node().Data))
	}
	return strings.Join(parts, ".")
}
