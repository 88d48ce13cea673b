//go:build highway

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include "peer.h"

template <typename T>
static double time_sorts(void *keys, size_t n, size_t count) {
	double start = now();
	for (size_t i = 0; i < count; i++) hwy::VQSort(static_cast<T *>(keys) + i * n, n, hwy::SortAscending());
	return now() - start;
}

extern "C" double time_vqsort(char kind, void *keys, size_t n, size_t count) {
	switch (kind) {
	case 'i': return time_sorts<int32_t>(keys, n, count);
	case 'l': return time_sorts<int64_t>(keys, n, count);
	default: return time_sorts<double>(keys, n, count);
	}
}

extern "C" const char *vqsort_library(void) {
	void (*sort)(int64_t *, size_t, hwy::SortAscending) = hwy::VQSort;
	return library_of(reinterpret_cast<void *>(sort));
}

extern "C" const char *vqsort_target(void) {
	int64_t targets = hwy::SupportedTargets();
	return hwy::TargetName(targets & -targets); // the lowest bit is the best
}
