#!/bin/sh
# describe.sh FILE
# Prints how well the first 32 KiB of FILE compress at gzip's lowest level.
set -e
bytes=$(head -c 32768 "$1" | wc -c)
packed=$(head -c 32768 "$1" | gzip -1 | wc -c)
echo "quick_ratio=$((1000 * bytes / packed))e-3"
