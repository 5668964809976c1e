//go:build a

package tagged

//tandemvet:ignore
