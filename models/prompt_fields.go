package models

import (
	"maps"
	"slices"
	"text/template/parse"

	"github.com/claimgrid/claimgrid/settings"
)

// The members of a view that hold a dataset's named fields, each as a map from name to text.
const (
	ItemFields     = "Fields"
	DocumentFields = "DocumentFields"
)

// A FieldUse is a template's mention of a named field, such as {{.Fields.speaker}}.
type FieldUse struct {
	Member string // ItemFields or DocumentFields
	Name   string
}

// FieldsUsed returns the named fields that a template mentions, in any of its branches.
// A text that is no template mentions none.
func FieldsUsed(source settings.Source) []FieldUse {
	tree, defined := parse.New(source.Name), map[string]*parse.Tree{}
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source.Text, "", "", defined); err != nil {
		return nil
	}
	var uses []FieldUse
	for _, name := range slices.Sorted(maps.Keys(defined)) {
		lookUpByIndex(defined[name].Root)
		visitCommands(defined[name].Root, func(command *parse.CommandNode) {
			if len(command.Args) < 3 || command.Args[0].String() != "index" {
				return
			}
			path := namesOf(command.Args[1])
			key, isText := command.Args[2].(*parse.StringNode)
			if isText && endsInFields(*path) {
				uses = append(uses, FieldUse{(*path)[len(*path)-1], key.Text})
			}
		})
	}
	return uses
}

// lookUpByIndex turns each .Fields.NAME into (index .Fields "NAME"), which is empty where the field is absent.
// A sample has no fields, and nor has evidence without columns. Misspelt names are found through FieldsUsed.
func lookUpByIndex(root parse.Node) {
	visitCommands(root, func(command *parse.CommandNode) {
		for i, operand := range command.Args {
			path := namesOf(operand)
			last := len(*path) - 1
			if last < 1 || !endsInFields((*path)[:last]) {
				continue
			}
			call := actions("{{index . %q}}", (*path)[last])[0].(*parse.ActionNode).Pipe
			*path = (*path)[:last]
			call.Cmds[0].Args[1], command.Args[i] = operand, call
		}
	})
}

// namesOf points to the names between the dots of an operand.
func namesOf(operand parse.Node) *[]string {
	switch operand := operand.(type) {
	case *parse.FieldNode:
		return &operand.Ident
	case *parse.VariableNode:
		return &operand.Ident
	case *parse.ChainNode:
		return &operand.Field
	}
	return new([]string)
}

func endsInFields(path []string) bool {
	return len(path) > 0 && slices.Contains([]string{ItemFields, DocumentFields}, path[len(path)-1])
}

// visitCommands visits each command within a node, after those among its operands.
func visitCommands(node parse.Node, visit func(*parse.CommandNode)) {
	var parts []parse.Node
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			parts = node.Nodes
		}
	case *parse.PipeNode:
		if node != nil {
			for _, command := range node.Cmds {
				parts = append(parts, command)
			}
		}
	case *parse.CommandNode:
		parts = node.Args
		defer visit(node)
	case *parse.ChainNode:
		parts = []parse.Node{node.Node}
	case *parse.ActionNode:
		parts = []parse.Node{node.Pipe}
	case *parse.TemplateNode:
		parts = []parse.Node{node.Pipe}
	case *parse.IfNode:
		parts = []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.WithNode:
		parts = []parse.Node{node.Pipe, node.List, node.ElseList}
	case *parse.RangeNode:
		parts = []parse.Node{node.Pipe, node.List, node.ElseList}
	}
	for _, part := range parts {
		visitCommands(part, visit)
	}
}
