//go:build !amd64 || purego

package fixed

const vectorUnit = false

func mulAddVector(_, _ []Vec2, _ Num) int { return 0 }

func squaredDistsVector([]uint64, []Vec2, Vec2) int { return 0 }

func appendWithinVector(dst []int, _ []Vec2, _ Vec2, _ uint64) ([]int, int) { return dst, 0 }
