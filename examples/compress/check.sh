#!/bin/sh
# check.sh CODEC PACKED ORIGINAL
# Fails unless PACKED unpacks to ORIGINAL, and prints the ratio of their sizes.
set -e
"$1" -dc <"$2" | cmp - "$3"
echo "ratio=$((1000 * $(wc -c <"$3") / $(wc -c <"$2")))e-3"
