package retrievers

import (
	"context"
	"regexp"
	"slices"
	"strconv"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/internal/wording"
	"github.com/claimgrid/claimgrid/retrievers/internal/tweet"
	"github.com/claimgrid/claimgrid/settings"
	"github.com/claimgrid/claimgrid/trace"
)

func rewriteDefinition() Definition {
	return Definition{
		Name: "rewrite",
		Help: "a retriever searches with a query that patterns have changed",
		Keys: rewriteKeys(
			settings.Key{
				Name: "clean", Kind: settings.Text, Default: "none", Choices: []string{"none", "tweet"},
				Help: "a ready-made clean-up, which follows the patterns",
			},
			settings.Key{Name: "patterns", Kind: settings.Texts, Help: "regular expressions in Go's syntax, whose matches are replaced in turn"},
			settings.Key{Name: "replacements", Kind: settings.Texts, Help: "one for each pattern, with ${1} for a group; a space if unset"},
		),
		Build:    buildRewrite,
		MaxCalls: searchCalls,
	}
}

func buildRewrite(env Env, spec *settings.Spec) (Retriever, error) {
	replacements := spec.Texts("replacements")
	if !spec.Has("replacements") {
		replacements = slices.Repeat([]string{" "}, len(spec.Texts("patterns")))
	}
	patterns, err := compilePatterns(spec.Texts("patterns"), replacements)
	if err != nil {
		return nil, err
	}
	return newRewriting(env, spec, func(ctx context.Context, query Query) ([]string, error) {
		text := query.Text
		for i, pattern := range patterns {
			text = pattern.ReplaceAllString(text, replacements[i])
		}
		if spec.Text("clean") == "tweet" {
			text = tweet.Clean(text)
		}
		if text == query.Text {
			return []string{text}, nil
		}
		text = wording.OneLine(text)
		if text == "" {
			trace.Warn(ctx, "the rewriting left nothing of the query, so it was searched as it came")
			text = query.Text
		}
		return []string{text}, nil
	})
}

// groupInReplacement finds what Regexp.Expand takes for a group, and the \1 of other languages.
var groupInReplacement = regexp.MustCompile(`\$\$|\$\{(\w+)\}|\$(\w+)|\\\d`)

func compilePatterns(texts, replacements []string) ([]*regexp.Regexp, error) {
	if len(replacements) != len(texts) {
		return nil, fault.Inputf(`key "replacements": want one for each of the %d patterns, not %d`, len(texts), len(replacements))
	}
	patterns := make([]*regexp.Regexp, len(texts))
	for i, text := range texts {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, fault.Inputf(`key "patterns": %v`, err)
		}
		// Go replaces a group that the pattern lacks with nothing, which would hide the mistake.
		for _, match := range groupInReplacement.FindAllStringSubmatch(replacements[i], -1) {
			if match[0] != "$$" && !hasGroup(pattern, match[1]+match[2]) {
				return nil, fault.Inputf(`key "replacements": %s is no group of the pattern %q: write a group as ${1}, and a dollar as $$`,
					match[0], text)
			}
		}
		patterns[i] = pattern
	}
	return patterns, nil
}

func hasGroup(pattern *regexp.Regexp, name string) bool {
	number, err := strconv.Atoi(name)
	if err == nil {
		return number <= pattern.NumSubexp()
	}
	return pattern.SubexpIndex(name) >= 0
}
