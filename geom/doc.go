// Package geom is 2D collision in fixed point, with the same bits on every machine.
//
// A [Shape] is a circle, box, segment, capsule or convex polygon. [Overlap], [Sweep] and [Cast]
// work on any of them, and a [BroadPhase] finds which of many to try. A [TileMap] moves the bodies
// of a platformer, and [PushApart] keeps two fighters out of each other.
//
// Shapes are tested in exact arithmetic over the whole range of a [fixed.Num], and each result is
// rounded once. Mirroring the input from left to right mirrors the result exactly, unless it
// saturates. Results are part of the replay format and never change between releases.
//
// Every type is plain data that package state saves, and none makes a function panic or hang,
// whatever it holds. Only a BroadPhase allocates, and only to grow.
package geom
