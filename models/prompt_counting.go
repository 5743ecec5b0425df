package models

import (
	"fmt"
	"slices"
	"text/template"
	"text/template/parse"
)

// addCounting makes every template and every turn of a loop report to the
// renderer, since text/template has no limits of its own. The functions that
// they call did not exist when the source was parsed, so it can't call them.
func addCounting(t *template.Template) {
	for _, defined := range t.Templates() {
		body := defined.Root
		steps := countSteps(body)
		body.Nodes = append(append(actions("{{enter %d}}", steps), body.Nodes...), actions("{{leave}}")...)
	}
}

// countSteps returns the most steps that a node takes, less those of the loops in it, which it makes count for themselves.
func countSteps(node parse.Node) int {
	switch node := node.(type) {
	case *parse.ListNode:
		if node != nil {
			return 1 + countAll(node.Nodes)
		}
	case *parse.PipeNode:
		if node != nil {
			steps := countAll(node.Cmds)
			sizeOperands(node)
			return steps
		}
	case *parse.CommandNode:
		return countAll(node.Args)
	case *parse.ChainNode:
		return 1 + countSteps(node.Node)
	case *parse.ActionNode:
		return 1 + countSteps(node.Pipe)
	case *parse.TemplateNode:
		return 1 + countSteps(node.Pipe)
	case *parse.IfNode:
		return countAll([]parse.Node{node.Pipe, node.List, node.ElseList})
	case *parse.WithNode:
		return countAll([]parse.Node{node.Pipe, node.List, node.ElseList})
	case *parse.RangeNode:
		steps := countSteps(node.List) + 2 // for the counting itself
		node.List.Nodes = append(actions("{{step %d}}", steps), node.List.Nodes...)
		return countAll([]parse.Node{node.Pipe, node.ElseList})
	}
	return 1
}

func countAll[N parse.Node](nodes []N) int {
	steps := 0
	for _, node := range nodes {
		steps += countSteps(node)
	}
	return steps
}

// readsWhole names the built-in functions whose work grows with their operands.
var readsWhole = []string{"eq", "ne", "lt", "le", "gt", "ge", "index"}

// sizeOperands passes the operands of those functions through "sized", whether they are written out or piped in.
func sizeOperands(pipe *parse.PipeNode) {
	sized := func(operand ...parse.Node) *parse.PipeNode {
		call := actions("{{sized}}")[0].(*parse.ActionNode).Pipe
		call.Cmds[0].Args = append(call.Cmds[0].Args, operand...)
		return call
	}
	var commands []*parse.CommandNode
	for n, command := range pipe.Cmds {
		function, ok := command.Args[0].(*parse.IdentifierNode)
		if ok && slices.Contains(readsWhole, function.Ident) {
			if n > 0 {
				commands = append(commands, sized().Cmds...)
			}
			for i, operand := range command.Args[1:] {
				command.Args[1+i] = sized(operand)
			}
		}
		commands = append(commands, command)
	}
	pipe.Cmds = commands
}

// actions parses calls of the renderer's functions.
func actions(format string, args ...any) []parse.Node {
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	_, _ = tree.Parse(fmt.Sprintf(format, args...), "", "", map[string]*parse.Tree{}) // the text is this file's own
	return tree.Root.Nodes
}
