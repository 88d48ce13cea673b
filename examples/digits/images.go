package main

import "math/rand/v2"

const (
	width, height = 12, 20
	pixels        = width * height
	digits        = 10
)

// segments holds the left, top, right and bottom of the seven, and lit those of each digit.
var (
	segments = [7][4]int{{2, 2, 10, 4}, {8, 2, 10, 11}, {8, 9, 10, 18}, {2, 16, 10, 18}, {2, 9, 4, 18}, {2, 2, 4, 11}, {2, 9, 10, 11}}
	lit      = [digits]uint8{0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f}
)

// draw fills each row with the image of a random digit, a little off centre and under
// noise, and returns the digits.
func draw(random *rand.Rand, images matrix) (labels []int) {
	for i := range images.Rows {
		image, digit, dx := row(images, i), random.IntN(digits), random.IntN(3)-1
		clear(image)
		for s, box := range segments {
			for y := box[1]; y < box[3] && lit[digit]>>s&1 == 1; y++ {
				for x := box[0]; x < box[2]; x++ {
					image[y*width+x+dx] = 1
				}
			}
		}
		for p := range image {
			image[p] += random.Float32() - 0.75
		}
		labels = append(labels, digit)
	}
	return labels
}
