//go:build !amd64 || purego

package kernel

const vector = false

func nearestAVX2(*[Width]float64, int, *float64, int, int, *[Width]int, *[Width]float64) {
	panic("palgo: no vector kernel")
}

func lowerAVX2(*[Width]float64, int, int, *float64, *[Width]float64, *[Width]float64, *float64) {
	panic("palgo: no vector kernel")
}

func rootsAVX2(*[Width]float64) float64 { panic("palgo: no vector kernel") }

func transposeAVX2(*[Width]float64, *float64, int, int) { panic("palgo: no vector kernel") }
