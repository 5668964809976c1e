//go:build b

package tagged

//tandemvet:ignore
