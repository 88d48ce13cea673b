// life WIDTH plays Conway's Game of Life on a square board, for about five
// million cell updates whatever the width, and prints how many cells live.
#include <stdio.h>
#include <stdlib.h>

// step writes the next generation. The boards have a border of dead cells.
static void step(const unsigned char *from, unsigned char *to, long width) {
	long stride = width + 2;
	for (long y = 1; y <= width; y++) {
		const unsigned char *above = from + (y - 1) * stride, *row = above + stride, *below = row + stride;
		for (long x = 1; x <= width; x++) {
			unsigned char around = above[x - 1] + above[x] + above[x + 1] + row[x - 1] + row[x + 1] +
				below[x - 1] + below[x] + below[x + 1];
			to[y * stride + x] = (around | row[x]) == 3;
		}
	}
}

int main(int argc, char **argv) {
	long width = argc == 2 ? atol(argv[1]) : 0;
	if (width < 1 || width > 2048) {
		fputs("usage: life WIDTH, from 1 to 2048\n", stderr);
		return 2;
	}
	long stride = width + 2, cells = stride * stride;
	unsigned char *boards = calloc(2, cells);
	if (!boards) {
		perror("life");
		return 1;
	}
	unsigned seed = 1;
	for (long y = 1; y <= width; y++)
		for (long x = 1; x <= width; x++)
			boards[y * stride + x] = (seed = seed * 1664525 + 1013904223) >> 31;

	long generations = 5000000 / (width * width), alive = 0;
	for (long g = 0; g < generations; g++)
		step(boards + g % 2 * cells, boards + (g + 1) % 2 * cells, width);
	for (long i = 0; i < cells; i++)
		alive += boards[generations % 2 * cells + i];
	printf("alive=%ld\n", alive);
	free(boards);
}
