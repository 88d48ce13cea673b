//go:build !amd64 || purego

package kernel

const vector = false

// These let the callers compile. With vector false, none is reached.

const noVector = "palgo: a vector kernel was called in a build without them"

func partition32(*byte, int, int64) int              { panic(noVector) }
func partition64(*byte, int, int64) int              { panic(noVector) }
func partitionBlocks32(*byte, *[4]int, int, int64)   { panic(noVector) }
func partitionBlocks64(*byte, *[4]int, int, int64)   { panic(noVector) }
func survey32(*byte, int) (lo, hi, differ int64)     { panic(noVector) }
func survey64(*byte, int) (lo, hi, differ int64)     { panic(noVector) }
func recode32(*byte, int, *byte)                     { panic(noVector) }
func recode64(*byte, int, *byte)                     { panic(noVector) }
func ascending32(*byte, int, *byte) int              { panic(noVector) }
func ascending64(*byte, int, *byte) int              { panic(noVector) }
func ascendingInt32(*byte, int, *byte) int           { panic(noVector) }
func ascendingInt64(*byte, int, *byte) int           { panic(noVector) }
func count32(*byte, int, int64, int64) (_, _ uint32) { panic(noVector) }
func count64(*byte, int, int64, int64) (_, _ uint32) { panic(noVector) }
func fill32(*byte, int, int64)                       { panic(noVector) }
func fill64(*byte, int, int64)                       { panic(noVector) }
func merge32(_, _, _ *byte, _ int) int               { panic(noVector) }
func merge64(_, _, _ *byte, _ int) int               { panic(noVector) }
func network32(*byte, int)                           { panic(noVector) }
func network64(*byte, int)                           { panic(noVector) }
func networkFloat(*byte, int, int64)                 { panic(noVector) }
func narrow(_, _ *byte, _ int, _, _ int64)           { panic(noVector) }
func widen(_, _ *byte, _ int, _, _ int64)            { panic(noVector) }
func tag(_, _ *byte, _ int, _, _, _ int64)           { panic(noVector) }
func strain32(_ *byte, _ int, _, _ *byte) int        { panic(noVector) }
func strain64(_ *byte, _ int, _, _ *byte) int        { panic(noVector) }
func mirror32(*byte, int, *byte)                     { panic(noVector) }
func mirror64(*byte, int, *byte)                     { panic(noVector) }

func mergeFew32(_, _, _ *byte, _, _ int) (_, _ int)            { panic(noVector) }
func mergeFew64(_, _, _ *byte, _, _ int) (_, _ int)            { panic(noVector) }
func expand32(*byte, int, *byte, int, int64, int64) (_, _ int) { panic(noVector) }
func expand64(*byte, int, *byte, int, int64, int64) (_, _ int) { panic(noVector) }
func extend16(_, _ *byte, _ int, _ int64)                      { panic(noVector) }
func truncate16(_, _ *byte, _ int, _ int64)                    { panic(noVector) }
