# Benchmarks of palgo beside its peers. See README.md.

# Flags for the programs, as in: make sort ARGS='-only int64/1e5 -rounds 5'
ARGS ?=
# The folder of real inputs, which is left out where it is missing.
DATA ?= $(wildcard ../../shared/data)

# The tags of the peers that are installed. Evaluated after the peers are.
TAGS = $(shell test -e .peers/lib/libhwy_contrib.so && echo highway) \
       $(shell test -e .peers/lib/libopenblas.so && echo openblas) \
       $(shell echo | $(CC) -include blis.h -E - >/dev/null 2>&1 && echo blis) \
       $(shell echo | $(CC) -include libxsmm.h -E - >/dev/null 2>&1 && echo libxsmm)
FLAGS = $(if $(DATA),-data '$(DATA)') $(ARGS)

.PHONY: bench server sort matmul small search old versus workload build-workload build build-sort build-matmul peers test lint clean
.NOTPARALLEL:

bench: sort matmul

sort: build-sort
	@.bin/sort -purego .bin/sort-purego $(FLAGS)

matmul: build-matmul
	@.bin/matmul $(FLAGS)

server:
	@go build -o .bin/server ./server
	@.bin/server $(ARGS)

small:
	@go build -tags '$(filter libxsmm,$(TAGS))' -o .bin/small ./small
	@.bin/small $(FLAGS)

# The commit REV, with today's benchmarks.
old:
	@test -n '$(REV)' || { echo 'name a commit, as in: make versus REV=HEAD~1' >&2; exit 2; }
	@git rev-parse -q --verify '$(REV)^{commit}' >/dev/null || { echo 'there is no commit $(REV)' >&2; exit 2; }
	@rm -rf .bin/old && mkdir -p .bin/old/bench
	@git -C .. archive '$(REV)' -- ':!bench' | tar -x -C .bin/old
	@cp -R go.mod go.sum internal versus workload .bin/old/bench

# The working tree beside the commit REV.
versus: old
	@go -C .bin/old/bench build -mod=mod -trimpath -buildvcs=false -o ../../timer-old ./versus/timer
	@go build -trimpath -buildvcs=false -o .bin/timer-new ./versus/timer
	@go build -o .bin/versus ./versus
	@.bin/versus $(FLAGS) .bin/timer-new .bin/timer-old

# Recorded workloads after tuning, beside the commit REV; and the cost of recording.
workload: build-workload
	@.bin/workload $(FLAGS) .bin/attune .bin/calls-new .bin/calls-old

build-workload: old
	@go -C .bin/old/bench build -mod=mod -trimpath -buildvcs=false -o ../../calls-old ./workload/calls
	@go build -trimpath -buildvcs=false -o .bin/calls-new ./workload/calls
	@go -C .. build -o bench/.bin/attune ./cmd/attune
	@go build -o .bin/workload ./workload

OPTUNA = $(CURDIR)/.optuna
search:
	@go build -o .bin/search ./search
	@test -e '$(OPTUNA)/bin/optuna' || \
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p '$(OPTUNA)' -c conda-forge optuna=4.8 >&2; \
	else \
		echo 'micromamba is missing, so Optuna is left out' >&2; \
	fi
	@if test -e '$(OPTUNA)/bin/optuna'; then set -- -python '$(OPTUNA)/bin/python'; fi; .bin/search "$$@" $(FLAGS)

build: build-sort build-matmul

build-sort: peers
	@go build -tags '$(filter highway,$(TAGS))' -o .bin/sort ./sort
	@go build -tags purego -o .bin/sort-purego ./sort

build-matmul: peers
	@go build -tags '$(filter openblas blis,$(TAGS))' -o .bin/matmul ./matmul

peers:
	@test -e .peers/lib/libhwy_contrib.so -a -e .peers/lib/libopenblas.so || \
	if command -v micromamba >/dev/null; then \
		micromamba create -q -y -p '$(CURDIR)/.peers' -c conda-forge libhwy=1.4 openblas=0.3.34 >&2; \
	else \
		echo 'micromamba is missing, so Highway and OpenBLAS are left out' >&2; \
	fi

test:
	go test -tags '$(strip $(TAGS))' ./...

lint:
	go vet ./...
	golangci-lint run ./...

clean:
	rm -rf .bin .peers .optuna
