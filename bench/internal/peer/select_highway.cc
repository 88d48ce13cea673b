//go:build highway

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include "peer.h"

template <typename T>
static double time_selections(void *keys, size_t n, size_t k, size_t count) {
	double start = now();
	for (size_t i = 0; i < count; i++) hwy::VQSelect(static_cast<T *>(keys) + i * n, n, k, hwy::SortAscending());
	return now() - start;
}

extern "C" double time_vqselect(char kind, void *keys, size_t n, size_t k, size_t count) {
	switch (kind) {
	case 'i': return time_selections<int32_t>(keys, n, k, count);
	case 'l': return time_selections<int64_t>(keys, n, k, count);
	default: return time_selections<double>(keys, n, k, count);
	}
}

// Better targets have lower bits.
extern "C" void highway_without_avx512(void) { hwy::DisableTargets(HWY_AVX2 - 1); }
