// What the peers share: a clock, and the loop over a batch of products.
#ifndef PEER_H
#define PEER_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <time.h>

static inline double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec * 1e-9;
}

// library_of returns the path of the loaded library that holds address.
static inline const char *library_of(const void *address) {
	Dl_info info;
	return dladdr(address, &info) ? info.dli_fname : "";
}

// TIME_PRODUCTS returns the seconds that CALL takes for all passes over the
// count products of type T at as, bs and cs. CALL sees each as a, b and c.
#define TIME_PRODUCTS(T, CALL)                        \
	{                                                 \
		double start = now();                         \
		for (int pass = 0; pass < passes; pass++)     \
			for (size_t i = 0; i < count; i++) {      \
				T *a = (T *)as + i * m * k;           \
				T *b = (T *)bs + i * k * n;           \
				T *c = (T *)cs + i * m * n;           \
				CALL;                                 \
			}                                         \
		return now() - start;                         \
	}

#endif
