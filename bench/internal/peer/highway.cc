//go:build highway

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include "peer.h"

// time_each sorts each n keys, or if k is not negative selects that rank in them.
template <typename T>
static double time_each(void *all, size_t n, ptrdiff_t k, size_t count) {
	T *keys = static_cast<T *>(all);
	double start = now();
	if (k < 0) {
		for (size_t i = 0; i < count; i++) hwy::VQSort(keys + i * n, n, hwy::SortAscending());
	} else {
		for (size_t i = 0; i < count; i++) hwy::VQSelect(keys + i * n, n, k, hwy::SortAscending());
	}
	return now() - start;
}

extern "C" double time_highway(char kind, void *keys, size_t n, ptrdiff_t k, size_t count) {
	switch (kind) {
	case 'i': return time_each<int32_t>(keys, n, k, count);
	case 'l': return time_each<int64_t>(keys, n, k, count);
	case 'p': return time_each<hwy::K32V32>(keys, n, k, count);
	case 'q': return time_each<hwy::K64V64>(keys, n, k, count);
	default: return time_each<double>(keys, n, k, count);
	}
}

extern "C" const char *vqsort_library(void) {
	void (*sort)(int64_t *, size_t, hwy::SortAscending) = hwy::VQSort;
	return library_of(reinterpret_cast<void *>(sort));
}

// Better targets have lower bits.

extern "C" const char *vqsort_target(void) {
	int64_t targets = hwy::SupportedTargets();
	return hwy::TargetName(targets & -targets);
}

extern "C" void highway_without_avx512(void) { hwy::DisableTargets(HWY_AVX2 - 1); }
