//go:build highway

#include <hwy/contrib/sort/vqsort.h>

#include "peer.h"

template <typename T>
static double time_sort(void *pairs, size_t n) {
	double start = now();
	hwy::VQSort(static_cast<T *>(pairs), n, hwy::SortAscending());
	return now() - start;
}

extern "C" double time_vqsort_pairs(size_t key_bytes, void *pairs, size_t n) {
	return key_bytes == 4 ? time_sort<hwy::K32V32>(pairs, n) : time_sort<hwy::K64V64>(pairs, n);
}
