package nav_test

import (
	"fmt"

	"github.com/tandem/tandem/nav"
)

func ExampleFinder_Path() {
	grid, err := nav.NewGrid(5, 3)
	if err != nil {
		panic(err)
	}
	grid.SetBlocked(nav.Cell{X: 2, Y: 0}, true)
	grid.SetBlocked(nav.Cell{X: 2, Y: 1}, true)

	var finder nav.Finder
	path, found := finder.Path(nil, grid, nav.Cell{X: 0, Y: 0}, nav.Cell{X: 4, Y: 0})
	fmt.Println(path, found)
	fmt.Println(grid.Smooth(path))
	// Output:
	// [{0 0} {1 1} {1 2} {2 2} {3 2} {4 1} {4 0}] true
	// [{0 0} {1 2} {3 2} {4 0}]
}
