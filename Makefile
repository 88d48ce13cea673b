# docs/development.md describes these targets.

REFERENCE_BUDGET ?= 20m
PAPER_BUDGET ?= 5m
PAPER_INPUTS ?= 1000
FUZZTIME ?= 30s

# The packages that palgo's users run.
LIBRARY = $(shell go list -deps ./palgo/... | grep '^github.com/attune/attune')
PLATFORMS = linux/arm64 linux/386 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64 js/wasm

.PHONY: test test-race test-purego test-cpus test-e2e lint cross asm fuzz bench paper reference shipped
.NOTPARALLEL:

test:
	go test -count=1 ./...

test-race:
	go test -short -race $(LIBRARY)

test-purego:
	go test -short -tags purego $(LIBRARY)

# NEON, and an x86 processor on which any unguarded AVX2 instruction dies.
test-cpus:
	GOARCH=arm64 go test -short -exec qemu-aarch64 ./palgo ./internal/gemm/...
	go test -short -exec 'qemu-x86_64 -cpu Nehalem' ./palgo

test-e2e:
	go test -count=1 -tags e2e ./internal/e2e

lint:
	@files=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$files" || { echo "not gofmt-clean: $$files"; exit 1; }
	go vet -tags e2e ./...
	golangci-lint run --build-tags e2e ./...
	cd internal/asmgen && go vet ./... && golangci-lint run ./...
	$(MAKE) -C bench lint

cross:
	for p in $(PLATFORMS); do GOOS=$${p%/*} GOARCH=$${p#*/} go build ./palgo || exit; done
	GOARCH=arm64 go vet $(LIBRARY)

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

reference:
	rm -f .attune/reference.db*
	go run ./cmd/attune measure --db .attune/reference.db --budget $(REFERENCE_BUDGET) --no-shipped
	go run ./internal/cmd/ship .attune/reference.db

shipped:
	go run ./internal/cmd/ship
