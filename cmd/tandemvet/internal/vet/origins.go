package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// origin gives the signs in how a plain number was made.
func (f *flow) origin(e ast.Expr) sign {
	if f.isScaleConstant(e) {
		return scale
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return f.origin(e.X)
	case *ast.UnaryExpr:
		return f.origin(e.X)
	case *ast.StarExpr:
		return f.origin(e.X)
	case *ast.IndexExpr:
		return f.origin(e.X)
	case *ast.SliceExpr:
		return f.origin(e.X)
	case *ast.KeyValueExpr:
		return f.origin(e.Value)
	case *ast.BinaryExpr:
		if f.isBitWork(e) && f.constant(e) == nil { // a constant such as 1<<10 is only a size
			return scale | f.origin(e.X)
		}
		return f.origin(e.X) | f.origin(e.Y)
	case *ast.CompositeLit:
		if is[*types.Struct](underlying(pointee(f.typeOf(e)))) { // each field is a place of its own
			return 0
		}
		return f.originOfAll(e.Elts)
	case *ast.CallExpr:
		return f.originOfCall(e)
	case *ast.SelectorExpr:
		if base := f.object(e.X); isLocal(base) && f.isDecodedInto(base) {
			return raw
		}
	}
	return f.originOfPlace(f.object(e))
}

func (f *flow) originOfCall(call *ast.CallExpr) (found sign) {
	if x := f.converted(call); x != nil {
		switch {
		case !f.hasScale(f.typeOf(x)) || f.isCount(x):
			return f.origin(x)
		case f.isUnit(x):
			return scale
		case f.isUnscaled(x):
			return 0
		}
		return raw
	}
	if saysRaw(f.object(call.Fun)) {
		return raw
	}
	for _, arg := range call.Args {
		if f.passesOn(call, arg) {
			found |= f.origin(arg)
		}
	}
	if signature := f.signatureOf(call); signature != nil {
		for result := range signature.Results().Variables() {
			found |= f.originOfPlace(result)
		}
	}
	return found
}

// passesOn reports whether a call's result is likely to be in the units of arg,
// as with min, abs or IntN.
func (f *flow) passesOn(call *ast.CallExpr, arg ast.Expr) bool {
	result := f.typeOf(call)
	if results, ok := result.(*types.Tuple); ok && results.Len() > 0 {
		result = results.At(0).Type()
	}
	return f.isPlain(result) && types.Identical(result, f.typeOf(arg))
}

func (f *flow) originOfPlace(place types.Object) (found sign) {
	place = declaration(place)
	if known, ok := f.origins[place]; ok || place == nil {
		return known
	}
	f.origins[place] = 0
	switch {
	case pathOf(place) == navPath:
	case saysRaw(place), isLocal(place) && f.isDecodedInto(place):
		found = raw
	case isShareable(place) && !holdsBits(place.Type()) && !is[interface{ Elem() types.Type }](underlying(place.Type())):
		found = f.originOfAll(f.writes[place]) & scale
	case isShareable(place), isKind(place, types.ParamVar):
		found = f.originOfAll(f.writes[place])
	default:
		for _, value := range f.writes[place] {
			found |= f.origin(value)
		}
	}
	f.origins[place] = found
	return found
}

// originOfAll gives no sign unless each of the values has one or is zero.
func (f *flow) originOfAll(values []ast.Expr) (found sign) {
	for _, value := range values {
		own := f.origin(value)
		if own == 0 && (f.constant(value) == nil || f.magnitude(value) != 0) {
			return 0
		}
		found |= own
	}
	return found
}

// isDecodedInto reports whether a variable is filled as by binary.Read(r, order, &v).
func (f *flow) isDecodedInto(variable types.Object) bool {
	return slices.ContainsFunc(f.reads[variable], func(read ast.Expr) bool {
		address, _ := f.parent[read].(*ast.UnaryExpr)
		call, _ := f.parent[address].(*ast.CallExpr)
		return call != nil && address.Op == token.AND && saysRaw(f.object(call.Fun))
	})
}
