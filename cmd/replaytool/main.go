// Command replaytool checks and describes recordings of Tandem matches. It can
// re-simulate the example games; package replaytool builds it around others.
package main

import "github.com/tandem/tandem/replaytool"

func main() {
	replaytool.Main()
}
