# docs/development.md describes these targets.

REFERENCE_BUDGET ?= 28m
REFERENCE_PROBLEMS ?= all
PAPER_BUDGET ?= 5m
PAPER_INPUTS ?= 1000
FUZZTIME ?= 30s
DATA ?= ../shared/data

# The packages that palgo's users run, with the variables $(1) and the build tags $(2).
library = $(shell $(1) go list -tags '$(2)' -deps ./palgo/... | grep '^github.com/attune/attune')
# Those with code behind the tag mpi.
MPI = ./internal/run/mpi/... ./internal/algo/dist/... ./palgo/dist ./internal/testing/e2e
# Those of the installer that make system calls.
SYSTEM = ./db ./hostinfo ./internal/output/deploy ./internal/output/home ./internal/measure/worker ./internal/source/program/process ./internal/measure/slurm
# Real inputs for every problem. Poker Hand comes without its class, the last column.
REAL = $(addprefix --data ,$(wildcard $(DATA)/sort/*.txt) $(DATA)/cluster/zip_latlon.csv .attune/poker_hand.csv)
PLATFORMS = linux/386 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64 js/wasm
# For code that is compiled and never run.
UNOPTIMISED = -gcflags='all=-N -l -dwarf=false'
SORT_KERNELS = ./internal/algo/sort/numbers/kernel
# Without the features that qemu warns of.
HASWELL = Haswell-noTSX,-pcid,-x2apic,-tsc-deadline,-invpcid
BOCHS = internal/testing/bochs/run
# The end-to-end tests that other programs would disturb.
IDLE = TestSmallMachine|TestOtherLoad

# The compiler and the linker collect less garbage, and give way to running tests. Their output is the same.
export GOFLAGS := $(shell go env GOFLAGS) '-toolexec=nice env GOGC=1000 GOMEMLIMIT=2GiB'

.PHONY: test test-race test-purego test-cpus test-arm64 test-x86 test-avx512 test-avx512-short
.PHONY: test-e2e test-commands test-idle test-mpi test-arm64-install soak
.PHONY: lint lint-mpi cross asm cycles fuzz bench paper table screenshot reference reference-set reference-some shipped
.NOTPARALLEL:

test:
	go test -count=1 ./...

test-race:
	go test -short -race $(call library)

test-purego:
	go test -short -tags purego $(call library,,purego)

test-cpus: test-arm64 test-x86

test-arm64:
	GOARCH=arm64 go test -short -exec qemu-aarch64 ./palgo ./internal/algo/gemm/... ./internal/algo/sort/numbers ./internal/algo/sort/partial
	GOARCH=arm64 go test -exec qemu-aarch64 $(SORT_KERNELS)

# Processors on which any unguarded AVX2 or AVX-512 instruction dies.
# Without XSAVE, the operating system keeps no wide registers. Haswell gets no guard
# pages: qemu 7 faults on the lanes that a masked load leaves out.
test-x86:
	go test -short -exec 'qemu-x86_64 -cpu Nehalem' ./palgo ./internal/algo/gemm
	go test -short -exec 'qemu-x86_64 -cpu $(HASWELL)' -run 'AnyKernelSet|SpecialFloats|SpecialValues' ./palgo
	go test -short -exec 'qemu-x86_64 -cpu $(HASWELL),-xsave' -run AnyKernelSet ./palgo

test-avx512:
	$(BOCHS) '' '$(SORT_KERNELS):/avx512' './internal/algo/gemm/tiled:/avx512' './palgo:AnyKernelSet' \
		'./internal/algo/gemm:(Every(Tile|Group)|RandomPlans|ZeroTimes|WholePages)/avx512'

test-avx512-short:
	$(BOCHS) -test.short '$(SORT_KERNELS):Kernels/avx512' './internal/algo/gemm/tiled:/avx512' \
		'./internal/algo/gemm:(EveryGroup|ZeroTimes)/avx512'

cycles:
	@go run ./internal/cmd/cycles

test-e2e: test-commands test-idle

test-commands:
	go test -count=1 -timeout 40m -tags e2e -skip '$(IDLE)' ./internal/testing/e2e ./internal/output/report

test-idle:
	go test -count=1 -tags e2e -run '$(IDLE)' ./internal/testing/e2e
	go test -count=1 -tags e2e ./examples/digits

test-mpi:
	go test -count=1 -p 1 -tags e2e,mpi -run MPI ./internal/run/mpi ./palgo/dist ./internal/algo/dist/training ./internal/testing/e2e

test-arm64-install:
	ATTUNE_ARM64=1 go test -count=1 -timeout 20m -tags e2e -run TestInstallOnArm64 ./internal/testing/e2e

soak:
	ATTUNE_SOAK=200 go test -count=1 -timeout 30m -tags e2e -run TestFaults/SIGKILL ./internal/testing/e2e

lint:
	@files=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$files" || { echo "not gofmt-clean: $$files"; exit 1; }
	go vet -tags e2e ./...
	GOGC=300 golangci-lint run --build-tags e2e ./...
	cd internal/asmgen && go vet ./... && golangci-lint run ./...
	$(MAKE) -C bench lint

# The linter opens cgo files at the path that the build cache recorded. Under -trimpath that can be
# another checkout's, so a flag with no effect (the folder of relative imports) gives this one its own entry.
lint-mpi:
	go vet -tags e2e,mpi $(MPI)
	GOFLAGS="$$GOFLAGS '-gcflags=./internal/run/mpi=-D=$$(pwd | cksum | cut -d' ' -f1)'" golangci-lint run --build-tags e2e,mpi $(MPI)

cross:
	for p in $(PLATFORMS); do GOOS=$${p%/*} GOARCH=$${p#*/} go build $(UNOPTIMISED) ./palgo || exit; done
	for p in darwin/arm64 windows/amd64; do GOOS=$${p%/*} GOARCH=$${p#*/} go build $(UNOPTIMISED) $(SYSTEM) || exit; done
	GOARCH=arm64 go vet $(call library,GOARCH=arm64)

asm:
	cd internal/asmgen && go generate ./...

fuzz:
	for p in $$(go list ./...); do for f in $$(go test -list '^Fuzz' $$p | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$f\$$" -fuzztime $(FUZZTIME) $$p || exit; done; done

bench:
	@$(MAKE) -s --no-print-directory -C bench bench

paper:
	@mkdir -p .attune && rm -f .attune/paper.db*
	@go run ./install --db .attune/paper.db --budget $(PAPER_BUDGET) --inputs $(PAPER_INPUTS) --seed 1 --suite paper \
		--algorithms sample,radix,column,cannon,bmr,summa --fix workers=many --learners id3,neural,bayes --select accuracy \
		--no-search --no-active --no-shipped --no-generate --curve --json >.attune/paper.json
	@go run ./cmd/attune learn --db .attune/paper.db --learners id3 --json >.attune/paper-trees.json
	@go run ./internal/cmd/paper .attune/paper.json .attune/paper-trees.json

table:
	@mkdir -p .attune && rm -rf .attune/table.*
	@cut -d, -f1-10 $(DATA)/cluster/poker_hand.csv >.attune/poker_hand.csv
	@go run ./install --db .attune/table.db --problems all --no-generate $(REAL) --json >.attune/table.json
	@go run ./internal/cmd/table .attune/table.json

screenshot:
	go run ./internal/output/report/screenshot .attune/attune.report.html docs/tuning/report.png

# The general predictors are trained with AVX2 at most. Then those for AVX-512 follow, where it runs.
reference:
	GODEBUG=cpu.avx512f=off $(MAKE) reference-some reference-set
	! go run ./cmd/attune host --json | grep -q '"preferred_kernel_set": *"avx512"' || $(MAKE) reference-set

# The two problems that have a predictor for each kernel set. Parameters keep their defaults, which suit more
# machines than this one's best. Sorts that never win here are left out, for more inputs.
reference-set:
	$(MAKE) reference-some REFERENCE_PROBLEMS=matmul REFERENCE_BUDGET=9m REFERENCE_FLAGS='--fix kernels=preferred --no-search'
	$(MAKE) reference-some REFERENCE_PROBLEMS=only:sort REFERENCE_BUDGET=13m \
		REFERENCE_FLAGS='--fix kernels=vector --no-search --algorithms quick,runs,extract,local,counting'

reference-some:
	rm -f .attune/reference.db*
	go run ./cmd/attune measure --db .attune/reference.db --problems $(REFERENCE_PROBLEMS) --budget $(REFERENCE_BUDGET) --no-shipped $(REFERENCE_FLAGS)
ifneq ($(filter all dist,$(REFERENCE_PROBLEMS)),)
	go run -tags mpi ./cmd/attune measure --db .attune/reference.db --problems dist --budget 1m --no-shipped \
		--launcher "mpirun -np {ranks}" --ranks 2
endif
	go run ./internal/cmd/ship .attune/reference.db

shipped:
	GODEBUG=cpu.avx512f=off go run ./internal/cmd/ship
	go run ./internal/cmd/ship
