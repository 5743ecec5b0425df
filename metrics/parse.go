package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/suggest"
)

const (
	cutoffSlot = "@k"
	labelSlot  = ":LABEL"
)

// Parse builds the named metrics, in order. Names that spell the same metric
// give it once.
func Parse(defs []Definition, names []string, opts Options) ([]Metric, error) {
	var parsed []Metric
	for _, name := range names {
		m, err := parse(defs, strings.TrimSpace(name), opts)
		if err != nil {
			return nil, fault.Input(err)
		}
		if !slices.ContainsFunc(parsed, func(other Metric) bool { return other.Name == m.Name }) {
			parsed = append(parsed, m)
		}
	}
	return parsed, nil
}

func parse(defs []Definition, name string, opts Options) (Metric, error) {
	head, tail, hasTail := strings.Cut(name, ":")
	family, cutoff, hasCutoff := strings.Cut(head, "@")
	pattern := family
	if hasCutoff {
		pattern += cutoffSlot
	}
	i := slices.IndexFunc(defs, func(d Definition) bool {
		return strings.EqualFold(d.Name, pattern) || hasTail && strings.EqualFold(d.Name, pattern+labelSlot)
	})
	if i < 0 {
		return Metric{}, unknown(defs, head, family, cutoff)
	}
	m, err := defs[i].build(cutoff, tail, opts)
	if err != nil {
		return Metric{}, fmt.Errorf("metric %q: %w", name, err)
	}
	return m, nil
}

// unknown returns the error for a name that no definition has.
func unknown(defs []Definition, head, family, cutoff string) error {
	var valid, incomplete []string
	for _, d := range defs {
		name := d.Name
		if stem, ok := strings.CutSuffix(name, cutoffSlot); ok && cutoff != "" {
			name = stem + "@" + cutoff
		}
		valid = append(valid, name)
		if strings.EqualFold(d.Name, family+cutoffSlot) || strings.EqualFold(d.Name, family+labelSlot) {
			incomplete = append(incomplete, d.Name)
		}
	}
	if incomplete != nil {
		return fmt.Errorf("unknown metric %q (write it as %s)", head, strings.Join(incomplete, " or "))
	}
	return suggest.Unknown("metric", head, valid)
}

// build makes the metric from what followed the "@" and the first ":" of its name.
func (d Definition) build(cutoff, tail string, opts Options) (m Metric, err error) {
	request := Request{Options: opts}
	name := d.Name
	if stem, ok := strings.CutSuffix(name, cutoffSlot); ok {
		request.K, err = strconv.Atoi(cutoff)
		if err != nil || request.K < 1 {
			return m, fmt.Errorf("the cutoff must be a whole number from 1, as in %s@5", stem)
		}
		name = stem + "@" + strconv.Itoa(request.K)
	}
	var suffix string
	if stem, ok := strings.CutSuffix(name, labelSlot); ok {
		request.Label, err = findLabel(strings.TrimSpace(tail), opts.Labels)
		name = stem + ":" + request.Label
	} else {
		request.Variants, suffix, err = d.readVariants(tail)
	}
	if err != nil {
		return m, err
	}
	m, err = d.Build(request)
	if err != nil {
		return m, err
	}
	if (m.Score == nil) == (m.Pool == nil) {
		return m, errors.New("its definition must set either Score or Pool")
	}
	m.Name, m.Kind, m.idsAgree = name+suffix, d.Kind, opts.IDsAgree
	if d.Kind == Ranking && request.K > opts.Ranked {
		m.shortDepth = opts.Ranked
	}
	// A definition gives the fields of its signature, and the name goes first.
	m.Signature = strings.TrimSuffix(name+"|"+cmp.Or(m.Signature, strings.TrimPrefix(suffix, ":")), "|")
	return m, nil
}

func findLabel(typed string, labels []string) (string, error) {
	if typed == "" {
		return "", errors.New("a label must follow the colon")
	}
	if len(labels) == 0 || slices.Contains(labels, typed) {
		return typed, nil
	}
	for _, label := range labels {
		if strings.EqualFold(label, typed) {
			return label, nil
		}
	}
	return "", suggest.Unknown("label", typed, labels)
}

// readVariants returns the variants' values, and their canonical spelling: in
// the order declared, and without those at their default.
func (d Definition) readVariants(tail string) (map[string]int, string, error) {
	values := map[string]int{}
	for typed := range strings.FieldsFuncSeq(tail, func(r rune) bool { return r == ':' }) {
		name, value, err := d.readVariant(typed)
		if err != nil {
			return nil, "", err
		}
		if values[name] != 0 {
			return nil, "", fmt.Errorf("variant %q is given twice", name)
		}
		values[name] = value
	}
	var suffix strings.Builder
	for _, v := range d.Variants {
		switch value := values[v.Name]; {
		case value == 0 || value == v.Default:
			values[v.Name] = v.Default
		case v.Default == 0:
			suffix.WriteString(":" + v.Name)
		default:
			fmt.Fprintf(&suffix, ":%s=%d", v.Name, value)
		}
	}
	return values, suffix.String(), nil
}

func (d Definition) readVariant(typed string) (name string, value int, err error) {
	name, number, hasNumber := strings.Cut(typed, "=")
	var valid []string
	for _, v := range d.Variants {
		switch {
		case !strings.EqualFold(v.Name, name):
			valid = append(valid, v.Name)
		case v.Default > 0:
			value, err = strconv.Atoi(number)
			if err != nil || value < 1 {
				return "", 0, fmt.Errorf("variant %q takes a whole number from 1, as in %s=%d", v.Name, v.Name, v.Default+1)
			}
			return v.Name, value, nil
		case hasNumber:
			return "", 0, fmt.Errorf("variant %q takes no value", v.Name)
		default:
			return v.Name, 1, nil
		}
	}
	return "", 0, suggest.Unknown("variant", name, valid)
}
