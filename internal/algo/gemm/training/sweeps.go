package training

import (
	"fmt"
	"strings"

	"github.com/attune/attune/internal/algo/define"
	"github.com/attune/attune/problem"
)

// sweeps says where each number acts. A cut-off has inputs on both sides of it.
func sweeps() []problem.Sweep {
	sweep := func(base, parameters string, inputs ...problem.Input) problem.Sweep {
		return define.Sweep("algorithm="+base, strings.Fields(parameters), inputs...)
	}
	grain := sweep("direct workers=many", "grain", plain(80, 80, 80), plain(110, 100, 120), plain(150, 160, 140), plain(3, 400, 500))
	grain.Varies = true
	return []problem.Sweep{
		grain,
		sweep("packed workers=one", "depth panel hold", plain(600, 420, 600), plain(1100, 300, 350)),
		sweep("packed workers=one", "brief brief_panel", plain(36, 1400, 1100), plain(90, 1280, 700), plain(400, 700, 500)),
		sweep("matvec workers=one", "streams row_streams ahead", plain(1, 1900, 1700), plain(3, 2700, 1300), plain(14, 1500, 1100)),
		sweep("matvec workers=one", "ways", plain(3, 3072, 900), plain(10, 1024, 1500)),
		sweep("matvec workers=one", "stream_b stream_c", plain(11, 5000, 500), plain(22, 2048, 700)),
		sweep("skinny workers=one", "reuse", plain(20, 1300, 900), plain(40, 1300, 700), plain(80, 1300, 500)),
		sweep("skinny workers=one", "reuse_aligned", plain(11, 1024, 1100), plain(22, 2048, 500), plain(44, 1024, 700)),
		sweep("skinny workers=one", "turned", shaped(12, 3000, 600, 1), shaped(40, 5000, 300, 1)),
		sweep("rank1 workers=one", "outer", plain(300, 900, 12), plain(2, 3000, 90)),
		sweep("skinny workers=many", "deep", plain(90, 70, 400), plain(60, 80, 1500), plain(40, 50, 7000)),
		sweep("matvec workers=many", "deep_stream", plain(3, 3000, 150), plain(3, 1800, 1200), plain(2, 2600, 40)),
		sweep("direct workers=many", "seam", plain(250, 1500, 5), plain(300, 900, 40), plain(24, 6000, 20)),
		sweep("direct workers=many", "tasks rows", plain(900, 24, 60), plain(6000, 40, 50), plain(30000, 12, 20)),
		sweep("packed workers=many", "rows_packing cols", plain(2600, 260, 260), plain(140, 5000, 260)),
	}
}

func plain(m, n, k int) problem.Input { return shaped(m, n, k, 0) }

// shaped returns a product of float32 with exactly these sides.
func shaped(m, n, k, transB int) problem.Input {
	const recipe = "type=float32 m=%d n=%d k=%d strides=tight trans_a=0 trans_b=%d workers=0 bytes=%d"
	return define.Input(int64(m*n*k), fmt.Sprintf(recipe, m, n, k, transB, 128<<20))
}
