// Package webpage is what claimgrid's web pages share: a look, a script that
// builds elements from text, and a policy under which nothing else runs.
//
// A page is one document. Its policy admits its own script and style by their
// hashes, and makes the browser refuse any attempt to parse a string as markup.
package webpage

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html"
	"io/fs"
	"path"
	"strings"

	"github.com/claimgrid/claimgrid/internal/printable"
)

//go:embed base.css dom.js
var shared embed.FS

// A Page is a script and a style sheet.
type Page struct {
	style, script string
	directives    []string
}

// New joins the shared files and the .css and .js files of an embedded folder,
// in the order of their names. The scripts share one scope, and one of them
// declares the function main, which runs last. Directives join the policy.
func New(assets embed.FS, directives ...string) *Page {
	texts := map[string]string{}
	for _, files := range []embed.FS{shared, assets} {
		// Reading embedded files cannot fail.
		_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
			content, _ := files.ReadFile(name)
			// A browser hashes a script after it has dropped carriage returns.
			texts[path.Ext(name)] += strings.ReplaceAll(string(content), "\r", "")
			return nil
		})
	}
	return &Page{style: "\n" + texts[".css"], script: "\n\"use strict\";\n" + texts[".js"] + "main();\n", directives: directives}
}

// Policy returns the page's Content-Security-Policy.
func (p *Page) Policy() string {
	return strings.Join(append([]string{
		"default-src 'none'", "script-src " + hash(p.script), "style-src " + hash(p.style), "img-src data:",
		"base-uri 'none'", "form-action 'none'", "require-trusted-types-for 'script'",
	}, p.directives...), "; ")
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Head returns the document up to the start of its body.
func (p *Page) Head(title string) string {
	return fmt.Sprintf(`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>%s</title>
<style>%s</style>
</head>
<body>
<noscript><p class="notice">This page needs JavaScript.</p></noscript>
`, p.Policy(), html.EscapeString(printable.Line(title)), p.style)
}

// Script returns the element that runs the page.
func (p *Page) Script() string { return "<script>" + p.script + "</script>\n" }

// Foot ends the document.
const Foot = "</body>\n</html>\n"
