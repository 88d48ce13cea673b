#!/bin/sh
# Writes 64 made-up logs of 25 to 250 kB into the folder "samples" beside this
# script. The more words a log has to choose from, the less it compresses.
set -e
cd "$(dirname "$0")"
mkdir -p samples
awk 'BEGIN {
	srand(1)
	for (w = 0; w < 512; w++)
		for (n = 5 + int(rand() * 6); n > 0; n--)
			word[w] = word[w] sprintf("%c", 97 + int(rand() * 26))
	for (f = 0; f < 64; f++) {
		file = sprintf("samples/%02d.log", f)
		words = 2 ^ (2 + f / 10)
		lines = 400 * 10 ^ rand()
		for (l = 0; l < lines; l++) {
			line = "event " l
			for (n = 0; n < 7; n++)
				line = line " " word[int(rand() * words)]
			print line >file
		}
		close(file)
	}
}'
