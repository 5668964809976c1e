package vet

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"

	"golang.org/x/tools/go/analysis"
)

var directive = regexp.MustCompile(`(?i)^/[/*]\s*tandemvet:\s*ignore\b(.*)`)

// ignores are the stretches of source that comments have silenced.
type ignores []struct{ from, to token.Pos }

func (all ignores) covers(pos token.Pos) bool {
	for _, span := range all {
		if span.from <= pos && pos <= span.to {
			return true
		}
	}
	return false
}

func readIgnores(pass *analysis.Pass, files []*ast.File) (all ignores) {
	for _, file := range files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				match := directive.FindStringSubmatch(comment.Text)
				if match == nil {
					continue
				}
				if strings.Trim(match[1], " \t:*/") == "" {
					pass.Reportf(comment.Pos(), "this comment silences nothing without a reason; write //tandemvet:ignore and why the code is safe")
					continue
				}
				from, to := silenced(pass.Fset.File(file.Pos()), file, group)
				all = append(all, struct{ from, to token.Pos }{from, to})
			}
		}
	}
	return all
}

// silenced gives the function that a comment documents, or else the line that it
// ends, or else the line after it.
func silenced(lines *token.File, file *ast.File, comment *ast.CommentGroup) (from, to token.Pos) {
	lineOf := func(pos token.Pos) int { return lines.PositionFor(pos, false).Line }
	line := lineOf(comment.End()) + 1
	start := lines.LineStart(lineOf(comment.Pos()))
	for n := range ast.Preorder(file) {
		if function, ok := n.(*ast.FuncDecl); ok && function.Doc == comment {
			return function.Pos(), function.End()
		}
		startsBeforeComment := start <= n.Pos() && n.Pos() < comment.Pos()
		endsBeforeComment := start < n.End() && n.End() <= comment.Pos()
		if startsBeforeComment || endsBeforeComment {
			line = lineOf(comment.Pos())
		}
	}
	if line >= lines.LineCount() {
		return lines.LineStart(lines.LineCount()), file.FileEnd
	}
	return lines.LineStart(line), lines.LineStart(line+1) - 1
}
